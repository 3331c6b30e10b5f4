"""Saying each finding once, at the broadest level where it holds."""

from collections import defaultdict
from collections.abc import Sequence

from boa.knowledge.pattern import Pattern
from boa.model.space import Space

_SIZE = {"effect", "interval", "measure", "trials"}


def said_once(
    effects: Sequence[Pattern], habits: Sequence[Pattern], spaces: Sequence[Space]
) -> list[Pattern]:
    """Each effect and habit that says something new of some stage. Broadest first."""
    spaces = list(dict.fromkeys(spaces))
    said: dict[tuple[int, int], list[Pattern]] = defaultdict(list)
    kept: list[Pattern] = []
    for pattern in sorted(_merged(effects, habits), key=_breadth):
        if pattern.after is not None or pattern.is_pair:
            is_said = pattern.times and any(o.times and o.after == pattern.after for o in kept)
            kept += [] if is_said else [pattern]
            continue
        places = [
            (n, stage) for n, space in enumerate(spaces) for stage in pattern.stages_in(space)
        ]
        if not all(_follows(pattern, said[place], spaces[0].rules) for place in places):
            kept.append(pattern)
            for place in places:
                said[place].append(pattern)
    return kept


def _breadth(pattern: Pattern) -> tuple[object, ...]:
    """Within a scope, effects come first, and to take a rule says more than to avoid one."""
    is_habit, is_pair = pattern.effect is None, pattern.after is not None or pattern.is_pair
    return is_pair, pattern.narrowness, is_habit, is_habit and not pattern.takes


def _scope(pattern: Pattern) -> tuple[object, ...]:
    return pattern.stage, pattern.kind, pattern.tenth, pattern.context, pattern.state, pattern.after


def _merged(effects: Sequence[Pattern], habits: Sequence[Pattern]) -> list[Pattern]:
    """Where searches nearly always take the best rule of a ranking, one pattern says both."""
    left, merged = list(effects), []
    for habit in habits:
        ranking = [each for each in left if each.than and _scope(each) == _scope(habit)]
        if ranking and habit.fix and habit.takes == (ranking[-1].than,):
            left = [each for each in left if each not in ranking]
            merged.append(habit.model_copy(update=ranking[-1].model_dump(include=_SIZE)))
        elif same := [each for each in ranking if each.avoids == habit.avoids]:
            left[left.index(same[0])] = same[0].model_copy(update={"fix": True})
        else:
            merged.append(habit)
    in_sequences = {habit.after for habit in habits if habit.times}
    return [each for each in left if each.after not in in_sequences] + merged


def _follows(pattern: Pattern, broader: Sequence[Pattern], rules: Sequence[str]) -> bool:
    same_context = (None, None), (pattern.context, pattern.state)
    binding = [
        other
        for other in broader
        if (other.context, other.state) in same_context and _force(other) >= _force(pattern)
    ]
    if pattern.effect is not None:
        return any(_is_alike(pattern, other) for other in binding)
    taken = [other.takes for other in binding if other.takes]
    avoided = {rule for other in binding for rule in other.avoids}
    if taken:
        return taken[-1] == pattern.takes if pattern.takes else taken[-1] != pattern.avoids
    if not pattern.takes:
        return avoided.issuperset(pattern.avoids)
    is_ranked_best = not pattern.fix and any((other.than,) == pattern.takes for other in binding)
    return is_ranked_best or set(rules) - avoided == set(pattern.takes)


def _force(pattern: Pattern) -> tuple[bool, bool]:
    """To bar a rule says more than to make it rare, and that says more than to describe it."""
    return pattern.fix, pattern.fix and not pattern.odds


def _is_alike(one: Pattern, other: Pattern) -> bool:
    """Whether they compare the same rules, and their intervals overlap."""
    if (one.takes, one.avoids, one.than) != (other.takes, other.avoids, other.than):
        return False
    lows, highs = zip(one.interval or (0, 0), other.interval or (0, 0), strict=True)
    return max(lows) <= min(highs)
