"""Every statement that the networks might bear out, each with the chance that drift explains it.

Left alone, a stage drifts to some rule, and looks as decided as one that learned. But drift
favours no rule, and goes its own way at each stage of each search. So every such stage is a vote,
and a pattern needs more votes than fair dice would give it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from boa.model.arrays import Array, Floats, Strings
from boa.network import Network, inference
from boa.search.fixes import tenths_of

RARE = 0.2
"""A rule is almost never taken if it has less than this part of an even share."""
CLEAR_LEAD = 1.25
"""A favourite is taken this many times as often as any other rule."""
COMMON = 2 / 3
"""A stage's name means something only if this share of the problems has that stage."""
LONGEST_RUN = 5
SAMPLED_CELLS = 100_000
LEAST_LIFT = 0.2
"""A sequence must be this much more common than among the same rules in any order."""

_Scope = tuple[tuple[str, str | int], ...]


class Candidate(NamedTuple):
    fields: dict[str, Any]
    supports: Floats
    """By search."""
    needed: float
    """The least support."""
    chance: float
    leads: Array | None = None
    """By search, whether the rule that it takes is the clear favourite."""


def rule_candidates(networks: Sequence[Network], support: float) -> Iterator[Candidate]:
    """That the stages of some scope take a rule, or avoid it."""
    rules = networks[0].space.rules
    by_scope: dict[_Scope, list[Floats]] = defaultdict(list)
    for network in networks:
        for scope, shares in _scopes(network):
            by_scope[scope].append(shares)
    rare = RARE / len(rules)
    for scope, searches in by_scope.items():
        if "stage" in dict(scope) and len(searches) < COMMON * len(networks):
            continue
        votes = np.concatenate(searches)
        means = np.array([shares.mean(axis=0) for shares in searches])
        takes, avoids = _chances(votes == votes.max(axis=1, keepdims=True)), _chances(votes < rare)
        for rule, name in enumerate(rules):
            shares = means[:, rule]
            leads = shares >= CLEAR_LEAD * np.delete(means, rule, axis=1).max(axis=1, initial=0)
            yield Candidate(dict(scope, takes=[name]), shares, support, takes[rule], leads)
            yield Candidate(dict(scope, avoids=[name]), 1 - shares, 1 - rare, avoids[rule])


def sequence_candidates(networks: Sequence[Network], support: float) -> Iterator[Candidate]:
    """That a run of one rule has one length, or one of two, and is followed by a certain rule."""
    rules, rng = networks[0].space.rules, np.random.default_rng(0)
    samples = [n.sample(max(200, SAMPLED_CELLS // len(n.parents)), rng) for n in networks]
    seen = np.array([_runs(strings, len(rules)) for strings in samples])
    shuffled = np.sum([_runs(rng.permuted(s, axis=1), len(rules)) for s in samples], axis=0)
    spans = [(least, least + more) for more in (0, 1) for least in range(1, LONGEST_RUN + 1 - more)]
    for rule, follower in zip(*np.nonzero(seen.sum(axis=(0, 2))), strict=True):
        ended = seen[:, rule].sum(axis=(1, 2))
        for least, most in spans:
            cells = rule, slice(least - 1, most), follower
            hits = seen[:, *cells].sum(axis=1)
            usual = min(1.0, shuffled[cells].sum() / max(shuffled[rule].sum(), 1e-9))
            # A search is worth as many votes as one of its strings has runs, not its whole sample.
            chance = bdtrc(np.floor(hits.sum()) - 1, int(np.ceil(ended.sum())), usual)
            fields = {"after": rules[rule], "times": [least, most], "takes": [rules[follower]]}
            supports = hits[ended > 0] / ended[ended > 0]
            yield Candidate(fields, supports, max(support, usual + LEAST_LIFT), chance)


def _scopes(network: Network) -> Iterator[tuple[_Scope, Floats]]:
    """Sets of stages that a statement can name, each with its stages' shares of the rules."""
    space, shares = network.space, inference.marginals(network)
    yield (), shares
    for kind in dict.fromkeys(space.kinds):
        yield (("kind", kind),), shares[np.equal(space.kinds, kind)]
    for tenth in range(1, 11) if len(space.stages) >= 20 else ():
        yield (("tenth", tenth),), shares[np.equal(tenths_of(space), tenth)]
    for stage, name in enumerate(space.stages if len(space.stages) > 1 else ()):
        kind_of_stage = (("kind", space.kinds[stage]),) if space.kinds else ()
        yield (("stage", name), *kind_of_stage), shares[[stage]]
    for seen, counts in zip(space.context, network.context_counts, strict=True):
        for state in np.compress(counts > 0, seen.states).tolist() if seen.informs else ():
            given = inference.marginals(network, {seen.name: state})
            yield (("context", seen.name), ("state", state)), given[list(seen.informs)]


def _chances(votes: Array) -> Floats:
    """For each rule, the chance of so many votes if each stage's went to any rules alike."""
    return bdtrc(votes.sum(axis=0) - 1, len(votes), votes.mean())


def _runs(strings: Strings, rules: int) -> Floats:
    """Runs in the average string, by rule, length and what follows. The last length is "more"."""
    places = np.arange(strings.shape[1])
    changes = strings[:, 1:] != strings[:, :-1]
    starts = np.maximum.accumulate(np.pad(changes, ((0, 0), (1, 0))) * places, axis=1)
    string, last = np.nonzero(changes)
    lengths = np.minimum(last - starts[string, last], LONGEST_RUN)
    counts = np.zeros((rules, LONGEST_RUN + 1, rules))
    np.add.at(counts, (strings[string, last], lengths, strings[string, last + 1]), 1)
    return counts / len(strings)
