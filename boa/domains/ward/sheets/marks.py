"""What a planner has marked on a roster, beside what the workbook says."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from boa.domains.ward.constraints import Avoid
from boa.domains.ward.model import Ward
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.dated import Origin

PINNED = "pinned"


class Marks(NamedTuple):
    """Choices, by person and day."""

    pins: Mapping[tuple[int, int], int]
    missed: Mapping[tuple[int, int], int]
    """What those who are sick were to have worked."""
    origin: Origin | None = None


NO_MARKS = Marks({}, {})


def pinned(ward: Ward, spec: WardSpec, pins: Mapping[tuple[int, int], int]) -> Ward:
    """The ward with these cells held to these choices. A pin gives way to leave and firm requests.

    A pinned day off is no absence, as `off` in Requests is, so nobody's hours due change.
    """
    rules = [
        Avoid(*cell, spec.choices - {choice}, label=PINNED, words=_words(ward, choice))
        for cell, choice in sorted(pins.items())
        if all(choice in own.choices for own in spec.requests.get(cell, ()) if own.firm)
    ]
    return replace(ward, rules=(*ward.rules, *rules)) if rules else ward


def _words(ward: Ward, choice: int) -> str:
    return f"pinned to {ward.choice_name(choice)}"
