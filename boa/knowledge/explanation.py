"""What matters to a cost, what interacts, and what to try next."""

import html
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boa.knowledge.changes import Changes
from boa.knowledge.modelled.accounts import Account
from boa.knowledge.modelled.generality import EXACT
from boa.knowledge.modelled.observed import Observed, Outcome
from boa.knowledge.modelled.past_runs import observed_in
from boa.knowledge.modelled.searches import observed_by
from boa.knowledge.modelled.suggestions import suggested
from boa.knowledge.modelled.ties import ties_in
from boa.knowledge.pattern import Pattern
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.network import Network
from boa.network.boltzmann import network_of
from boa.network.structure import place
from boa.runs.saved import load_run
from boa.search.result import Run

MOST_PRINTED, MOST_CHANGES = 15, 5
MAX_SUGGESTIONS = 200
TEMPERATURE = 0.5
"""Of a typical table's deviation: warm enough for a network to show the second best too."""
SAFE_PERCENT = 20
LEAST_RANKED = 50
CLEARER = 0.25
"""The further share that ranks must explain, to be worth losing the units of the cost."""


def explain(
    source: Any,
    cost: str | None = None,
    *,
    choices: Sequence[str] | None = None,
    maximise: bool = False,
    violation: str | None = None,
) -> "Explanation":
    """Model the cost of past runs, test the model on those it has not seen, and put it in words.

    A table is read like this:

    - A row with no finite cost failed. Failures get a model of their own.
    - Rows of totals or averages are left out. So are columns of IDs, dates, remarks, constants and
      copies. The explanation names them all.
    - More than 48 different numbers are cut into about 48 ranges.
    - A missing word is one more choice. A missing number counts as the median, and is tested for an
      effect of its own.
    - If a few extreme costs hide the rest, effects are given in percentiles.

    A search's evaluations crowd round its best string. So unless a model of them is exact, it is
    tested with each string's near-copies held out too. A simpler model takes its place if it does
    as well: one of only the strings that are far apart, or one of how often each choice is used.

    Args:
        source: A table with a row for each run: a DataFrame, a list of dicts, or a CSV file or
            workbook. Or, with no other argument, a result on your own problem, its saved run, or
            an `Optimiser`.
        cost: The column to explain. A run with no number there failed.
        choices: The columns that may explain it. By default, all that are not labels or dates.
        maximise: Whether higher is better.
        violation: A column that says by how much constraints were broken.
    """
    if isinstance(source, str | Path) and Path(source).suffix == ".run":
        source = load_run(source)
    is_table = isinstance(source, pd.DataFrame)
    if is_table or not (isinstance(source, Run) or hasattr(source, "tell")):
        return Explanation(observed_in(source, cost, choices, maximise, violation))
    if (cost, choices, violation) != (None, None, None) or maximise:
        raise InputError("A run knows its own cost and choices, so give it alone.")
    return Explanation(observed_by(source))


class Explanation:
    """What `explain` found. Print it to read it."""

    def __init__(self, observed: Observed) -> None:
        self.observed = observed
        self.notes, self._ties = list(observed.notes), ties_in(observed)
        self.accounts = [
            Account(observed, cost, f"What decides the {cost.measure}", observed.best, self._ties)
            for cost in observed.costs
        ]
        self._dangers = list(self._danger_accounts())
        self.accounts += [account for account, _ in self._dangers]
        if self._ties and observed.space:
            names = observed.space.stages
            pairs = (" with ".join(f"'{names[s]}'" for s in tie.stages) for tie in self._ties)
            self.notes.append(
                f"Some columns vary together, so one may stand in for another: {listed(pairs, 4)}. "
                "Suggestions keep to their combinations in the table."
            )
        if observed.is_table:
            self._prefer_ranks()
            # Its best row is an accident of what was tried.
            self.accounts[0].best = self._best_points(1, tried_too=True)[0]

    def _prefer_ranks(self) -> None:
        """A few extreme costs, such as a penalty of 1e9, would hide all else from least squares."""
        plain = self.accounts[0]
        measure, values, maximises, *_ = plain.outcome
        if plain.explained > 1 - CLEARER or plain.known.sum() < LEAST_RANKED:
            return
        ranks = 100 * pd.Series(plain.outcome.shown(values)).where(plain.known).rank(pct=True)
        values = plain.outcome.shown(ranks.to_numpy())
        outcome = Outcome(f"percentile of the {measure}", values, maximises, " points")
        if (ranked := replace(plain, outcome=outcome)).explained > plain.explained + CLEARER:
            self.accounts[0] = ranked
            self.notes.append(
                f"A model of the {measure} itself explains only {plain.explained:.0%}, as happens "
                "where a few values are extreme. So effects are given in percentiles."
            )

    def _danger_accounts(self) -> Iterator[tuple[Account, float]]:
        """Each with the predicted value that passes for safe."""
        observed, total = self.observed, counted(len(self.observed.points), self.observed.noun)
        violations = np.where(observed.failed, np.nan, observed.violations)
        if (broken := violations > 0).any():
            title = f"Constraints: {broken.sum():,} of {total} break them"
            safe = 0.1 * float(np.quantile(violations[broken], 0.25))
            # Violation stops at 0, and a model of all rows would take that bend for interactions.
            views = [violations] + [np.where(broken, violations, np.nan)] * int(not broken.all())
            accounts = [
                Account(observed, Outcome("violation", own), title, ties=self._ties)
                for own in views
            ]
            is_clearer = accounts[-1].explained > accounts[0].explained + 0.01
            yield accounts[-1 if is_clearer else 0], safe
        if observed.failed.any():
            failing = Outcome("chance of failure", 100.0 * observed.failed, unit=" points")
            failures = f"{observed.failed.sum():,} of {total}"
            title = f"Failures: {failures} have no finite {observed.costs[0].measure}"
            yield (
                Account(observed, failing, title, ties=self._ties),
                min(SAFE_PERCENT, failing.values.mean()),
            )

    @property
    def explained(self) -> float:
        """The share of the variance of the cost that the model explains on unseen runs."""
        return self.accounts[0].explained

    @property
    def patterns(self) -> list[Pattern]:
        """A sentence for each effect and interaction, largest first. `load_advice` takes them.

        What holds for all stages, or for all of one kind, is said once.
        """
        return [pattern for account in self.accounts for pattern in account.patterns]

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self.observed)

    @property
    def changes(self) -> pd.DataFrame:
        """What a search measured when it changed one choice of its best answer, with no model.

        The columns are `stage`, `from`, `to`, the `change` in the cost, `trouble` (a broken
        constraint or a failed call) and `distance`. Where a stage was never changed alone in the
        best answer, the nearest answer stands in, and `distance` counts the other choices in which
        that differs: at most three, and at most a quarter of all.

        The sentences rank choices by the mildest change that was tried. They call one free if that
        loses at most a tenth of the way from the best evaluation to the median.

        It is empty for a noisy cost, for several objectives, and if the best answer breaks a
        constraint. Changes to an order are not covered.
        """
        return self._changes.frame()

    def lines_on_changes(self, most: int | None = MOST_CHANGES) -> list[str]:
        """A title, a summary and sentences. There are none where exact models say it all."""
        is_exact = all(account.explained > EXACT for account in self.accounts)
        return [] if is_exact else self._changes.lines(most)

    @cached_property
    def network(self) -> Network:
        """The one that the search sampled or, if there is none, that which the model gives."""
        observed, account = self.observed, self.accounts[0]
        if observed.space is None:
            raise InputError("This problem has only an order, so it has no network.")
        if account.model and (sampled := observed.network) and sampled.counts.any():
            # A search may act on a hunch. Only what the tested model bears out is an interaction.
            names, network = observed.space.stages, copy(sampled)
            pairs = sorted(account.model.interactions())
            network.interactions = [(names[one], names[other]) for one, other in pairs]
            return network
        boltzmann = account.model.network(account.best, TEMPERATURE) if account.model else None
        return network_of(observed.space, boltzmann, sampled=False)

    def effect(self, *stages: str) -> pd.Series:
        """What each choice at a stage adds to the average cost.

        For several stages, it is what each combination adds beyond their separate effects.
        """
        space, account = self.observed.space, self.accounts[0]
        if not stages or space is None or len(set(stages)) < len(stages):
            raise InputError("Name one stage, or several different ones.")
        asked = [place(stage, space.stages, "stage") for stage in stages]
        index = pd.MultiIndex.from_product(list(map(space.states, asked)), names=stages)
        values = np.zeros(len(index))
        for effect in account.effects:
            if set(effect.variables) == set(asked):
                values = effect.table.transpose(list(map(effect.variables.index, asked))).ravel()
        index = index if len(asked) > 1 else index.get_level_values(0)
        return pd.Series(account.outcome.shown(values), index, name=account.outcome.measure)

    def suggest(self, count: int = 5) -> pd.DataFrame:
        """Untried choices with the best expected cost, among those expected not to fail.

        Where no model predicts the cost, they are close to the best runs, and expect nothing.
        """
        if not 1 <= count <= MAX_SUGGESTIONS:
            raise InputError(f"Ask for 1 to {MAX_SUGGESTIONS} suggestions, not {count}.")
        observed, account = self.observed, self.accounts[0]
        if len(observed.costs) > 1 or not len(observed.points):
            raise InputError("Suggestions need some evaluations, and a single objective.")
        points, names = self._best_points(count), observed.space.stages if observed.space else ()
        columns = {
            name: _series([values[choice] for choice in points[:, stage]])
            for stage, (name, values) in enumerate(zip(names, observed.values, strict=True))
            if stage not in observed.missing_markers
        }
        for at, items in enumerate(points[:, len(names) :].T):
            columns[f"place {at + 1}"] = _series([observed.items[item] for item in items])
        if account.model:
            expected = account.outcome.shown(account.model.predict(points))
            columns[f"expected {account.outcome.measure}"] = pd.Series(expected)
        return pd.DataFrame(columns)

    def _best_points(self, count: int, tried_too: bool = False) -> np.ndarray:
        dangers = [(account.model, safe) for account, safe in self._dangers if account.model]
        return suggested(
            self.observed, self.accounts[0].model, dangers, self._ties, count, tried_too
        )

    def text(self, most: int | None = MOST_PRINTED, rest: str = "`patterns` has all") -> str:
        """With at `most` so many patterns of each account."""
        measured = self.lines_on_changes(most and min(most, MOST_CHANGES))
        parts = ["\n".join(measured[:2] + [f"- {line}" for line in measured[2:]])]
        for account in self.accounts:
            lines = [account.title, account.summary]
            lines += [f"- {pattern}" for pattern in account.patterns[:most]]
            if most is not None and len(account.patterns) > most:
                lines.append(f"... and {len(account.patterns) - most:,} more: {rest}.")
            parts.append("\n".join(filter(None, [*lines, account.idle])))
        return "\n\n".join(filter(None, [*parts, "\n".join(self.notes)]))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f'<div style="white-space: pre-wrap">{html.escape(self.text())}</div>'


def _series(values: list[Any]) -> pd.Series:
    """pandas would turn None into NaN, and whole numbers beside it into floats."""
    return pd.Series(values, dtype=None if len(set(map(type, values))) == 1 else object)
