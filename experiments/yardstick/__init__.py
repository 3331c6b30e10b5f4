"""The default method against general optimisers, on many families of problems. See README.md."""
