"""Choosing the statements that hold."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from boa.core.errors import InputError
from boa.knowledge.candidates import Candidate, rule_candidates, sequence_candidates
from boa.knowledge.pattern import NEARLY_ALWAYS, Pattern
from boa.knowledge.runs import Source, independent_networks
from boa.network import Network
from boa.search.fixes import Phase

NO_PATTERNS = (
    "No pattern stands out from chance. A pattern of single stages takes about ten searches with "
    "learning, on different seeds, to show."
)
AGREEMENT = 2 / 3
FALSE_DISCOVERIES = {"takes": 0.03, "avoids": 0.01, "after": 0.01}
"""Together: drift yields a pattern from a network once in twenty times at most."""


def find_patterns(
    runs: Iterable[Source], *, support: float = NEARLY_ALWAYS, fix_rebuild: bool = False
) -> list[Pattern]:
    """The patterns that hold across these runs, of one problem or of a family, broadest first.

    A rule is "taken" if it has this `support`. Rebuild patterns are only described unless
    `fix_rebuild`: a slow move that is seldom drawn may still be the one that the search needs.
    """
    if not 0.5 < support <= 1:
        raise InputError(f"The support must be above 0.5 and at most 1, not {support}.")
    sources, patterns = list(runs), []
    phases: tuple[Phase, ...] = "build", "rebuild"
    for phase in phases:
        networks = independent_networks(sources, phase)
        kept: list[Pattern] = []
        for candidate in _holding(networks, support) if networks else ():
            pattern = Pattern(
                network=phase,
                fix=phase == "build" or fix_rebuild,
                support=round(float(candidate.supports.mean()), 3),
                agreeing=int((candidate.supports >= candidate.needed).sum()),
                searches=len(candidate.supports),
                **candidate.fields,
            )
            kept.append(pattern)
        patterns += _without_repeats(kept)
    return patterns


def _holding(networks: Sequence[Network], support: float) -> Iterator[Candidate]:
    candidates = [*rule_candidates(networks, support), *sequence_candidates(networks, support)]
    for family, rate in FALSE_DISCOVERIES.items():
        members = [c for c in candidates if _family(c) == family]
        threshold = _threshold([member.chance for member in members], rate)
        for member in members:
            strong = member.supports.mean() >= member.needed
            agreed = (member.supports >= member.needed).mean() >= AGREEMENT
            if strong and agreed and member.chance <= threshold:
                yield member


def _family(candidate: Candidate) -> str:
    return next(word for word in ("after", "avoids", "takes") if word in candidate.fields)


def _threshold(chances: Sequence[float], rate: float) -> float:
    """Benjamini and Hochberg's: the greatest chance that keeps false discoveries to this rate."""
    ordered = np.sort(chances)
    return ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / len(ordered)].max(initial=-1)


def _without_repeats(patterns: Sequence[Pattern]) -> list[Pattern]:
    kept: list[Pattern] = []
    for pattern in sorted(patterns, key=lambda p: (p.after is not None, p.narrowness)):
        if not _follows(pattern, kept):
            kept.append(pattern)
    return kept


def _follows(pattern: Pattern, broader: Sequence[Pattern]) -> bool:
    """Whether it adds nothing to patterns that are at least as broad."""
    if pattern.after is not None:
        return any(other.after == pattern.after for other in broader)
    covering = [
        other
        for other in broader
        if other.stage in (None, pattern.stage)
        and other.kind in (None, pattern.kind)
        and (other.context, other.state) in ((None, None), (pattern.context, pattern.state))
    ]
    taken = [other.takes for other in covering if other.takes]
    if pattern.takes:
        return taken[-1:] == [pattern.takes]
    if taken:
        return taken[-1] != pattern.avoids
    return any(other.avoids == pattern.avoids for other in covering)
