"""The weekly pattern problem: each nurse takes one of her patterns."""
