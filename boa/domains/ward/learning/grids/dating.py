"""The dates of each grid, from its headings, its titles, its neighbours and the user."""

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, pairwise
from statistics import mode
from typing import NamedTuple

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.day_rows import LONGEST_SKIP
from boa.domains.ward.learning.grids.titles import Mention, mentions
from boa.domains.ward.sheets.period import WEEK
from boa.model.errors import InputError
from boa.model.words import counted
from boa.tables.times import long_date

_YEARS = range(2000, 2056)
"""Twice round the 28 years after which the calendar repeats."""
_LEAST_AGREEING = 0.9
"""Of the weekdays, so that one slip does not matter."""
_WIDEST_OVERLAP = 14
"""The days that a grid may repeat from the one before it."""
_WEEKEND = {4, 5, 6}
"""In some countries it begins on Friday."""
_PLANNED_AHEAD, _LONG_BREAK = timedelta(183), timedelta(70)

Dates = tuple[date | None, ...]
"""One for each column. None is a day that its month lacks, such as 30 February."""


class Start(NamedTuple):
    """What the user says of a grid: its month, or else its very first day."""

    when: date
    is_month: bool

    @staticmethod
    def parse(words: str) -> "Start | None":
        if found := re.fullmatch(r"(20\d\d)-(\d\d?)(?:-(\d\d?))?( .*)?", words.strip()):
            when = _day(int(found[1]), int(found[2]), int(found[3] or 1))
            return Start(when, not found[3]) if when else None
        named = [said for said in mentions(words) if said.year and len(said.months) == 1]
        when = (
            _day(named[0].year or 0, min(named[0].months), named[0].day or 1)
            if len(named) == 1
            else None
        )
        return Start(when, not named[0].day) if when else None

    def __str__(self) -> str:
        return self.when.isoformat()[: 7 if self.is_month else 10]

    def fits(self, dates: Dates) -> bool:
        return self.when == (main_month(dates) if self.is_month else dates[0])


@dataclass
class _Choice:
    block: Block
    options: list[Dates]
    knows_month: bool = False
    conflict: str = ""
    is_told: bool = False
    doubt: str = ""
    """Why its one option needs to be confirmed."""

    @property
    def is_settled(self) -> bool:
        return len(self.options) == 1 and not self.conflict


def main_month(dates: Dates) -> date:
    """The first day of the month that has most of the days or, in a long grid, of the first."""
    months = Counter(when.replace(day=1) for when in dates[:45] if when)
    return next((month for month, days in months.items() if days >= 28), None) or max(
        months, key=months.__getitem__
    )


def date_blocks(
    blocks: Mapping[str, Block], starts: Sequence[Start], checklist: Checklist
) -> dict[str, Dates]:
    """The dates of each block, by its name. One that cannot be dated is asked about.

    Args:
        blocks: In the order in which they were given.
        starts: For the blocks that do not tell, in order. Further ones follow on from the last.
        checklist: Is asked about any dates that are in doubt.
    """
    choices = [_told_choice(name, block, checklist) for name, block in blocks.items()]
    known = [choice.options[0] for choice in choices if choice.is_settled]
    left = [start for start in starts if not any(map(start.fits, known))]
    for before, choice in pairwise([None, *choices]):
        assert choice is not None
        same_sheet = before is not None and before.block.canvas.source is choice.block.canvas.source
        if before and (same_sheet or choice.knows_month):
            _follow(choice, before)
        if left and not choice.is_settled and _take_start(choice, left[0]):
            left.pop(0)
        if before and (starts or before.is_told) and not left and not choice.is_settled:
            _follow(choice, before)
            choice.is_told = choice.is_settled
            if not (starts or same_sheet or any(each.doubt for each in choices)):
                choice.doubt = "It has no month, so it and any later ones are taken to follow on."
        _narrow_to_years(choice, _named(choice.block)[1])
    if left:
        raise InputError(
            f"The start {left[0]} fits none of the rosters that lack a month. Check it against "
            "their days and weekdays, and give the rosters in the order of their months."
        )
    _choose_years(choices)
    _doubt_breaks(choices)
    return _settled(dict(zip(blocks, choices, strict=True)), checklist)


def _settled(choices: Mapping[str, _Choice], checklist: Checklist) -> dict[str, Dates]:
    """A doubt is raised once for a sheet. If nothing is dated, the first answer dates the rest."""
    dated = {name: choice.options[0] for name, choice in choices.items() if choice.is_settled}
    asked = set[object]()
    for name, choice in choices.items():
        block, detail = choice.block, counted(len(choice.block.people), "person", "people")
        if name in dated:
            doubt = choice.doubt or ("" if choice.is_told else _misfit(block, dated[name]))
            if doubt and block.canvas.source not in asked:
                first = next(filter(None, dated[name]))
                question = f"{doubt} Does it begin on {first:%A} {long_date(first)}? If not, when?"
                checklist.settle(Topic.GRID, name, "use", detail, question, ("use", "skip"))
                asked.add(block.canvas.source)
        elif dated or not asked:
            if checklist.told(Topic.GRID, name):
                raise checklist.refusal(Topic.GRID, name, "Write its month or first day, or skip.")
            guess = "skip" * bool(dated)
            checklist.settle(Topic.GRID, name, guess, detail, _question(choice), ("skip",))
            asked.add(block.canvas.source)
    return dated


def _misfit(block: Block, dates: Dates) -> str:
    """What speaks against the dates: the weekdays beside them, or where the shading falls."""
    if not _has_its_weekdays(block, dates):
        return "Its weekdays do not fit its dates."
    if block.days.weekdays or block.days.marks[0].months or len(dates) < 3 * WEEK:
        return ""
    colours = block.canvas.cells.looks(True).colours
    for row in block.days.rows:
        places = ((at, row) if block.canvas.is_turned else (row, at) for at in block.days.columns)
        shades = [colours.get(place) for place in places]
        odd = Counter(
            d.weekday() for d, s in zip(dates, shades, strict=True) if d and s != mode(shades)
        )
        weekly = {day for day, count in odd.items() if count >= len(dates) // WEEK}
        if 0 < len(weekly) <= 2 and not weekly <= _WEEKEND:
            return "Its shaded days would not be weekends."
    return ""


def _told_choice(name: str, block: Block, checklist: Checklist) -> _Choice:
    answer = checklist.told(Topic.GRID, name)
    said = block.start if answer.casefold() in ("", "use") else answer
    if not said:
        return _own_choice(block)
    days = block.days
    options = [days.dates] if days.dates else [] if days.is_counted else list(_layouts(block))
    choice, start = _Choice(block, list[Dates](options), is_told=True), Start.parse(said)
    if start and _take_start(choice, start):
        return choice
    if start and start.is_month and not (options or days.is_counted):
        first = _day(start.when.year, start.when.month, days.marks[0].day)
        start = Start(first, False) if first else None
    if start and not start.is_month:  # She knows better than the numbers, if not the weekdays.
        own = options[0] if any(mark.year for mark in days.marks) and options else None
        moved = own and tuple(when and when + (start.when - min(filter(None, own))) for when in own)
        is_repeated = days.marks[0].day == start.when.day or days.weekdays or block.is_marked
        dates = moved or _counted_from(block, start.when)
        if (own or is_repeated) and _has_its_weekdays(block, dates):
            return _Choice(block, [dates], is_told=True)
    mend = "Write a month (2027-01) or a first day (2027-01-04) that fits its days and weekdays."
    if said == answer:
        raise checklist.refusal(Topic.GRID, name, mend)
    if said == block.layout.first:
        raise checklist.refusal(Topic.SHEET, block.canvas.name, mend)
    # The date of a week may be that of its last day, or of its Monday.
    firsts = (start.when - timedelta(back) for back in range(WEEK)) if start else ()
    weeks = (_counted_from(block, first) for first in firsts)
    return _Choice(block, [dates for dates in weeks if _has_its_weekdays(block, dates)][:1])


def _question(choice: _Choice) -> str:
    if choice.block.days.is_counted:
        return "The days have no dates. Which is the first, as in 2027-01-04?"
    lacking = "year" if choice.knows_month else "month"
    doubt = choice.conflict or f"Nothing says which {lacking} this is."
    return f"{doubt} Which month is it, as in 2027-01?"


def _named(block: Block) -> tuple[list[Mention], list[Mention]]:
    """What the name of its sheet says, and that of its file and folder."""
    source = block.canvas.source
    assert source.file is not None
    in_file = mentions(source.file.stem)
    in_folder = [said for said in mentions(source.file.parent.name) if not said.months]
    return mentions(source.title), in_file if any(m.year for m in in_file) else in_file + in_folder


def _own_choice(block: Block) -> _Choice:
    if block.days.dates:
        doubt = "It does not give its year." * block.lacks_year
        return _Choice(block, [block.days.dates], True, doubt=doubt)
    in_sheet, in_file = _named(block)
    if block.days.is_counted:
        days = (m for m in (*block.titles, *in_sheet, *in_file) if m.year and m.day and m.months)
        firsts = {_day(m.year or 0, month, m.day or 0) for m in days for month in m.months}
        runs = (_counted_from(block, first) for first in sorted(filter(None, firsts)))
        fitting = [dates for dates in runs if _has_its_weekdays(block, dates)]
        return _Choice(block, fitting[:1] if block.days.weekdays else [])
    possible = list(_layouts(block))
    if not possible:
        return _Choice(block, [], False, "Its days do not quite follow the calendar.")
    if any(mark.year for mark in block.days.marks):
        return _Choice(block, possible, True)
    agreeing = [dates for dates in possible if _has_its_weekdays(block, dates)]
    choice = _Choice(block, agreeing, any(mark.months for mark in block.days.marks))
    clear = [m for m in block.titles if m.is_clear and _is_about(block, m)]
    doubted = False
    for said in (clear, in_sheet, in_file, block.titles):
        said = [m for m in said if m.months]
        scores = [_support(block, dates, said) for dates in agreeing] if said else []
        if best := max(scores, default=0):
            choice.options = [d for d, score in zip(agreeing, scores, strict=True) if score == best]
            choice.knows_month, doubted = True, False
            break
        doubted = doubted or any(m.is_clear and _is_about(block, m) for m in said)
    if doubted or not _narrow_to_years(choice, [*block.titles, *in_sheet]):
        return _Choice(block, possible, False, "Its title or name does not fit its days.")
    return choice


def _is_about(block: Block, said: Mention) -> bool:
    """A date that is neither the grid's first day nor its last may be when it was printed."""
    return said.day in (None, block.days.marks[0].day, block.days.marks[-1].day)


def _support(block: Block, dates: Dates, said: Sequence[Mention]) -> int:
    """The days in the months that are named, and more if a name stands over them."""
    total, columns = 0, block.days.columns
    for month in block.days.months:
        first = dates[month[0]]
        for mention in said if first else ():
            if first and first.month in mention.months and mention.year in (None, first.year):
                is_over = columns[month[0]] <= (mention.column or -1) <= columns[month[-1]]
                is_end = mention.day in {block.days.marks[at].day for at in (month[0], month[-1])}
                total += len(month) * (1 + 2 * is_over + bool(mention.year)) * (1 + is_end)
    return total


def _narrow_to_years(choice: _Choice, said: Sequence[Mention]) -> bool:
    """Keep the options in a year that is named. Return False if the name is plainly wrong."""
    first_day = choice.block.days.marks[0].day
    years = {m.year for m in said if m.year and not m.months and m.day != first_day}
    if not years or choice.conflict or len(choice.options) == 1:
        return True
    # A financial year runs on into the next.
    for later in (0, 1) if choice.knows_month else (0,):
        if fitting := [d for d in choice.options if main_month(d).year - later in years]:
            choice.options = fitting
            return True
    return not choice.knows_month or all(m.day for m in said if m.year and not m.months)


def _follow(choice: _Choice, before: _Choice) -> None:
    """The same people go on to the next days. Other people under the same headings do not."""
    if choice.is_settled or choice.conflict or not before.is_settled:
        return
    earlier, block = before.options[0], choice.block
    end = max(filter(None, earlier))
    names = {row.name for row in block.people}
    shared = sum(row.name in names for row in before.block.people)
    is_next_page = block.days.marks == before.block.days.marks and 2 * shared < len(names)
    if is_next_page and (earlier in choice.options or block.days.is_counted):
        choice.options = [earlier]
        return
    if block.days.is_counted:
        runs = (_counted_from(block, end + timedelta(gap)) for gap in range(1, LONGEST_SKIP + 1))
        choice.options = [dates for dates in runs if _has_its_weekdays(block, dates)][:1]
        return
    gaps = {dates: (dates[0] - end).days for dates in choice.options if dates[0]}
    near = [dates for dates, gap in gaps.items() if -_WIDEST_OVERLAP <= gap <= LONGEST_SKIP]
    choice.options = near or choice.options


def _take_start(choice: _Choice, start: Start) -> bool:
    block = choice.block
    fitting = [dates for dates in choice.options if start.fits(dates)]
    counts_off = block.days.marks[0].day == 1 and len(block.days.months) == 1
    if block.days.is_counted or (counts_off and start.when.day != 1 and not choice.knows_month):
        dates = _counted_from(block, start.when)
        fitting = [dates] * _has_its_weekdays(block, dates)
    if fitting:
        choice.options, choice.conflict = fitting[:1], ""
    return bool(fitting)


def _choose_years(choices: Sequence[_Choice]) -> None:
    """A month with no year is the one nearest to the others or, if its weekdays tell, to today."""
    open_years = [c for c in choices if c.knows_month and len(c.options) > 1]
    if not any(choice.is_settled for choice in choices):
        first = next((choice for choice in open_years if choice.block.days.weekdays), None)
        if first is None:
            return
        latest = date.today() + _PLANNED_AHEAD
        begun = [dates for dates in first.options if main_month(dates) <= latest]
        first.options = begun[-1:] or first.options[:1]
        first.doubt = "No roster gives its year, so the latest that fits the weekdays is taken."
    for choice in open_years:
        known = [main_month(c.options[0]) for c in choices if c.is_settled]
        distances = [min(abs(main_month(d) - other) for other in known) for d in choice.options]
        choice.options = [choice.options[distances.index(min(distances))]]


def _doubt_breaks(choices: Sequence[_Choice]) -> None:
    """Months mostly follow one another, and an old title is often left on a new sheet."""
    dated = [(sorted(filter(None, c.options[0])), c) for c in choices if c.is_settled]
    dated.sort(key=lambda own: own[0][0])
    for at, (dates, later) in enumerate(dated[1:], 1):
        if (gap := dates[0] - max(own[-1] for own, _ in dated[:at])) > _LONG_BREAK:
            odd = dated[at - 1][1] if 2 * at < len(dated) else later
            if not (odd.is_told or odd.doubt):
                odd.doubt = f"There is no roster for {gap.days - 1} days next to it."


def _layouts(block: Block) -> Iterator[Dates]:
    """Each way in which the calendar has these headings."""
    marks = block.days.marks
    named = {mark.year for mark in marks if mark.year}
    for year in sorted({y - back for y in named for back in (0, 1)}) or _YEARS:
        for month in sorted(marks[0].months) or range(1, 13):
            if dates := _layout(block, year, month):
                yield dates


def _layout(block: Block, first_year: int, first_month: int) -> Dates | None:
    marks, months = block.days.marks, block.days.months
    skips = any(later.day > mark.day + 1 for mark, later in pairwise(marks))
    dates: list[date | None] = []
    slips = int((1 - _LEAST_AGREEING) * len(marks))
    for later, places in enumerate(months):
        year, month = divmod(12 * first_year + first_month - 1 + later, 12)
        month += 1
        if later + 1 < len(months):
            missing = monthrange(year, month)[1] - marks[places[-1]].day
            if missing + marks[places.stop].day > (LONGEST_SKIP if skips else 1):
                return None
        for at in places:
            when, mark = _day(year, month, marks[at].day), marks[at]
            slips -= mark.year not in (None, year)
            if slips < 0 or month not in (mark.months or [month]):
                return None
            if when is None and (at == 0 or at not in block.hollow):
                return None
            dates.append(when)
    return tuple(dates)


def _counted_from(block: Block, first: date) -> Dates:
    """Day after day, but for those that the numbers or the weekdays show to be left out."""
    marks, dates = block.days.marks, [first]
    named = next(iter(block.days.weekdays), None)
    for at in range(1, len(marks)):
        ahead = [dates[-1] + timedelta(step) for step in range(1, LONGEST_SKIP + 1)]
        numbered = (d for d in ahead if d.day == marks[at].day and first.day == marks[0].day)
        by_weekday = (d for d in ahead if named and d.weekday() in named[at])
        dates.append(next(chain(numbered, by_weekday, ahead)))
    return tuple(dates)


def _has_its_weekdays(block: Block, dates: Dates) -> bool:
    def agrees(reading: Sequence[frozenset[int]]) -> bool:
        both = [d.weekday() in days for d, days in zip(dates, reading, strict=True) if d and days]
        return sum(both) >= _LEAST_AGREEING * len(both)

    return not block.days.weekdays or any(map(agrees, block.days.weekdays))


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
