"""The colours that the page and the plots share."""

from colorsys import hls_to_rgb

from matplotlib.colors import to_hex

INK, SOFT, LINE, ACCENT, ALARM = "#1d2733", "#5a6675", "#dde2e8", "#22608f", "#a3261e"
TINT = "#e9f2fa"

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
_RULES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#6b5ca5", "#d9cb45", "#7d8793", "#8c5a3c", "#a5d6a0", "#24405c"),
)
_CELLS = (
    *("#cfe5f7", "#fde3b8", "#d9d2f0", "#cdebd3", "#f9d3dc", "#f3f0b4"),
    *("#c4ebe9", "#e8d7c6", "#efd0f0", "#dde1e6", "#b7cdf2", "#dcedb4"),
)


def rule_colours(count: int) -> list[str]:
    return _extended(_RULES, count, lightness=0.42)


def cell_colours(count: int) -> list[str]:
    """Pale enough to carry dark text."""
    return _extended(_CELLS, count, lightness=0.76)


def _extended(chosen: tuple[str, ...], count: int, lightness: float) -> list[str]:
    """Further hues step round the wheel by the golden angle, so that neighbours differ most."""
    further = (
        to_hex(hls_to_rgb(place * 0.382 % 1, lightness + place % 3 * 0.06, 0.55))
        for place in range(len(chosen), count)
    )
    return [*chosen[:count], *further]
