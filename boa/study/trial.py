"""One run of a study: what is asked for, and what came of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from boa.custom.problem import CustomProblem
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.score import Score
from boa.search.records import Status
from boa.search.solve import solve, warm_up
from boa.study import memory
from boa.study.outside import LIMITS, SEVERAL_OBJECTIVES, Referee
from boa.study.parcel import ObjectParcel, Parcel
from boa.study.reliance import noting_reliance

_warm: set[tuple[str, str | None]] = set()


@dataclass(frozen=True)
class Run:
    """Plain data. All but the lists are columns of `Study.runs`."""

    problem: str
    method: str
    seed: int
    feasible: bool = False
    """Whether every constraint holds."""
    cost: float = math.nan
    """Lower is always better."""
    measure: str = ""
    value: float = math.nan
    """The cost as users measure it: rent, say."""
    broken: int | None = None
    """The number of broken constraints."""
    bound: float = math.nan
    """A proved lower bound on `cost`."""
    optimal: bool = False
    stopped: str = "error"
    found_by: str = ""
    seconds: float = math.nan
    """Reading included, but not the compiling or loading of kernels."""
    generations: int | None = None
    evaluations: int | None = None
    peak_mb: float | None = None
    """The whole process's peak memory, with libraries and whatever earlier runs left."""
    error: str = ""
    """Why the run failed, if it did. It is then tried again next time."""
    kept: bool = False
    """Whether it was made earlier, and read from the study's folder."""
    history: list[dict[str, Any]] = field(default_factory=list, repr=False)
    solution: list[Any] = field(default_factory=list, repr=False)
    relied_on: list[str] = field(default_factory=list, repr=False, compare=False)


@dataclass(frozen=True)
class Trial:
    key: str
    problem: str
    method: str
    seed: int
    parcel: Parcel
    options: dict[str, Any]
    memory: bool

    def run(self) -> Run:
        try:
            with noting_reliance(watch_files=isinstance(self.parcel, ObjectParcel)) as relied_on:
                run = self._referee() if callable(self.options.get("method")) else self._solve()
            return replace(run, relied_on=relied_on)
        except InputError as error:
            return self.failed(str(error))
        except (Exception, SystemExit) as error:
            return self.failed(f"{type(error).__name__}: {error}")

    def failed(self, error: str) -> Run:
        return Run(self.problem, self.method, self.seed, error=error)

    def _solve(self) -> Run:
        _warm_up(self.parcel, self.options)
        counting = self.memory and memory.restart_peak()
        with self.parcel.opened() as (problem, reading):
            result = solve(problem, seed=self.seed, spent=reading, **self.options)
        if result.stopped == "interrupted":
            raise KeyboardInterrupt  # A run that was cut short must not pass for a finished one.
        if result.stopped == "failed":
            return self.failed(result.score.notices[0])
        if any(finding.rule == "objectives" for finding in result.score.findings):
            raise InputError(SEVERAL_OBJECTIVES)
        elsewhere = isinstance(problem, CustomProblem) and not problem.cost.compiled
        elsewhere &= self.options["jobs"] != 1
        return replace(
            self._scored(problem, result.solution, result.score, result.history),
            feasible=bool(result.feasible),
            bound=float(result.bound) if math.isfinite(result.bound) else math.nan,
            optimal=bool(result.optimal),
            stopped=str(result.stopped),
            found_by=result.found_by,
            seconds=result.seconds,
            generations=int(result.generations),
            evaluations=int(result.evaluations),
            peak_mb=memory.peak_megabytes() if counting and not elsewhere else None,
        )

    def _referee(self) -> Run:
        """An outside optimiser's answer is scored afresh, off the clock."""
        counting = self.memory and memory.restart_peak()
        limits = {name: self.options[name] for name in LIMITS if name in self.options}
        with self.parcel.opened() as (problem, reading):
            referee = Referee(problem, reading, **limits)
            solution, seconds = referee.run(self.options["method"], self.seed), referee.seconds
            return replace(
                self._scored(problem, solution, problem.score(solution), referee.history),
                stopped=referee.stopped,
                found_by="outside",
                seconds=seconds,
                evaluations=referee.calls_made,
                peak_mb=memory.peak_megabytes() if counting else None,
            )

    def _scored(
        self, problem: Problem[Any], solution: Schedule, score: Score, history: Iterable[Status]
    ) -> Run:
        return Run(
            self.problem,
            self.method,
            self.seed,
            feasible=bool(score.feasible),
            cost=float(score.cost),
            measure=problem.measure,
            value=float(problem.shown(score.cost)),
            broken=len(score.hard),
            history=[_step(status) for status in history],
            solution=solution.tolist(),
        )


def _warm_up(parcel: Parcel, options: dict[str, Any]) -> None:
    """Load the kernels off the clock, or whichever method comes first would pay for them."""
    needs = parcel.module, options.get("method")
    if needs not in _warm:
        with parcel.opened() as (problem, _):
            steps = {
                name: options[name] for name in ("method", "building_rules") if name in options
            }
            tiny = solve(problem.miniature() or problem, evaluations=1, jobs=1, **steps)
            warm_up(problem, tiny.options, every_phase=True)
        _warm.add(needs)


def _step(status: Status) -> dict[str, Any]:
    return {
        "seconds": status.seconds,
        "generation": int(status.generation),
        "evaluations": int(status.evaluations),
        "feasible": bool(status.feasible),
        "cost": status.cost,
        "step": status.step,
    }
