"""Patterns in learned networks, and fixing rules from them."""
