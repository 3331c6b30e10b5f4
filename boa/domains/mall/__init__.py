"""Mall layout and tenant selection: a shop type for each location."""
