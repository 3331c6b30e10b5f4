"""A mall as the kernels take it."""

import numpy as np

from boa.domains.mall.kernels.plan import Plan, Site
from boa.domains.mall.model import Mall

MOST_SHOPS = 50
"""That a refill empties. A move notes at most 4 changes for each such shop, or for each type."""


def pack(mall: Mall) -> Site:
    areas, types, groups = mall.areas, mall.types, list(mall.bonuses)
    locations = np.array([area.locations for area in areas], np.int64)
    attractiveness = np.array([area.attractiveness for area in areas], float)
    least, ideal, most = np.array([(t.least, t.ideal, t.most) for t in types], np.int64).T.copy()
    rent, falloff = np.array([(t.rent, t.falloff) for t in types], float).T[:, :, None]
    distance = abs(np.arange(mall.locations + 1) - ideal[:, None])
    fixed = np.array([[t.fixed.get(area.name, 0) for t in types] for area in areas], float)
    group = np.array([groups.index(t.group) if t.group in groups else len(groups) for t in types])
    size_worth = np.array([mall.size_worth(n) for n in range(max(3, locations.max()) + 1)], float)
    bonus = np.array([*mall.bonuses.values(), 0], float)
    usual = (rent.mean() * size_worth[3] / 3 + bonus.sum() / len(types) / 3) * attractiveness.mean()
    return Site(
        locations=locations,
        attractiveness=attractiveness,
        rate=rent * np.maximum(0, 1 - falloff * distance),
        fixed=fixed,
        least=least,
        ideal=ideal,
        most=most,
        group=group.astype(np.int64),
        group_size=np.bincount(np.append(group, len(groups))).astype(np.int64),
        bonus=bonus,
        size_worth=size_worth,
        caps=np.array([min(size.most, mall.locations) for size in mall.sizes], np.int64),
        unit=float(usual + fixed.mean() / 3) or 1.0,
    )


def new_plan(site: Site) -> Plan:
    """Room for a plan. The kernels' `clear` or `load` gives it its content."""
    areas, types = site.fixed.shape
    return Plan(
        layout=np.zeros((areas, types), np.int32),
        vacant=np.zeros(areas, np.int64),
        total=np.zeros(types, np.int64),
        exposure=np.zeros(types),
        present=np.zeros((areas, len(site.bonus)), np.int64),
        shops=np.zeros(3, np.int64),
        gauges=np.zeros(3),
        tenants=np.zeros((areas, site.locations.max()), np.int64),
        journal=np.zeros((4 * max(types, MOST_SHOPS), 3), np.int64),
        entries=np.zeros(1, np.int64),
    )
