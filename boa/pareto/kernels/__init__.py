"""Compiled comparisons of rows of costs."""
