import zipfile
from contextlib import suppress
from datetime import date, time

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import load_workbook

from boa.model.errors import InputError
from boa.tables import cells, limits, times
from boa.tables.book import Book, sheet_names
from boa.tables.markup import survey
from boa.tables.pages import Page, Styled
from boa.tables.table import Column
from boa.tables.writing import write_book, write_csv

COLUMNS = [
    Column("name", unique=True, aliases=("nurse",)),
    Column("hours", cells.number(), required=False),
    Column("joined", times.day, required=False),
]
NAMES = [
    "0123",
    "123",
    "NA",
    "王芳",
    "Łucja Żółć",
    "=1+1",
    "'=1",
    "-x",
    "<b>x</b>",
    "a;=1",
    'A, "B"',
]


def read(path):
    book = Book(path)
    rows = [tuple(row.values.values()) for row in book.table("staff", COLUMNS)]
    book.check()
    return rows


def read_csv(folder, content):
    (folder / "Staff.csv").write_bytes(content.encode())
    return read(folder)


def faults(folder, content):
    with pytest.raises(InputError) as caught:
        read_csv(folder, content)
    return caught.value.faults


def rewritten(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    parts[part] = parts[part].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    "content",
    [
        "name,hours\nA,37.5\nB,\n",
        "name,hours\nA,３７．５\nB,\nTotal,37.5\n\n",
        "\ufeffStaff, by name\r\n\r\nNurse;Phone;Hours\r\nA;1;37,5\r\n;;\r\nB;2; \r\n",
        "\thours \t NAME\n\t37.5\t A\u00a0\n\thours \t NAME\n\t\tB\u200b",
        'sep=;\nname;hours\n"A" ; "37.5"\nB\n',
    ],
)
def test_files_as_people_keep_them(tmp_path, content):
    assert read_csv(tmp_path, content) == [("A", 37.5, None), ("B", None, None)]


@pytest.mark.parametrize("name", ["book.xlsx", "folder"])
def test_names_come_back_intact(tmp_path, name):
    write_book(tmp_path / name, [Page("Staff", ["name"], [[n] for n in NAMES], title="Staff")])
    assert sheet_names(tmp_path / name) == ["staff"]
    assert [row[0] for row in read(tmp_path / name)] == NAMES


def test_an_empty_optional_file_is_not_taken_for_an_absent_one(tmp_path):
    (tmp_path / "rules.csv").touch()
    book = Book(tmp_path)
    book.sheet("rules", required=False)
    with pytest.raises(InputError, match=r"rules\.csv is empty"):
        book.check()


def test_a_plain_csv_has_no_mark_to_trip_scripts(tmp_path):
    write_csv(tmp_path / "out.csv", ["exam", "room"], [["Logic", "Hall"]])
    assert (tmp_path / "out.csv").read_bytes() == b"exam,room\r\nLogic,Hall\r\n"


def test_text_is_never_a_formula(tmp_path):
    pages = [Page("Staff", ["name"], [["=1+1"], ["王芳"]])]
    write_book(tmp_path / "book.xlsx", pages)
    write_book(tmp_path / "folder", pages)
    cell = openpyxl.load_workbook(tmp_path / "book.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    written = (tmp_path / "folder/staff.csv").read_bytes()
    assert written == "\ufeffname\r\n'=1+1\r\n王芳\r\n".encode()


@pytest.mark.parametrize("suffix", [".ods", ".xlsx"])
def test_merged_cells_all_have_the_value_shown(tmp_path, suffix):
    path = tmp_path / f"book{suffix}"
    index = pd.MultiIndex.from_tuples([(20, "A"), (20, "B")], names=["hours", "name"])
    pd.DataFrame({"joined": [date(2027, 3, 4)] * 2}, index).to_excel(str(path), sheet_name="Staff")
    assert read(path) == [("A", 20, date(2027, 3, 4)), ("B", 20, date(2027, 3, 4))]


def test_all_faults_come_at_once_with_their_cells(tmp_path):
    found = faults(tmp_path, "Title\nname,hours,joned\nA,x\n,3\nA,1\n")
    assert [fault.split("Staff.csv, cell ")[1][:2] for fault in found] == ["C2", "B3", "A4", "A5"]
    assert "Did you mean 'joined'?" in found[0]


def test_a_doubtful_date_asks_unless_its_sheet_settles_it(tmp_path):
    content = "name,joined\nA,03/04/2027\n"
    assert "cell B2: Is '03/04/2027' 4 March 2027 or 3 April" in faults(tmp_path, content)[0]
    assert read_csv(tmp_path, content + "B,13/04/2027")[0][2] == date(2027, 4, 3)
    assert read_csv(tmp_path, content + "B,04/13/2027")[0][2] == date(2027, 3, 4)
    assert "cell B2" in faults(tmp_path, content + "B,04/13/2027\nC,13/04/2027")[0]


def test_an_unclosed_quotation_mark_loses_no_rows(tmp_path):
    assert "row 2: a quotation mark" in faults(tmp_path, 'name,hours\n"A,1\nB,2\n')[0]


def test_nothing_is_ignored_in_silence(tmp_path):
    (tmp_path / "staff.csv").write_text("name,phone\nA,1")
    (tmp_path / "rulez.csv").write_text("rule")
    book = Book(tmp_path)
    book.table("staff", COLUMNS)
    assert book.unread() == ["Not read: sheet 'rulez', column 'phone' of 'staff'."]
    book.table("rules", COLUMNS, required=False)
    with pytest.raises(InputError, match="Did you mean 'rules'"):
        book.check()


def test_a_failed_formula_is_not_a_name(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Staff"
    workbook.active["A1"], workbook.active["A2"] = "name", "#REF!"
    workbook.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="cell A2: Its formula gives #REF!"):
        read(tmp_path / "book.xlsx")


def test_small_files_that_claim_huge_sizes_are_refused(tmp_path, monkeypatch):
    xlsx, ods = tmp_path / "book.xlsx", tmp_path / "book.ods"
    for path in (xlsx, ods):
        pd.DataFrame({"name": ["A"]}).to_excel(str(path), sheet_name="Staff", index=False)
    rewritten(xlsx, "xl/worksheets/sheet1.xml", b'r="A2"', b'r="XFD1048576"')
    repeated = b'<table:table-row table:number-rows-repeated="99999999">'
    rewritten(ods, "content.xml", b"<table:table-row>", repeated)
    for path in (xlsx, ods):
        with pytest.raises(InputError, match="the limit is 10,000,000 cells"):
            read(path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(xlsx)


@pytest.mark.parametrize("cell", [b"K999999", b"aa400000", b"A10000001", b"J1000001"])
def test_a_cell_just_past_the_limit_is_refused_before_loading(tmp_path, cell):
    pd.DataFrame({"name": ["A"]}).to_excel(path := tmp_path / "book.xlsx", index=False)
    rewritten(path, "xl/worksheets/sheet1.xml", b'r="A2"', b'r="%s"' % cell)
    with pytest.raises(InputError, match="the limit is 10,000,000 cells"):
        survey(path)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(st.text('name,hours;\t\n\r"12./\0=é'))
def test_any_text_is_read_or_refused(scratch, content):
    with suppress(InputError):
        assert all(name for name, *_ in read_csv(scratch, "name,hours,joined\n" + content))


@given(st.integers(0, 5000), st.binary(max_size=20))
def test_a_damaged_workbook_is_read_or_refused(scratch, place, damage):
    path = scratch / "book.xlsx"
    write_book(path, [Page("Staff", ["name"], [["A"]])])
    content = path.read_bytes()
    path.write_bytes(content[:place] + damage + content[place + len(damage) :])
    with suppress(InputError):
        assert read(path) == [("A", None, None)]


def test_a_long_sheet_holds_what_a_short_one_does(tmp_path, monkeypatch):
    values = [*NAMES, " <a> & b ", "bell\a", "_x0041_", "a\nb", "word " * 60, None, 1, True, 2.5]
    values += [date(2027, 5, 10), time(9, 30)]
    rows = [[value, Styled(value, "#FFE699", bold=True)] for value in values]
    pages = [Page("Short", ["A"], [[1]]), Page("Long", ["A", "B"], [*rows, ["end"]], title="T")]

    def as_read(name):
        write_book(tmp_path / name, pages)
        sheet = openpyxl.load_workbook(tmp_path / name)["Long"]
        looks = [
            (cell.data_type, cell.number_format, cell.fill.fgColor.rgb, cell.font.b)
            for row in sheet
            for cell in row
        ]
        held = (
            load_workbook(tmp_path / name)
            .get_sheet_by_name("Long", load_merged_cells=False)
            .to_python()
        )
        heights = [sheet.row_dimensions[row].height for row in range(1, sheet.max_row + 1)]
        return looks, repr(held), heights

    short = as_read("short.xlsx")
    monkeypatch.setattr("boa.tables.workbook._MANY_CELLS", len(rows))
    assert as_read("long.xlsx") == short
    assert b"inlineStr" in zipfile.ZipFile(tmp_path / "long.xlsx").read("xl/worksheets/sheet2.xml")
