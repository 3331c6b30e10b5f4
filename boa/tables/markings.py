"""Questions about what a sheet says by its looks, since only values count."""

from collections import Counter
from collections.abc import Collection

from boa.model.words import listed
from boa.tables.cells import key, quoted, text
from boa.tables.sheet import Sheet
from boa.tables.table import Table

_STRIPE = 1 / 3
"""A colour that fills this share of a column only guides the eye, as for weekends or bands."""
_MOST_NAMED = 5


def review_markings(table: Table) -> list[str]:
    """Ask about what is struck out or hidden, and name the comments for a notice."""
    if (sheet := table.sheet) is None or not table.found:
        return []
    looks = sheet.looks()
    labels = {table.positions.get(column.name) for column in table.columns if column.label}
    counted, unasked = table.accounted - labels, {row.index for row in table.rows}
    for row, column in sorted(looks.struck):
        if row in unasked and column in counted and (value := sheet.value(row, column)) != "":
            unasked.remove(row)
            doubt = f"{quoted(value)} is struck out, wholly or in part, yet it would count."
            claim = f"{text(value)} counts in {key(sheet.title)} though struck out"
            sheet.ask(row, column, f"{doubt} Delete what no longer holds.", claim)
    if not (looks.is_filtered or table.grid):  # A grid's row belongs to a name that is elsewhere.
        _ask_about_hidden_rows(table, sheet)
    places = [sheet.places.cell(*place) for place in sorted(looks.comments)]
    return [f"comments on {listed(places, most=_MOST_NAMED)} of '{key(sheet.title)}'"] * bool(
        places
    )


def _ask_about_hidden_rows(table: Table, sheet: Sheet) -> None:
    """A filter only chooses what to look at, but people hide a row to put it aside."""
    hidden = set(sheet.hidden_rows())
    if row := next((row for row in table.rows if row.index in hidden), None):
        doubt = "This row is hidden, yet it would count. Show the hidden rows, or delete them."
        first = min(table.positions.values())
        sheet.ask(row.index, first, doubt, f"hidden rows of {key(sheet.title)} count")


def ask_about_marked_blanks(sheet: Sheet, rows: Collection[int], columns: Collection[int]) -> None:
    """For a grid on which people may mark leave with nothing but a colour or a comment."""
    looks, name = sheet.looks(with_colours=True), key(sheet.title)
    rows, columns = set(rows), set(columns)
    colours = {at: c for at, c in looks.colours.items() if at[0] in rows and at[1] in columns}
    in_column = Counter((column, colour) for (_, column), colour in colours.items())
    asked = set()
    for (row, column), colour in sorted(colours.items()):
        is_stripe = in_column[column, colour] >= max(_STRIPE * len(rows), min(2, len(rows)))
        if not is_stripe and colour not in asked and sheet.value(row, column) == "":
            asked.add(colour)
            doubt = (
                "This cell is coloured but empty, so it asks for nothing. If the colour means "
                "leave or a wish, type that in every cell that has it."
            )
            sheet.ask(row, column, doubt, sheet.unneeded(f"colour {key(colour)}"))
    for row, column in sorted(looks.comments):
        if row in rows and column in columns and sheet.value(row, column) == "":
            doubt = (
                "This cell has a comment but is empty, so it asks for nothing. Type the request."
            )
            sheet.ask(row, column, doubt, f"comments on empty cells of {name} are not needed")
