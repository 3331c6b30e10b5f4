"""Whether a network learned anything that chance would not explain.

A network that is updated drifts, and then looks as decided as one that learned. So the report and
`boa inspect` show a network only once one of these tests has passed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from boa.knowledge.earnings import earned_beyond_chance
from boa.knowledge.finding import find_patterns
from boa.knowledge.pattern import Pattern
from boa.model.arrays import Floats
from boa.runs.saved import SavedRun
from boa.search.result import Result, SearchResult

FALSE_ALARMS = 0.05
"""Each test passes by chance at most this often."""
LEAST_WINS = 0.7
"""The share of pairs in which a string of the last generation must beat one of the first."""


class Evidence(NamedTuple):
    learned: bool
    sentence: str
    """What was learned, or why nothing can be claimed."""
    patterns: Sequence[Pattern] = ()


def weigh_learning(run: Result | SavedRun) -> dict[str, Evidence]:
    """The evidence for each of the run's `networks`, by name. A modelled run has `explain`."""
    if not run.options.learning:
        words = "Learning was turned off, so the choices kept their first probabilities."
        return dict.fromkeys(run.networks, Evidence(False, words))
    search, found = run.searches[run.best_search], find_patterns([run])
    patterns = {name: [each for each in found if each.network == name] for name in run.networks}
    if search.is_pyramid:
        words = "The networks of this run only describe the strings that its search kept."
        evidence = Evidence(False, words)
        return {"build": evidence._replace(patterns=patterns["build"]), "rebuild": evidence}
    weighers = {"build": _of_building, "rebuild": _of_rebuilding}
    return {name: weighers[name](search, patterns[name]) for name in run.networks}


def _of_building(search: SearchResult, patterns: Sequence[Pattern]) -> Evidence:
    if not search.timelines["build"]:
        return Evidence(
            False,
            "Nothing was learned about building. The network is updated after each generation of "
            "schedules, and the search did not complete one.",
        )
    if improved_beyond_chance(search.first_and_last):
        return Evidence(
            True,
            "In building, choices that led to good schedules became more likely, and the latest "
            "schedules were better than the first, random ones by more than chance explains.",
            patterns,
        )
    if patterns:
        words = "In building, some choices did better, or became likelier, than chance explains."
        return Evidence(True, words, patterns)
    return Evidence(
        False,
        "No learning can be shown in building. The network was updated, but there is no sign that "
        "it then built better schedules than at first.",
    )


def _of_rebuilding(search: SearchResult, patterns: Sequence[Pattern]) -> Evidence:
    if search.earnings is None:
        words = (
            "No learning can be shown in rebuilding: the run did not record what choices earned."
        )
        return Evidence(False, words)
    if not search.earnings.tries.any():
        return Evidence(False, "Nothing was learned about rebuilding: it never began.")
    if earned_beyond_chance(search.earnings, search.networks["rebuild"].stage_of_row):
        return Evidence(
            True,
            "In rebuilding, some choices changed or improved the schedule more than others, beyond "
            "what chance or their speed explains. The most productive were given more time.",
            patterns,
        )
    return Evidence(
        False,
        "No learning can be shown in rebuilding. The choices' results differ no more than chance, "
        "and how long each takes, would explain.",
    )


def improved_beyond_chance(first_and_last: Sequence[Floats]) -> bool:
    """Whether the latest strings rank above the random ones, by Mann and Whitney's test.

    Without learning, both are drawn from the same network. A network that only drifts may narrow
    onto strings that happen to be a little better, so the gain must also be large.
    """
    from scipy.stats import mannwhitneyu

    if len(first_and_last) < 2 or not all(map(len, first_and_last)):
        return False
    first, last = first_and_last
    wins, chance = mannwhitneyu(first, last, alternative="greater")
    return bool(chance < FALSE_ALARMS and wins >= LEAST_WINS * len(first) * len(last))
