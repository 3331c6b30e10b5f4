"""The searches over rule strings. They know no domain."""
