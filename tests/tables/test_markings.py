"""What a workbook says only by its looks is asked about, and never silently lost."""

import openpyxl
import pytest
import xlsxwriter
from odf import office, style, table, text
from odf.opendocument import OpenDocumentSpreadsheet
from openpyxl.styles import PatternFill
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table

import boa
from boa.domains.formats import write_example
from boa.tables.book import Book
from boa.tables.markings import ask_about_marked_blanks
from boa.tables.table import Column

GRID = [["name", *"MTWRFSU"], *([name, *[""] * 7] for name in "ABCDEFGH")]
COLUMNS = [Column("name"), Column("M", required=False), Column("T", required=False, label=True)]
GREEN, GREY = "#00ff00", "#cccccc"
WEEKENDS = {(row, column): GREY for row in range(9) for column in (6, 7)}
BANDS = {(row, column): "#eeeeff" for row in (2, 4, 6, 8) for column in range(8)}


def write_xlsx(path, rows, marks):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Read me")
        sheet, struck = book.add_worksheet("Requests"), book.add_format({"font_strikeout": True})
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                mark = marks.get((row, column), "")
                look = book.add_format({"bg_color": mark}) if "#" in mark else None
                sheet.write(row, column, value, struck if mark == "struck" else look)
                if mark == "part":
                    sheet.write_rich_string(row, column, struck, value[0], value[1:])
                elif mark == "comment":
                    sheet.write_comment(row, column, "At the clinic")


def write_ods(path, rows, marks):
    document, sheet = OpenDocumentSpreadsheet(), table.Table(name="Requests")
    for mark in {"struck", *marks.values()} - {"part", "comment"}:
        look = style.Style(name=mark.strip("#"), family="table-cell")
        if mark == "struck":
            look.addElement(style.TextProperties(textlinethroughstyle="solid"))
        else:
            look.addElement(style.TableCellProperties(backgroundcolor=mark))
        document.automaticstyles.addElement(look)
    for row, values in enumerate(rows):
        sheet.addElement(line := table.TableRow())
        for column, value in enumerate(values):
            mark = marks.get((row, column), "")
            line.addElement(cell := table.TableCell(stylename=mark.strip("#") or "plain"))
            if mark == "comment":
                cell.addElement(note := office.Annotation())
                note.addElement(text.P(text="At the clinic"))
            if value:
                cell.setAttribute("valuetype", "string")
                cell.addElement(words := text.P())
                words.addElement(text.Span(stylename=mark.replace("part", "struck"), text=value))
    document.spreadsheet.addElement(sheet)
    document.save(path)


@pytest.fixture(params=[("a.xlsx", write_xlsx), ("a.ods", write_ods)], ids=["xlsx", "ods"])
def read(request, tmp_path):
    def book_with(marks, typed=None):
        name, write = request.param
        rows = [list(row) for row in GRID]
        for (row, column), value in (typed or {}).items():
            rows[row][column] = value
        write(tmp_path / name, rows, marks)
        book = Book(tmp_path / name)
        sheet = book.table("requests", COLUMNS).sheet
        ask_about_marked_blanks(sheet, range(1, 9), range(1, 8))
        book.unread()
        return book

    return book_with


def places(book):
    return [fault.partition("cell ")[2].partition(":")[0] for fault in book.faults]


@pytest.mark.parametrize(
    ("marks", "typed", "asked"),
    [
        ({(2, 0): "struck", (2, 1): "struck"}, {(2, 1): "leave"}, ["A3"]),
        ({(2, 1): "part"}, {(2, 1): "E L"}, ["B3"]),
        ({(2, 1): "struck"}, {}, []),
        ({(2, 2): "struck"}, {(2, 2): "only a label"}, []),
        ({(3, 2): GREEN, (3, 3): GREEN}, {}, ["C4"]),
        ({(3, 2): GREEN, (3, 3): GREEN}, {(3, 2): "leave"}, ["D4"]),
        ({(3, column): GREEN for column in range(8)}, {}, ["B4"]),
        ({(3, 2): GREEN}, {(3, 2): "leave"}, []),
        ({(3, 2): "#ffffff", (3, 0): GREEN}, {}, []),
        (BANDS | WEEKENDS, {}, []),
        (BANDS | WEEKENDS | {(4, 6): GREEN}, {}, ["G5"]),
        ({(3, 2): "comment"}, {}, ["C4"]),
        ({(3, 2): "comment"}, {(3, 2): "leave"}, []),
    ],
)
def test_marks_that_could_change_a_schedule_are_asked_about(read, marks, typed, asked):
    assert places(read(marks, typed)) == asked


@pytest.mark.parametrize("hidden_by", ["hand", "filter", "table"])
def test_a_row_that_was_hidden_by_hand_is_asked_about(tmp_path, hidden_by):
    workbook = openpyxl.Workbook()
    for name in ("name", "Ada", "Bo"):
        (sheet := workbook.active).append([name])
    sheet.row_dimensions[3].hidden = True
    chosen = AutoFilter("A1:A3")
    if hidden_by != "hand":
        chosen.add_filter_column(0, ["Ada"])
    if hidden_by == "table":
        sheet.add_table(Table(displayName="Staff", ref="A1:A3", autoFilter=chosen))
    else:
        sheet.auto_filter = chosen
    workbook.save(tmp_path / "a.xlsx")
    (book := Book(tmp_path / "a.xlsx")).table("staff", COLUMNS, or_only=True)
    assert "row 3" in book.unread()[0]
    assert places(book) == ["A3"] * (hidden_by == "hand")


def test_a_comment_is_named_but_never_quoted(read):
    (notice,) = read({(3, 0): "comment"}).unread()
    assert "comments on cell A4 of 'requests'" in notice
    assert "clinic" not in notice


def test_leave_that_is_only_a_colour_stops_a_ward_until_it_is_typed_or_confirmed(tmp_path):
    write_example("ward", path := tmp_path / "ward.xlsx")
    workbook = openpyxl.load_workbook(path)
    blank = next(cell for cell in workbook["Requests"][9] if cell.value is None)
    blank.fill = PatternFill("solid", fgColor="00FF00")
    workbook.save(path)
    with pytest.raises(boa.InputError, match=f"cell {blank.coordinate}: .* coloured") as error:
        boa.load(path)
    workbook.create_sheet("Confirmed").append([str(error.value).split('"')[1]])
    workbook.save(path)
    assert boa.load(path).name
