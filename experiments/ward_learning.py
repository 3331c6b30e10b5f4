"""How well `boa learn` finds the known rules of synthetic wards, beside the observed extremes.

Each ward gets four months. The first three, with some cells disturbed, are learned from. The
fourth is undisturbed, and tests what was learned.
"""

import random
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from known_wards import KnownWard, disturbed, known_ward, months, problem_of, solve, write_grid
from plain_rules import LEAVE, OFF, SEQUENCES, WORK, Fact, Roster, breaches, extremes

import boa
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.ward import LearnedWard
from boa.domains.ward.sheets.kinds import Kind, Priority

RESULTS = Path(__file__).parent / "results" / "ward-learning.csv"
_SHOWN = 7
"""The months could show a rule if chance would have broken it this often."""
_SHUFFLES = 5
_NEXT = date(2027, 4, 1)
_KINDS = {
    Kind.MOST_IN_ROW: "most",
    Kind.MOST_OFF: "most",
    Kind.FEWEST_IN_ROW: "fewest",
    Kind.FEWEST_OFF: "fewest",
    Kind.OFF_AFTER: "rest",
    Kind.WHOLE_WEEKENDS: "whole weekends",
    Kind.NEVER: "never",
    Kind.ALWAYS: "always",
    Kind.WEEK_SHIFTS: "week",
    Kind.WEEKENDS: "weekends",
    Kind.WEEKENDS_IN_ROW: "weekends running",
    Kind.APART: "apart",
    Kind.TOGETHER: "together",
}


def facts_of(rule: LearnedRule, codes: tuple[str, ...]) -> Iterator[Fact]:
    """What a learned row says. Limits on one shift in a whole roster have no counterpart here."""
    named = rule.value if isinstance(rule.value, tuple) else ()
    number = rule.value if isinstance(rule.value, int) else 0
    allowed = (*rule.shifts, OFF) if rule.kind is Kind.OFF_AFTER else named
    if rule.kind in (Kind.BARRED, Kind.FOLLOWED, Kind.OFF_AFTER):
        barred = named if rule.kind is Kind.BARRED else {*codes, OFF} - set(allowed)
        kind = "return" if rule.days_off_between else "succession"
        yield from (Fact(kind, a, other=b) for a, b in product(rule.shifts, barred))
    if rule.kind in _KINDS:
        is_personal = rule.kind in (Kind.NEVER, Kind.ALWAYS)
        people = [(name,) for name in rule.who] if is_personal else [rule.who]
        subject = OFF if rule.kind in (Kind.MOST_OFF, Kind.FEWEST_OFF) else WORK
        for code, who in product(rule.shifts or [subject], people):
            yield Fact(_KINDS[rule.kind], code, number, "".join(named), who, rule.days)


def cover_of(learned: LearnedWard, seniors: tuple[str, ...]) -> Iterator[Fact]:
    for row in learned.cover:
        if row.skill in ("", "Senior"):
            yield Fact("cover", row.shift, row.minimum, "", seniors * bool(row.skill), row.days)


def is_found(fact: Fact, found: list[Fact]) -> bool:
    """On each of its weekdays, something that was found says at least as much."""
    days = (replace(fact, days=(day,)) for day in fact.days)
    return all(any(each.implies(one_day) for each in found) for one_day in days)


def shuffled(roster: Roster, chance: random.Random, across: bool) -> Roster:
    """Each person's days in random order or, `across` the people, each day's cells."""
    lines = list(zip(*roster.rows.values(), strict=True) if across else roster.rows.values())
    mixed = []
    for line in lines:
        cells = [cell for cell in line if cell != LEAVE]
        chance.shuffle(cells)
        mixed.append([cell if cell == LEAVE else cells.pop() for cell in line])
    rows = map(list, zip(*mixed, strict=True) if across else mixed)
    return Roster(roster.first, dict(zip(roster.rows, rows, strict=True)))


def could_show(ward: KnownWard, clean: Roster, chance: random.Random) -> list[Fact]:
    mixed = {way: [shuffled(clean, chance, way) for _ in range(_SHUFFLES)] for way in (False, True)}

    def by_chance(fact: Fact) -> float:
        """A rule that sets some people apart is tested against mixing the people."""
        across = bool(fact.who) and (fact.kind == "cover" or len(fact.days) == 7)
        return sum(breaches(fact, roster) for roster in mixed[across]) / _SHUFFLES

    return [fact for fact in ward.facts if by_chance(fact) >= _SHOWN]


def learn_from(ward: KnownWard, rosters: list[Roster], folder: Path) -> LearnedWard:
    paths = [folder / f"roster {at}.csv" for at in range(len(rosters))]
    for path, roster in zip(paths, rosters, strict=True):
        write_grid(path, roster, ward.seniors)
    return boa.learn(paths, leave="AL", work=ward.codes, off="blank", accept_guesses=True)


def measure(
    seed: int, share: float, work: Path, folder: Path, solves: bool
) -> list[dict[str, Any]]:
    ward, chance = known_ward(seed), random.Random(seed)
    *clean, later = months(ward, 4, work)
    given = [disturbed(month, ward.codes, share, chance) for month in clean]
    whole = reduce(Roster.then, given)
    showable = could_show(ward, reduce(Roster.then, clean), chance)
    mixed = [[shuffled(month, chance, across) for month in given] for across in (False, True)]
    learned = learn_from(ward, given, folder)
    rows = [(rule.priority, list(facts_of(rule, ward.codes))) for rule in learned.rules]
    observed = list(extremes(whole, ward.codes, ward.seniors))

    def judged(
        method: str, found: list[Fact], musts: list[list[Fact]], noise: int
    ) -> dict[str, Any]:
        missed = [fact for fact in showable if not is_found(fact, found)]
        failed = [row for row in musts if any(breaches(fact, later) for fact in row)]
        if method == "boa learn" and (missed or failed):
            print(f"Ward {seed} missed {missed}; did not hold: {failed}", file=sys.stderr)
        return {
            "method": method,
            "seed": seed,
            "people": len(ward.loads),
            "true rules": len(ward.facts),
            "could show": len(showable),
            "found": len(showable) - len(missed),
            "musts": len(musts),
            "musts that held": len(musts) - len(failed),
            "rules from shuffled": noise,
        }

    from_shuffled = [rule for each in mixed for rule in learn_from(ward, each, folder).rules]
    ours = judged(
        "boa learn",
        [*(fact for _, facts in rows for fact in facts), *cover_of(learned, ward.seniors)],
        [facts for priority, facts in rows if priority is Priority.MUST],
        sum(any(f.kind in SEQUENCES for f in facts_of(rule, ward.codes)) for rule in from_shuffled),
    )
    ours |= {"rows": len(rows)}
    if forecast := learned.forecast:
        ours |= {"predicted": forecast.by_network, "by commonest": forecast.by_commonest}
    by_luck = (extremes(reduce(Roster.then, each), ward.codes, ()) for each in mixed)
    rules = [[fact] for fact in observed if fact.kind != "cover"]
    plain = judged(
        "extremes", observed, rules, sum(f.kind in SEQUENCES for fs in by_luck for f in fs)
    )
    plain |= {"rows": len(rules)}
    if solves:
        learned.write(folder / "ward.xlsx")
        problems = boa.load(folder / "ward.xlsx"), problem_of(ward, observed, _NEXT, {}, given[-1])
        for record, problem in zip((ours, plain), problems, strict=True):
            roster = solve(problem, _NEXT, seed)
            broken = [
                f for f in ward.facts if f.kind in (*SEQUENCES, "cover") and breaches(f, roster)
            ]
            if broken and record is ours:
                print(f"Ward {seed}'s next month breaks {broken}", file=sys.stderr)
            record["next month is right"] = not broken
    return [ours, plain]


def seconds_for_a_year(work: Path, folder: Path, seed: int) -> float:
    """The CPU time to learn and write, for 100 people whose rows repeat those of a small ward."""
    ward, chance = known_ward(seed), random.Random(seed)
    rows = list(reduce(Roster.then, months(ward, 4, work)).rows.values())
    year = {
        f"Nurse {at}": (rows[at % len(rows)][:112] * 8)[7 * (at // len(rows)) :][:365]
        for at in range(100)
    }
    write_grid(
        folder / "year.csv", disturbed(Roster(date(2027, 1, 1), year), ward.codes, 0.02, chance), ()
    )
    start = time.process_time()
    learned = boa.learn(folder / "year.csv", leave="AL", work=ward.codes)
    learned.write(folder / "year.xlsx")
    learned.to_dict()  # This fits the networks.
    return time.process_time() - start


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder that keeps the months between runs")
    parser.add_argument(
        "--first-seed", type=int, default=100, help="the defaults were set on 0 to 19"
    )
    parser.add_argument("--wards", type=int, default=20)
    parser.add_argument("--disturbed", type=float, default=0.02, help="the share of cells")
    parser.add_argument("--no-solve", action="store_true", help="leave out the next month")
    parser.add_argument("--year", action="store_true", help="only time 100 people by a year")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.wards)
    if arguments.year:
        with tempfile.TemporaryDirectory() as folder:
            seconds = seconds_for_a_year(arguments.work, Path(folder), seeds[0])
        print(f"100 people and a year: {seconds:.1f} s of CPU.")
        return
    records = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            records += measure(
                seed, arguments.disturbed, arguments.work, Path(folder), not arguments.no_solve
            )
    table = pd.DataFrame(records)
    table.to_csv(arguments.results, index=False, float_format="%.3f")
    sums = table.groupby("method").sum()
    print(f"| {len(seeds)} wards | {' | '.join(sums.index)} |\n|---|--:|--:|")
    for part, whole in (("found", "could show"), ("musts that held", "musts")):
        cells = (f"{a} of {b} ({a / b:.1%})" for a, b in zip(sums[part], sums[whole], strict=True))
        print(f"| {part} | {' | '.join(cells)} |")
    for column in sums.columns.intersection(["rules from shuffled", "next month is right", "rows"]):
        print(f"| {column} | {' | '.join(f'{n:g}' for n in sums[column])} |")
    print(f"\nTrue rules in all: {sums['true rules'].iloc[0]}.")
    predicted, commonest = table[["predicted", "by commonest"]].mean()
    print(f"Mean share of the third month predicted: {predicted:.0%}, against {commonest:.0%}.")


if __name__ == "__main__":
    main()
