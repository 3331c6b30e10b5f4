"""Bayesian optimisation with a Gaussian process, for small budgets.

The kernel falls with the Hamming distance between rules, the squared distance between numbers and
the distance between items' places. As in CASMOPOLITAN and Bounce, expected improvement is climbed
by local search from the best points.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.spatial.distance import cdist
from scipy.stats import norm
from yardstick.family import Family, Meter

from boa.model.arrays import Array
from peers.annealer import neighbour

FIRST_POINTS, REFIT_EVERY, CANDIDATES, CLIMBS = 20, 20, 100, 3


def _embedded(points: Array, family: Family) -> Array:
    columns = [
        points[:, [at]] * 2 / (size - 1) if values else np.eye(size)[points[:, at]] / 2**0.5
        for at, (size, values) in enumerate(zip(family.sizes, family.values, strict=True))
    ]
    places = np.argsort(points[:, len(family.sizes) :], axis=1)
    steps = (places[:, :, None] > np.arange(family.items)).reshape(len(points), -1)
    return np.hstack([*columns, steps * (3 / max(family.items, 1)) ** 0.5]) / points.shape[1] ** 0.5


def _covariance(apart: Array, rate: float, noise: float) -> tuple[Array, bool]:
    return cho_factor(np.exp(-rate * apart) + noise * np.eye(len(apart)), lower=True)


def _likeliest(apart: Array, costs: Array) -> tuple[float, float]:
    def deviance(setting: tuple[float, float]) -> float:
        factor = _covariance(apart, *setting)
        fit = len(costs) * np.log(costs @ cho_solve(factor, costs) + 1e-12)
        return fit + 2 * np.log(factor[0].diagonal()).sum()

    rates, noises = np.geomspace(0.1, 30, 7), (1e-5, 1e-3, 0.03, 0.3)
    return min(((rate, noise) for rate in rates for noise in noises), key=deviance)


def gaussian_process(cost: Meter, rng: np.random.Generator) -> None:
    family = cost.family
    points = [family.random_point(rng) for _ in range(FIRST_POINTS)]
    costs, seen = [cost(point) for point in points], {point.tobytes() for point in points}
    while True:
        x, y = _embedded(np.array(points), family), np.array(costs)
        y, lengths = (y - y.mean()) / (y.std() or 1), (x * x).sum(axis=1)
        apart = (lengths[:, None] + lengths - 2 * x @ x.T).clip(0)
        if len(points) % REFIT_EVERY == 0:
            rate, noise = _likeliest(apart, y)
        factor = _covariance(apart, rate, noise)
        weights = cho_solve(factor, y)
        fitted, variance = y - noise * weights, y @ weights / len(y)
        chosen, most = points[fitted.argmin()], -1.0
        cost.recommend = chosen.copy
        for _ in range(CLIMBS):
            near = [neighbour(chosen, family, rng) for _ in range(CANDIDATES)]
            near = [p for p in near if p.tobytes() not in seen] or [family.random_point(rng)]
            links = np.exp(-rate * cdist(_embedded(np.array(near), family), x, "sqeuclidean"))
            known = (solve_triangular(factor[0], links.T, lower=True) ** 2).sum(axis=0)
            spread = np.sqrt((variance * (1 - known)).clip(1e-12))
            gain = (fitted.min() - links @ weights) / spread
            expected = spread * (gain * norm.cdf(gain) + norm.pdf(gain))
            if expected.max() <= most:
                break
            chosen, most = near[expected.argmax()], expected.max()
        points.append(chosen)
        costs.append(cost(chosen))
        seen.add(chosen.tobytes())
