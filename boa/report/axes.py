"""What every plot does to its axis. Nothing here touches pyplot."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch

from boa.report.colours import INK, LINE, SOFT

_LONGEST_LABEL = 34
_WIDE_SCRIPT_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC"),
    *("Hiragino Sans GB", "WenQuanYi Zen Hei", "Arial Unicode MS"),
)


def prepared(ax: Axes | None) -> Axes:
    """The given axis, or that of a new figure, with a light frame."""
    ax = ax or Figure((9, 3.6), layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(LINE)
    ax.tick_params(color=LINE, labelcolor=SOFT, labelsize=9)
    return ax


def literal(**style: Any) -> dict[str, Any]:
    """The style of users' text: dollar signs start no formula, and Chinese finds a font."""
    family = [*rcParams["font.family"], *_fallback_fonts()]
    plain = {"parse_math": False, "usetex": False, "fontfamily": family}
    return {**plain, "fontsize": 9, "color": INK, **style}


def label(text: str) -> str:
    """On one line, of a length that leaves room for the plot, and fit for XML."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def name_columns(ax: Axes, names: Sequence[str], most: int = 40) -> None:
    """Name the places 0, 1, 2... along the bottom: all of them, or an even selection."""
    places = range(0, len(names), max(1, math.ceil(len(names) / most)))
    labels = [label(names[place]) for place in places]
    crowded = len(labels) * (max(map(len, labels), default=0) + 1) > 2.8 * most
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(places, labels, **literal(**slant))


def name_rows(ax: Axes, names: Sequence[str], most: int = 40) -> None:
    """The same down the side, with the first on top."""
    places = range(0, len(names), max(1, math.ceil(len(names) / most)))
    ax.set_yticks(places, [label(names[place]) for place in places], **literal())
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def add_key(ax: Axes, names: Sequence[str], colours: Sequence[str], above: bool = False) -> None:
    key = ax.legend(
        [Patch(color=colour) for colour in colours],
        ["-"] * len(names),  # Named afterwards, as a legend drops names that start with "_".
        loc="lower left" if above else "upper left",
        bbox_to_anchor=(0, 1) if above else (1, 1),
        ncols=3 if above else max(1, math.ceil(len(names) / 14)),
        frameon=False,
        fontsize=9,
        handlelength=0.9,
        labelspacing=0.35,
    )
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(text=label(name), **literal())


@cache
def _fallback_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _WIDE_SCRIPT_FONTS if name in installed][:1]
