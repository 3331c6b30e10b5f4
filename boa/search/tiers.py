"""Holding a search to strict tiers, though it minimises one weighted sum.

Weights that no sum could outweigh would be too wide to search well, and are seldom needed. So the
search runs as usual, and a schedule with no points in any tier needs nothing more. Otherwise each
tier is searched in turn, from the highest down. If the usual search does not do as well in them,
the schedule that does has its ordinary points improved too. `Score.rank` compares all schedules.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from boa.model.arrays import Schedule
from boa.model.problem import Problem
from boa.model.score import Score
from boa.model.steps import NOTHING, Found
from boa.model.tiered import Tiered
from boa.search.options import Budget
from boa.search.portfolio import Portfolio
from boa.search.records import Progress

if TYPE_CHECKING:
    from boa.search.result import Result

_ORDINARY_FROM = 0.7
"""Of a time limit. The tiers come before that, and in a counted search all comes at its end."""
_TIER_SHARE, _MOST_FOR_TIERS, _ORDINARY_SHARE = 0.1, 0.4, 0.14
_ORDINARY_ROUNDS = 2
"""The first lowers the ordinary points, so that the second needs narrower weights."""
_SCORING_SHARE = 0.05
"""The most of the time that goes on showing the progress in the users' points."""

Solve: TypeAlias = Callable[[Problem[Any], Schedule, Budget], "Result | None"]
"""Searches from a schedule, unless the caller has asked to stop."""


class TierKeeper:
    def __init__(
        self, problem: Tiered, portfolio: Portfolio, solve: Solve, preparing: float
    ) -> None:
        """`preparing` is the seconds that a search takes before its first step."""
        self.problem, self.portfolio, self.solve = problem, portfolio, solve
        self.budget, self.preparing = portfolio.options.budget, preparing
        self._kept: tuple[Schedule, Score] | None = None
        self._shown_cost: float | None = None
        self._has_searched_tiers = self._has_searched_ordinary = False
        self._least: dict[str, float] | None = None
        """The points in each tier, if it is proved that no schedule does better."""
        self._next_shown = 0.0

    def note_leader(self) -> None:
        """Remember its schedule, if that is the best so far tier by tier."""
        if self.portfolio.leader.has_schedule and not self.portfolio.leader.is_unfinished:
            self._note(self.portfolio.leader.best.schedule)

    def advance(self, share: float) -> None:
        """Do the stages that are due when this part of the budget is spent."""
        if share < _ORDINARY_FROM - _TIER_SHARE - _MOST_FOR_TIERS or self._has_searched_ordinary:
            return
        if (self.budget.time or math.inf) * _ORDINARY_SHARE <= self.preparing:
            return
        if share < 1 and all(search.phase.awaits_schedule for search in self.portfolio.searches):
            return
        if self._kept is None:
            self.note_leader()
        if self._kept and not self._has_searched_tiers:
            whole = min(_MOST_FOR_TIERS, _TIER_SHARE * len(self._kept[1].tiers))
            if share >= _ORDINARY_FROM - _TIER_SHARE - whole:
                self._search_tiers(whole)
        if share >= _ORDINARY_FROM:
            self._search_ordinary()

    def finish(self, may_search: bool) -> None:
        """Do what is left, and give the searches the best schedule, whatever its sum."""
        if may_search:
            self.advance(1.0)
        if self._kept and self._kept[1].rank < self._leading().rank:
            schedule, score = self._kept
            found = Found(len(score.hard), score.cost + score.steering, schedule, score.shortfall)
            for search in self.portfolio.searches:
                search.best = NOTHING
                search.keep(found, self.portfolio.clock.seconds(), "tiers")

    @property
    def is_settled(self) -> bool:
        """Whether the least sum would be the best schedule tier by tier too."""
        tiers = self._leading().tiers
        return not any(tiers.values()) or tiers == self._least

    def in_points(self, progress: Progress) -> Progress:
        """Without the weights of the tiers. On a large problem it may lag."""
        clock = self.portfolio.clock
        if progress.solution is not None and (began := clock.seconds()) >= self._next_shown:
            self._shown_cost = self._score(progress.solution).cost
            self._next_shown = began + (clock.seconds() - began) / _SCORING_SHARE
        cost = progress.cost if self._shown_cost is None else self._shown_cost
        shown = Progress(*progress._replace(cost=cost))
        shown.solution = progress.solution
        return shown

    def _search_tiers(self, share: float) -> None:
        self.note_leader()
        if not (self._best.feasible and any(self._best.tiers.values())):
            return
        self._has_searched_tiers, is_proved = True, True
        for place, tier in enumerate(self._best.tiers, 1):
            if self._best.tiers[tier]:
                result = self._search(tier, share / len(self._best.tiers))
                least = result and result.optimal and self._score(result.solution).tiers
                is_proved &= bool(least and [*least.items()][:place] == self._tiers[:place])
        self._least = self._best.tiers if is_proved else None

    def _search_ordinary(self) -> None:
        self.note_leader()
        if self._kept and self._best.rank[:-1] < self._leading().rank[:-1]:
            self._has_searched_ordinary = True
            for _ in range(_ORDINARY_ROUNDS):
                self._search("", _ORDINARY_SHARE)

    @property
    def _best(self) -> Score:
        assert self._kept is not None
        return self._kept[1]

    @property
    def _tiers(self) -> list[tuple[str, float]]:
        return list(self._best.tiers.items())

    def _search(self, tier: str, share: float) -> "Result | None":
        assert self._kept is not None
        whole, clock = self.budget, self.portfolio.clock
        seconds = whole.time and min(share * whole.time, whole.time - clock.seconds())
        if seconds is not None and seconds <= self.preparing:
            return None
        counts = (n and max(1, round(share * n)) for n in (whole.generations, whole.evaluations))
        budget = replace(Budget(seconds, *counts), stall=whole.stall)
        if result := self.solve(
            self.problem.holding_tiers(self._best, tier), self._kept[0], budget
        ):
            self._note(result.solution)
        return result

    def _leading(self) -> Score:
        return self._score(self.portfolio.leader.best.schedule)

    def _note(self, schedule: Schedule) -> None:
        score = self._score(schedule)
        if self._kept is None or score.rank < self._kept[1].rank:
            self._kept = schedule.copy(), score

    def _score(self, schedule: Schedule) -> Score:
        return self.problem.score_as_searched(schedule)
