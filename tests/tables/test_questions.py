"""What is asked about, what is not, and how a question is answered."""

import csv
import re
from datetime import date

import openpyxl
import pytest
import xlsxwriter

import boa
from boa.domains.formats import write_example
from boa.model.errors import InputError, suggestion
from boa.tables import cells, times
from boa.tables.book import Book
from boa.tables.questions import Usual
from boa.tables.table import Column
from boa.tables.writing import write_csv

STAFF = [
    Column("name", unique=True),
    Column("skills", cells.listing(cells.text), required=False),
    Column(
        "hours",
        times.duration("hours"),
        usual=Usual(120, 3600, "Give hours."),
        related=("wte",),
        required=False,
    ),
]


def read(book):
    rows = [tuple(row.values.values()) for row in book.table("staff", STAFF)]
    book.check()
    return rows


def folder_of(folder, **sheets):
    for name, content in sheets.items():
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return Book(folder)


def question(book):
    """The only question, and the line that would answer it."""
    with pytest.raises(InputError) as caught:
        read(book)
    (fault,) = caught.value.faults
    return fault, re.search(r'add the line "(.*)" to', fault)[1]


@pytest.mark.parametrize(
    ("staff", "words"),
    [
        ("name,skills\nAda,RN,Senior\nBo,RN", "C2: 'Senior' has no heading"),
        ("name,skills\nAda,RN\n,,Senior\nBo,RN", "C3: 'Senior' has no heading"),
        ("name,skills,Skill 2\nAda,RN,Senior", "C1: 'Skill 2' is not read"),
        ("name,skills,Other skills\nAda,RN,Senior", "C1: 'Other skills' is not read"),
        ("name,skills,Acts as\nAda,RN,Senior\nBo,Senior,", "C1: 'Acts as' is not read. Yet it"),
        ("name,Hours (month)\nAda,154", "B1: 'Hours (month)' is not read"),
        ("name,WTE\nAda,0.8", "B1: 'WTE' is not read"),
        ('name,hours\nAda,"0,8"', "B2: Is '0,8' right for 'hours'?"),
        ("Ada,RN\nname,skills\nBo,RN", "A1: This row is above the headings"),
    ],
)
def test_what_could_be_data_is_asked_about_until_it_is_confirmed(tmp_path, staff, words):
    fault, line = question(folder_of(tmp_path, staff=staff))
    assert words in fault and "confirmed.csv in this folder" in fault
    assert read(folder_of(tmp_path, confirmed=line))


@pytest.mark.parametrize(
    "staff",
    [
        "name,skills,E-mail,Manager\nAda,RN,ada@example.org,Bo\nBo,RN,bo@example.org,Ada",
        "name,skills\nAda,RN,ada@example.org\nBo,RN,back in the spring",
        ",name,skills\n0,Ada,RN\n1,Bo,RN",
        "name,Skills (optional),Notes\nAda,RN,RN\nBo,RN\nTotal,2\n* part time",
        "name,skills,Hours policy\nAda,RN,flexible\nBo,RN\n\nBank staff are booked by phone",
        "Ward 7,Printed 3 March 2027\nname,skills\nAda,RN\nBo,RN\nUpdated 3 March",
    ],
)
def test_what_is_harmless_is_passed_over(tmp_path, staff):
    assert read(folder_of(tmp_path, staff=staff)) == [("Ada", ("RN",), None), ("Bo", ("RN",), None)]


@pytest.mark.parametrize("name", ["Bank nurse 1", "Maria de los Angeles Garcia", "*Ann Lee (bank)"])
def test_a_name_is_not_a_footnote(tmp_path, name):
    assert read(folder_of(tmp_path, staff=f"name,skills\nAda,RN\n\n{name}"))[-1][0] == name


@pytest.mark.parametrize("title", ["Staff (2)", "Bank"])
def test_a_sheet_that_carries_on_from_another_is_asked_about(tmp_path, title):
    harmless = {"staff phones": "name,phone\nAda,1", "old staff": "name,skills\nCy,RN"}
    sheets = {"staff": "name,skills\nAda,RN", title: "name,skills\nBo,RN", **harmless}
    fault, line = question(folder_of(tmp_path, **sheets))
    assert f"{title}.csv: this sheet is not read, yet it looks like 'staff'" in fault
    assert len(read(folder_of(tmp_path, confirmed=line))) == 1


def saved(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return workbook


def test_one_line_answers_in_every_kind_of_book_and_only_for_its_value(tmp_path):
    line, rows = "Hours can be 72", [["name", "hours"], ["Ada", 72]]
    saved(tmp_path / "a.xlsx", Staff=rows, Confirmed=[[line, "Agreed in May"]])
    folder_of(tmp_path, staff="name,hours\nAda,72", confirmed=line)
    in_memory = Book.from_tables({"staff": [{"name": "Ada", "hours": 72}], "confirmed": [line]})
    for book in (
        Book(tmp_path / "a.xlsx"),
        Book(tmp_path),
        Book(tmp_path / "staff.csv"),
        in_memory,
    ):
        assert read(book) == [("Ada", None, 72 * 60)]
    assert question(folder_of(tmp_path, staff="name,hours\nAda,73"))[1] == "hours can be 73"


def test_a_formula_without_a_saved_value_is_not_an_empty_cell(tmp_path):
    saved(tmp_path / "a.xlsx", Staff=[["name", "hours"], ["Ada", "=30+7"]])
    for name, value in ("b.xlsx", 0), ("c.xlsx", 37):
        with xlsxwriter.Workbook(tmp_path / name) as workbook:
            sheet = workbook.add_worksheet("Staff")
            sheet.write_row(0, 0, ["name", "hours"])
            sheet.write(1, 0, "Ada")
            sheet.write_formula(1, 1, "=30+7", None, value)
    for name in ("a.xlsx", "b.xlsx"):
        with pytest.raises(InputError, match="cell B2: Its formula has no saved value"):
            read(Book(tmp_path / name))
    assert read(Book(tmp_path / "c.xlsx")) == [("Ada", None, 37 * 60)]


def test_an_exported_error_is_not_a_name(tmp_path):
    with pytest.raises(InputError, match="cell A3: Its formula gives #N/A"):
        read(folder_of(tmp_path, staff="name\nAda\n#N/A"))


def test_hidden_rows_are_named_and_long_hours_keep_their_days(tmp_path):
    path = tmp_path / "a.xlsx"
    workbook = saved(path, Staff=[["name", "hours"], ["Ada", 37.5 / 24], ["Bo", 1]])
    for row in (2, 3):
        workbook["Staff"].cell(row, 2).number_format = "hh:mm"
    workbook["Staff"].row_dimensions[3].hidden = True
    workbook["Staff"].auto_filter.ref = "A1:B3"
    workbook["Staff"].auto_filter.add_filter_column(0, ["Ada"])
    workbook.remove(workbook["Sheet"])
    workbook.save(path)
    book = Book(path)
    assert read(book) == [("Ada", None, 2250), ("Bo", None, 1440)]
    assert book.unread() == ["Hidden rows of 'staff' count like the others: row 3 (Bo)."]


def test_an_ods_file_tells_as_much(tmp_path):
    from odf import opendocument, table, text

    def cell(words="", **attributes):
        made = table.TableCell(**(attributes or {"valuetype": "string"}))
        if words:
            made.addElement(text.P(text=words))
        return made

    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Staff")
    for visibility, *row in [
        ("visible", cell("name"), cell("hours")),
        ("collapse", cell("Ada"), cell("37:30", valuetype="time", timevalue="PT37H30M00S")),
        ("visible", cell("Bo"), cell(formula="of:=30+7")),
    ]:
        sheet.addElement(made := table.TableRow(visibility=visibility))
        for each in row:
            made.addElement(each)
    document.spreadsheet.addElement(sheet)
    document.save(str(tmp_path / "a.ods"))
    book = Book(tmp_path / "a.ods")
    assert [row["hours"] for row in book.table("staff", STAFF)] == [2250]
    assert "row 2" in book.unread()[0] and "B3: Its formula has no saved" in book.faults[0]


@pytest.mark.parametrize(
    ("typed", "valid", "offered"),
    [
        ("most in row", "most in a row", True),
        ("Senoir", "Senior", True),
        ("DD", "D", True),
        ("Greathall", "Great Hall", True),
        ("always followed by", "never followed by", False),
        ("fewest shifts in a week", "most shifts in a week", False),
        ("unavailable", "available", False),
        ("N/A", "N", False),
        ("A", "N", False),
        ("RD", "LD", False),
        ("like X", "like E", False),
        ("BIO102", "BIO101", False),
    ],
)
def test_only_a_slip_is_suggested(typed, valid, offered):
    assert suggestion(typed, [valid]).startswith("Did you mean") == offered


@pytest.mark.parametrize(
    ("value", "span"),
    [
        (0.3, (30, None)),
        (date(1900, 1, 1), (1440, None)),
        ("09.00 AM to 12.00 Noon", (540, 720)),
        ("14:00–17:00", (840, 1020)),
        ("2 - 4 pm", (840, 960)),
        ("10-1pm", (600, 780)),
        ("0900 hrs", (540, None)),
    ],
)
def test_times_and_their_ranges(value, span):
    assert times.clock_range(value) == span


@pytest.mark.parametrize("kind", ["ward", "exams", "mall", "drivers"])
def test_no_sheet_of_an_example_loses_a_cell_without_a_heading(tmp_path, kind):
    write_example(kind, tmp_path)
    files = [file for file in sorted(tmp_path.iterdir()) if file.stem != "read me"]
    for file in files:
        rows = list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))
        rows[1] += [""] * (len(rows[0]) - len(rows[1])) + ["X9"]
        write_csv(file, rows[0], rows[1:])
    with pytest.raises(InputError) as caught:
        boa.load(tmp_path)
    for file in files:
        assert any(file.name in fault and "'X9'" in fault for fault in caught.value.faults), file
