"""The evaluations of a search on a user's own problem, and the patterns that several runs share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from boa.knowledge.modelled.generality import most_general
from boa.knowledge.modelled.observed import Observed, Outcome
from boa.knowledge.pattern import Pattern
from boa.model.errors import InputError
from boa.search.fixes import Fix
from boa.search.result import Run

AGREEMENT = 0.5
_AT_RANDOM = ("survey", "random")


def observed_by(source: Any) -> Observed:
    """Of the best search of a result or saved run, or of an `Optimiser`."""
    search = source.searches[source.best_search] if isinstance(source, Run) else None
    session: Any = search.session if search else source.search
    if (trials := search.trials if search else session.trials) is None:
        raise InputError(
            "This run has no record of its evaluations: it is of a built-in domain, or was saved "
            "by an earlier release. `find_patterns` gives what can be known of it."
        )
    choices, points, costs = trials.choices, trials.points, trials.rows.costs.T
    maximises = np.broadcast_to(choices.maximises, len(costs)).tolist()
    measures = choices.measures_of(len(costs))
    outcomes = list(map(Outcome, measures, costs, maximises))
    best, note = None, ""
    if len(outcomes) == 1 and len(points):
        is_random = np.isin(trials.proposer_names, _AT_RANDOM)[trials.proposers]
        model, rows, note = most_general((session or trials).model(), points, costs[0], is_random)
        measure = source.problem.measure if search else measures[0]
        outcomes = [outcomes[0]._replace(measure=measure, model=model, rows=rows)]
        best = found[0] if (found := (session or trials).best()) else None
    return Observed(
        choices.variables,
        choices.stage_space,
        choices.labels,
        choices.items,
        points,
        outcomes,
        trials.violations,
        best=best,
        network=session.sampled().get("build") if session else None,
        notes=[note] * bool(note),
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
