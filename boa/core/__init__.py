"""What the engine and the domains share: the contracts, and the plumbing under them."""
