"""The general ward: a shift, or a day off, for each person on each day."""
