"""Scheduling by rule strings that a Bayesian network learns.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boa.core.errors import DecodeError as DecodeError
    from boa.core.errors import InputError as InputError
    from boa.core.problem import Problem as Problem
    from boa.core.settings import Settings as Settings
    from boa.core.space import Context as Context
    from boa.core.space import Space as Space
    from boa.domains.formats import example_path as example_path
    from boa.domains.formats import load as load
    from boa.knowledge import find_patterns as find_patterns
    from boa.knowledge import load_advice as load_advice
    from boa.knowledge.fitting import fit_network as fit_network
    from boa.network import Network as Network
    from boa.search.bayesian import BOA as BOA
    from boa.search.classifier import LCS as LCS
    from boa.search.contract import check_contract as check_contract
    from boa.search.custom import CustomProblem as CustomProblem
    from boa.search.result import Result as Result
    from boa.search.saved import load_run as load_run
    from boa.search.saved import resume as resume
    from boa.search.saved import save_run as save_run
    from boa.search.solve import solve as solve

_HOMES = {
    "BOA": "boa.search.bayesian",
    "Context": "boa.core.space",
    "CustomProblem": "boa.search.custom",
    "DecodeError": "boa.core.errors",
    "InputError": "boa.core.errors",
    "LCS": "boa.search.classifier",
    "Network": "boa.network",
    "Problem": "boa.core.problem",
    "Result": "boa.search.result",
    "Settings": "boa.core.settings",
    "Space": "boa.core.space",
    "check_contract": "boa.search.contract",
    "example_path": "boa.domains.formats",
    "find_patterns": "boa.knowledge",
    "fit_network": "boa.knowledge.fitting",
    "load": "boa.domains.formats",
    "load_advice": "boa.knowledge",
    "load_run": "boa.search.saved",
    "resume": "boa.search.saved",
    "save_run": "boa.search.saved",
    "solve": "boa.search.solve",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boa' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
