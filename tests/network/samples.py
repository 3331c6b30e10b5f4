from dataclasses import replace
from itertools import product

import numpy as np
from hypothesis import strategies as st

from boa import Context, Network, Space


def filled(space, parents=None, seed=0):
    rng = np.random.default_rng(seed)
    network = Network(space, parents)
    network.counts[...] = rng.gamma(0.5, 20, network.counts.shape)
    network.context_counts = [rng.gamma(1, 20, len(seen.states)) for seen in space.context]
    return network


@st.composite
def networks(draw):
    """Small, with any edges and perhaps a context, and rules of each stage's own."""
    stages, rules = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    informs = tuple(sorted(draw(st.sets(st.integers(0, stages - 1)))))
    context = (Context("size", ("small", "large"), informs),) if informs else ()
    space = Space(tuple("abcde"[:stages]), tuple("XYZ"[:rules]), context)
    own = st.lists(st.sampled_from(space.rules), min_size=1, unique=True).map(tuple)
    alphabets = (space.rules, *(draw(own) for _ in range(stages - 1)))
    if len(set(alphabets)) > 1:
        space = replace(space, alphabets=alphabets)
    order = draw(st.permutations(range(stages)))
    parents = [
        [parent for parent in order[: order.index(stage)] if draw(st.booleans())]
        + [stages] * (stage in informs)
        for stage in range(stages)
    ]
    return filled(space, parents, draw(st.integers(0, 99)))


def enumerated(network):
    """The joint distribution, with an axis for each node, straight from the definition."""
    tables, stages = network.tables(), len(network.parents)
    joint = np.ones([table.shape[-1] for table in tables])
    for states in product(*map(range, joint.shape)):
        for node, table in enumerate(tables):
            parents = network.parents[node] if node < stages else []
            joint[states] *= table[tuple(states[n] for n in (*parents, node))]
    return joint
