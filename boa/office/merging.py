"""Taking in a workbook that was saved: a three-way merge, cell by cell.

The base is the same workbook as it was last read. What differs from that was edited in it, and
the record takes it. If the record has changed the same cell since, or a name has gone while
another has come, that is a question.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from boa.model.errors import InputError
from boa.office.facts import SETTINGS, Changes, Facts, Row, Sheet, difference, get
from boa.office.names import HEADINGS, PLACE, TABLE, Names, Schema, link, new_id, owner_of
from boa.office.tables import UNREAD, live, new_row, rows_in
from boa.tables.book import Book
from boa.tables.cells import Value, key, quoted, text
from boa.tables.questions import CONFIRMED

_MOST_ORDERED = 5000
"""A longer table keeps its rows in the order of their coming, so that sorting it is no edit."""
_MOST_PAIRS = 40_000
_MOST_CHOICES = 8
_LIKELY = 0.4
_MOST_SHOWN = 10


class Question(NamedTuple):
    sentence: str
    choices: list[str]
    """The likeliest first."""


class Unanswered(InputError):
    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = questions
        asked = (
            f"{own.sentence} Answer " + " or ".join(f'"{choice}"' for choice in own.choices) + "."
            for own in questions[:_MOST_SHOWN]
        )
        mend = 'Answer in `boa open`, or with `boa do WORKBOOK answer choices="..."`.'
        super().__init__(*asked, mend)


@dataclass
class Reading:
    """A workbook, by its own names."""

    tables: dict[str, list[dict[str, Value]]]
    """Each has its headings first."""
    keys: dict[str, str]
    """The column that tells a table's rows apart, if one does."""
    others: dict[str, dict[str, dict[str, Value]]]
    """Facts whose rows have no IDs."""
    title: str
    grids: dict[str, dict[str, dict[str, Value]]] = field(default_factory=dict)
    """Facts by the name of a person, and a date."""
    days: dict[str, set[str]] = field(default_factory=dict)
    """Those of which a sheet speaks. Dropping a day from the workbook withdraws nothing."""

    @classmethod
    def of(cls, book: Book) -> "Reading":
        """Of a book that a reader has been through."""
        read = {name: table for name, table in book.tables.items() if not table.grid}
        tables = {name: rows for name in read if (rows := list(rows_in(book, name)))}
        lines: list[dict[str, Value]] = [{CONFIRMED: line} for line in book.confirmed]
        if lines:
            tables[CONFIRMED] = [{CONFIRMED: "Confirmed"}, *lines]
        keys = {name: own.name for name in read for own in read[name].columns if own.unique}
        return cls(
            tables, keys, {UNREAD: {title: {PLACE: 0} for title in book.unread_titles}}, book.name
        )


def identified(
    reading: Reading, base: Facts, ours: Facts, schema: Schema, answers: Collection[str]
) -> Facts:
    """The workbook as facts, with the IDs that the record has for its rows."""
    facts: dict[str, Sheet] = dict(reading.others)
    questions: list[Question] = []
    for sheet, named in schema.items():
        headings, *rows = reading.tables.get(sheet, [{}])
        before, own = (_first_rows(each.get(TABLE + sheet, {})) for each in (base, ours))
        now = [text(row[named.column]) for row in rows]
        found = _by_name(
            sheet, named.column, [*dict.fromkeys(now)], before, own, answers, questions
        )
        seen = Counter[str]()
        ids = []
        for row, name in zip(rows, now, strict=True):
            ids.append(found[name] + f"\n{seen[name]}" * bool(seen[name]))
            row[named.column] = link(found[name]) if seen[name] else name
            seen[name] += 1
        facts[TABLE + sheet] = _placed(headings, ids, rows)
    if questions:
        raise Unanswered(questions)
    names = Names(facts, schema)
    for sheet, (headings, *rows) in reading.tables.items():
        rows = [{c: names.linked(sheet, c, value) for c, value in row.items()} for row in rows]
        if sheet in schema:
            ids = list(filter(None, facts[TABLE + sheet]))
        else:
            earlier = {**live(base.get(TABLE + sheet, {}))}
            earlier |= {
                at: row
                for at, row in live(ours.get(TABLE + sheet, {})).items()
                if at not in earlier
            }
            ids = _by_content(rows, earlier, base.get(TABLE + sheet, {}), reading.keys.get(sheet))
        facts[TABLE + sheet] = _placed(headings, ids, rows)
    people = next(iter(schema))
    for sheet, grid in reading.grids.items():
        facts[sheet] = {
            names.id(people, name) or name: {
                day: names.linked(sheet, "entry", value) for day, value in row.items()
            }
            for name, row in grid.items()
        }
    return facts


def merged(
    base: Facts,
    theirs: Facts,
    ours: Facts,
    days: Mapping[str, set[str]],
    schema: Schema,
    answers: Collection[str],
) -> Changes:
    """What the record must change, to have the edits that were made in the workbook."""
    names, their_names = Names(ours, schema), Names(theirs, schema)
    edits: dict[tuple[str, str], Changes] = defaultdict(dict)
    for at, value in difference(base, theirs).items():
        is_dropped = at[0] in days and (
            at[2] not in days[at[0]] or at[1] not in {"", *their_names.of}
        )
        if not is_dropped and text(value) != text(get(base, at)):
            edits[at[:2]][at] = value
    changes: Changes = {}
    questions = []

    def is_taken(place: str, here: str, there: str) -> bool:
        keep, take = f"{place}: keep {here}", f"{place}: take {there}"
        if keep not in answers and take not in answers:
            said = f"{place} is {here} in boa, but {there} in the workbook. Which is right?"
            questions.append(Question(said, [take, keep]))
        return take in answers

    for (sheet, row), edited in edits.items():
        was, now, own = (facts.get(sheet, {}).get(row, {}) for facts in (base, theirs, ours))
        place = _place(sheet, row, own or now, names)
        if row == HEADINGS and sheet.startswith(TABLE):
            changes |= {at: value for at, value in edited.items() if value != ""}
        elif sheet in (SETTINGS, UNREAD):
            changes |= {(sheet, row, column): now.get(column, "") for column in {**was, **now}}
        elif PLACE in was and not now:
            is_edited = PLACE in own and _content(own) != _content(was)
            if not is_edited or is_taken(place, "the edited row", "no row"):
                changes[sheet, row, PLACE] = ""
        elif PLACE in now and PLACE not in own:
            is_deleted, is_edited = bool(was and own), _content(now) != _content(was)
            if not is_deleted or (is_edited and is_taken(place, "no row", "the edited row")):
                changes |= {(sheet, row, column): now.get(column, "") for column in {**own, **now}}
        else:
            for at, value in edited.items():
                here = text(own.get(at[2], ""))
                if (
                    at[2] == PLACE
                    or here in (text(was.get(at[2], "")), text(value))
                    or is_taken(
                        f"{place}, {at[2]}", _shown(here, names), _shown(value, their_names)
                    )
                ):
                    changes[at] = value
    if questions:
        raise Unanswered(questions)
    return changes


def renamed(
    sheet: str, gone: Sequence[str], come: Sequence[str], answers: Collection[str]
) -> tuple[dict[str, str], list[Question]]:
    """The new name of each that the answers give one, and the questions that are left."""
    pairs = {name: _letter_pairs(name) for name in (*gone, *come)}
    found: dict[str, str] = {}
    questions = []
    for old in gone if come else ():
        choices = {f"{old} is now {new}": new for new in come if new not in found.values()}
        removal = f"{old} has gone"
        if chosen := next((choice for choice in choices if choice in answers), None):
            found[old] = choices[chosen]
        elif choices and removal not in answers:
            likeness = {
                choice: len(pairs[old] & pairs[new]) / len(pairs[old] | pairs[new])
                for choice, new in choices.items()
            } | {removal: _LIKELY}
            best = sorted(likeness, key=lambda choice: -likeness[choice])[:_MOST_CHOICES]
            said = f"{quoted(old)} is no longer on {sheet.capitalize()}. Is there a new name?"
            questions.append(Question(said, list(dict.fromkeys([*best, removal]))))
    return found, questions


def _by_name(
    sheet: str,
    column: str,
    now: list[str],
    base: Sheet,
    ours: Sheet,
    answers: Collection[str],
    questions: list[Question],
) -> dict[str, str]:
    """First by the names that the workbook had, and then by the record's, even if deleted."""
    ids: dict[str, str] = {}
    for known in (live(base), live(ours), ours):
        for fold in (str, str.casefold):
            used = set(ids.values())
            free = {
                fold(text(cells[column])): row
                for row, cells in known.items()
                if row and row not in used
            }
            ids |= {n: free.pop(fold(n)) for n in now if n not in ids and fold(n) in free}
    left = live(base).keys() & live(ours).keys() - set(ids.values())
    gone = {text(cells[column]): row for row, cells in live(base).items() if row in left}
    found, asked = renamed(sheet, list(gone), [name for name in now if name not in ids], answers)
    questions += asked
    ids |= {new: gone[old] for old, new in found.items()}
    taken = {*ours, *base}
    return {name: ids.get(name) or new_id(sheet, name, taken) for name in now}


def _first_rows(rows: Sheet) -> Sheet:
    return {row: cells for row, cells in rows.items() if row == owner_of(row)}


def _by_content(
    rows: list[dict[str, Value]], earlier: Mapping[str, Row], base: Sheet, unique: str | None
) -> list[str]:
    """A row is one that has the same key or content or, failing that, most of the same cells."""

    def mark(cells: Row) -> object:
        return key(cells.get(unique, "")) if unique else _content(cells)

    free = defaultdict(list)
    for row, cells in earlier.items():
        free[mark(cells)].append(row)
    ids = [alike.pop(0) if (alike := free[mark(cells)]) else "" for cells in rows]
    gone = [row for alike in free.values() for row in alike if row in base]
    come = [at for at, row in enumerate(ids) if not row]
    if not unique and len(gone) * len(come) <= _MOST_PAIRS:
        for _, at, row in sorted(_alike({at: rows[at] for at in come}, {r: base[r] for r in gone})):
            if not ids[at] and row in gone:
                ids[at] = row
                gone.remove(row)
    return [row or new_row() for row in ids]


def _alike(come: Mapping[int, Row], gone: Mapping[str, Row]) -> Iterator[tuple[int, int, str]]:
    for at, cells in come.items():
        for row, other in gone.items():
            new, old = _content(cells), _content(other)
            if 2 * len(new & old) > max(len(new), len(old)):
                yield len(new ^ old), at, row


def _placed(headings: Row, ids: Sequence[str], rows: Sequence[Row]) -> Sheet:
    is_ordered = len(rows) <= _MOST_ORDERED
    placed = {ids[at]: {**row, PLACE: at * is_ordered} for at, row in enumerate(rows)}
    return {HEADINGS: headings, **placed}


def _content(cells: Row) -> frozenset[tuple[str, str]]:
    return frozenset((column, text(value)) for column, value in cells.items() if column != PLACE)


def _letter_pairs(name: str) -> set[str]:
    spaced = f" {key(name)} "
    return {spaced[at : at + 2] for at in range(len(spaced) - 1)}


def _place(sheet: str, row: str, cells: Row, names: Names) -> str:
    values = (text(names.written(value)) for column, value in cells.items() if column != PLACE)
    return f"{sheet.removeprefix(TABLE).capitalize()}, {names.of.get(row) or ' '.join(values)[:60]}"


def _shown(value: Value, names: Names) -> str:
    return quoted(names.written(value)) if value != "" else "nothing"
