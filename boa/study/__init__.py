"""Studies: problems by methods by seeds, in parallel, with paired tests."""

from boa.study.markdown import markdown
from boa.study.outside import Task
from boa.study.parcel import ProblemFile
from boa.study.running import run_study
from boa.study.statistics import Study
from boa.study.trial import Run

__all__ = ["ProblemFile", "Run", "Study", "Task", "markdown", "run_study"]
