"""The kinds of problem that boa reads and solves."""
