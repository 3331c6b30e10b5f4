"""Evaluations of a user's cost: what may be chosen, calling the cost, and what is kept of it."""
