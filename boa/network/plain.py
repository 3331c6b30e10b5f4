"""A network as plain data, for saved runs."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from boa.model.space import Space
from boa.network.guidance import Limit, Succession
from boa.network.network import Network

_SPACE = TypeAdapter(Space)
_PAIRS: TypeAdapter[Any] = TypeAdapter(list[tuple[str, str]] | None)


def to_plain(network: Network) -> dict[str, Any]:
    return {
        "space": asdict(network.space),
        "smoothing": network.smoothing,
        "allowed": network.allowed,
        "prior": network.prior,
        "odds": network.odds,
        "limits": list(network.limits),
        "successions": list(network.successions),
        **network.learned(),
    }


def from_plain(plain: Mapping[str, Any]) -> Network:
    space = _SPACE.validate_python(plain["space"])
    shape = len(space.stages), len(space.rules)
    network = Network(
        space,
        plain["parents"],
        smoothing=plain["smoothing"],
        allowed=np.reshape(plain["allowed"], shape).astype(np.bool_),
        prior=np.reshape(plain["prior"], shape),
        odds=np.reshape(plain.get("odds", np.ones(shape)), shape),
        limits=[Limit(*limit) for limit in plain["limits"]],
        successions=[Succession(*succession) for succession in plain["successions"]],
    )
    return recalled(network, plain)


def recalled(network: Network, learned: Mapping[str, Any]) -> Network:
    """`Network.recalling`, for data that may be wrong."""
    if network.space.alphabets and "own_states" not in learned:
        learned = _with_own_states(network, learned)
    past = network.recalling(learned)
    past.origin = str(past.origin)
    past.interactions = _PAIRS.validate_python(past.interactions)
    if not set(past.space.stages).issuperset(chain(*past.interactions or ())):
        raise ValueError("an interaction names no stage")
    shapes = [np.shape(counts) for counts in past.context_counts]
    if shapes != [(len(seen.states),) for seen in past.space.context]:
        raise ValueError("the counts do not fit the context")
    masses = past.counts, past.prior, past.odds, *past.context_counts
    if not all(((mass >= 0) & np.isfinite(mass)).all() for mass in masses):
        raise ValueError("a count is negative or not a number")
    return past


def _with_own_states(network: Network, learned: Mapping[str, Any]) -> dict[str, Any]:
    """Up to 0.2.0, every table ran over the rules of all stages."""
    pooled = Network(replace(network.space, alphabets=()), learned["parents"]).recalling(learned)
    own = Network(network.space, learned["parents"])
    own.take_rows(pooled, pooled.counts)
    return {**learned, "counts": own.counts}
