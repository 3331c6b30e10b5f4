"""From files of rosters to their `Past`, with a note of each thing that was read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta

import numpy as np

from boa.domains.ward.learning.behaviour import heads_weeks, run_lengths
from boa.domains.ward.learning.checklist import PERSON, Checklist, Topic
from boa.domains.ward.learning.codes import Meaning, plain, times_text, worded_meaning
from boa.domains.ward.learning.entries import BLANK, Entries, entries_of
from boa.domains.ward.learning.extent import EMPTY, planned_days, settle_blanks
from boa.domains.ward.learning.families import families_of, shifts_of
from boa.domains.ward.learning.grids.lines import Line
from boa.domains.ward.learning.grids.reader import Rosters
from boa.domains.ward.learning.meanings import SKIP, Code, read_codes, told_codes
from boa.domains.ward.learning.past import LEAVE, UNKNOWN, Past
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.names import EVERYONE
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.model.arrays import Array
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables.calendar_words import folded
from boa.tables.times import MINUTES_IN_DAY, long_date

_IDLE_DAYS, _HARDLY_ANY = 10, 0.05
_SATURDAY, _FEWEST_OFF = 5, 20
_MOST_DAYS_RUNNING = 6 * WEEK
_FEWEST_REMARKS = 10
"""A code that spare rows have less often is not asked about."""
_REMARK = (
    "It stands in a spare row under a person. Is it leave, whatever her own row says, or further "
    "work? If it is only a remark, skip it."
)
_AWAY = (Meaning.LEAVE, Meaning.SICK)


def read_past(
    rosters: Rosters, named: Mapping[Meaning, Sequence[str]], checklist: Checklist
) -> Past:
    """`named` holds the codes that the options give for each meaning."""
    entries = entries_of(rosters.grids, checklist)
    found = {*entries.counts, *entries.remarks.values()}
    told, missing = told_codes(named, found)
    if missing:
        checklist.notices.append(f"No roster has the code {listed(map(repr, missing))}.")
    key = rosters.key(found)
    codes = read_codes(entries, key, told, rosters.colours, checklist)
    free_weekends = _free_weekends(entries, codes)
    if codes[BLANK].meaning is not Meaning.OFF:
        _forget_unfilled(entries, 4 * WEEK if free_weekends else 2 * WEEK)
    counts = entries.counts + Counter({BLANK: int((entries.cells == 0).sum())})
    work = {name: codes[name] for name, _ in counts.most_common() if codes[name].meaning == "work"}
    rare = [name for name, code in codes.items() if code.is_skipped]
    heads = families_of(work, counts, checklist)
    _note_codes(codes, counts, heads, key, told, checklist)
    if not work:
        checklist.check()
        raise InputError("Nobody works in these rosters. Say which codes are shifts.")
    shifts, numbers = shifts_of(work, counts, heads, checklist.notices)
    empty = codes.keys() & {BLANK, *rosters.colours}
    numbers = (
        {name: LEAVE if code.meaning in _AWAY else OFF for name, code in codes.items()}
        | {name: EMPTY for name in empty if codes[name].meaning is Meaning.OFF}
        | numbers
    )
    cells = np.array([*(numbers.get(name, OFF) for name in entries.codes), UNKNOWN])[entries.cells]
    if free_weekends:
        cells[(entries.cells == 0) & (entries.weekdays >= _SATURDAY)] = OFF
        checklist.notices.append("No weekend day is marked off, so its empty cells are days off.")
    _fill_weeks(cells, entries, [name for name in codes if codes[name].meaning in _AWAY], checklist)
    for cell in _away_by_remarks(entries, codes, key, told, checklist):
        cells[cell] = LEAVE
    if not (cells > OFF).any():
        raise InputError("Nobody works in these rosters. Say which codes are shifts.")
    size = sum(
        bool(e) for g in rosters.grids for ln in g.lines.values() for e in ln.entries.values()
    )
    planned = planned_days(cells, entries.first, size, checklist)
    start, stop = np.flatnonzero(planned)[[0, -1]] + (0, 1)
    dates = tuple(entries.first + timedelta(day) for day in range(start, stop))
    if stop < len(planned):
        checklist.notices.append(
            f"The days after {long_date(dates[-1])} are not planned in full: only leave is kept."
        )
    ahead = np.argwhere(cells[:, stop:] == LEAVE).tolist()
    cells, planned = cells[:, start:stop], planned[start:stop]
    settle_blanks(cells)
    staying = _staying(entries, cells, {person for person, _ in ahead}, checklist)
    cells[:, ~planned] = UNKNOWN
    names = tuple(_listable(line.name, most_commas=1) for line in entries.people)
    past = Past(
        dates,
        names,
        _groups(entries.people, names),
        shifts,
        cells,
        staying,
        planned,
        frozenset((person, dates[-1] + timedelta(day + 1)) for person, day in ahead),
        max(grid.first for grid in rosters.grids if grid.first <= dates[-1]),
        {name: codes[name].meaning for name in entries.counts if name not in (*work, *rare)},
        _rests(entries, work, cells, slice(start, stop)),
    )
    checklist.notices += _remarks(past)
    return past


def _free_weekends(entries: Entries, codes: Mapping[str, Code]) -> bool:
    """Whether blanks are work on weekdays alone, since no weekend day is ever marked off."""
    off = entries.where(name for name, code in codes.items() if code.meaning is Meaning.OFF)
    is_marked = off.sum() >= _FEWEST_OFF and not off[:, entries.weekdays >= _SATURDAY].any()
    return bool(is_marked) and codes[BLANK].meaning is Meaning.WORK


def _forget_unfilled(entries: Entries, longest: int) -> None:
    """Even where a blank is work, weeks of nothing are days on which she was not there."""
    for row in entries.cells:
        for days in stretches(np.flatnonzero(row == 0).tolist()):
            if len(days) > longest:
                row[days.start : days.stop] = -1


def _fill_weeks(cells: Array, entries: Entries, absences: list[str], checklist: Checklist) -> None:
    if weekly := [name for name in absences if heads_weeks(entries.where([name]), entries)]:
        checklist.notices.append(f"Read as lasting the week that they begin: {listed(weekly, 20)}.")
        for person, day in np.argwhere(entries.where(weekly)):
            week = cells[person, day : day + WEEK]
            week[week == EMPTY] = LEAVE


def _note_codes(
    codes: Mapping[str, Code],
    counts: Counter[str],
    heads: Mapping[str, str],
    key: Mapping[str, str],
    told: Mapping[str, Meaning],
    checklist: Checklist,
) -> None:
    checklist.answers = {
        **checklist.answers,
        **{
            (Topic.CODE, name): meaning.value
            for name, meaning in told.items()
            if name in codes and not checklist.told(Topic.CODE, name).startswith(meaning)
        },
    }
    assumed: dict[str, list[str]] = {}
    for name, count in counts.most_common():
        code, words = codes[name], [SKIP if codes[name].is_skipped else codes[name].meaning.value]
        if name in heads:
            words += [times_text(code.times)] if code.times else []
            words += [f"like {heads[name]}"] * (heads[name] != name)
        reason = code.reason or "nothing says otherwise"
        reason += f"; the key says '{key[name]}'" if name in key and "key" not in reason else ""
        detail = f"{counted(count, 'cell')}; {reason}"
        choices = (*Meaning, SKIP)
        checklist.settle(Topic.CODE, name, " ".join(words), detail, code.question, choices, count)
        if name != BLANK and code.reason != "you said so" and name not in heads:
            meant = "unknown, since they are too rare to tell" * code.is_skipped
            assumed.setdefault(meant or code.meaning, []).append(name)
    checklist.notices += [
        f"Read as {meaning}: {listed(names, 20)}."
        for meaning, names in assumed.items()
        if list(map(plain, names)) != [meaning]
    ]


def _away_by_remarks(
    entries: Entries,
    codes: Mapping[str, Code],
    key: Mapping[str, str],
    told: Mapping[str, Meaning],
    checklist: Checklist,
) -> Iterator[tuple[int, int]]:
    """A spare row may have codes of its own: M for sickness under an M for morning."""
    away, rare = set(), []
    for remark, count in Counter(entries.remarks.values()).most_common():
        says = key.get(remark, "")
        meaning = told.get(remark) or worded_meaning(says or remark)
        meaning = meaning or (codes[remark].meaning if remark in codes else None)
        if meaning in _AWAY or count >= _FEWEST_REMARKS:
            detail = counted(count, "cell") + f"; the key says '{says}'" * bool(says)
            question = _REMARK * (meaning in (None, Meaning.WORK))
            guess, choices = "leave" if meaning in _AWAY else "skip", ("leave", "work", "skip")
            answer = checklist.choose(Topic.REMARK, remark, guess, detail, question, choices, count)
            if answer == "leave":
                away.add(remark)
        else:
            rare.append(remark)
    if rare := [remark for remark in rare if checklist.told(Topic.REMARK, remark) != "work"]:
        checklist.notices.append(f"Passed over as remarks in spare rows: {listed(rare, 10)}.")
    return (cell for cell, remark in entries.remarks.items() if remark in away)


def _staying(
    entries: Entries, cells: Array, with_leave_ahead: set[int], checklist: Checklist
) -> tuple[int, ...]:
    staying = []
    for person, line in enumerate(entries.people):
        stays = cells[person, -1] != UNKNOWN or person in with_leave_ahead
        worked = int((cells[person] > OFF).sum())
        shifts = counted(worked, "shift")
        detail = "; ".join([*line.groups, shifts, *["nothing in the last days"] * (not stays)])
        asked = checklist.asked(Topic.ROW, line.name)
        run = run_lengths(cells[[person]] > OFF).max(initial=0)
        if stays and run > _MOST_DAYS_RUNNING:
            asked = (
                f"It has {run} shifts with no day off, and the next roster would go on so. Is it "
                "one person who works like that? If a code of hers is time off, correct the code."
            )
        if not (asked or worked) and (entries.cells[person] > 0).mean() < _HARDLY_ANY:
            asked = "It has no shift, and hardly anything else. Is it a person?"
        guess = PERSON if asked else "staff" if stays else "left"
        choices = (PERSON, "staff", "left", "skip")
        answer = checklist.choose(Topic.ROW, line.name, guess, detail, asked, choices, worked)
        staying += [person] * bool(answer == "staff" or (answer == PERSON and stays))
    return tuple(staying)


def _rests(entries: Entries, work: Mapping[str, Code], cells: Array, days: slice) -> Array:
    """By the times as they were written, before rare codes are taken together."""
    spans = [(code.times if (code := work.get(name)) else None) for name in (*entries.codes, "")]
    times = np.array([span or (np.nan, np.nan) for span in spans])[entries.cells[:, days]]
    times[cells <= OFF] = np.nan
    rests = MINUTES_IN_DAY + times[:, 1:, 0] - times[:, :-1, 1]
    return np.pad(rests, ((0, 0), (1, 0)), constant_values=np.nan)


def _listable(words: str, most_commas: int = 0) -> str:
    """Without the marks at which a workbook would split a list. "Smith, Ann" is kept whole."""
    return " ".join(
        re.split("[,;|] ?" if words.count(",") > most_commas else "[;|] ?", words)
    ).strip()


def _groups(lines: Iterable[Line], names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Each is spelt one way, and none is called as a person is."""
    spelling = dict.fromkeys(map(folded, (*names, "", *EVERYONE)), "")
    own = ((spelling.setdefault(folded(g), _listable(g)) for g in line.groups) for line in lines)
    return tuple(tuple(dict.fromkeys(filter(None, groups))) for groups in own)


def _remarks(past: Past) -> Iterator[str]:
    for days in stretches(np.flatnonzero(~past.planned).tolist()):
        if len(days) >= WEEK:
            ends = (long_date(past.dates[day]) for day in (days[0], days[-1]))
            yield "There is no roster from {} to {}.".format(*ends)
    if gone := [name for at, name in enumerate(past.names) if at not in past.staying]:
        yield f"Taken to have left: {listed(gone, 30)}."
    if idle := [past.names[p] for p in past.staying if (past.cells[p, -_IDLE_DAYS:] == OFF).all()]:
        yield f"No shift in the last {_IDLE_DAYS} days, but still on Staff: {listed(idle, 30)}."
    if away := [past.names[p] for p in past.staying if (past.cells[p, -WEEK:] == LEAVE).all()]:
        yield f"Away all the last week: {listed(away, 30)}. If it goes on, write it in Requests."
