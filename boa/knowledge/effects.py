"""Rules and pairs by their effect on the cost of random strings.

An effect is an average, and the best string may need a rule that is poor on average. So a pattern
is marked to be fixed only if the best strings of the searches bear it out as well.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from boa.knowledge.candidates import RARE
from boa.knowledge.experiment import Experiment, Study, Term, occurrences
from boa.knowledge.pattern import ODDS, Pattern, rounded
from boa.knowledge.regression import Fit
from boa.knowledge.selection import explaining_terms
from boa.model.arrays import Array, Floats

DOUBT = 0.05
LEAST_WITNESSES = 5
"""The stages of best strings that it takes to bear a pattern out."""
_BREADTH = ("all", "kind", "state", "tenth", "stage", "after", "agree")


def effect_patterns(studies: Sequence[Study], support: float) -> list[Pattern]:
    """Broadest first and, within a scope, the worst rule first."""
    if not studies:
        return []
    experiment = Experiment(studies)
    rivals = explaining_terms(experiment)
    terms = sorted(rivals, key=lambda term: _BREADTH.index(term.level))
    stages = _apart(experiment, [term for term in terms if term.is_scope])
    columns = {term: experiment.uses(own) for term, own in stages.items()}
    columns |= {term: experiment.columns(term) for term in terms if not term.is_scope}
    patterns: list[Pattern] = []
    for term, own in columns.items():
        others = Fit(experiment.response, [columns[other] for other in columns if other != term])
        effects, covariance = others.estimate(own, experiment.controls(term))
        # What is picked for standing out is overrated, so an interval must hold for all its rivals.
        doubt = DOUBT / rivals[term]
        if term.is_scope:
            patterns += _ranking(experiment, term, stages[term], effects, covariance, doubt)
        else:
            margin = -ndtri(doubt / 2) * math.sqrt(covariance[0, 0])
            patterns += _pair(experiment, term, effects[0], margin, support)
    return patterns


def _apart(experiment: Experiment, scopes: Sequence[Term]) -> dict[Term, list[Array]]:
    """Each scope without the stages of narrower ones, which speak for themselves."""
    apart = {}
    for scope in scopes:
        stages = experiment.scopes[scope]
        for other in scopes:
            if _BREADTH.index(other.level) > _BREADTH.index(scope.level):
                stages = list(map(np.setdiff1d, stages, experiment.scopes[other]))
        if any(map(len, stages)):
            apart[scope] = stages
    return apart


def _ranking(
    experiment: Experiment,
    scope: Term,
    stages: list[Array],
    effects: Floats,
    covariance: Floats,
    doubt: float,
) -> Iterator[Pattern]:
    rules, best = experiment.rules_at(stages), effects.argmin()
    # The intervals hold for every two rules at once, since the best was picked from the data.
    errors = -ndtri(doubt / (len(rules) * (len(rules) - 1)))
    witnesses = _best_strings(experiment, stages)
    everywhere = np.concatenate(_best_strings(experiment, experiment.scopes[scope]))
    left = len(rules)
    for at in np.argsort(-effects):
        harm = effects[at] - effects[best]
        variance = covariance[at, at] + covariance[best, best] - 2 * covariance[at, best]
        margin = errors * math.sqrt(max(variance, 0))
        if harm <= margin + 1e-9 * np.ptp(effects):
            continue
        # Leaving a search one rule takes more than leaving it a choice.
        share = (everywhere == rules[at]).mean() * len(rules)
        is_poor = effects[at] > effects.mean() and share < 1 and left > 2
        fix = (is_poor or share < RARE) and len(everywhere) >= LEAST_WITNESSES
        left -= int(fix)
        shares = np.array([(own == rules[at]).mean() for own in witnesses])
        yield Pattern(
            avoids=(experiment.rules[rules[at]],),
            than=experiment.rules[rules[best]],
            fix=bool(fix),
            odds=ODDS,
            support=round(1 - shares.mean(), 3),
            agreeing=(shares <= [(own == rules[best]).mean() for own in witnesses]).sum(),
            searches=len(shares),
            **dict(scope.key),
            **_size(experiment, harm, margin),
        )


def _pair(
    experiment: Experiment, pair: Term, effect: float, margin: float, support: float
) -> Iterator[Pattern]:
    helps = effect < 0
    if abs(effect) <= margin:
        return
    best = [trials.best[None] for study in experiment.studies for trials in study.searches]
    seen = np.array([occurrences(pair, string)[0] for string in best], float)
    fields: dict[str, Any]
    if pair.level == "agree":
        first, second = (experiment.studies[0].space.stages[stage] for stage in pair.key)
        fields = {"stage": first, "agrees" if helps else "differs": second}
        chances, usual = np.ones(len(best)), 0.5
    else:
        first, second = (experiment.rules[rule] for rule in pair.key)
        fields = {"after": first, "takes" if helps else "avoids": (second,)}
        chances = np.array([(string[0, :-1] == pair.key[0]).sum() for string in best])
        usual = 1 / len(experiment.rules)
    share = seen.sum() / max(chances.sum(), 1)
    holds = share >= support if helps else share < RARE * usual
    yield Pattern(
        fix=bool(holds and chances.sum() >= LEAST_WITNESSES),
        support=round(share if helps else 1 - share, 3),
        agreeing=(seen >= usual * chances if helps else seen <= usual * chances).sum(),
        searches=len(best),
        **fields,
        **_size(experiment, abs(effect), margin),
    )


def _best_strings(experiment: Experiment, stages: Sequence[Array]) -> list[Array]:
    """The rules at these stages of the best string of each search that has any of them."""
    studies = zip(experiment.studies, stages, strict=True)
    return [trials.best[own] for study, own in studies if len(own) for trials in study.searches]


def _size(experiment: Experiment, harm: float, margin: float) -> dict[str, Any]:
    ends = (rounded(experiment.sign * end) for end in (harm - margin, harm + margin))
    return {
        "effect": rounded(experiment.sign * harm),
        "interval": tuple(sorted(ends)),
        "measure": experiment.measure,
        "trials": len(experiment.response),
    }
