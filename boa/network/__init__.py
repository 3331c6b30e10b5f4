"""Bayesian networks over rule strings. They know no domain."""

from boa.network.network import Network

__all__ = ["Network"]
