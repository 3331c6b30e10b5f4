"""Small synthetic costs, and a loop that drives an engine."""

from itertools import combinations

import numpy as np

from boa.blackbox import Engine


def search(variables, cost, budget, seed=0, count=None, until=-np.inf, **options):
    engine = Engine(variables, seed, budget, **options)
    while engine.record.total < budget and engine.board.best_fitness > until:
        points = engine.ask(count and min(count, budget - engine.record.total))
        if not len(points):
            break
        engine.tell(
            points, *np.array([cost(point) for point in points], float).T.reshape(-1, len(points))
        )
    return engine


def calls_by(engine, name):
    return int((engine.record.proposers == engine.record.proposer_names.index(name)).sum())


def traps(blocks, seed=0):
    """The cost, whose least is 0, and the pairs that interact."""
    rng = np.random.default_rng(seed)
    groups, best = rng.permutation(4 * blocks).reshape(-1, 4), rng.integers(2, size=4 * blocks)
    table = np.array([0, 4, 3, 2, 1])
    pairs = {pair for group in groups for pair in combinations(sorted(group.tolist()), 2)}
    return lambda point: table[(point != best)[groups].sum(axis=1)].sum(), pairs


def tables(sizes, count, width, seed=0):
    """A sum of random tables, and those tables."""
    rng = np.random.default_rng(seed)
    scopes = {tuple(sorted(rng.choice(len(sizes), width, False).tolist())) for _ in range(count)}
    own = {scope: rng.normal(size=[sizes[stage] for stage in scope]) for scope in sorted(scopes)}
    return lambda point: sum(table[tuple(point[list(s)])] for s, table in own.items()), own
