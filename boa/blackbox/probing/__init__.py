"""Measuring a sum of small tables exactly. `strategies/probing.py` says when, and in what order."""
