"""What each kind of rule takes in its row."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from boa.domains.ward.sheets.kinds import Kind
from boa.domains.ward.sheets.period import MAX_DAYS

_MOST_HOURS = 10_000


@dataclass(frozen=True)
class Form:
    value: Literal["hours", "count", "pattern", "people", "yes or no", "nothing"]
    about: str
    shifts: Literal["no", "may", "needs", "pattern"] = "no"
    low: int = 0
    high: int = MAX_DAYS
    _: KW_ONLY
    is_preference: bool = False
    """Whether its priority is medium unless the row says otherwise."""
    window: range = range(0)
    """The days that "in any 7 days" may give."""
    usual_window: int | None = None


_ANY_LENGTH = range(2, MAX_DAYS + 1)
FORMS = {
    Kind.REST: Form("hours", "From the end of one shift to the start of the next.", "may", high=72),
    Kind.UNBROKEN_REST: Form(
        "hours",
        "One such rest in any 7 days, or add 'in any 14 days'.",
        high=120,
        window=range(3, 29),
        usual_window=7,
    ),
    Kind.MOST_IN_ROW: Form("count", "Days running on the shifts named, or on any.", "may", 1),
    Kind.FEWEST_IN_ROW: Form(
        "count", "No shorter runs of the shifts named, or of any.", "may", 1, 14
    ),
    Kind.MOST_OFF: Form(
        "count", "Days of leave and unavailable days are not counted.", low=1, high=28
    ),
    Kind.FEWEST_OFF: Form("count", "Days off come together.", low=1, high=14),
    Kind.OFF_AFTER: Form("count", "Free days after a run of the shifts named.", "needs", 1, 7),
    Kind.BETWEEN_RUNS: Form(
        "count", "The fewest, as between two blocks of nights.", "needs", 1, 56
    ),
    Kind.BARRED: Form("pattern", "The shifts that may not come on the next day.", "pattern"),
    Kind.FOLLOWED: Form("pattern", "What must come next, such as 'N, off'.", "pattern"),
    Kind.BARRED_PATTERN: Form("pattern", "Such as 'N then off then E'."),
    Kind.PREFERRED_PATTERN: Form(
        "pattern", "Once begun, it is completed: 'N then N then off'.", is_preference=True
    ),
    Kind.ALWAYS: Form("nothing", "On each of the Days, unless she is away.", "may"),
    Kind.NEVER: Form("nothing", "These shifts, or on these Days, or both.", "may"),
    Kind.NIGHT_BEFORE_ABSENCE: Form(
        "yes or no", "No shift runs past midnight into leave or 'off'. It holds unless you say no."
    ),
    Kind.MOST_SHIFTS: Form(
        "count", "In the whole roster, or add 'in any 14 days'.", "may", window=_ANY_LENGTH
    ),
    Kind.FEWEST_SHIFTS: Form(
        "count", "In the whole roster, or add 'in any 14 days'.", "may", window=_ANY_LENGTH
    ),
    Kind.MOST_HOURS: Form(
        "hours",
        "In the whole roster, or add 'in any 7 days'.",
        "may",
        high=_MOST_HOURS,
        window=_ANY_LENGTH,
    ),
    Kind.FEWEST_HOURS: Form(
        "hours",
        "In the whole roster, or add 'in any 14 days'.",
        "may",
        high=_MOST_HOURS,
        window=_ANY_LENGTH,
    ),
    Kind.AVERAGE_HOURS: Form(
        "hours",
        "Hours a week over 17 weeks, or add 'in any 26 weeks'.",
        high=168,
        window=range(7, MAX_DAYS + 1),
        usual_window=17 * 7,
    ),
    Kind.WEEK_SHIFTS: Form("count", "From Monday to Sunday.", "may", high=7),
    Kind.WEEK_HOURS: Form("hours", "Worked from Monday to Sunday.", high=168),
    Kind.WEEK_FEWEST_SHIFTS: Form("count", "From Monday to Sunday, less leave.", "may", high=7),
    Kind.WEEK_FEWEST_HOURS: Form("hours", "From Monday to Sunday, less leave.", "may", high=168),
    Kind.OVER: Form("hours", "In the whole roster, leave included.", high=_MOST_HOURS),
    Kind.UNDER: Form("hours", "In the whole roster, leave included.", high=_MOST_HOURS),
    Kind.WEEKENDS: Form(
        "count", "With any shift on them. You may add 'in any 4 weeks'.", window=range(14, 57, 7)
    ),
    Kind.WEEKENDS_IN_ROW: Form("count", "With 1, every other weekend is free.", low=1, high=12),
    Kind.WHOLE_WEEKENDS: Form("nothing", "All of a weekend, or none of it."),
    Kind.TOGETHER: Form("people", "One of the people named is on the same shift.", "may"),
    Kind.APART: Form("people", "None of the people named is on the same shift.", "may"),
    Kind.FAIR_NIGHTS: Form(
        "count", "How far from a fair share, by contract.", "may", is_preference=True
    ),
    Kind.FAIR_SHIFTS: Form(
        "count", "The same for any shifts and Days, such as holidays.", "may", is_preference=True
    ),
    Kind.FAIR_WEEKENDS: Form("count", "How far from an equal share.", is_preference=True),
    Kind.FAIR_HOURS: Form("hours", "How far from a fair share, by contract.", is_preference=True),
}
