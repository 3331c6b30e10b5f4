"""A network's tables and distributions, labelled. `Network` has a method for each function."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from boa.model.errors import InputError
from boa.model.space import Space
from boa.network import exchange, inference, structure
from boa.network.tables import Tables

MAX_LISTED = 10_000


def table(network: Tables, stage: str) -> pd.DataFrame:
    space = network.space
    node = structure.place(stage, space.stages, "stage")
    rows = network.probabilities()[network.rows_of(node), : len(space.states(node))]
    return pd.DataFrame(rows, _index(space, network.parents[node]), _index(space, [node]))


def marginals(network: Tables, given: inference.Given) -> pd.DataFrame:
    space = network.space
    return pd.DataFrame(inference.marginals(network, given), _stages(space), _rules(space))


def shares(network: Tables, given: inference.Given) -> pd.Series:
    space, wide = network.space, marginals(network, given)
    pairs = [(name, state) for at, name in enumerate(space.stages) for state in space.states(at)]
    index = pd.MultiIndex.from_tuples(pairs, names=["stage", "state"])
    return pd.Series([wide.at[pair] for pair in pairs], index, name="probability")


def likeliest(network: Tables, most: int = 6) -> pd.Series:
    """For each stage, its likeliest choices in words."""
    words = [
        ", ".join(f"{rule} {share:.0%}" for rule, share in row[row > 0].nlargest(most).items())
        for _, row in marginals(network, None).iterrows()
    ]
    return pd.Series(words, _stages(network.space), name="likeliest choices")


def by_context(network: Tables, name: str) -> pd.DataFrame:
    space = network.space
    seen = space.context[structure.place(name, [c.name for c in space.context], "context")]
    informed = list(seen.informs) or slice(None)
    rows = [inference.marginals(network, {name: state})[informed].mean(0) for state in seen.states]
    return pd.DataFrame(rows, pd.Index(seen.states, name=name), _rules(space))


def entropy(network: Tables) -> pd.Series:
    bits = inference.entropy(inference.marginals(network))
    return pd.Series(bits, _stages(network.space), name="entropy")


def dependence(network: Tables) -> pd.DataFrame:
    stages = _stages(network.space)
    return pd.DataFrame(inference.dependence(network), stages, stages)


def most_probable(network: Tables, count: int, given: inference.Given) -> pd.DataFrame:
    if not 1 <= count <= MAX_LISTED:
        raise InputError(f"Ask for 1 to {MAX_LISTED:,} strings, not {count}.")
    space = network.space
    found, logs, exact = inference.most_probable(network, count, given)
    names = [[space.states(node)[state] for node, state in enumerate(row)] for row in found]
    frame = pd.DataFrame(names, pd.RangeIndex(1, len(names) + 1, name="rank"), space.nodes)
    frame.insert(len(space.nodes), "probability", np.exp(logs), allow_duplicates=True)
    frame.attrs["exact"] = exact
    return frame


def query(network: Tables, asked: str | Sequence[str], given: Mapping[str, str]) -> pd.Series:
    space = network.space
    names = [asked] if isinstance(asked, str) else list(dict.fromkeys(asked))
    nodes = [structure.place(name, space.nodes, "node") for name in names]
    given = {name: str(state) for name, state in given.items()}
    for name, state in given.items():
        states = space.states(structure.place(name, space.nodes, "node"))
        structure.place(state, states, f"state of '{name}' called")
    if not names or set(names) & set(given):
        raise InputError("Ask about at least one node, and about none that is given.")
    if np.log(structure.sizes(space)[nodes]).sum() > np.log(structure.MAX_CELLS):
        raise InputError(f"The answer would have over {structure.MAX_CELLS:,} rows. Ask for less.")
    model = exchange.to_pgmpy(network)
    if given and not _possible(model, given):
        raise InputError("The network never gives these states together, so nothing follows.")
    factor = _elimination(model).query(names, dict(given), show_progress=False)
    values = np.transpose(factor.values, [factor.variables.index(name) for name in names])
    return pd.Series(values.ravel(), _index(space, nodes), name="probability")


def _elimination(model: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # pgmpy warns of its own imports.
        from pgmpy.inference import VariableElimination
    return VariableElimination(model)


def _possible(model: Any, given: Mapping[str, str]) -> bool:
    """pgmpy drops evidence that has no bearing on a query, so it would not notice."""
    if all(cpd.values.all() for cpd in model.get_cpds()):
        return True
    held: dict[str, str] = {}
    for name, state in given.items():
        factor = _elimination(model).query([name], held, show_progress=False)
        if not factor.values[factor.state_names[name].index(state)] > 0:
            return False
        held[name] = state
    return True


def _index(space: Space, nodes: Sequence[int]) -> pd.Index:
    """Every combination of the nodes' states, the last node fastest."""
    if not nodes:
        return pd.Index(["always"])
    states, names = [space.states(n) for n in nodes], [space.nodes[n] for n in nodes]
    if len(nodes) == 1:
        return pd.Index(states[0], name=names[0])
    return pd.MultiIndex.from_product(states, names=names)


def _stages(space: Space) -> pd.Index:
    return pd.Index(space.stages, name="stage")


def _rules(space: Space) -> pd.Index:
    return pd.Index(space.rules, name="choice")
