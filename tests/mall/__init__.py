"""Mall layout."""
