"""What a planner goes by: the weights with which her earlier weeks best foretell her latest."""

import numpy as np
from scipy.optimize import minimize

from boa.domains.ward.learning.past import Past
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.style import MOST_WEIGHT
from boa.domains.ward.style.precedents import AWAY, Cases, Style, Traits, cases, parts
from boa.model.arrays import Array, Floats

_MOST_DAYS, _FEWEST_DAYS, _MOST_CELLS = 26 * WEEK, 8 * WEEK, 10_000
"""Of the latest days. Older ones would count for little."""
_FORETOLD_DAYS, _MOST_FORETOLD, _MOST_COUNTED = 6 * WEEK, 400, 4_000
_STEPS = 20
_WRONG_FAMILY, _WRONG_CODE = 2, 0.6
"""What each wrong day takes from the logarithm of a week's worth as a forecast."""
_LEAST_WORTH = 1e-6
"""A week that no precedent comes near teaches nothing."""
_USUAL = np.array([0.6, 1.8, 1.3, 0.8, 0.5, 0.5, 0.5, 0.4, 0.3, 0.2, 0.2, 2.5, 0.4, 1, 1, 0.4, 0.5])
_PULL = 0.5
"""Towards the usual weights, which are about what real teams have. It rules a short past."""


def kept_days(sample: Sample, until: int | None = None) -> tuple[list[int], Array]:
    """The people, those who stay first, and their latest days before `until`."""
    past, rows = sample.past, planned_cells(sample)[:, :until]
    later = (rows != AWAY).sum(axis=0)[::-1].cumsum()
    rows = rows[:, -int(np.clip(np.searchsorted(later, _MOST_CELLS), _FEWEST_DAYS, _MOST_DAYS)) :]
    gone = (p for p in range(len(rows)) if p not in past.staying and (rows[p] != AWAY).any())
    people = [*past.staying, *gone]
    return people, rows[people]


def planned_cells(sample: Sample) -> Array:
    """The past, less absences and the shifts that are too rare to plan."""
    past = sample.past
    planned = [OFF, *(at for at, s in enumerate(past.shifts, 1) if s.family in sample.heads)]
    return np.where(np.isin(past.cells, planned), past.cells, AWAY)


def style_of(sample: Sample, until: int | None = None) -> Style:
    past, rows = sample.past, kept_days(sample, until)[1]
    start = past.dates[:until][-rows.shape[1]].toordinal()
    part = max(parts(len(rows), len(past.staying)), key=lambda p: (rows[p] != AWAY).sum())
    return Style(rows, start, _weights(rows[part], start, family_of(past)).round(2)).trimmed()


def family_of(past: Past) -> Array:
    """By choice."""
    return np.array([OFF, *(shift.family for shift in past.shifts)])


def _weights(rows: Array, start: int, family: Array) -> Floats:
    every, weeks = cases(rows, start)
    first = max(rows.shape[1] // 3, rows.shape[1] - _FORETOLD_DAYS)
    latest = np.flatnonzero(every.days >= start - 1 + first)
    asked = np.random.default_rng(0).permutation(latest)[:_MOST_FORETOLD]
    counted = np.argsort(-every.days, kind="stable")[:_MOST_COUNTED]
    # A person's mix must not give away the days that are foretold.
    traits = Traits(rows[:, :first], family)
    ours, theirs = (Cases(*(field[own] for field in every)) for own in (asked, counted))
    pairs = zip(traits.of(ours), traits.of(theirs, start + rows.shape[1]), strict=True)
    common = np.array([one @ other.T for one, other in pairs])
    is_earlier = theirs.days <= ours.days[:, None] - WEEK
    family, wrong = np.r_[family, AWAY], np.zeros(is_earlier.shape, np.float32)
    for made, seen in zip(weeks[asked].T[..., None], weeks[counted].T, strict=True):
        wrong += _WRONG_FAMILY * ((made != AWAY) & (family[made] != family[seen]))
        wrong += _WRONG_CODE * ((made != AWAY) & (made != seen))
    usable = is_earlier.any(axis=1)
    return _fitted(common[:, usable], is_earlier[usable], np.exp(-wrong[usable]))


def _fitted(common: Array, is_earlier: Array, worth: Array) -> Floats:
    """The likeliest weights.

    Args:
        common: By trait, week to foretell and past week: how much the two have in common.
        is_earlier: By the two weeks: whether the second was over when the first began.
        worth: The same: from 0 to 1, how well the second foretells the first.
    """
    flat, barred = common.reshape(len(common), -1), np.where(is_earlier, 0, -1e6).astype(np.float32)

    def loss(weights: Floats) -> tuple[float, Floats]:
        likeness = (weights.astype(np.float32) @ flat).reshape(barred.shape) + barred
        # The floor keeps out subnormal numbers, which are very slow.
        shares = np.exp(np.maximum(likeness - likeness.max(axis=1, keepdims=True), -40))
        shares /= shares.sum(axis=1, keepdims=True)
        mean = (shares * worth).sum(axis=1, keepdims=True)
        slope = flat @ (shares * (mean - worth) / (mean + _LEAST_WORTH)).ravel()
        away = weights - _USUAL
        return _PULL * away @ away - np.log(mean + _LEAST_WORTH).sum(), 2 * _PULL * away + slope

    if not barred.size:
        return _USUAL
    bounds, options = [(0, MOST_WEIGHT)] * len(_USUAL), {"maxiter": _STEPS, "ftol": 1e-3}
    return np.array(minimize(loss, _USUAL, jac=True, bounds=bounds, options=options).x)
