"""From exam codes to papers. Cross-listed codes are one paper, and any other code is its own."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from boa.domains.exam.sheets.lookup import Names
from boa.domains.exam.sheets.people import in_order
from boa.domains.exam.words import in_full
from boa.tables import cells
from boa.tables.table import Row

ONE_PAPER = "one paper"


class Paper(NamedTuple):
    codes: tuple[str, ...]
    students: frozenset[str]
    minutes: int
    title: str
    needs: frozenset[str]

    @property
    def name(self) -> str:
        return "/".join(self.codes)


def find_papers(
    sitters: Mapping[str, set[str]], details: Mapping[str, Row], rules: Iterable[Row], codes: Names
) -> list[Paper]:
    """In the order of their names. `details` has the rows of the sheet Exams, if there is one."""
    together: dict[str, tuple[str, ...]] = {code: (code,) for code in sitters}
    for row in rules:
        if row["rule"] != ONE_PAPER or not row.sound:
            continue
        named = row.read("exams", cells.listing(codes.read_listed))
        if named and len(named) < 2 and all(named):
            row.fault("exams", "Name two or more exams, with commas between them.")
        joined = tuple(in_order({c for code in named or () for c in together.get(code, ())}))
        lengths = {code: details[code]["minutes"] for code in joined if details}
        if len(set(lengths.values()) - {None}) > 1:
            told = in_full(f"{code} has {minutes}" for code, minutes in lengths.items())
            row.fault("exams", f"One paper has one length, but {told} minutes. Correct one.")
        together |= dict.fromkeys(joined, joined)
    papers = []
    for own in dict.fromkeys(together[code] for code in in_order(sitters)):
        rows = [details[code] for code in own if details]
        papers.append(
            Paper(
                own,
                frozenset().union(*(sitters[code] for code in own)),
                max((row["minutes"] or 0 for row in rows), default=0),
                " / ".join(dict.fromkeys(row["title"] for row in rows if row["title"])),
                frozenset().union(*(row["needs"] or () for row in rows)),
            )
        )
    return papers
