"""Synthetic problems that are ready to run."""
