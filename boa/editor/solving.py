"""A search that runs behind the page."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.tiered import Tiered
from boa.office.plan import Json, Plan
from boa.search.records import Progress
from boa.search.result import Result
from boa.search.solve import solve

_COMPILING = "Getting ready for this computer. It takes a few seconds, and happens only once."


class Solving:
    """It calls `finish` with itself, and the result or what went wrong."""

    def __init__(
        self,
        plan: Plan,
        problem: Problem[Any],
        seconds: float | None,
        spent: float,
        seed: int,
        finish: Callable[["Solving", Result | str], None],
    ) -> None:
        self.plan, self.has_schedule = plan, False
        self.status: Json = {"words": "Starting.", "share": None}
        # The search also counts changes, and an exam's high wishes, at prices that would puzzle.
        is_in_points = isinstance(problem, Tiered) or not plan.scored.score.tiers
        self._shows_cost = is_in_points and not plan.published
        self._problem, self._stop, self._finish = problem, Event(), finish
        # A daemon, since a compilation cannot be stopped and must not keep boa from closing.
        self.thread = Thread(target=self._run, args=(seconds, spent, seed), daemon=True)

    def stop(self) -> None:
        self._stop.set()
        self.status = {"words": "Stopping.", "share": None}

    def _run(self, seconds: float | None, spent: float, seed: int) -> None:
        outcome: Result | str
        try:
            outcome = solve(
                self._problem,
                time=seconds,
                spent=spent,
                seed=seed,
                start=self.plan.start,
                progress=self._note,
                stop=lambda _: self._stop.is_set(),
            )
        except InputError as error:
            outcome = str(error)
        except Exception as error:  # The page must not wait for ever.
            logging.getLogger("boa").exception("The search failed.")
            outcome = f"The search failed: {error!r}"
        self._finish(self, outcome)

    def _note(self, status: Progress) -> None:
        if status.step == "compiling":
            self.status = {"words": _COMPILING, "share": None}
            return
        facts = [f"a cost of {status.cost:,.0f}"] * self._shows_cost
        facts += ["gaps"] * bool(status.shortfall) + ["hard rules broken"] * (not status.feasible)
        words = f"After {status.seconds:.0f} s, the best has {', '.join(facts) or 'no fault'}."
        self.has_schedule, self.status = True, {"words": words, "share": status.progress}
