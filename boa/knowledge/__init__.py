"""Patterns in learned networks, and their use in later runs."""

from boa.knowledge.files import load_advice, read_patterns, write_patterns
from boa.knowledge.finding import NO_PATTERNS, find_patterns
from boa.knowledge.pattern import Pattern
from boa.knowledge.runs import merge_networks

__all__ = [
    "NO_PATTERNS",
    "Pattern",
    "find_patterns",
    "load_advice",
    "merge_networks",
    "read_patterns",
    "write_patterns",
]
