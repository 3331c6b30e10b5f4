"""Patterns as a TOML file that people edit, and advice from files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, ConfigDict, Field

from boa.knowledge.pattern import Pattern
from boa.model.errors import InputError
from boa.model.files import replacing
from boa.model.toml_files import read_toml
from boa.network import Network
from boa.network.files import SUFFIXES
from boa.runs.saved import SavedRun, load_run
from boa.search.advice import PRIOR_WEIGHT, Advice
from boa.search.result import Result

MAX_PATTERNS = 10_000
_HEADER = """\
# Patterns for `boa solve --knowledge`. Edit, delete or add them freely; comments are not read.
# A pattern `takes` or `avoids` choices: anywhere, or only at a `stage`, for a `kind` of item, in a
# `tenth` of the string, or in a `state` of a `context`. It may speak of the stage `after` one,
# or of a `stage` that `agrees` with another or `differs`. With `odds` it makes choices rarer,
# and does not bar them. With `fix = false` it is not used. What it `says` is only for you.
"""


class _KnowledgeFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pattern: list[Pattern] = Field([], max_length=MAX_PATTERNS)


def write_patterns(patterns: Iterable[Pattern], path: str | Path) -> None:
    """Write a knowledge file: TOML, with a table for each `Pattern`."""
    with replacing(Path(path)) as draft:
        draft.write_text("\n".join([_HEADER, *map(_table, patterns)]), encoding="utf-8")


def read_patterns(path: str | Path) -> list[Pattern]:
    """Read a knowledge file."""
    return read_toml(Path(path), _KnowledgeFile).pattern


def load_advice(
    knowledge: str | Path | Iterable[Pattern] | None = None,
    prior: str | Path | Result | SavedRun | Network | None = None,
    weight: float = PRIOR_WEIGHT,
) -> Advice | None:
    """The `advice` of a solve, from what earlier runs learned.

    Args:
        knowledge: Patterns, or their file. The search follows those that are fixed. In `boa` and
            `boa-lcs`, their odds fade: 0.02 becomes 0.14 after 3,000 strings. In a built-in domain,
            build patterns bind only the building, and later steps improve its schedule freely.
        prior: A run or a build network, or its file, from which the first strings are drawn. Stages
            of the same name keep their tables. Others get the shares of the choices at stages of
            their kind, corrected for their tenth of the string.
        weight: The number of strings that the prior counts as, in each row of each table.
    """
    if knowledge is None and prior is None:
        return None
    patterns = read_patterns(knowledge) if isinstance(knowledge, str | Path) else knowledge or ()
    if isinstance(prior, str | Path):
        prior = Network.read(prior) if Path(prior).suffix.lower() in SUFFIXES else load_run(prior)
    priors = {"build": prior} if isinstance(prior, Network) else prior.networks if prior else {}
    if prior and not priors:
        raise InputError("The run that is given as the prior has no network: its method has none.")
    return Advice([pattern for pattern in patterns if pattern.fix], priors, weight)


def _table(pattern: Pattern) -> str:
    fields = {
        name: value for name, value in pattern.model_dump().items() if value not in (None, ())
    }
    comment = "".join(letter if letter.isprintable() else " " for letter in str(pattern))
    lines = [f"{name} = {_inline(value)}" for name, value in fields.items()]
    return "\n".join([*[f"# {comment}"] * (not pattern.says), "[[pattern]]", *lines, ""])


def _inline(value: Any) -> str:
    """tomli_w would spread a list over several lines."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").rstrip("\n")
