"""Set covering."""
