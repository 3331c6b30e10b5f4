"""A table as Markdown, which reads well in a terminal too."""

from numbers import Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def markdown(table: "pd.DataFrame") -> str:
    """Numbers stand to the right, and missing values are blank. The index is left out."""
    shown = table.astype(object).where(table.notna(), "")
    columns = []
    for name, values in shown.items():
        cells = [cell_text(value).replace("|", r"\|") for value in (name, *values)]
        width = max(3, *map(len, cells))
        numeric = any(isinstance(value, Real) for value in values)
        head, *body = (cell.rjust(width) if numeric else cell.ljust(width) for cell in cells)
        columns.append([head, "-" * (width - 1) + (":" if numeric else "-"), *body])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def cell_text(value: Any) -> str:
    """A number keeps every digit before its point, and up to six in all."""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e5 else f"{value:.{6 if abs(value) >= 1 else 3}g}"
    return " ".join(str(value).split())
