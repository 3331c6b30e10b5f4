from itertools import permutations

import networkx
import numpy as np
import pandas as pd
import pytest
from pgmpy.structure_score import BIC, K2

from boa import BOA, Context, InputError, Settings, Space, fit_network
from boa.network.learning import learn_structure


def space_of(stages, rules):
    return Space(tuple(f"s{n}" for n in range(stages)), tuple(map(str, range(rules))))


def greedy_by_pgmpy(frame, score, max_parents):
    graph = networkx.empty_graph(frame.columns, networkx.DiGraph)
    while True:
        best, edge = 0, None
        for child, parent in permutations(frame.columns, 2):
            own = tuple(graph.predecessors(child))
            if parent in own or len(own) == max_parents or networkx.has_path(graph, child, parent):
                continue
            gain = score.local_score(child, (*own, parent)) - score.local_score(child, own)
            if gain > best + 1e-7:
                best, edge = gain, (parent, child)
        if edge is None:
            return [sorted(map(int, graph.predecessors(node))) for node in frame.columns]
        graph.add_edge(*edge)


@pytest.mark.parametrize(("name", "oracle"), [("bic", BIC), ("k2", K2)])
@pytest.mark.parametrize("rules", [2, 3])
def test_edges_equal_a_greedy_search_on_the_scores_of_pgmpy(name, oracle, rules):
    rng = np.random.default_rng(rules)
    strings = rng.integers(rules, size=(500, 5))
    for child, parents in ((0, [3]), (2, [0, 1]), (4, [2, 3])):
        follows = rng.random(len(strings)) < 0.5
        strings[follows, child] = strings[follows][:, parents].max(axis=1)
    frame = pd.DataFrame(strings).rename(columns=str)
    learned = learn_structure(space_of(5, rules), strings, name, max_parents=2)
    assert max(map(len, learned)) == 2
    assert learned == greedy_by_pgmpy(frame, oracle(frame), 2)


@pytest.mark.parametrize(("name", "oracle"), [("bic", BIC), ("k2", K2)])
def test_columns_with_their_own_states_are_scored_by_those(name, oracle):
    rng = np.random.default_rng(0)
    points = rng.integers([2, 5, 3, 2, 4], size=(400, 5))
    for child, parent in ((0, 1), (2, 4), (3, 2), (2, 0)):
        follows = rng.random(len(points)) < 0.4
        points[follows, child] = points[follows, parent] % (points[:, child].max() + 1)
    frame = pd.DataFrame({str(n): [f"{n}.{v}!" for v in own] for n, own in enumerate(points.T)})
    learned = fit_network(frame, structure=name).parents
    assert any(learned) and learned == greedy_by_pgmpy(frame, oracle(frame), 2)


def test_of_equal_edges_the_first_wins():
    copies = np.repeat(np.arange(40)[:, None] % 2, 3, axis=1)
    assert learn_structure(space_of(3, 2), copies, "bic", 2) == [[1], [2], []]


def test_what_the_context_explains_needs_no_edge():
    space = Space(("a", "b"), ("X", "Y"), (Context("size", ("small", "large"), (0, 1)),))
    size = np.arange(100)[:, None] % 2
    assert learn_structure(space, np.hstack([size, size]), context=size) == [[2], [2]]


def test_one_rule_or_one_stage_has_no_edges():
    assert learn_structure(space_of(3, 1), np.zeros((9, 3), int), "k2") == [[], [], []]
    assert learn_structure(space_of(1, 2), [[0], [1]], "k2") == [[]]


def test_rules_out_of_range_reach_no_kernel():
    with pytest.raises(InputError, match="number from 0"):
        learn_structure(space_of(2, 2), [[0, 2]])


@pytest.mark.parametrize(("structure", "solves"), [("bic", True), ("chain", False)])
def test_only_learned_edges_solve_a_shuffled_trap(structure, solves):
    blocks = np.random.default_rng(0).permutation(50).reshape(-1, 5)
    settings = Settings(
        population=4000, elite=2000, selection="truncation", structure=structure, max_parents=4
    )
    learner, block_of = BOA(space_of(50, 2), settings), blocks.ravel().argsort() // 5
    for generation in range(30):
        ones = (strings := learner.ask())[:, blocks].sum(axis=2)
        learner.tell(strings, np.where(ones == 5, 0, ones + 1).sum(axis=1))
        if generation == 8:
            edges = [(p, child) for child, own in enumerate(learner.network.parents) for p in own]
    assert (learner.fitness.min() == 0) == solves
    assert (np.mean([block_of[p] == block_of[child] for p, child in edges]) > 0.85) == solves
