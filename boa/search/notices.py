"""What must be said of a user's cost beside the result: noise, failures and several objectives."""

from collections.abc import Iterator, Sequence

from boa.evaluation.trials import Trials
from boa.model.findings import Finding, Severity
from boa.model.words import counted

FAILURES = "failures"


def notices_of(records: Sequence[Trials], noise: float, has_given_up: bool) -> Iterator[Finding]:
    """The first record is that of the best search."""
    first = records[0]
    measure = first.choices.measures_of(first.objectives)[0]
    if failures := sum(trials.failures for trials in records):
        calls = sum(trials.total - trials.given for trials in records)
        cause = max(records, key=lambda trials: trials.failures).commonest_error()
        ending = " So many failed in a row that the search stopped." * has_given_up
        words = f"{failures:,} of {counted(calls, 'call')} of the cost failed.{ending}"
        yield Finding(FAILURES, Severity.NOTICE, f"{words} The commonest cause: {cause}")
    if noise:
        yield Finding(
            "noise",
            Severity.NOTICE,
            f"The {measure} is noisy: calls on one schedule have a deviation of about {noise:.3g}. "
            f"The {measure} that is given is the one to expect, and not the luckiest call.",
        )
    if first.objectives > 1:
        yield Finding(
            "objectives",
            Severity.NOTICE,
            f"The cost gives {first.objectives} objectives. This schedule is the best by {measure} "
            "alone, and `front()` has the trade-offs. If the second number is a violation, pass "
            "constrained=True.",
        )


def unnoticed_noise(measure: str, first: float, second: float) -> Finding:
    return Finding(
        "noise",
        Severity.NOTICE,
        f"The {measure} is noisy: this schedule gave {first:g} in the search, and {second:g} after "
        "it. Only the default method allows for noise.",
    )
