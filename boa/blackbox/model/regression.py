"""A model of the cost from any evaluations: sparse least squares, checked on points held out.

Terms grow by a stage at a time, for as long as that predicts the held-out points better. Only
the terms that chance cannot explain are then kept.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from boa.blackbox.model import stepwise
from boa.blackbox.model.columns import Columns, Term
from boa.blackbox.model.cost_model import CostModel, OrderTable
from boa.blackbox.model.order_tables import best_order_regression, families_for
from boa.blackbox.model.spacing import far_apart, isolated, nearest_earlier
from boa.blackbox.threads import one_thread
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats

LEAST_POINTS = 12
BLOCKS, HELD_OUT_BLOCKS = 20, 4
"""Points are held out in runs, since each point of a search is much like the one before it."""
FALSE_ALARMS = 0.01
"""The chance that noise alone gives some term, for each number of stages in a term."""
DRIFTING = 1.5
"""With only noise, near points' residuals would differ by twice the held-out error, squared."""
LEAST_BREADTH = 9
LEAST_PROGRESS = 0.97
MOST_TABLE_CELLS = 10_000_000
FAMILY_POINTS = 150


class Effort(NamedTuple):
    points: int
    order_points: int
    values: int
    """Points times contrasts."""
    terms: int
    rounds: int
    products: float
    """Multiplications in each round's search for interactions."""
    cells: int
    """In one table."""
    is_for_reader: bool


THOROUGH = Effort(10_000, 2_000, 15_000_000, 1_200, 14, 5e9, 1_000_000, True)
QUICK = Effort(1_500, 1_300, 4_000_000, 300, 6, 1e8, 4_096, False)


def fit_model(
    variables: Variables,
    points: ArrayLike,
    costs: ArrayLike,
    seed: int = 0,
    effort: Effort = THOROUGH,
) -> CostModel:
    """Points whose cost is not finite are left out. Of very many, an even sample is taken."""
    every, values = np.asarray(points), np.asarray(costs, float)
    most = effort.order_points if variables.items > 1 else effort.points
    contrasts = sum(min(size, 50) for size in variables.sizes)
    rows = _thinned(
        np.flatnonzero(np.isfinite(values)), min(most, effort.values // (contrasts + 1))
    )
    if len(rows) < LEAST_POINTS or not np.ptp(values[rows]):
        return CostModel(variables, float(values[rows].mean()) if len(rows) else 0.0)
    blocks = np.arange(len(rows)) * min(BLOCKS, len(rows)) // len(rows)
    count, rng = blocks[-1] + 1, np.random.default_rng(seed)
    held = rows[np.isin(blocks, rng.choice(count, count * HELD_OUT_BLOCKS // BLOCKS, False))]

    def fit_to(rows: Array, held: Array, effort: Effort) -> tuple[CostModel, bool]:
        rows = np.concatenate([np.setdiff1d(rows, held), held])
        fit = _Fit(variables, every[rows].astype(np.int32), values[rows], effort)
        return fit.checked_model(len(rows) - len(held))

    with one_thread():
        model, is_drifting = fit_to(rows, held, effort)
        if not is_drifting:
            return model
        # A false term can follow a search's drift, and predict the steps of the same search. So
        # only points that are far apart may then test the model, or speak for an interaction.
        far = rows[far_apart(every[rows])]
        if len(far) < LEAST_POINTS:
            return CostModel(variables, float(values[rows].mean()))
        alone = np.intersect1d(far, rows[isolated(every[rows])])
        tests = alone if len(alone) >= LEAST_POINTS else far
        held = np.sort(rng.choice(tests, min(len(far) // 3, 2 * len(tests) // 3), False))
        models = fit_to(far, held, effort)[0], fit_to(rows, held, effort._replace(products=0))[0]
        return max(models, key=lambda each: each.explained)


def _thinned(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


class _Fit:
    """Each step takes the first `fitted` points. The others are the test."""

    def __init__(self, variables: Variables, points: Array, costs: Floats, effort: Effort) -> None:
        self.variables, self.points, self.costs, self.effort = variables, points, costs, effort
        self.columns = Columns(variables, points)
        self.orders = points[:, variables.stages :]
        self.left = costs
        """What the table over the order leaves for the stages to explain."""

    def checked_model(self, fitted: int) -> tuple[CostModel, bool]:
        """And whether a reader should doubt it, because the points drift."""
        order, final_order = self._order_tables(fitted)
        self.left = self.costs - (order.predict(self.orders) if order else 0)
        terms, error = self._grown(fitted)
        trial = self._model(self._beyond_chance(terms, fitted, error), order, fitted)
        unseen = self.costs[fitted:]
        misses = ((unseen - trial.predict(self.points[fitted:])) ** 2).mean()
        plain = ((unseen - self.costs[:fitted].mean()) ** 2).mean()
        if self.effort.is_for_reader:  # It gets no credit for telling them from the fitted points.
            plain = min(plain, unseen.var(ddof=1))
        explained = max(0.0, 1 - misses / plain) if plain and (trial.tables or order) else 0.0
        model = CostModel(self.variables, float(self.costs.mean()))
        if explained > 1e-9:
            self.left = self.costs - (final_order.predict(self.orders) if final_order else 0)
            everything = len(self.costs)
            terms += self._additions(terms, self._singles(terms, everything), everything)
            model = self._model(
                self._beyond_chance(terms, everything, error), final_order, everything
            )
            model.explained = float(explained) * bool(model.tables or model.order)
        model.tested_on = len(unseen)
        return model, self.effort.is_for_reader and self._is_drifting(trial, fitted)

    def _order_tables(self, fitted: int) -> tuple[OrderTable | None, OrderTable | None]:
        """Fitted to the first points, and to all."""
        if not (families := families_for(self.variables.items)):
            return None, None
        contrasts = self.columns.values[: self.columns.singles]
        if not self.effort.is_for_reader:
            few = np.r_[:fitted][-FAMILY_POINTS:], np.r_[fitted : len(self.costs)][-FAMILY_POINTS:]
            rows = np.concatenate(few)
            sample = self.orders[rows], contrasts[:, rows], self.costs[rows], len(few[0])
            families = [best_order_regression(families, *sample)[0].family]
        data = self.orders, contrasts, self.costs, fitted
        regression, ridge, is_sure = best_order_regression(families, *data)
        if not is_sure:
            return None, None
        error = float(regression.misses(fitted, ridge).std() / math.sqrt(regression.own))
        whole = regression.table(len(self.costs), ridge)._replace(error=error)
        return regression.table(fitted, ridge), whole

    def _centred(self, terms: list[Term], fitted: int) -> tuple[Floats, Floats]:
        columns = self.columns.of(terms)
        columns -= columns[:, :fitted].mean(axis=1, keepdims=True)
        return columns, self.left - self.left[:fitted].mean()

    def _residual(self, terms: list[Term], fitted: int) -> Floats:
        columns, costs = self._centred(terms, fitted)
        columns, costs = columns[:, :fitted], costs[:fitted]
        return costs - stepwise.solved(columns, costs)[0] @ columns

    def _singles(self, terms: list[Term], fitted: int) -> list[Term]:
        best = np.flatnonzero(self.columns.is_offered)
        if len(best) > self.effort.terms:
            values = self.columns.values[best, :fitted]
            promise = np.abs(values @ self._residual(terms, fitted)) / (values.std(axis=1) + 1e-9)
            best = best[np.sort(np.argsort(-promise, kind="stable")[: self.effort.terms])]
        return [(each,) for each in best.tolist()]

    def _additions(self, terms: list[Term], candidates: list[Term], fitted: int) -> list[Term]:
        pool = list(dict.fromkeys([*terms, *candidates]))
        if len(pool) == len(terms):
            return []
        columns, costs = self._centred(pool, fitted)
        most = min(self.effort.terms, len(pool), 2 * fitted // 3)
        added = stepwise.forward(columns[:, :fitted], costs[:fitted], len(terms), most)
        return [pool[at] for at in added]

    def _grown(self, fitted: int) -> tuple[list[Term], float]:
        """The terms, and their mean square error on the held-out points."""
        terms: list[Term] = []
        error, stalls = math.inf, 0
        for turn in range(self.effort.rounds):
            residual = self._residual(terms, fitted)
            if residual.var() <= stepwise.EXACT * self.costs.var():
                break
            if stalls > self.effort.is_for_reader or turn == self.effort.rounds - 2:
                if stalls > self.effort.is_for_reader and self.columns.is_offered.all():
                    break
                self.columns.is_offered[:], stalls = True, 0
            candidates = self._singles(terms, fitted)
            if turn and self.columns.singles > 1 and self.effort.products:
                room = min(self.effort.terms // 2, fitted), self.effort.products, self.effort.cells
                candidates += self.columns.promising_products(terms, residual, *room)
            stalls += bool(turn)
            if not (longer := terms + self._additions(terms, candidates, fitted)):
                continue
            columns, costs = self._centred(longer, fitted)
            errors = stepwise.errors_along(columns, costs, fitted)[len(terms) :]
            # Main effects are few, so the test against chance is guard enough for those.
            size = len(terms) + int(errors.argmin()) if turn else len(longer)
            needed = np.full(size, stepwise.WORTH_TRYING)
            kept = stepwise.backward(columns[:size, :fitted], costs[:fitted], needed, 0)
            stalls *= bool(errors.min() >= LEAST_PROGRESS * error)
            terms, error = [longer[at] for at in kept], min(error, float(errors.min()))
        return terms, error if error < math.inf else 0.0

    def _beyond_chance(self, terms: list[Term], fitted: int, error: float) -> list[Term]:
        """`error` is the held-out one. After so much choosing, the fitted one is too low."""
        if not terms:
            return terms
        from scipy.special import stdtrit

        columns, costs = self._centred(terms, fitted)
        columns, costs = columns[:, :fitted], costs[:fitted]
        tails = [FALSE_ALARMS / 2 / self.columns.rivals(term) for term in terms]
        needed = stdtrit(max(3, fitted - len(terms) - 1), tails) ** 2
        is_product = np.array([len(term) > 1 for term in terms])
        needed[is_product] *= stepwise.inflation(columns, costs)[is_product]
        if not self.effort.is_for_reader:  # A search gains from a main effect that is only likely.
            needed[~is_product] = 1
        kept = stepwise.backward(columns, costs, needed, 0.7 * error)
        if error > 1e-9 * costs.var():
            is_broad = stepwise.breadth(columns[kept], costs) > LEAST_BREADTH
            kept = kept[is_broad | ~is_product[kept]]
        return [terms[at] for at in kept]

    def _is_drifting(self, model: CostModel, fitted: int) -> bool:
        """Whether most points are small steps from others, and miss as those do."""
        misses = self.costs - model.predict(self.points)
        nearest = nearest_earlier(self.points[:fitted])
        pairs, error = np.flatnonzero(nearest >= 0), (misses[fitted:] ** 2).mean()
        if 2 * len(pairs) < fitted or error < 1e-9 * self.costs.var():
            return False
        return bool(((misses[pairs] - misses[nearest[pairs]]) ** 2).mean() < DRIFTING * error)

    def _model(self, terms: list[Term], order: OrderTable | None, fitted: int) -> CostModel:
        columns, costs = self._centred(terms, fitted)
        columns, costs = columns[:, :fitted], costs[:fitted]
        coefficients, inverse = stepwise.solved(columns, costs)
        variance = ((costs - coefficients @ columns) ** 2).sum() / max(1, fitted - len(terms) - 1)
        model, cells = CostModel(self.variables, order=order), 0
        for at in np.argsort(-np.abs(coefficients), kind="stable"):
            for scope, table in self.columns.tables(terms[at]):
                if scope not in model.tables and (cells := cells + table.size) > MOST_TABLE_CELLS:
                    continue
                model.tables[scope] = model.tables.get(scope, 0) + coefficients[at] * table
                own = math.sqrt(variance * inverse[at, at])
                model.errors[scope] = math.hypot(model.errors.get(scope, 0), own)
        model.constant = float((self.costs[:fitted] - model.predict(self.points[:fitted])).mean())
        return model
