from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.example import write_example
from boa.domains.ward.sheets.kinds import Kind
from boa.domains.ward.sheets.parts import RequestKind
from boa.model.errors import InputError
from tests.ward_sheets.wards import MONDAY, ward, write_ward


def faults(folder, *sheets, **more):
    with pytest.raises(InputError) as caught:
        ward(folder, *sheets, **more)
    return [fault.removeprefix(str(folder / "ward"))[1:] for fault in caught.value.faults]


def test_every_slip_comes_at_once_with_its_cell_and_the_nearest_value(tmp_path):
    found = faults(
        tmp_path,
        "Alder,Senior\nBeech,Senoir\nCedar,Senior,lots",
        ",DD,,1\n03/04/2027,D,,1",
        rules="most in row,,,3\nnever works with,Alder,,Beach\nmost weekends",
        requests={"Aldr": "D", "Beech": "leve"},
    )
    expected = {
        "staff.csv, cell B3": "very like 'Senior'",
        "staff.csv, cell C4": "not a number",
        "cover.csv, cell B2": "Did you mean 'D'?",
        "cover.csv, cell A3": "4 March 2027 or 3 April 2027",
        "rules.csv, cell A2": "Did you mean 'most in a row'?",
        "rules.csv, cell D3": "Did you mean 'Beech'?",
        "rules.csv, cell D4": "needs a number",
        "requests.csv, cell A2": "Did you mean 'Alder'?",
        "requests.csv, cell B3": "Did you mean 'leave'?",
    }
    by_cell = dict(fault.split(": ", 1) for fault in found)
    assert by_cell.keys() == expected.keys()
    assert all(words in by_cell[cell] for cell, words in expected.items())


def test_the_five_kinds_of_request_differ(tmp_path):
    row = "leave,unavailable,would rather not,would like N,D,not N; like off, "
    spec = ward(tmp_path, "A", ",D,,1", requests={"A": row}).spec
    assert [[(r.kind, set(r.choices)) for r in asked] for asked in spec.requests.values()] == [
        [(RequestKind.LEAVE, {OFF})],
        [(RequestKind.UNAVAILABLE, {OFF})],
        [(RequestKind.DISLIKE, {OFF})],
        [(RequestKind.LIKE, {2})],
        [(RequestKind.PINNED, {1})],
        [(RequestKind.UNAVAILABLE, {OFF, 1}), (RequestKind.LIKE, {OFF})],
    ]


@pytest.mark.parametrize(
    "headings",
    [
        "March requests\n\nNurse;1;2;Phone",
        "name;Mon 1;Tue 2 Mar",
        "name;01/03/2027;02/03/2027",
        "name;1/3;2/3",
        ";2027-03-01;2027-03-02\nname;Mon;Tue",
        "name;M;T\n;1;2",
        "name;1 March 2027;2 March 2027\n;Mon;Tue",
    ],
)
def test_grids_as_wards_keep_them(tmp_path, headings):
    folder = write_ward(tmp_path, "NA\n0123\n123", ",D,,1")
    (folder / "requests.csv").write_text(f"{headings}\nNA; ;leave\n;;\n123;d;")
    requests = boa.load(folder).spec.requests
    assert {cell: r.kind for cell, (r,) in requests.items()} == {
        (0, 1): RequestKind.LEAVE,
        (2, 0): RequestKind.PINNED,
    }


def test_a_date_overrides_weekdays_which_override_every_day(tmp_path):
    spec = ward(tmp_path, "A", "2027-03-06,D,,0,4\nevery day,D,,1\nFri-Sun,D,,2,3").spec
    assert [(n.minimum, n.ideal) for n in spec.needs] == [(1, 1)] * 4 + [(2, 3), (0, 4), (2, 3)]
    assert (
        "also sets this cover on Fri 5 Mar"
        in faults(tmp_path, "A", "Mon-Fri,D,,1\nFri-Sun,D,,2")[0]
    )


def test_a_persons_own_limit_replaces_the_general_one(tmp_path):
    rules = "most in a row,,,3\nmost in a row,A,,5\nmost in a row,B,,2,low"
    spec = ward(tmp_path, "A\nB", ",D,,1", rules=rules).spec
    assert [(rule.kind, rule.people, rule.amount) for rule in spec.rules] == [
        (Kind.MOST_IN_ROW, people, most) for people, most in [((1,), 3), ((0,), 5), ((1,), 2)]
    ]


def test_a_stale_previous_roster_is_refused(tmp_path):
    ward(tmp_path, "A", ",D,,1", previous={"A": "D,D"})
    assert "no column for 2027-03-31" in faults(tmp_path, "A", ",D,,1", first=date(2027, 4, 1))[0]


def test_what_plays_no_part_is_told(tmp_path):
    sheets = {"days": 1, "requests": {"A": ",leave"}, "previous": {"A": "D", "Gone": "N"}}
    notices = ward(tmp_path, "A", ",D,,1\n2027-12-25,D,,0", **sheets).spec.notices
    assert [n for n in ("2027-12-25", "2027-03-02", "Gone") if n not in " ".join(notices)] == []


@pytest.mark.parametrize("remark", ["Nights: ask Jo", "Bank staff are booked by phone"])
def test_a_remark_among_the_staff_is_not_rostered(tmp_path, remark):
    staff = "Alder,Senior\nMary Ann Birch\n\nCedar\n"
    assert len(ward(tmp_path, staff, ",D,,1").spec.staff) == 3
    assert "a person?" in faults(tmp_path, staff + remark, ",D,,1")[0]


def test_a_ward_past_the_limits_is_refused(tmp_path):
    assert "limit is 2,000 staff" in faults(tmp_path, "\n".join(map(str, range(2001))), ",D,,1")[0]
    assert "Give a last day from" in faults(tmp_path, "A", ",D,,1", days=9999)[0]


def test_the_workbook_and_the_folder_are_one_ward(tmp_path):
    for name in ("ward.xlsx", "ward"):
        write_example(tmp_path / name)
    spec = boa.load(tmp_path / "ward.xlsx").spec
    assert spec == boa.load(tmp_path / "ward").spec
    assert (spec.dates[0], spec.notices) == (MONDAY, [])


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    write_example(folder)
    return folder


@given(st.data())
def test_any_edit_is_read_or_refused(example, data):
    file = data.draw(st.sampled_from(sorted(example.iterdir())))
    original = file.read_bytes()
    rows = [line.split(",") for line in original.decode().splitlines()]
    words = ["", "0", "1", "400", "-1", "N", "Senior", "Alder", "must", "2027-02-28", ";", *Kind]
    for _ in range(2):
        row = data.draw(st.sampled_from(rows))
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(st.sampled_from(words))
    file.write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    try:
        with suppress(InputError):
            assert boa.load(example).spec.staff
    finally:
        file.write_bytes(original)


def with_sheet(folder, name, content, **more):
    folder = write_ward(folder / "ward", "Ada\nBo", ",D,,1", **more)
    (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return folder


def numbered(*runs):
    return ",".join(str(day) for first, last in runs for day in range(first, last + 1))


@pytest.mark.parametrize(
    ("sheet", "content", "expected"),
    [
        ("staff", "name,skills\nRegistered Nurses\nAda,RN\nEnrolled Nurses\nBo,EN", "A2 A4"),
        ("staff", "name,skills\nPflege\nAda,RN\nBo,RN\nHilfe\nCy,EN", "A2 A5"),
        ("staff", "name,skills\nAda,RN\nTHEATRE\nBo,EN\nVacant,EN", "A5 A3"),
        ("staff", "name,hours\nAda,0.8\nBo,154\nCy,0\nDi,8", "B2 B3"),
        ("shifts", "code,start,end,paid hours\nD,7:30,3:30,7.5\nL,1:30,9:30,7.5", "B3 C2"),
        ("staff", "name,hours\nAda,30\nSubtotal,30\nada,30", "A4 A3"),
        ("staff", "name,skills\nAda,RN/Senior\nBo,RN\nCy,Senior", "B2"),
        ("staff", "name,hours,WTE\nAda,37.5,1\nBo,,0.6", "C1"),
        ("staff", "name,Joined,Leaves\nAda,2019-01-01,2027-03-03", "C1"),
        ("staff", "name,Status,Team leader\nAda,Active,Cy\nBo,Left,Cy", "B1"),
        ("cover", "shift,minimum,Weekend minimum\nD,1,2", "C1"),
        ("rules", "rule,Person,value,Active\nmost in a row,Ada,3,no", "B1 D1"),
        ("shifts", "code,start,end\nD,8:00,8:00", "C2"),
        ("shifts", "code,start,end\nD,8:00,16:00\nVAC,0:00,0:00", "C3"),
        ("shifts", "code,start,end,Break\nD,8:00,16:00,30", "D1"),
        ("requests", "name,from,to\nAda,2027-03-02,2027-03-05", "B1"),
        ("requests", "name,1,2\nAda,leave,\n\nname,3,4\nBo,leave,", "B4"),
        ("requests", "name,1,2\nAda,leave,\n,3,4\nBo,leave,", "B3"),
        ("requests", "name,2027-03-01,2027-03-02,2026-03-03\nAda,,,leave", "D1"),
        ("shifts", "code,start,end,paid hours\nD,07:00,15:00,7.30\nL,13:00,21:00,12", "D2 D3"),
        ("requests", "name,Mo 1 Xyz,Di 2 Xyz\nAda,leave,", "B1"),
        ("requests", "Februar 2027\nname,1,2\nAda,leave,", "A1"),
        ("requests", "name,Montag,Dienstag\nAda,leave,", "B1"),
        ("requests", "name,1,Shrove Tuesday,3\nAda,,leave,", "C1"),
        ("requests", "name,1,2,\nAda,,,leave", "D2"),
        ("requests", "name,1,2\n,,leave\nAda,,", "A2"),
        ("requests", "February\nname,1,2\nAda,leave,", "A1"),
        ("requests", "name,1,2\nDay,Thu,Fri\nAda,leave,", "B1"),
    ],
)
def test_what_would_be_misread_is_asked_about(tmp_path, sheet, content, expected):
    with pytest.raises(InputError) as caught:
        boa.load(with_sheet(tmp_path, sheet, content))
    assert [fault.split("cell ")[1][:2] for fault in caught.value.faults] == expected.split()


@pytest.mark.parametrize(
    ("shift", "hours"),
    [("16:00,09:00,", 17), ("08:00,08:00,22", 24), ("8am,8am,", 24), ("7:30,3:30 pm,", 8)],
)
def test_a_shift_that_is_clear_is_not_asked_about(tmp_path, shift, hours):
    folder = with_sheet(tmp_path, "shifts", f"code,start,end,paid hours\nD,{shift}")
    (read,) = boa.load(folder).spec.shifts.values()
    assert read.end - read.start == hours * 60


def test_a_misspelt_row_of_skills_is_asked_about(tmp_path):
    (fault,) = faults(tmp_path, "A,Senior\nB,Nurse", ",D,,1", skills="Senoir,Nurse")
    assert "skills.csv, cell A2: Nobody has the skill 'Senoir'" in fault


def test_a_contract_of_zero_is_not_the_lack_of_one(tmp_path):
    staff = ward(tmp_path, "A,,0\nB", ",D,,1").spec.staff
    assert [person.contract for person in staff] == [0, None]


@pytest.mark.parametrize(
    ("content", "day"),
    [
        (f"name,{numbered((29, 31), (1, 30))}\nAda,,,,,leave", 1),
        (f"name,{numbered((30, 31), (1, 5))}\nAda,,,leave", 0),
        (f"April 2027\nname,{numbered((1, 31))}\nSeniors\nAda,,,leave\nOn duty,2,2,1\nBo", 2),
        ("name,,1,2,3,Notes\nDay,,Thu,Fri,Sat,\nAda,,,leave,,wedding", 1),
        ("Requests\n,1,2\nAda,,leave\n,1,1", 1),
        ("name,Thu,Fri\nDate,1,2\nAda,,leave", 1),
        ("name,5,9,E-mail\nAda,,leave,ada@example.org", 8),
    ],
)
def test_day_numbers_settle_one_another(tmp_path, content, day):
    folder = with_sheet(tmp_path, "requests", content, first=date(2027, 4, 1), days=30)
    assert list(boa.load(folder).spec.requests) == [(0, day)]


def test_last_months_roster_may_have_day_numbers_and_totals(tmp_path):
    content = f"name,{numbered((1, 31))},Total\nAda{',' * 31}N,8"
    spec = boa.load(with_sheet(tmp_path, "previous", content, first=date(2027, 4, 1))).spec
    assert spec.previous[0] == (OFF,) * 30 + (2,)
