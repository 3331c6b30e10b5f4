"""A result in words that need no knowledge of the method."""

import math
from typing import NamedTuple

from boa.model.findings import Severity
from boa.model.headings import gap_outlook
from boa.model.scored import Scored
from boa.model.words import number
from boa.search.result import Result


class Verdict(NamedTuple):
    headline: str
    detail: str


def verdict(result: Result | Scored) -> Verdict:
    """The schedule's shortcomings if it has any, and what is known of better schedules."""
    score = result.score.shareable()
    if score.of(Severity.UNFINISHED):
        return Verdict(
            "The schedule is unfinished",
            "The search stopped before it had built a whole one. Give it more time.",
        )
    headline = score.shortcomings.removesuffix(".") or "Every hard rule is met"
    if isinstance(result, Scored):
        return Verdict(headline, "This schedule was checked as it was given. No search was run.")
    if result.feasible:
        gaps = gap_outlook(score, result.least_shortfall, result.optimal)
        detail = f"No hard rule is broken. {gaps}" if gaps else _quality(result)
        return Verdict(headline, detail)
    if result.proofs:
        cause = "It is impossible to meet every hard rule."
    else:
        cause = "No schedule that meets every hard rule was found. More time may find one."
    return Verdict(headline, f"{cause} This is the least bad schedule found.")


def _quality(result: Result) -> str:
    problem = result.problem
    better = "higher" if problem.maximises else "lower"
    if result.optimal:
        return f"It is proved that no such schedule has a {better} {problem.measure}."
    if not has_bound(result):
        return f"This is the best schedule found. A {better} {problem.measure} is better."
    beyond = "above" if problem.maximises else "below"
    limit = number(problem.shown(result.bound))
    return f"This is the best schedule found. None can have a {problem.measure} {beyond} {limit}."


def has_bound(result: Result) -> bool:
    """That no cost is below 0 goes without saying. One with steering in it is not in points."""
    return math.isfinite(result.bound) and result.bound != 0 and not result.score.steering


def cost_rows(result: Result | Scored) -> list[tuple[str, float]]:
    """Each constraint's part of the users' measure, the largest first."""
    costs = sorted(result.score.costs.items(), key=lambda part: -abs(part[1]))
    return [(capitalised(name), result.problem.shown(cost)) for name, cost in costs]


def run_facts(result: Result) -> dict[str, str]:
    options = result.options
    usual = dict(result.problem.settings({}))
    changed = {name: value for name, value in options.settings if value != usual[name]}
    first = result.history[-1].step  # The plot shows this one, which may be of another search.
    tie = "" if first == result.found_by else f" ({first} found one as good sooner)"
    return {
        "Method": options.method + ("" if options.learning else ", without learning"),
        "Seed": str(options.seed),
        "Searches": str(options.runs),
        "Generations": f"{result.generations:,}",
        "Evaluations": f"{result.evaluations:,}",
        "Best found by": result.found_by + tie,
        "Stopped because": result.why_stopped,
        **({"Parameters": ", ".join(f"{k} = {v}" for k, v in changed.items())} if changed else {}),
    }


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
