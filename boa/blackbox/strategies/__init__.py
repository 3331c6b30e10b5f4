"""The ways of proposing points, among which the engine shares the budget."""
