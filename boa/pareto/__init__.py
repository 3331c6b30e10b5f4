"""Searching for the trade-offs between several objectives, of which lower is always better."""

from boa.pareto.engine import ParetoEngine
from boa.pareto.front import front_of

__all__ = ["ParetoEngine", "front_of"]
