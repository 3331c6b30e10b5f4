"""Bayesian networks over strings. They know no domain."""

from boa.network.network import Network
from boa.network.tables import Guidance

__all__ = ["Guidance", "Network"]
