"""The searches of several runs that count as separate evidence."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from boa.knowledge.earnings import earned_beyond_chance
from boa.knowledge.experiment import Study
from boa.model.errors import InputError
from boa.model.space import Space
from boa.network import Network, structure
from boa.runs.fingerprint import fingerprint
from boa.runs.saved import SavedRun
from boa.search.carrying import carry_over
from boa.search.fixes import Phase
from boa.search.result import Result, SearchResult

Source: TypeAlias = Result | SavedRun | Network
"""A network on its own is taken for a build network."""


class Witness(NamedTuple):
    run: Result | SavedRun
    problem: str
    search: SearchResult


def is_modelled(run: Source) -> bool:
    return not isinstance(run, Network) and run.searches[run.best_search].is_modelled


def modelled_runs(runs: Iterable[Source]) -> list[Result | SavedRun]:
    """Each once, since a run that is repeated with its seed would agree with itself."""
    by_origin: dict[object, Result | SavedRun] = {}
    for run in runs:
        if not isinstance(run, Network) and is_modelled(run) and run.options.learning:
            by_origin[_problem_of(run), run.options.seed, run.cost] = run
    return list(by_origin.values())


def independent_searches(runs: Iterable[Source], phase: Phase) -> list[Witness]:
    """Those that learned in this phase, unprompted, each once.

    A search that is repeated with its seed would drift the same way, and agree with itself.
    """
    by_origin: dict[object, Witness] = {}
    for run in runs:
        if isinstance(run, Network) or not run.options.learning or _was_told_pairs(run, phase):
            continue
        problem = _problem_of(run)
        # The searches of a run share what they learn of rebuilding.
        for number in range(len(run.searches)) if phase == "build" else [run.best_search]:
            search = run.searches[number]
            network = network_of(search, phase)
            if network and not is_advised(network) and (phase == "build" or _has_earned(search)):
                by_origin[problem, run.options.seed, number] = Witness(run, problem, search)
    return list(by_origin.values())


def network_of(search: SearchResult, phase: Phase) -> Network | None:
    return search.networks.get(phase) if phase == "build" else search.time_shares


def distinct(networks: Iterable[Network | None], phase: Phase) -> list[Network]:
    """Those that counted something, each once. They must have the same rules."""
    by_counts = {
        network.counts.tobytes(): network
        for network in networks
        if network and _has_preferences(network)
    }
    check_same_rules([network.space for network in by_counts.values()], phase)
    return list(by_counts.values())


def _has_preferences(network: Network) -> bool:
    by_rule = network.by_row(np.ones(network.allowed.shape)) * network.counts[:, :1]
    lacks_rules = network.counts.any() and not network.space.offered().all()
    return bool(lacks_rules) or not np.allclose(network.counts, by_rule)


def check_same_rules(spaces: Sequence[Space], phase: Phase) -> None:
    for space in spaces:
        if space.rules != spaces[0].rules:
            alphabets = (", ".join(each.rules) for each in (spaces[0], space))
            raise InputError(
                "The runs have different {} choices: {} and {}. ".format(phase, *alphabets)
                + "Give runs of one kind of problem, made with the same choices."
            )


def studies_of(witnesses: Iterable[Witness]) -> list[Study]:
    """Their random strings, by problem."""
    studies: dict[object, Study] = {}
    for run, problem, search in witnesses:
        if len(search.random_strings.costs):
            space = search.networks["build"].space
            study = Study(space, run.problem.measure, run.problem.maximises, [])
            studies.setdefault((problem, space), study).searches.append(search.random_strings)
    return list(studies.values())


def _has_earned(search: SearchResult) -> bool:
    rows = search.networks["rebuild"].stage_of_row
    return search.earnings is not None and earned_beyond_chance(search.earnings, rows)


def _was_told_pairs(run: Result | SavedRun, phase: Phase) -> bool:
    """A saved network does not show them."""
    advice = run.advice if isinstance(run, SavedRun) else run.options.advice
    return bool(advice and any(fix.is_pair and fix.network == phase for fix in advice.fixes))


def _problem_of(run: Result | SavedRun) -> str:
    return run.problem.fingerprint if isinstance(run, SavedRun) else fingerprint(run.problem)


def is_advised(network: Network) -> bool:
    """What a network was told is no evidence for it."""
    told = network.limits, network.successions, network.prior.any(), (network.odds < 1).any()
    return any(told) or bool((network.allowed != network.space.offered()).any())


def merge_networks(runs: Iterable[Source]) -> Network:
    """The mean of the build networks, as a prior for other problems of the family.

    It has their stages if they all have the same, and otherwise a stage for each kind of item in
    each tenth of the string.
    """
    sources = list(runs)
    learned = [each.search.networks["build"] for each in independent_searches(sources, "build")]
    networks = distinct([*learned, *(run for run in sources if isinstance(run, Network))], "build")
    if not networks:
        raise InputError("None of the runs learned a build network of its own.")
    first = networks[0].space
    space = Space(first.stages, first.rules, kinds=first.kinds, alphabets=first.alphabets)
    if any(network.space != first for network in networks):
        kinds = sorted({kind for network in networks for kind in network.space.kinds})
        cells = list(product(range(1, 11), kinds or [""]))
        stages = tuple(f"tenth {tenth} {kind}".strip() for tenth, kind in cells)
        space = Space(stages, first.rules, kinds=tuple(kind for _, kind in cells if kinds))
    network = Network(space, structure.chain(space, memory=0), smoothing=0)
    network.counts = space.by_state(carry_over(networks, space))
    return network
