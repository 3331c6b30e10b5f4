"""A saved run in words and tables."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from boa.cli.terminal import out, say, table
from boa.knowledge import NO_PATTERNS
from boa.knowledge.evidence import weigh_learning
from boa.knowledge.explanation import explain
from boa.knowledge.runs import is_modelled
from boa.model.arrays import Floats
from boa.model.words import counted, number
from boa.network import Network, inference
from boa.runs.saved import SavedRun

MOST_ROWS = 40
MOST_COLUMNS = 6
LEAST_BITS = 0.05


def show_run(run: SavedRun, names: Sequence[str], everything: bool) -> None:
    """The outcome, and each of the named networks as far as it learned something."""
    most = None if everything else MOST_ROWS
    _show_outcome(run)
    if is_modelled(run):
        _show_model(run, most)
        return
    evidence = weigh_learning(run)
    for name in names:
        network, found = run.networks[name], evidence[name]
        stages, rules = len(network.space.stages), len(network.space.rules)
        say(f"\nThe {name} network (stages: {stages}, choices: {rules})", "bold")
        say(found.sentence)
        if found.learned or everything:
            time_shares = run.searches[run.best_search].time_shares if name == "rebuild" else None
            _show_network(network, time_shares, most)
    shown = [name for name in names if everything or evidence[name].learned]
    if not names:
        say(f"\nThe method '{run.options.method}' has no network.")
    if shown:
        say("\nBits are entropy: 0 where one choice has it all, and more the less it is decided.")
    patterns = [pattern for name in names for pattern in evidence[name].patterns]
    if shown or patterns:
        say("\nPatterns", "bold")
        say("\n".join(map(str, patterns[:most])) or NO_PATTERNS)
        _show_rest(len(patterns), most)
    if len(shown) < len(names):
        say("\n--all shows a network's tables even where no learning can be shown.")


def _show_model(run: SavedRun, most: int | None) -> None:
    found = explain(run)
    say("\n" + found.text(most, "--all shows them"))
    if found.observed.space is None:
        return
    network = found.network
    say("\nThe network", "bold")
    say(network.origin)
    if network.counts.any():
        say(
            f"Edges between stages that interact: {len(network.edges):,}. "
            f"Edges that are there only for sampling: {len(network.sampling_edges):,}."
        )
        space, shares = network.space, inference.marginals(network)
        _show_shares("Stage", space.stages, shares, space.rules, most)
        say("Bits are entropy: 0 where one choice has it all, and more the less it is decided.")


def _show_outcome(run: SavedRun) -> None:
    problem, options, best = run.problem, run.options, run.searches[run.best_search]
    say(": ".join(filter(None, [problem.name, problem.description])), "bold")
    say(run.score.shortcomings or "No hard rule is broken.")
    proved = ", proved optimal" if run.optimal else ""
    say(f"{problem.measure.capitalize()} {number(problem.shown(run.cost))}{proved}.")
    say(f"Method {options.method}, seed {options.seed}, searches: {options.runs}.")
    evaluations = sum(search.evaluations for search in run.searches)
    say(
        f"{counted(best.generations, 'generation')} and {counted(evaluations, 'evaluation')} in "
        f"{run.seconds:.1f} s. Stopped: {run.why_stopped}. Best schedule found by: {run.found_by}."
    )
    for effect in run.advice.effects(run.networks) if run.advice else ():
        say(effect)


def _show_network(network: Network, time_shares: Network | None, most: int | None) -> None:
    if time_shares:
        say("The tables give each choice's share of the time. A quick one is drawn more often.")
    _show_tables(time_shares or network, most)
    _show_likeliest_strings(network, most)
    _show_dependence(network)


def _show_tables(network: Network, most: int | None) -> None:
    space, shares = network.space, inference.marginals(network)
    _show_shares("Stage", space.stages, shares, space.rules, most)
    if kinds := sorted(set(space.kinds)):
        by_kind = np.array([shares[np.equal(space.kinds, kind)].mean(axis=0) for kind in kinds])
        _show_shares("Kind of item", kinds, by_kind, space.rules, most)
    labels, rows = [], []
    for seen, counts in zip(space.context, network.context_counts, strict=True):
        table_of_shares = network.by_context(seen.name)[counts > 0]
        for (state, row), count in zip(table_of_shares.iterrows(), counts[counts > 0], strict=True):
            labels.append(f"{seen.name}: {state} ({count / counts.sum():.0%})")
            rows.append(row.to_numpy())
    if labels:
        _show_shares("Context (of the strings)", labels, np.array(rows), space.rules, most)


def _show_likeliest_strings(network: Network, most: int | None) -> None:
    space = network.space
    contexts = zip(space.context, network.context_counts, strict=True)
    usual = {seen.name: seen.states[counts.argmax()] for seen, counts in contexts}
    where = ", ".join(f"{name}: {state}" for name, state in usual.items())
    say("\nMost probable strings" + (where and f" in the commonest context ({where})"))
    strings, logs, _ = inference.most_probable(network, 3, usual)
    for string, log in zip(strings, logs, strict=True):
        chance = f"{np.exp(log):.2%}" if log > np.log(1e-4) else f"10^{log / np.log(10):.1f}"
        say(f"  {chance}  {_spelt(space.spell(space.from_own(string[: len(space.stages)])), most)}")


def _show_shares(
    heading: str, names: Sequence[str], shares: Floats, rules: Sequence[str], most: int | None
) -> None:
    """A column for each rule or, if they would not fit, the likeliest few of each row."""
    wide = len(rules) > MOST_COLUMNS
    rows = []
    for name, row in zip(names[:most], shares, strict=False):
        likeliest = ", ".join(f"{rules[r]} {row[r]:.0%}" for r in np.argsort(-row)[:3] if row[r])
        cells = [likeliest] if wide else [f"{share:.0%}" for share in row]
        rows.append([name, *cells, f"{inference.entropy(row):.2f}"])
    say()
    header = [heading, *(["Likeliest choices"] if wide else rules), "Bits"]
    out.print(table(header, rows, numbers=not wide))
    _show_rest(len(names), most)


def _show_dependence(network: Network) -> None:
    stages = network.space.stages
    edges = [
        (p, child) for child, own in enumerate(network.parents) for p in own if p < len(stages)
    ]
    bits = [inference.mutual_information(joint) for joint in inference.joints(network, edges)]
    strongest = sorted(zip(bits, edges, strict=True), reverse=True)[:5]
    if lines := [(b, edge) for b, edge in strongest if b >= LEAST_BITS]:
        say("\nStrongest dependence")
        for shared, (parent, child) in lines:
            say(f"  {stages[child]} on {stages[parent]}: {shared:.2f} bits")


def _spelt(rules: Sequence[str], most: int | None) -> str:
    runs = [(rule, len(list(run))) for rule, run in groupby(rules)]
    words = [rule if length == 1 else f"{rule} ×{length}" for rule, length in runs[:most]]
    return ", ".join(words) + (", ..." if len(words) < len(runs) else "")


def _show_rest(count: int, most: int | None) -> None:
    if most is not None and count > most:
        say(f"... and {count - most:,} more, which --all shows.")
