"""The searches over strings. They know no domain."""
