"""Compiled steps of the default optimiser."""
