"""The checklist as a file, in which the user answers and corrects."""

from itertools import count
from pathlib import Path

from boa.domains.ward.learning.checklist import Answers, Checklist, Point, Topic
from boa.domains.ward.learning.grids.layout import EXAMPLE
from boa.model.earlier_files import note_written
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.pages import AMBER, Cell, Page, Styled, plain
from boa.tables.sources import sources
from boa.tables.table import Column
from boa.tables.writing import write_book, write_csv

ENDING = ".answers.xlsx"
_HEADER = ("What", "Which", "Answer", "Read as", "Question", "Seen", "Group")
_GROUP, _YES, _NO = "group", "yes", "no"
_ABOUT = {
    "answer": "Your answer or correction. It is the only column to fill in.",
    "read as": "How boa reads it, in the words of an answer.",
    "question": "What boa needs to know before it goes on.",
    "seen": "The evidence. For a sheet it is the ranges, to copy into Answer and change.",
    "group": "The group whose answer holds for this row, unless the row has its own.",
}
_NOTES = (
    "Answer each question under Answer, and correct any other row there. Then learn again.",
    "For a group, answer any row under it that is read wrongly, and write yes for the rest.",
    "A code is work, off, leave, sick or skip. Work may have times and kin: work 7:00-15:00 like E",
    "A sheet is 'use', 'skip', or 'swap' if its names and duties are the other way round.",
    f"Or say where things are on it: {EXAMPLE}, from 2027-01-04",
    "A grid is 'use' or 'skip', or takes its month (2027-01) or its first day (2027-01-04).",
    "A row is 'person', 'skip', or 'same as' and a name. 'staff' or 'left' says if she stays.",
)


def beside(workbook: Path) -> Path:
    """Where the answers for a workbook are kept, unless the user names a file."""
    return workbook.with_name(workbook.stem + ENDING)


def read_answers(path: Path) -> Answers:
    """Every row of the file, with an empty answer where it has none."""
    book = Book(path)
    kinds = (*Topic, _GROUP)
    topics = cells.choice({str(kind): kind for kind in kinds}, "a kind of row")
    columns = [
        Column("what", topics, about=f"The kind of row: {listed(f'`{each}`' for each in kinds)}."),
        Column("which", about="The sheet, cells, code or person that the row is about."),
        *(Column(name, required=False, default="", about=about) for name, about in _ABOUT.items()),
    ]
    about = "What boa read in past rosters, with its questions and your answers."
    table = book.table("answers", columns, or_only=True, about=about)
    book.check()
    groups = {row["which"]: row["answer"] for row in table if row["what"] == _GROUP}
    answers = {}
    for row in (row for row in table if row["what"] != _GROUP):
        # A yes holds for the rows that the user saw, and not for what later rosters may bring.
        for_all = groups.get(row["group"], "")
        for_all = {_YES: row["read as"], _NO: ""}.get(for_all.casefold(), for_all)
        answers[row["what"], row["which"]] = row["answer"] or for_all
    return answers


def write_answers(path: Path, checklist: Checklist) -> None:
    """Questions come first. Answers about other rosters are kept for when those come again."""
    points, gap = checklist.points, Styled("", fill=AMBER)
    rows, numbers = list[list[Cell]](), map(str, count(1))
    for question in checklist.grouped:
        if len(question.points) == 1:
            rows.append(_row(question.points[0], gap))
        else:
            number, size = next(numbers), f"the {counted(len(question.points), 'row')} below"
            rows.append([_GROUP, number, gap, _YES, question.words, size, ""])
            rows += [_row(point, "", number) for point in question.points]
    settled = sorted((p for p in points if not p.is_open), key=lambda point: not point.question)
    rows += [_row(point, point.answer) for point in settled]
    listed = {(point.topic, point.subject) for point in points}
    rows += [
        [topic.value, subject, answer, "", "", "not in these rosters", ""]
        for (topic, subject), answer in checklist.answers.items()
        if answer and (topic, subject) not in listed
    ]
    if _holds(path, rows):  # It may be open in a spreadsheet program, which locks it.
        return
    if path.exists():  # Its answers are carried on, so no copy of it is kept.
        note_written(path.resolve(), "")
    if path.suffix.lower() == ".csv":
        write_csv(path, _HEADER, rows, to_fill_in=True)
    else:
        title = "What boa read in the past rosters"
        page = Page("Answers", _HEADER, rows, title=title, notes=_NOTES, text_columns=(1, 2, 3))
        write_book(path, [page])


def _row(point: Point, answer: Cell, group: str = "") -> list[Cell]:
    topic = point.topic.value
    return [topic, point.subject, answer, point.guess, point.question, point.detail, group]


def _holds(path: Path, rows: list[list[Cell]]) -> bool:
    def filled(row: list[cells.Value]) -> list[str]:
        return [cells.text(cell) for cell in row if cell != ""]

    try:
        found = sources(path)[0].load().rows[-len(rows) :]
    except InputError:
        return False
    return list(map(filled, found)) == [filled(list(map(plain, row))) for row in rows]
