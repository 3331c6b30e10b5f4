"""The default optimiser of users' own problems, and its model of the cost. See `engine.py`."""

from boa.blackbox.engine import Engine
from boa.blackbox.model.boltzmann import Boltzmann
from boa.blackbox.model.cost_model import CostModel, Effect
from boa.blackbox.model.regression import fit_model
from boa.blackbox.variables import Variables

__all__ = ["Boltzmann", "CostModel", "Effect", "Engine", "Variables", "fit_model"]
