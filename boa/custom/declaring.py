"""From the stages, choices and items that a user declares to what there is to choose."""

from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from typing import Any, TypeAlias

import numpy as np

from boa.evaluation.choices import ORDER, Choices, Menu
from boa.model.errors import InputError, suggestion
from boa.model.space import Space
from boa.model.words import listed

Alphabet: TypeAlias = Iterable[Any] | Mapping[str, Any]
Stages: TypeAlias = int | Iterable[str] | Mapping[str, Alphabet]
Offered: TypeAlias = Alphabet | Iterable[Alphabet] | None
MAX_STAGES = MAX_CHOICES = 100_000
MAX_ITEMS = 1_000
MAX_CELLS = 20_000_000
"""The stages, times all the different choices."""
PRIORITY = "priority"


def declared(
    stages: Stages,
    choices: Offered,
    order: int | Iterable[Any] = (),
    kinds: Iterable[str] = (),
    measure: str | Sequence[str] = "cost",
    maximise: bool | Sequence[bool] = False,
) -> Choices:
    is_keyed = isinstance(stages, Mapping) and choices is None
    names, items = _stage_names(stages), _items(order)
    if isinstance(stages, Mapping) and is_keyed:
        menus, menu_of = _menus(list(stages.values()), names)
        if items and ORDER in names:
            raise InputError(f"With an order, no stage may be called '{ORDER}'.")
    elif choices is None and names:
        raise InputError("Give the choices, or a dict from each stage's name to its choices.")
    else:
        given = (
            choices if isinstance(choices, Mapping) else _listed(() if choices is None else choices)
        )
        if (own := _by_stage(given, names, isinstance(stages, int | np.integer))) is not None:
            menus, menu_of = _menus(own, names)
        else:
            menus, menu_of = [_menu(given)], (0,) * len(names)
    space = _space(names, menus, menu_of, tuple(map(str, kinds)), len(items))
    ascending = tuple(menu.ascending() for menu in menus)
    return Choices(space, ascending, menu_of, items, is_keyed, *_measures(measure, maximise))


def _space(
    names: tuple[str, ...],
    menus: Sequence[Menu],
    menu_of: Sequence[int],
    kinds: tuple[str, ...],
    items: int,
) -> Space:
    everywhere = tuple(dict.fromkeys(name for menu in menus for name in menu.names))
    if (len(names) + items) * (len(everywhere) + items) > MAX_CELLS:
        raise InputError(
            f"There are {len(names):,} stages and {len(everywhere):,} different choices, and their "
            f"product may be up to {MAX_CELLS:,}. Let stages share choices, or give them fewer."
        )
    number = {choice: at for at, choice in enumerate(everywhere)}
    alphabets = [tuple(sorted(menu.names, key=number.__getitem__)) for menu in menus]
    offered = tuple(alphabets[menu] for menu in menu_of)
    if not items:
        return Space(names, everywhere, kinds=kinds, alphabets=offered * (len(menus) > 1))
    priorities = tuple(f"{PRIORITY} {place + 1}" for place in range(items))
    return Space(
        names + tuple(f"{PRIORITY} of item {place + 1}" for place in range(items)),
        everywhere + priorities,
        kinds=(kinds or ("rule",) * len(names)) + (PRIORITY,) * items,
        alphabets=offered + (priorities,) * items,
    )


def _stage_names(stages: Stages) -> tuple[str, ...]:
    if isinstance(stages, int | np.integer):
        if stages > MAX_STAGES:
            raise InputError(f"A problem has up to {MAX_STAGES:,} stages, not {stages:,}.")
        return tuple(f"stage {stage + 1}" for stage in range(stages))
    if not isinstance(stages, Iterable):
        raise InputError(f"Give the number of the stages, or their names, and not {stages!r}.")
    return tuple(map(str, stages))


def _items(order: int | Iterable[Any]) -> tuple[Any, ...]:
    items = range(order) if isinstance(order, int | np.integer) else _listed(order, "`order`")
    if len(items) > MAX_ITEMS:
        raise InputError(f"An order has up to {MAX_ITEMS:,} items, not {len(items):,}.")
    return tuple(items)


def _by_stage(given: Any, names: Sequence[str], are_numbered: bool) -> list[Any] | None:
    """Each stage's own choices, unless all have the same."""
    if isinstance(given, Mapping):
        return _by_stage_name({str(key): own for key, own in given.items()}, names, are_numbered)
    if not any(map(_is_alphabet, given)):
        return None
    if not all(map(_is_alphabet, given)) or len(given) != len(names):
        raise InputError(
            f"Give one list of choices for all stages, or one for each of the {len(names)} stages. "
            "To use lists or tuples as choices, name them in a dict."
        )
    return list(given)


def _by_stage_name(
    given: Mapping[str, Any], names: Sequence[str], are_numbered: bool
) -> list[Any] | None:
    """A dict names choices, unless it names stages and has lists for them."""
    if given.keys() == set(names) and any(map(_is_alphabet, given.values())):
        return [given[name] for name in names]
    are_lists = all(isinstance(own, list | range) for own in given.values())
    names_stages = any(_is_alphabet(given.get(name)) for name in names)
    if names_stages or (are_lists and not are_numbered and len(given) == len(names)):
        if unknown := [key for key in given if key not in names]:
            raise InputError(f"There is no stage '{unknown[0]}'. {suggestion(unknown[0], names)}")
        lacking = listed(f"'{name}'" for name in names if name not in given)
        raise InputError(f"The dict of choices has none for stage {lacking}.")
    if are_lists and len(given) == len(names) > 1:
        raise InputError(
            f"Are {listed(map(repr, given))} stages, or choices? For stages, give the dict in "
            "place of their number. For choices, give tuples in place of the lists."
        )
    return None


def _menus(given: Sequence[Any], names: Sequence[str]) -> tuple[list[Menu], tuple[int, ...]]:
    """Stages with the same choices share one menu."""
    menus: list[Menu] = []
    by_identity: dict[object, int] = {}
    by_content: dict[object, int] = {}
    menu_of = []
    for own, stage in zip(given, names, strict=True):
        if (identity := own if isinstance(own, range) else id(own)) not in by_identity:
            if not _is_alphabet(own):
                raise InputError(f"Give stage '{stage}' a list of choices, and not {own!r}.")
            menu = _menu(own, f"Stage '{stage}': ")
            are_simple = all(type(value) in (int, float, str, bool) for value in menu.values)
            content = menu.names, repr(menu[1:]) if are_simple else tuple(map(id, menu.values))
            by_identity[identity] = by_content.setdefault(content, len(menus))
            menus += [menu] * (by_identity[identity] == len(menus))
        menu_of.append(by_identity[identity])
        if not menus[menu_of[-1]].names:
            raise InputError(f"Stage '{stage}' has no choices.")
    return menus, tuple(menu_of)


def _menu(choices: Alphabet, place: str = "") -> Menu:
    labels = tuple(_listed(choices, f"{place}The choices"))
    values = tuple(choices.values()) if isinstance(choices, Mapping) else labels
    names: dict[str, None] = {}
    for name in map(str, labels):
        if not name:
            raise InputError(f"{place}Each choice needs a name. To offer '', name it in a dict.")
        if name in names:
            raise InputError(f"{place}Two choices are called '{name}'. Give each its own name.")
        names[name] = None
    return Menu(tuple(names), labels, values)


def _listed(given: Any, what: str = "The choices") -> list[Any]:
    if not isinstance(given, Iterable):
        raise InputError(f"{what} must be a list, and not {given!r}.")
    if isinstance(given, Sized) and len(given) > MAX_CHOICES:
        raise InputError(f"{what} may number up to {MAX_CHOICES:,}, and not {len(given):,}.")
    if isinstance(given, Set) and not hasattr(given, "mapping"):
        return sorted(given, key=str)  # A set's own order differs from one run to the next.
    return np.asarray(given).tolist() if getattr(given, "ndim", 0) == 1 else list(given)


def _is_alphabet(choice: Any) -> bool:
    return (
        isinstance(choice, list | tuple | range | set | Mapping) or getattr(choice, "ndim", 0) > 0
    )


def _measures(
    measure: str | Sequence[str], maximise: bool | Sequence[bool]
) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    gains = tuple(map(bool, maximise)) if isinstance(maximise, Iterable) else (bool(maximise),)
    names = (measure,) if isinstance(measure, str) else tuple(map(str, measure))
    if len(names) == 1 < len(gains):
        names = tuple(f"{names[0]} {number + 1}" for number in range(len(gains)))
    gains *= len(names) if len(gains) == 1 else 1
    if not names or len(set(names)) != len(gains) or len(names) != len(gains):
        raise InputError("Give each objective its own name in `measure`, and one `maximise`.")
    return names, gains


def named_rules(rules: Alphabet) -> dict[str, Any]:
    menu = _menu(rules)
    return dict(zip(menu.names, menu.values, strict=True))
