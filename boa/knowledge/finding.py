"""Choosing the statements that hold."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from boa.knowledge.candidates import Candidate, rule_candidates, sequence_candidates
from boa.knowledge.earnings import is_earned
from boa.knowledge.effects import effect_patterns
from boa.knowledge.modelled.searches import shared_patterns
from boa.knowledge.pattern import NEARLY_ALWAYS, ODDS, Pattern
from boa.knowledge.repeats import said_once
from boa.knowledge.runs import (
    Source,
    check_same_rules,
    distinct,
    independent_searches,
    is_modelled,
    modelled_runs,
    studies_of,
)
from boa.model.errors import InputError
from boa.network import Network
from boa.search.fixes import Phase

NO_PATTERNS = (
    "No pattern stands out from chance. A weak one, or one of single stages, may take ten searches "
    "or more, with learning and on different seeds, to show."
)
AGREEMENT = 2 / 3
FALSE_DISCOVERIES = {"takes": 0.03, "avoids": 0.01, "after": 0.01}
"""Together: drift yields a pattern from a network once in twenty times at most."""


def find_patterns(
    runs: Iterable[Source], *, support: float = NEARLY_ALWAYS, fix_rebuild: bool = False
) -> list[Pattern]:
    """The patterns that hold across these runs, of one problem or of a family, broadest first.

    For the default method on your own problem, they are those of `explain` that at least half of
    the runs show. Other searches have no model of the cost, and give effects and habits.

    An **effect** is measured on the strings that a search drew at random, of which it keeps up to
    2,000. Terms are chosen by least squares and the Bayesian information criterion, and tested with
    Bonferroni's correction, so the chance of any false one is 5%. Where constraints upset the order
    of the costs, effects are in percentiles. Stages with over 30 choices are not compared. Nor are
    single stages and pairs, in problems that differ in their stages or have over 1,000.

    A **habit** is what two thirds of the searches came to do. A stage that does not matter also
    drifts to one choice, but to a different one each time. So each stage of each search is a vote,
    and false discoveries are held to 5% by Benjamini and Hochberg's method. A single stage takes
    about ten searches to show. Searches without learning or with advice, and repeats of a seed, are
    no evidence. In rebuilding, a choice must also have earned more than the others. The words mean:

    - "nearly always takes": that share of the strings is at least `support`;
    - "almost never takes": it is under a fifth of an even share;
    - "nearly always comes after two or three": it follows 85% of the first choice's runs, and 20
      points more than in shuffled strings;
    - "most often takes": 1.25 times the share of any other choice. This is never fixed.

    Args:
        runs: Results, saved runs or build networks, all with the same choices.
        support: A choice taken this often is marked to be fixed. One that merely leads is
            only described.
        fix_rebuild: Mark rebuild patterns to be fixed too. A slow move that is seldom drawn may
            still be the one that the search needs.
    """
    if not 0.5 < support <= 1:
        raise InputError(f"The support must be above 0.5 and at most 1, not {support}.")
    given = list(runs)
    sources = [run for run in given if not is_modelled(run)]
    rebuilding = [
        pattern.model_copy(update={"fix": pattern.fix and fix_rebuild})
        for pattern in _of_rebuilding(sources, support)
    ]
    return _of_models(given) + _of_building(sources, support) + rebuilding


def _of_models(runs: Sequence[Source]) -> list[Pattern]:
    if not (modelled := modelled_runs(runs)):
        return []
    from boa.knowledge.explanation import explain  # It imports pandas.

    return shared_patterns([explain(run).patterns for run in modelled])


def _of_building(sources: Sequence[Source], support: float) -> list[Pattern]:
    witnesses = independent_searches(sources, "build")
    searches = [witness.search for witness in witnesses]
    given = [source for source in sources if isinstance(source, Network)]
    spaces = [network.space for network in (*given, *(s.networks["build"] for s in searches))]
    check_same_rules(spaces, "build")
    learned = [search.networks["build"] for search in searches if not search.is_pyramid]
    habits = _habits(distinct([*given, *learned], "build"), "build", support)
    return said_once(effect_patterns(studies_of(witnesses), support), habits, spaces)


def _of_rebuilding(sources: Sequence[Source], support: float) -> list[Pattern]:
    searches = [witness.search for witness in independent_searches(sources, "rebuild")]
    networks = distinct([search.time_shares for search in searches], "rebuild")
    earned = [p for p in _habits(networks, "rebuild", support) if is_earned(p, searches)]
    return said_once([], earned, [network.space for network in networks])


def _habits(networks: Sequence[Network], phase: Phase, support: float) -> list[Pattern]:
    """What the searches came to do, more alike than drift explains."""
    if not networks:
        return []
    candidates = [*rule_candidates(networks, support), *sequence_candidates(networks, support)]
    judged = (_judge(candidate, phase) for candidate in _beyond_chance(candidates))
    return [pattern for pattern in judged if pattern]


def _beyond_chance(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    from scipy.stats import false_discovery_control  # Slow to import.

    for family, rate in FALSE_DISCOVERIES.items():
        members = [candidate for candidate in candidates if _family(candidate) == family]
        if members:
            chances = np.nan_to_num([member.chance for member in members], nan=1.0).clip(0, 1)
            yield from compress(members, false_discovery_control(chances) <= rate)


def _judge(candidate: Candidate, phase: Phase) -> Pattern | None:
    """A pattern to fix if it is strong, one to describe if its rule only leads, or none."""
    supports, agree = candidate.supports, candidate.supports >= candidate.needed
    strong = supports.mean() >= candidate.needed and agree.mean() >= AGREEMENT
    if not strong and candidate.leads is not None:
        agree = candidate.leads
    elif not strong:
        return None
    if agree.mean() < AGREEMENT:
        return None
    evidence = {
        "support": round(supports.mean(), 3),
        "agreeing": agree.sum(),
        "searches": len(agree),
    }
    odds = ODDS if phase == "build" and _family(candidate) == "avoids" else None
    return Pattern(network=phase, fix=bool(strong), odds=odds, **evidence, **candidate.fields)


def _family(candidate: Candidate) -> str:
    return next(word for word in ("after", "avoids", "takes") if word in candidate.fields)
