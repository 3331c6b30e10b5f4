"""A model of the cost: fitting it, reading it, and drawing points from it."""
