"""The methods by name: their phases, and the learner and decoder that they build with."""

from typing import Any

import numpy as np

from boa.evaluation.builders import Paying
from boa.evaluation.problem import OwnProblem
from boa.learners.bayesian import BOA
from boa.learners.classifier import LCS, ClimbingBOA
from boa.learners.genetic import IndirectGA
from boa.learners.ordering import OrderBOA
from boa.model.errors import InputError, suggestion
from boa.model.problem import Solvable
from boa.model.steps import Learner
from boa.search.advice import guidance_for
from boa.search.asking import Asking, session_for
from boa.search.build import Build
from boa.search.options import Options
from boa.search.phases import Slot
from boa.search.pyramid import PyramidBOA
from boa.search.rebuild import Rebuild
from boa.search.subsolve import Subsolve

_PUBLISHED: dict[str, type[BOA] | type[LCS]] = {
    "boa": BOA,
    "lcs": LCS,
    "boa-lcs": ClimbingBOA,
}


def phases_of(
    problem: Solvable[Any], options: Options, rng: np.random.Generator
) -> tuple[Build | Asking, Rebuild | None, list[Slot]]:
    """A search's build phase, its rebuild phase if it has one, and the order of all its turns."""
    if isinstance(problem, OwnProblem) and options.method in ("auto", "pyramid"):
        seed, rules = int(rng.integers(2**62)), options.rules.build.names
        session = session_for(problem.choices, seed, options.learning, options.advice, rules)
        asking = Asking(session, problem.calls(), options)
        return asking, None, [Slot(asking)]
    build, settings = _build(problem, options, rng), options.settings
    if isinstance(build.decoder, Paying):
        build.decoder.proposer = options.method
    if options.method != "auto":
        return build, None, [Slot(build)]
    rebuilder = problem.rebuilder(options.rules.rebuild, settings)
    rebuild = Rebuild(rebuilder, settings, options.learning, options.advice) if rebuilder else None
    later = []
    if subsolvers := problem.subsolvers(settings) if settings.relax_share else ():
        later += [Slot(rebuild, until=settings.relax_from)] if rebuild else []
        share = settings.relax_share if rebuild else 1.0
        later += [Slot(Subsolve(subsolvers, settings.population, rebuild), share)]
    later += [Slot(rebuild)] if rebuild else []
    return build, rebuild, [Slot(build, settings.build_share if later else 1.0), *later]


def _build(problem: Solvable[Any], options: Options, rng: np.random.Generator) -> Build:
    method, settings, learning = options.method, options.settings, options.learning
    if method in (*_PUBLISHED, "auto", "pyramid"):
        return _build_by_network(problem, options, rng)
    valid = ["auto", "pyramid", *_PUBLISHED, "boa-order", "ga", *problem.strategies()]
    if method not in valid:
        raise InputError(
            f"There is no method '{method}' for this problem. {suggestion(method, valid)}"
        )
    if options.advice is not None:
        lack = "strings" if method == "boa-order" else "network"
        raise InputError(f"The method '{method}' has no {lack}, so it cannot use knowledge.")
    if method == "boa-order":
        if isinstance(problem, OwnProblem) or (decoder := problem.order_decoder(settings)) is None:
            raise InputError(f"The method '{method}' does not work on {problem.domain} problems.")
        ordering = OrderBOA(decoder.items, decoder.weight_ranges, rng, learning=learning)
        return Build(ordering, decoder, settings.population)
    if method == "ga":
        if (decoder := problem.order_decoder(settings)) is None:
            raise InputError(f"The method 'ga' does not work on {problem.domain} problems.")
        ranges = decoder.weight_ranges.values()
        learner = IndirectGA(decoder.items, ranges, settings, rng, learning=learning)
        return Build(learner, decoder, settings.population)
    if not learning:
        raise InputError(
            f"The method '{method}' has no network, so it has no learning to turn off."
        )
    return Build(*problem.strategies()[method](options.rules, settings, rng), settings.population)


def _build_by_network(problem: Solvable[Any], options: Options, rng: np.random.Generator) -> Build:
    method, settings = options.method, options.settings
    builder = problem.builder(options.rules.build, settings)
    space, opening = builder.space, None
    shared: dict[str, Any] = {
        "learning": options.learning,
        "guidance": guidance_for(options.advice, space, "build"),
    }
    learner: Learner
    if method in _PUBLISHED:
        learner = _PUBLISHED[method](space, settings, rng, **shared)
    elif method == "pyramid":
        learner = PyramidBOA(space, settings, rng, **shared)
    else:  # A domain's later phases do most of the work, so a short, steady build suits it.
        learner = ClimbingBOA(space, settings, rng, **shared)
        if options.advice is None and builder.opening in space.rules:
            opening = space.rules.index(builder.opening)
    return Build(learner, builder, settings.population, opening)
