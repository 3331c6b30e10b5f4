"""The `boa` command. It is the only layer that prints."""
