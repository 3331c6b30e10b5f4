"""How many more people, of which skill, would close the gaps?

People are added for the worst gaps until none is left. Then each is taken away again, or given a
lower skill, where that leaves no gap. The number is proved if a bound or a count shows that one
fewer must leave a gap.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from boa.domains.ward.daily.answers import Answer, indented
from boa.domains.ward.daily.counting import must_have_gap
from boa.domains.ward.daily.covering import Gap, gaps
from boa.domains.ward.daily.hires import Post, best_case, posts, with_posts
from boa.domains.ward.daily.trials import Trials
from boa.domains.ward.daily.working_roster import sheet_ward
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.words import counted, listed
from boa.search.result import Result
from boa.search.solve import solve

_MOST_FRUITLESS = 3
"""Additions in a row that close no gap. One may fail, as when two must work together."""
_MOST_SHIFTS_A_WEEK = 6
"""What one person is taken to close at most, when several are added at once."""


@dataclass(frozen=True)
class Hire:
    skill: str
    count: int
    a_week: float | None
    """Her contract, if anyone on the ward has one."""
    unit: str
    """Of the contract: "hours" or "shifts"."""

    def __str__(self) -> str:
        contract = f" on {self.a_week:g} {self.unit} a week" if self.a_week else ""
        return f"{self.count} {self.skill or 'of any skill'}{contract}"


@dataclass(frozen=True)
class Staffing(Answer):
    hires: list[Hire]
    closes_gaps: bool
    proved: bool
    """Whether it is proved that fewer such people, of whatever skills, must leave a gap."""
    missing_now: int
    """The people missing from minimum cover in the best roster found for today's staff."""
    gaps_left: list[Gap]

    def details(self) -> Iterator[str]:
        if self.hires:
            yield f"Without them, the best roster found has {counted(self.missing_now, 'gap')}."
            yield "Each new person has no leave, and the rules of most people with that skill."
        yield from indented(
            f"Still short by {gap.missing}: {gap.name} on {gap.day} {gap.skill}".rstrip()
            for gap in self.gaps_left
        )


def staff_needed(
    ward: Problem[Any] | str | Path,
    *,
    time: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Staffing:
    """The fewest more people found with whom minimum cover has no gap.

    Args:
        ward: A ward's workbook or folder, or what `boa.load` or `boa.ward` gave.
        time: Seconds for each solve, as in `boa.solve`. One ends as soon as it has no gap.
        evaluations: A counted limit for each solve.
        seed: Of all the solves.
        jobs: How many searches run at once.
        progress: Called with a sentence before each solve.
    """
    limits = {"time": time, "evaluations": evaluations, "seed": seed, "jobs": jobs}
    planner = _Planner(sheet_ward(ward).spec, limits, progress or (lambda _: None))
    today = planner.tried(())
    if not today.result.feasible:
        raise InputError(
            "No roster was found that keeps every must, so gaps cannot be counted yet. "
            "`boa solve` shows what is broken."
        )
    best = planner.grown(today)
    if not best.missing:
        best = planner.pruned(best)
    proved = not best.missing and planner.is_least(best, today)
    hires = [_hire(post, count) for post, count in Counter(best.filled).items()]
    sentence = _sentence(hires, best.missing, proved)
    return Staffing(sentence, hires, not best.missing, proved, int(today.missing), best.gaps)


@dataclass(frozen=True)
class _Attempt:
    filled: tuple[Post, ...]
    result: Result
    gaps: list[Gap]

    @property
    def missing(self) -> float:
        return self.result.score.shortfall if self.result.feasible else np.inf


class _Planner:
    def __init__(self, spec: WardSpec, limits: dict[str, Any], say: Callable[[str], None]) -> None:
        self.spec, self.limits, self.say, self.posts = spec, limits, say, posts(spec)
        self._attempts: dict[frozenset[tuple[Post, int]], _Attempt] = {}

    def tried(self, filled: Sequence[Post], purpose: str = "") -> _Attempt:
        team = frozenset(Counter(filled).items())
        if team not in self._attempts:
            self._attempts[team] = self._solved(filled, purpose)
        return self._attempts[team]

    def _solved(self, filled: Sequence[Post], purpose: str) -> _Attempt:
        counts = Counter(post.skill or "of any skill" for post in filled)
        more = listed(f"{count} more {skill}" for skill, count in counts.items())
        self.say(purpose or f"Solving with {more or 'the present staff'}.")
        problem = with_posts(self.spec, filled)
        result = solve(problem, stop=lambda now: now.feasible and not now.shortfall, **self.limits)
        if result.stopped == "interrupted":
            raise KeyboardInterrupt
        return _Attempt(tuple(filled), result, gaps(Trials(problem, result.solution)))

    def grown(self, best: _Attempt) -> _Attempt:
        last, fruitless = best, 0
        while best.missing and last.gaps and fruitless < _MOST_FRUITLESS:
            last = self.tried((*last.filled, *self._for_worst(last.gaps)))
            best, fruitless = (last, 0) if last.missing < best.missing else (best, fruitless + 1)
        return best

    def pruned(self, best: _Attempt) -> _Attempt:
        """A later addition may have made an earlier one needless, or a lower skill may do."""
        for post in dict.fromkeys(best.filled):
            lower = [p for p in self.posts.values() if p.person.skills < post.person.skills]
            next_lower = sorted(lower, key=lambda p: len(p.person.skills))[-1:]
            for instead in ([], next_lower) if lower else ([],):
                while post in best.filled:
                    at = best.filled.index(post)
                    attempt = self.tried([*best.filled[:at], *best.filled[at + 1 :], *instead])
                    if attempt.missing:
                        break
                    best = attempt
        return best

    def is_least(self, best: _Attempt, today: _Attempt) -> bool:
        fewer = len(best.filled) - 1
        if fewer <= 0:
            return fewer < 0 or today.result.least_shortfall > 0 or self._is_short_by_count([])
        if (anyone := best_case(self.spec, list(self.posts.values()))) is None:
            return False
        if self._is_short_by_count([anyone] * fewer):
            return True
        purpose = f"Trying to prove that {fewer} cannot be enough."
        return self.tried([anyone] * fewer, purpose).result.least_shortfall > 0

    def _is_short_by_count(self, filled: Sequence[Post]) -> bool:
        return must_have_gap(with_posts(self.spec, filled).ward)

    def _for_worst(self, found: list[Gap]) -> list[Post]:
        """The highest skill comes first, as its holder fills the gaps of those below it too."""
        skill = max((gap.skill for gap in found), key=lambda s: len(self.spec.skills.get(s, ())))
        missing = sum(gap.missing for gap in found if gap.skill == skill)
        most_each = _MOST_SHIFTS_A_WEEK * -(-len(self.spec.dates) // WEEK)
        return [self.posts[skill]] * max(1, missing // most_each)


def _hire(post: Post, count: int) -> Hire:
    contract, (minutes, unit) = post.person.contract, post.person.unit
    return Hire(post.skill, count, contract and round(contract / minutes, 2), unit)


def _sentence(hires: list[Hire], missing: float, proved: bool) -> str:
    if not hires and missing:
        return "More people did not close any gap. See whether a must keeps everyone off them."
    if not hires:
        return "Nobody more is needed: there is a roster with no gap."
    total = sum(hire.count for hire in hires)
    who = f"{total} more {'person' if total == 1 else 'people'}"
    which = listed(map(str, hires))
    if missing:
        return f"{who} ({which}) left {counted(int(missing), 'gap')}, which more did not close."
    certainty = (
        "It is proved that fewer cannot."
        if proved
        else "That was found, and is not proved to be the least."
    )
    return f"{who} would close every gap: {which}. {certainty}"
