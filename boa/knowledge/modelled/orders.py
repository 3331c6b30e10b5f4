"""What an order does to the cost: by neighbours, by precedence or by place."""

import math
from collections.abc import Iterator

import numpy as np

from boa.blackbox import Effect
from boa.knowledge.modelled.wording import SURE, Wording
from boa.knowledge.pattern import Pattern
from boa.model.arrays import Array, Floats
from boa.model.words import listed

WORTH_NAMING = 0.1
"""Of the strongest pair or item."""
_WHAT_MATTERS = {
    "neighbours": "which items are neighbours",
    "precedence": "which items come before which",
    "place": "the place of each item",
}


def order_patterns(effect: Effect, words: Wording) -> list[Pattern]:
    """The kind of effect, and then its strongest pairs or items: no more than there are items."""
    names = [f"'{item}'" for item in words.observed.items]
    says = f"In the order, what matters is {_WHAT_MATTERS[effect.kind]}."
    delays = (effect.table - effect.table.T).sum(axis=1)
    if effect.kind == "precedence" and (abs(delays) > WORTH_NAMING * np.ptp(delays)).sum() > 6:
        ranked = [names[item] for item in np.argsort(delays)]
        says += f" {listed(ranked[:3])} do best early, and {listed(ranked[-3:])} late."
    finder = {"neighbours": _neighbours, "precedence": _precedences, "place": _places}[effect.kind]
    return [words.pattern(says, effect.size, effect.size)] + [
        words.pattern(
            sentence, 0, abs(harm), items=[str(words.observed.items[item]) for item in items]
        )
        for items, harm, sentence in finder(effect, names, words)
    ]


def _neighbours(
    effect: Effect, names: list[str], words: Wording
) -> Iterator[tuple[Array, float, str]]:
    table = effect.table.astype(float)
    is_mutual = np.allclose(table, table.T)
    np.fill_diagonal(table, np.nan)
    # Every item has neighbours, so only what sets one pair apart from the others counts.
    for _ in range(5):
        table -= np.nanmedian(table, axis=1, keepdims=True)
        table -= np.nanmedian(table, axis=0)
    table = np.nan_to_num(np.triu(table + table.T) / 2 if is_mutual else table)
    for pair in _strongest(table, effect.error):
        first, second = (names[item] for item in pair)
        harm = table[tuple(pair)]
        place = f"{first} next to {second}" if is_mutual else f"{second} straight after {first}"
        yield pair, harm, f"Against a usual pair, {place} {words.moves(harm, effect.error)}."


def _precedences(
    effect: Effect, names: list[str], words: Wording
) -> Iterator[tuple[Array, float, str]]:
    gains, error = np.minimum(effect.table - effect.table.T, 0), effect.error
    for pair in _strongest(gains, error):
        first, second = (names[item] for item in pair)
        harm = gains[tuple(pair)]
        yield pair, harm, f"Putting {first} anywhere before {second} {words.moves(harm, error)}."


def _places(effect: Effect, names: list[str], words: Wording) -> Iterator[tuple[Array, float, str]]:
    # Every place has an item, so what all items have in common there changes nothing.
    table = effect.table - np.median(effect.table, axis=0)
    spans, error = np.ptp(table, axis=1), math.sqrt(2) * effect.error
    for item in _strongest(spans, error):
        row, harm = table[item[0]], spans[item[0]]
        best, worst = (
            f"{'place' if len(at) == 1 else 'places'} {listed(map(str, at + 1), 3)}"
            for at in (
                np.flatnonzero(abs(row - end) <= 0.02 * harm) for end in (min(row), max(row))
            )
        )
        yield (
            item,
            harm,
            f"{names[item[0]]} does best in {best}. Against that, putting it in {worst} "
            f"{words.moves(harm, error)}.",
        )


def _strongest(table: Floats, error: float) -> Array:
    """The cells that stand out, allowing for how many there are to pick from."""
    sizes = abs(table).ravel()
    chance = max(SURE, math.sqrt(2 * math.log(20 * table.size))) * error
    cells = np.argsort(-sizes, kind="stable")[: len(table)]
    cells = cells[sizes[cells] > max(chance, WORTH_NAMING * sizes.max())]
    return np.transpose(np.unravel_index(cells, table.shape))
