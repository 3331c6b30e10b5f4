"""From schedules and tables in the user's own values to points."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boa.evaluation.answers import GAVE_NAN, Answer, Failure, answer_of, failed
from boa.evaluation.choices import ORDER, Choices, Menu
from boa.evaluation.frames import column_names
from boa.model.arrays import Strings
from boa.model.errors import InputError, suggestion
from boa.model.words import counted, listed

if TYPE_CHECKING:
    import pandas as pd

MOST_OBJECTIVES = 100


class Start(NamedTuple):
    untried: Strings
    past: Strings
    answers: list[Answer]
    """Of the past points."""


class Reader:
    """A choice is known by its label or its value, and also as a CSV file gives it back."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        finders = [_Finder(menu) for menu in choices.menus]
        self._finders = [finders[menu] for menu in choices.menu_of]
        self._items: dict[str, list[int]] = defaultdict(list)
        for number, item in enumerate(choices.items):
            self._items[_text(item)].append(number)

    def point_of(self, schedule: Any) -> Strings:
        """It takes each form that `Choices.schedule_of` gives, and a row of a table."""
        stages, items = self.choices.stages, self.choices.items
        rules: Sequence[Any]
        if hasattr(schedule, "keys"):
            rules, order = self._by_name({str(key): schedule[key] for key in schedule.keys()})  # noqa: SIM118
        elif not _is_list(schedule):
            raise InputError(f"A schedule is a list of choices, or a dict, and not {schedule!r}.")
        elif not items:
            rules, order = schedule, ()
        elif (
            len(schedule) == 2 and all(map(_is_list, schedule)) and len(schedule[0]) == len(stages)
        ):
            rules, order = schedule
        elif stages:
            raise InputError("Give a pair: the list of the stages' choices, and the order.")
        else:
            rules, order = (), schedule
        if len(rules) != len(stages):
            given, wanted = counted(len(rules), "choice"), counted(len(stages), "stage")
            raise InputError(f"The schedule has {given}, for {wanted}.")
        found = zip(self._finders, rules, stages, strict=True)
        cells = [finder.place(rule, stage) for finder, rule, stage in found]
        return np.array(cells + self._order(order), np.int32)

    def _by_name(self, named: Mapping[str, Any]) -> tuple[list[Any], Sequence[Any]]:
        choices, count = self.choices, len(self.choices.stages)
        if choices.items and ORDER in named and ORDER not in choices.stages:
            return _picked(named, choices.stages, "key"), named[ORDER]
        cells = _picked(named, column_names(choices, 1)[: count + len(choices.items)], "key")
        return cells[:count], cells[count:]

    def _order(self, order: Iterable[Any]) -> list[int]:
        left = {name: iter(numbers) for name, numbers in self._items.items()}
        numbers = []
        for item in order:
            if (name := _text(item)) not in left:
                raise InputError(f"There is no item {item!r}. {suggestion(name, left)}")
            if (number := next(left[name], None)) is None:
                raise InputError(f"The order has {item!r} too often.")
            numbers.append(number)
        if missing := [name for name, rest in left.items() if next(rest, None) is not None]:
            raise InputError(f"The order lacks {listed(missing)}.")
        return numbers

    def past_of(self, frame: "pd.DataFrame", needs_costs: bool = False) -> Start:
        """Other columns are passed over. A row with no cost and no error is untried, or failed."""
        choices, frame = self.choices, frame.rename(columns=str)
        width = choices.variables.width
        objectives = len(choices.measures)
        if objectives == 1 and column_names(choices, 1)[width] not in frame:
            numbered = (f"{choices.measures[0]} {n + 1}" in frame for n in range(MOST_OBJECTIVES))
            objectives = max(sum(numbered), 1)
        *names, violation, proposer, error = column_names(choices, objectives)
        if twice := set(frame.columns[frame.columns.duplicated()]) & {*names, violation, error}:
            raise InputError(f"The table has two columns called '{min(twice)}'.")
        stages = len(choices.stages)
        if choices.items and ORDER in frame and ORDER not in names:
            orders = frame[ORDER].tolist()
        else:
            orders = list(zip(*_picked(frame, names[stages:width], "column"), strict=True))
        columns = [cells.tolist() for cells in _picked(frame, names[:stages], "column")]
        if needs_costs or set(frame) - {*names, violation, proposer, error, ORDER}:
            costs = _picked(frame, names[width:], "column")
        else:  # Any other column might be the costs, misnamed.
            costs = [cells for _, cells in frame.reindex(columns=names[width:]).items()]
        values = np.transpose(list(map(_numbers, costs)))
        violations = _numbers(frame[violation]) if violation in frame else np.zeros(len(frame))
        errors = (
            frame[error].astype(object).fillna("").tolist() if error in frame else [""] * len(frame)
        )
        missing = GAVE_NAN * needs_costs
        untried, past, answers = [], [], []
        for at, label in enumerate(frame.index):
            try:
                rules = [cells[at] for cells in columns]
                point = self.point_of((rules, orders[at]) if choices.items else rules)
                answer = self._answer(values[at], violations[at], errors[at] or missing)
            except InputError as fault:
                raise InputError(f"Row {label} of the table: {fault}") from None
            if answer is None:
                untried.append(point)
            else:
                past.append(point)
                answers.append(answer)
        arrays = (np.array(rows, np.int32).reshape(-1, width) for rows in (untried, past))
        return Start(next(arrays), next(arrays), answers)

    def _answer(self, values: Any, violation: float, error: str) -> Answer | None:
        if np.isnan(values).any():
            return failed(Failure(str(error))) if error else None
        answer = answer_of(values, 0.0 if math.isnan(violation) else violation, self.choices.signs)
        if answer[2]:
            raise InputError(f"{answer[2].message.replace('it gave', 'It has')}.")
        return answer


class _Finder:
    def __init__(self, menu: Menu) -> None:
        self.menu = menu
        self.by_text = {name: place for place, name in enumerate(menu.names)}

    def place(self, given: Any, stage: str) -> int:
        if (place := self.by_text.get(text := str(given))) is None:
            if (place := self._equal_to(given)) is None:
                hint = suggestion(text, self.menu.names)
                raise InputError(f"Stage '{stage}' has no choice {given!r}. {hint}")
            if isinstance(given, Real):
                self.by_text[text] = place
        return place

    def _equal_to(self, given: Any) -> int | None:
        if str(given) in ("nan", "<NA>") and not isinstance(given, str):
            given = None
        for own in (self.menu.labels, self.menu.values):
            for place, choice in enumerate(own):
                if _are_equal(given, choice):
                    return place
        return None


def _are_equal(given: Any, choice: Any) -> bool:
    if isinstance(choice, Real) and isinstance(given, Real | str):
        with suppress(ValueError):
            return math.isclose(float(given), choice, rel_tol=1e-12)
    same = given is choice or given == choice
    return isinstance(same, bool | np.bool_) and bool(same)


def _text(item: Any) -> str:
    """A table turns a whole number into a float when others beside it are floats."""
    return str(int(item) if isinstance(item, float) and item.is_integer() else item)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def _picked(named: Any, wanted: Sequence[str], what: str) -> list[Any]:
    if missing := [name for name in wanted if name not in named]:
        others = listed(f"'{name}'" for name in named if name not in wanted)
        raise InputError(
            f"There is no {what} {listed(f'{name!r}' for name in missing)}."
            + (f" Besides those that are needed, there is {others}." if others else "")
        )
    return [named[name] for name in wanted]


def _numbers(cells: "pd.Series") -> Any:
    import pandas as pd

    numbers = pd.to_numeric(cells, errors="coerce")
    if len(wrong := cells[numbers.isna() & cells.notna()]):
        raise InputError(
            f"Row {wrong.index[0]} of the table: '{cells.name}' is {wrong.iloc[0]!r}, not a number."
        )
    return numbers.to_numpy(float, na_value=math.nan)
