"""Scores and results, in words and as JSON."""

import json
import math
from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from boa.cli.terminal import out, say, table
from boa.model.findings import Finding, Severity
from boa.model.grid import Grid
from boa.model.headings import HEADINGS, gap_outlook, heading
from boa.model.problem import Problem
from boa.model.score import Score
from boa.model.tiered import tier_words
from boa.model.words import counted, number

if TYPE_CHECKING:
    from boa.search.result import Result

MOST_LINES = 40
LONGEST_LINE = 400
"""A sentence may name hundreds of students, and would push the headline off the screen."""
_STYLES = {
    Severity.BROKEN: "bold red",
    Severity.GAP: "bold red",
    Severity.CHANGE: "bold yellow",
    Severity.NOTICE: "bold yellow",
}
_NEEDING_ATTENTION = tuple(_STYLES)


def score_facts(problem: Problem[Any], score: Score) -> dict[str, Any]:
    return {
        "problem": problem.name,
        "feasible": score.feasible,
        "cost": score.cost,
        problem.measure: problem.shown(score.cost),
        "costs": score.costs,
        "tiers": score.tiers,
        "hard": score.hard,
        "soft": score.soft,
        "notices": score.notices,
        "shortcomings": score.shortcomings,
        "findings": _records(score.findings),
    }


def _records(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    names = [field.name for field in fields(Finding)]
    return [{name: getattr(finding, name) for name in names} for finding in findings]


def result_facts(result: "Result") -> dict[str, Any]:
    return {
        **score_facts(result.problem, result.score),
        "impossible": result.impossibilities,
        "proofs": _records(result.proofs),
        "bound": result.bound
        if math.isfinite(result.bound) and not result.score.steering
        else None,
        "optimal": result.optimal,
        "stopped": result.stopped,
        "found_by": result.found_by,
        "method": result.options.method,
        "seed": result.options.seed,
        "runs": result.options.runs,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "seconds": round(result.seconds, 3),
        "compile_seconds": round(result.compile_seconds, 3),
    }


def show_json(facts: dict[str, Any]) -> None:
    out.file.write(json.dumps(facts, default=lambda value: value.item()) + "\n")


def show_check(problem: Problem[Any], score: Score) -> None:
    """The headline, then every finding from the gravest down, then the costs."""
    _show_headline(score)
    _show_findings(score, Severity, most=None)
    _show_costs(problem, score)


def show_result(result: "Result", with_grid: bool) -> None:
    """The headline first, then what needs attention, the costs, and how the search ended."""
    problem, score, proofs = result.problem, result.score, result.impossibilities
    _show_headline(score)
    show_lines("It is impossible to meet every hard rule", proofs, "bold red", MOST_LINES)
    if score.of(Severity.UNFINISHED):  # What it breaks would say nothing about the problem.
        say("Give it more --time.", "red")
    else:
        if not (result.feasible or proofs):
            say("No schedule that meets every hard rule was found. More --time may help.", "red")
        _show_findings(score, _NEEDING_ATTENTION, MOST_LINES)
    if wishes := score.of(Severity.WISH):
        say(f"{HEADINGS[Severity.WISH]}: {len(wishes):,}. `boa check` lists them.")
    if with_grid:
        _show_grid_if_it_fits(problem.grid(result.solution))
    _show_costs(problem, score)
    say()
    if advice := result.options.advice:
        say("\n".join(advice.effects(result.networks)))
    if result.feasible and (gaps := gap_outlook(score, result.least_shortfall, result.optimal)):
        say(f"{score.shortcomings} {gaps}", "bold red")
    elif result.optimal:
        say("This is optimal.")
    elif result.feasible and problem.bound < result.bound < math.inf and not score.steering:
        side = "above" if problem.maximises else "below"
        say(f"No schedule has a {problem.measure} {side} {number(problem.shown(result.bound))}.")
    found = f"Found by the {result.found_by} step."
    if result.found_by == "start":
        found = "Nothing better than the starting schedule was found."
    say(
        f"{found} Stopped after {result.seconds:.1f} s and "
        f"{counted(result.evaluations, 'evaluation')}: {result.why_stopped}."
    )


def _show_headline(score: Score) -> None:
    if score.shortcomings:
        say(score.shortcomings, "bold red")
    else:
        say("No hard rule is broken.", "bold green")


def _show_findings(score: Score, severities: Iterable[Severity], most: int | None) -> None:
    for severity in severities:
        lines = [finding.sentence for finding in score.of(severity)]
        style = _STYLES.get(severity, "bold")
        # One missing senior is one gap, but may be several findings.
        count = f": {len(lines):,}" * (severity is not Severity.GAP)
        show_lines(heading(score, severity) + count, lines, style, most)


def _show_costs(problem: Problem[Any], score: Score) -> None:
    rows = [(name, number(problem.shown(cost))) for name, cost in score.costs.items()]
    rows.append(("total", number(problem.shown(score.cost))))
    rows += [(f"  of which in {tier_words(name)}", number(n)) for name, n in score.tiers.items()]
    say()
    out.print(table(["", problem.measure], rows))


def show_lines(heading: str, lines: list[str], style: str, most: int | None) -> None:
    if not lines:
        return
    say(heading, style)
    shown = lines if most is None else [_shortened(line) for line in lines[:most]]
    say("\n".join(f"  {line}" for line in shown))
    if len(shown) < len(lines):
        say(f"  ... and {len(lines) - len(shown):,} more. `boa check` and --json list them all.")


def _shortened(line: str) -> str:
    if len(line) <= LONGEST_LINE:
        return line
    return f"{line[:LONGEST_LINE].rpartition(' ')[0]} ... (--json gives the rest)"


def _show_grid_if_it_fits(grid: Grid) -> None:
    header = [grid.corner, *(column.replace(" ", "\n") for column in grid.columns)]
    rows = [[name, *cells] for name, cells in zip(grid.rows, grid.cells, strict=True)]
    widths = [
        max(cell_len(line) for cell in column for line in cell.split("\n"))
        for column in zip(header, *rows, strict=True)
    ]
    if len(rows) <= MOST_LINES and sum(widths) + 2 * len(widths) <= out.width:
        say()
        out.print(table(header, rows, numbers=False))
