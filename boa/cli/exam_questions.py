"""`boa where`, `boa move` and `boa fewest-days`."""

from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from boa.cli.arguments import (
    AsJson,
    Format,
    Periods,
    ProblemPath,
    Published,
    Since,
    Timetable,
    moment,
    open_problem,
    option,
)
from boa.cli.status import FEASIBLE, INFEASIBLE

if TYPE_CHECKING:
    from boa.domains.exam.questions.moves import Move

Exam = Annotated[str, typer.Argument(help="The exam's code.")]


def where(
    problem_path: ProblemPath,
    timetable: Timetable,
    exam: Exam,
    published: Published = None,
    since: Since = None,
    format: Format = None,
    periods: Periods = None,
    as_json: AsJson = False,
) -> None:
    """List where else an exam could go, and at what cost."""
    from boa.cli import summary
    from boa.domains.exam.questions.moves import where_else

    problem = open_problem(problem_path, format, periods, published, since)
    moves = where_else(problem, timetable, exam)
    if as_json:
        summary.show_json({"exam": moves[0].exams[0], "periods": list(map(_facts, moves))})
    else:
        _show_moves(moves)


def move(
    problem_path: ProblemPath,
    timetable: Timetable,
    exam: Exam,
    period: Annotated[
        str, typer.Argument(help="Such as '2027-05-11 14:00' or 'Tue 11 May 14:00'.")
    ],
    output: Annotated[Path, option("FILE", "Write the new timetable.", "--output", "-o")],
    rooms: Annotated[
        list[str] | None,
        option("NAME", "A room to choose from. May be repeated.", "--room"),
    ] = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Move one exam to a period, and find it rooms. Nothing else changes."""
    from boa.cli import summary
    from boa.cli.terminal import say, warn
    from boa.domains.exam.questions.moves import move_exam
    from boa.model.dated import subject_of, with_dates
    from boa.model.files import check_writable, replacing
    from boa.model.schedule_files import with_files

    # As a re-plan, so that everybody else keeps a seat and the workbook says who has to be told.
    plain = open_problem(problem_path)
    problem = with_dates(plain).replanning(timetable, since)
    with_files(problem).check_suffix(output)
    check_writable(output, problem.inputs)
    moved = move_exam(plain, timetable, exam, _period(period), rooms)
    score = problem.score(moved.solution)
    with replacing(output, f"schedule of {subject_of(problem)}") as draft:
        with_files(problem).write(moved.solution, draft, score)
    warn(f"Wrote {output}.")
    if as_json:
        summary.show_json(_facts(moved) | {"shortcomings": score.shortcomings})
    else:
        if score.shortcomings:
            say(score.shortcomings, "bold red")
        say(f"Moved {', '.join(moved.exams)} to {moved.sentence}")
    raise typer.Exit(FEASIBLE if score.feasible else INFEASIBLE)


def fewest_days(
    problem_path: ProblemPath,
    time: Annotated[float | None, option("S", "Seconds of search. [default: 30]")] = None,
    seed: Annotated[int, option("N", "The seed.")] = 0,
    jobs: Annotated[int | None, option("N", "Searches at once. [default: every core]")] = None,
    format: Format = None,
    periods: Periods = None,
    as_json: AsJson = False,
) -> None:
    """How few of an exam session's days would do?"""
    from boa.cli import summary
    from boa.cli.terminal import say, warn
    from boa.domains.exam.questions.fewest_days import fewest_days as find
    from boa.model.words import counted

    problem = open_problem(problem_path, format, periods)
    warn(f"{problem.name}: {problem.describe()}", "bold")
    answer = find(problem, time=time, seed=seed, jobs=jobs)
    if as_json:
        summary.show_json(_facts(answer) | {"proved": answer.proved})
    else:
        say(answer.sentence, "bold")
        why = f"Why {counted(answer.at_least - 1, 'day')} will not do"
        summary.show_lines(why, [proof.sentence for proof in answer.reasons], "", most=5)
    raise typer.Exit(FEASIBLE if answer.days else INFEASIBLE)


def _period(text: str) -> str | datetime:
    try:
        start = moment(text)
    except typer.BadParameter:
        return text
    return start if isinstance(start, datetime) else text


def _facts(answer: Any) -> dict[str, Any]:
    plain = asdict(answer)
    facts = {field.name: plain[field.name] for field in fields(answer) if field.repr}
    return facts | {"sentence": answer.sentence}


def _show_moves(moves: list["Move"]) -> None:
    from boa.cli.summary import show_lines
    from boa.cli.terminal import out, say, table
    from boa.model.words import counted, listed, number

    exam, *others = moves[0].exams
    open_ = sorted((m for m in moves if m.possible and not m.current), key=lambda m: m.rank)
    if open_:
        say(f"{exam} could go to {counted(len(open_), 'other period')}.", "bold")
        say(f"The best is {open_[0].sentence}")
    else:
        say(f"{exam} can go to no other period unless other exams move too.", "bold")
    if others:
        say(f"{listed(others)} must be at the same time, and would move with it.")
    rows = [
        [
            own.period,
            ", ".join(["now"] * own.current + ["no"] * (not own.possible))
            or ("short of staff" if own.short_of_staff else "yes"),
            f"{own.clashes:,}",
            f"{own.back_to_backs:,}",
            "+" * (own.change > 0)
            + number(own.change)
            + f" ({own.high_wishes:+,} high)" * bool(own.high_wishes),
            ", ".join(f"{room} ({seats})" for room, seats in own.rooms.items()),
        ]
        for own in moves
    ]
    say()
    header = ["Period", "Possible", "Clashes", "Back to\nback", "Cost", "Rooms"]
    drawn = table(header, rows, numbers=False)
    for column in drawn.columns[:-1]:
        column.no_wrap = True
    out.print(drawn)
    say()
    reasons = [
        f"{own.period}: {' '.join(finding.shareable().sentence for finding in own.broken)}"
        for own in moves
        if own.broken
    ]
    show_lines("Why not (--json names the students)", reasons, "bold", most=len(moves))
