"""What there is to choose in a problem of which only the cost is known.

One choice has three forms. The user sees **labels**. A **string** has each stage's number among all
the rules, then a priority for each item. A **point** has each stage's place in its own menu, then
the item at each place of the order.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from boa.blackbox import Variables
from boa.learners.orders import order_of
from boa.model.arrays import Array, Strings
from boa.model.space import Space
from boa.model.state import are_indices, require

ORDER = "order"
"""The key of the order, where a schedule is a dict."""


class Menu(NamedTuple):
    """The choices of one or more stages. If they are all numbers, they ascend."""

    names: tuple[str, ...]
    labels: tuple[Any, ...]
    """As they were declared: the entries of a list, or the keys of a dict."""
    values: tuple[Any, ...]
    """What a plain cost is given."""

    @property
    def numbers(self) -> tuple[float, ...] | None:
        if not all(map(_is_number, self.values)):
            return None
        numbers = tuple(map(float, self.values))
        return numbers if all(low < high for low, high in pairwise(numbers)) else None

    def ascending(self) -> "Menu":
        if not self.values or not all(map(_is_number, self.values)):
            return self
        rows = sorted(zip(*self, strict=True), key=lambda row: row[2])
        return Menu(*zip(*rows, strict=True))


@dataclass(frozen=True, eq=False)
class Choices:
    space: Space
    """Of the strings. An item's priority is a stage of it."""
    menus: tuple[Menu, ...]
    menu_of: tuple[int, ...]
    """By stage."""
    items: tuple[Any, ...] = ()
    is_keyed: bool = False
    """Whether users see a schedule as a dict by stage, and not as a list."""
    measures: tuple[str, ...] = ("cost",)
    maximises: tuple[bool, ...] = (False,)
    """By measure. A single measure stands for as many as the cost turns out to give."""

    @staticmethod
    def of(space: Space) -> "Choices":
        """For rules that are only names."""
        alphabets = list(map(space.states, range(len(space.stages))))
        places = {own: place for place, own in enumerate(dict.fromkeys(alphabets))}
        menus = tuple(Menu(own, own, own) for own in places)
        return Choices(space, menus, tuple(places[own] for own in alphabets))

    @property
    def stages(self) -> tuple[str, ...]:
        return self.space.stages[: len(self.menu_of)]

    @property
    def places(self) -> list[str]:
        return [f"place {place + 1}" for place in range(len(self.items))]

    @property
    def labels(self) -> list[tuple[Any, ...]]:
        return [self.menus[menu].labels for menu in self.menu_of]

    @property
    def signs(self) -> tuple[int, ...]:
        return tuple(-1 if is_gain else 1 for is_gain in self.maximises)

    def measures_of(self, objectives: int) -> list[str]:
        if objectives == len(self.measures):
            return list(self.measures)
        return [f"{self.measures[0]} {number + 1}" for number in range(objectives)]

    @cached_property
    def variables(self) -> Variables:
        numbers = [menu.numbers for menu in self.menus]
        kinds = zip(self.menu_of, self.space.kinds or self.menu_of, strict=False)
        alphabets: dict[object, int] = {}
        return Variables(
            tuple(len(self.menus[menu].names) for menu in self.menu_of),
            len(self.items),
            tuple(numbers[menu] for menu in self.menu_of),
            tuple(alphabets.setdefault(kind, len(alphabets)) for kind in kinds),
        )

    @cached_property
    def stage_space(self) -> Space | None:
        """Without the priorities, and with each stage's states in the order of its menu."""
        whole, count = self.space, len(self.stages)
        if not count:
            return None
        rules = whole.rules[: len(whole.rules) - len(self.items)]
        are_all = all(menu.names == rules for menu in self.menus)
        alphabets = () if are_all else tuple(self.menus[menu].names for menu in self.menu_of)
        kinds = whole.kinds[:count]
        return replace(whole, stages=self.stages, rules=rules, kinds=kinds, alphabets=alphabets)

    @cached_property
    def offsets(self) -> Array:
        """Where each stage's menu begins, when the menus lie end to end."""
        ends = np.cumsum([0, *(len(menu.names) for menu in self.menus)])
        return ends[list(self.menu_of)]

    @cached_property
    def rule_numbers(self) -> Array:
        """Of the menus, end to end."""
        number = {rule: at for at, rule in enumerate(self.space.rules)}
        return np.array([number[name] for menu in self.menus for name in menu.names], np.int32)

    def strings_of(self, points: Array) -> Strings:
        """It takes one row or many, as does `points_of`."""
        stages = len(self.menu_of)
        rules = self.rule_numbers[points[..., :stages] + self.offsets]
        if not self.items:
            return rules
        priorities = points[..., stages:].argsort(axis=-1) + len(self.space.rules) - len(self.items)
        return np.concatenate([rules, priorities], axis=-1, dtype=np.int32)

    def points_of(self, strings: Array) -> Strings:
        stages = len(self.menu_of)
        own = strings[..., :stages]
        own = self.stage_space.to_own(own) if self.stage_space else own
        return np.concatenate([own, order_of(strings[..., stages:])], axis=-1, dtype=np.int32)

    def are_points(self, points: Array) -> bool:
        """Whether these rows, which may come from any file, are safe to use."""
        sizes, items = self.variables.sizes, len(self.items)
        return (
            points.shape[1:] == (len(sizes) + items,)
            and are_indices(points[:, : len(sizes)], np.array(sizes, int))
            and bool((np.sort(points[:, len(sizes) :]) == np.arange(items)).all())
        )

    def schedule_of(self, point: Array) -> Any:
        """A list of labels, a pair of that and the order, or a dict by stage."""
        cells, stages = point.tolist(), len(self.menu_of)
        labels = [own[cell] for own, cell in zip(self.labels, cells, strict=False)]
        order = [self.items[item] for item in cells[stages:]]
        if self.is_keyed:
            return dict(zip(self.stages, labels, strict=True)) | ({ORDER: order} if order else {})
        return (labels, order) if order else labels

    def to_plain(self) -> dict[str, Any]:
        """What is no plain data, such as a function, is kept by its name."""
        menus = [
            [menu.names, _plain(menu.labels, menu.names), _plain(menu.values, menu.names)]
            for menu in self.menus
        ]
        same = "menu_of", "is_keyed", "measures", "maximises"
        items = _plain(self.items, tuple(map(str, self.items)))
        plain = {"space": asdict(self.space), "menus": menus, "items": items}
        return plain | {name: getattr(self, name) for name in same}

    @staticmethod
    def from_plain(plain: Mapping[str, Any]) -> "Choices":
        choices = TypeAdapter(Choices).validate_python(plain)
        space, menus, items = choices.space, choices.menus, len(choices.items)
        require(are_indices(choices.menu_of, len(menus)), len(choices.measures) > 0)
        require(len(choices.menu_of) + items == len(space.stages))
        require(len(choices.measures) == len(choices.maximises))
        require(*(len(menu.names) == len(menu.labels) == len(menu.values) for menu in menus))
        require(set(space.rules).issuperset(name for menu in menus for name in menu.names))
        require(choices.stage_space or items)
        return choices


def is_plain(value: Any) -> bool:
    """Whether a saved file gives it back as it was."""
    if isinstance(value, dict):
        return all(map(is_plain, value.items()))
    if type(value) in (tuple, list):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str) or _is_numpy_scalar(value)


def _is_numpy_scalar(value: Any) -> bool:
    return isinstance(value, np.integer | np.float64 | np.float32 | np.bool_ | np.str_)


def _plain(values: Sequence[Any], names: Sequence[str]) -> tuple[Any, ...]:
    return tuple(v if is_plain(v) else name for v, name in zip(values, names, strict=True))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
