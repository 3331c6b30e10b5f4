"""Greedy search for edges, under a score that is a sum over each stage's table."""

from typing import NamedTuple

import numpy as np

from boa.jit.compiled import helper, kernel
from boa.model.arrays import Array, Floats, Strings

TIE = 1e-7
"""Gains this close are equal, and the first wins, so rounding never decides an edge."""


class Metric(NamedTuple):
    """A table scores `cell` of each count, less `row` of each total and a penalty a parameter."""

    cell: Floats
    row: Floats
    shifts: Array  # By stage: where its part of `row` begins.
    penalty: float


class Evidence(NamedTuple):
    strings: Strings
    takes: Array  # By string, then rule * stages + stage: 1 where the stage takes the rule.
    rules: int  # Of the widest stage.
    sizes: Array


class Families(NamedTuple):
    """Each stage's parents so far, and how they group the strings into rows of its table."""

    parents: Array  # Stage by parent, padded with -1.
    size: Array  # The number of parents, context aside.
    rows: Array  # The number of rows in the table, seen or not.
    grouped: Array  # Stage by place: the strings, those of one row together.
    opens: Array  # Stage by place: whether a row starts here.
    most_rows: int


class Scratch(NamedTuple):
    counts: Array  # The child's rule by a column of `takes`, within one row.
    totals: Array
    scores: Floats
    strings: Array


@helper
def _row_end(families: Families, stage: int, start: int) -> int:
    end = start + 1
    while end < families.opens.shape[1] and not families.opens[stage, end]:
        end += 1
    return end


@helper
def _of_total(metric: Metric, child: int, total: int) -> float:
    return metric.row[metric.shifts[child] + total] - metric.row[metric.shifts[child]]


@helper
def _score_row(metric: Metric, child: int, scratch: Scratch) -> None:
    """Add the score of the row that each column of `takes` would split off from this one."""
    counts, totals, scores = scratch.counts, scratch.totals, scratch.scores
    for column in range(len(totals)):
        totals[column] = 0
    for rule in range(len(counts)):
        for column in range(len(totals)):
            scores[column] += metric.cell[counts[rule, column]]
            totals[column] += counts[rule, column]
            counts[rule, column] = 0
    for column in range(len(totals)):
        scores[column] -= _of_total(metric, child, totals[column])


@helper
def _rate_parents(
    seen: Evidence, metric: Metric, families: Families, child: int, scratch: Scratch, gains: Floats
) -> None:
    """The gain from giving `child` each stage as one more parent, in one pass over the strings."""
    stages = seen.strings.shape[1]
    takes, counts, scores = seen.takes, scratch.counts, scratch.scores
    for column in range(len(scores)):
        scores[column] = 0.0
    present, start = 0.0, 0
    while start < len(seen.strings):
        end = _row_end(families, child, start)
        for place in range(start, end):
            string = families.grouped[child, place]
            rule = seen.strings[string, child]
            for column in range(takes.shape[1]):
                counts[rule, column] += takes[string, column]
        for rule in range(seen.rules):
            present += metric.cell[counts[rule, rule * stages + child]]
        present -= _of_total(metric, child, end - start)
        _score_row(metric, child, scratch)
        start = end
    parameters = families.rows[child] * (seen.sizes[child] - 1)
    for parent in range(stages):
        gains[child, parent] = -present - metric.penalty * parameters * (seen.sizes[parent] - 1)
        for rule in range(seen.rules):
            gains[child, parent] += scores[rule * stages + parent]
        if families.rows[child] * seen.sizes[parent] > families.most_rows:
            gains[child, parent] = 0.0
    for place in range(families.size[child]):
        gains[child, families.parents[child, place]] = 0.0


@helper
def _adopt(seen: Evidence, families: Families, child: int, parent: int, spare: Array) -> None:
    """Add the edge, and split each of the child's rows by the rule of its new parent."""
    families.parents[child, families.size[child]] = parent
    families.size[child] += 1
    families.rows[child] *= seen.sizes[parent]
    filled = 0
    while filled < len(spare):
        start, end = filled, _row_end(families, child, filled)
        for rule in range(seen.rules):
            first = filled
            for place in range(start, end):
                string = families.grouped[child, place]
                if seen.strings[string, parent] == rule:
                    spare[filled] = string
                    families.opens[child, filled] = filled == first
                    filled += 1
    for place in range(len(spare)):
        families.grouped[child, place] = spare[place]


@helper
def _best_edge(gains: Floats, leads_to: Array) -> tuple[int, int]:
    """The (child, parent) that gains most and closes no cycle, or (-1, -1) if none gains."""
    best, edge = 0.0, (-1, -1)
    for child in range(len(gains)):
        for parent in range(len(gains)):
            if gains[child, parent] > best + TIE and not leads_to[child, parent]:
                best, edge = gains[child, parent], (child, parent)
    return edge


@helper
def _connect(leads_to: Array, child: int, parent: int) -> None:
    for ancestor in range(len(leads_to)):
        if leads_to[ancestor, parent]:
            for descendant in range(len(leads_to)):
                leads_to[ancestor, descendant] |= leads_to[child, descendant]


@kernel
def add_edges(seen: Evidence, metric: Metric, families: Families, scratch: Scratch) -> None:
    """Add the edge that raises the score most, until none does."""
    stages, max_parents = families.parents.shape
    gains = np.zeros((stages, stages))
    leads_to = np.zeros((stages, stages), np.bool_)
    for stage in range(stages):
        leads_to[stage, stage] = True
        _rate_parents(seen, metric, families, stage, scratch, gains)
    while True:
        child, parent = _best_edge(gains, leads_to)
        if child < 0:
            return
        _adopt(seen, families, child, parent, scratch.strings)
        _connect(leads_to, child, parent)
        if families.size[child] < max_parents:
            _rate_parents(seen, metric, families, child, scratch, gains)
        else:
            for other in range(stages):
                gains[child, other] = 0.0
