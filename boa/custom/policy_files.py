"""A policy as a TOML file that people edit."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from boa.custom import declaring
from boa.custom.policy import MAX_SITUATIONS, Policy
from boa.model.errors import InputError
from boa.model.toml_files import read_toml
from boa.model.words import listed


class _Clause(BaseModel):
    model_config = ConfigDict(extra="forbid")

    take: str
    when: dict[str, str | list[str]] = {}


class _PolicyFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rules: list[str]
    states: dict[str, list[str]]
    clause: list[_Clause] = Field(max_length=MAX_SITUATIONS)


def load_policy(path: str | Path, rules: declaring.Alphabet | None = None) -> Policy:
    """Read what `Policy.save` wrote.

    Args:
        path: The TOML file.
        rules: As for `learn_policy`. A file holds only the rules' names, so give these if the
            decoder needs their values.
    """
    saved = read_toml(Path(path), _PolicyFile)
    try:
        named = declaring.named_rules(saved.rules if rules is None else rules)
        if missing := {clause.take for clause in saved.clause} - set(named):
            raise InputError(f"The rules lack {listed(sorted(missing))}, which the policy takes.")
        return Policy(saved.states, named, [(each.take, each.when) for each in saved.clause])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
