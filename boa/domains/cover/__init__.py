"""Driver scheduling as set covering."""
