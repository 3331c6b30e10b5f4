"""Lists and counts in plain English."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def number(value: float) -> str:
    """With thousands marked, and with up to four decimals where the number is small."""
    if 0 < abs(value) < 0.001:
        return f"{value:.3g}"
    text = f"{value + 0.0:,.{2 if abs(value) >= 1000 else 4}f}"
    return text.rstrip("0").rstrip(".")
