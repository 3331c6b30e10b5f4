"""Compiled building and rebuilding, and the arrays that they work on."""
