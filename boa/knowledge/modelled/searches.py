"""The evaluations of a search on a user's own problem, and the patterns that several runs share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from boa.knowledge.modelled.observed import Observed, Outcome
from boa.knowledge.pattern import Pattern
from boa.model.errors import InputError
from boa.network.boltzmann import network_of
from boa.search.fixes import Fix
from boa.search.result import Run

AGREEMENT = 0.5


def observed_by(source: Any) -> Observed:
    """Of the best search of a result or saved run, or of an `Optimiser`."""
    search: Any = source.searches[source.best_search] if isinstance(source, Run) else source.search
    if (trials := search.trials) is None:
        raise InputError(
            "This run has no record of its evaluations: it is of a built-in domain, or was saved "
            "by an earlier release. `find_patterns` gives what can be known of it."
        )
    choices = trials.choices
    space, network = choices.stage_space, None
    if isinstance(source, Run):
        network = search.networks.get("build") if search.is_modelled else None
    elif space:
        network = network_of(space, search.network)
    costs = np.reshape(trials.costs, (len(trials.points), len(choices.measures))).T
    model = search.model if len(costs) == 1 else None
    return Observed(
        choices.variables,
        space,
        choices.labels,
        choices.items,
        trials.points,
        [
            Outcome(*outcome, model=model)
            for outcome in zip(choices.measures, costs, choices.maximises, strict=True)
        ],
        trials.violations,
        network,
    )


def shared_patterns(by_run: Sequence[Sequence[Pattern]]) -> list[Pattern]:
    """Those that at least half of the runs show, each as the run with the median effect has it."""
    versions: dict[object, list[Pattern]] = defaultdict(list)
    for patterns in by_run:
        for claim, pattern in {_claim(pattern): pattern for pattern in patterns}.items():
            versions[claim].append(pattern)
    return [
        sorted(alike, key=lambda pattern: pattern.effect or 0)[len(alike) // 2].model_copy(
            update={
                "agreeing": len(alike),
                "searches": len(by_run),
                "fix": 2 * sum(pattern.fix for pattern in alike) > len(by_run),
            }
        )
        for alike in versions.values()
        if len(alike) >= AGREEMENT * len(by_run)
    ]


def _claim(pattern: Pattern) -> object:
    """What it says, without its figures."""
    fields = pattern.model_dump(include={*Fix.model_fields, "stages", "items", "measure"})
    is_bare = not (pattern.advises or pattern.stages or pattern.items)
    return str(fields), is_bare and pattern.sentence.split(".")[0].split(" by ")[0]
