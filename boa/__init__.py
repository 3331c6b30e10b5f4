"""Scheduling by rule strings that a Bayesian network learns.

Names are imported on first use, so that the command line starts quickly.
"""

TYPE_CHECKING = False  # Importing `typing` would delay the command's readiness for Ctrl-C.
if TYPE_CHECKING:
    from typing import Any

    from boa.custom.contract import check_contract as check_contract
    from boa.custom.optimiser import Optimiser as Optimiser
    from boa.custom.policy import Policy as Policy
    from boa.custom.policy_files import load_policy as load_policy
    from boa.custom.policy_learning import learn_policy as learn_policy
    from boa.custom.problem import CustomProblem as CustomProblem
    from boa.domains.exam.day.papers import exam_day as exam_day
    from boa.domains.exam.questions.fewest_days import fewest_days as fewest_days
    from boa.domains.exam.questions.moves import move_exam as move_exam
    from boa.domains.exam.questions.moves import where_else as where_else
    from boa.domains.exam.sheets.reader import exams as exams
    from boa.domains.formats import example_path as example_path
    from boa.domains.formats import load as load
    from boa.domains.ward.daily.staffing import staff_needed as staff_needed
    from boa.domains.ward.daily.working_roster import open_roster as open_roster
    from boa.domains.ward.learning.learner import learn as learn
    from boa.domains.ward.sheets.records import Employee as Employee
    from boa.domains.ward.sheets.records import Requirement as Requirement
    from boa.domains.ward.sheets.records import ShiftType as ShiftType
    from boa.domains.ward.sheets.records import WorkRule as WorkRule
    from boa.domains.ward.sheets.records import ward as ward
    from boa.knowledge import find_patterns as find_patterns
    from boa.knowledge import load_advice as load_advice
    from boa.knowledge.explanation import explain as explain
    from boa.knowledge.fitting import fit_network as fit_network
    from boa.learners.bayesian import BOA as BOA
    from boa.learners.classifier import LCS as LCS
    from boa.model.errors import DecodeError as DecodeError
    from boa.model.errors import InputError as InputError
    from boa.model.problem import Problem as Problem
    from boa.model.settings import Settings as Settings
    from boa.model.space import Context as Context
    from boa.model.space import Space as Space
    from boa.network import Network as Network
    from boa.office.record import open_record as open_record
    from boa.runs.resuming import resume as resume
    from boa.runs.saved import load_run as load_run
    from boa.runs.saved import save_run as save_run
    from boa.search.pyramid import PyramidBOA as PyramidBOA
    from boa.search.result import Result as Result
    from boa.search.solve import solve as solve

_HOMES = {
    "BOA": "boa.learners.bayesian",
    "Context": "boa.model.space",
    "CustomProblem": "boa.custom.problem",
    "DecodeError": "boa.model.errors",
    "Employee": "boa.domains.ward.sheets.records",
    "InputError": "boa.model.errors",
    "LCS": "boa.learners.classifier",
    "Network": "boa.network",
    "Optimiser": "boa.custom.optimiser",
    "Policy": "boa.custom.policy",
    "PyramidBOA": "boa.search.pyramid",
    "Problem": "boa.model.problem",
    "Requirement": "boa.domains.ward.sheets.records",
    "Result": "boa.search.result",
    "Settings": "boa.model.settings",
    "ShiftType": "boa.domains.ward.sheets.records",
    "Space": "boa.model.space",
    "WorkRule": "boa.domains.ward.sheets.records",
    "check_contract": "boa.custom.contract",
    "exam_day": "boa.domains.exam.day.papers",
    "example_path": "boa.domains.formats",
    "exams": "boa.domains.exam.sheets.reader",
    "explain": "boa.knowledge.explanation",
    "fewest_days": "boa.domains.exam.questions.fewest_days",
    "find_patterns": "boa.knowledge",
    "fit_network": "boa.knowledge.fitting",
    "learn_policy": "boa.custom.policy_learning",
    "learn": "boa.domains.ward.learning.learner",
    "load": "boa.domains.formats",
    "load_advice": "boa.knowledge",
    "load_policy": "boa.custom.policy_files",
    "load_run": "boa.runs.saved",
    "move_exam": "boa.domains.exam.questions.moves",
    "open_record": "boa.office.record",
    "open_roster": "boa.domains.ward.daily.working_roster",
    "resume": "boa.runs.resuming",
    "save_run": "boa.runs.saved",
    "solve": "boa.search.solve",
    "staff_needed": "boa.domains.ward.daily.staffing",
    "ward": "boa.domains.ward.sheets.records",
    "where_else": "boa.domains.exam.questions.moves",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'boa' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
