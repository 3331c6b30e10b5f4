"""Alphabets of building rules. Each rule is a name and a few weights, so they fit a TOML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from boa.model.arrays import Array, Floats
from boa.model.errors import InputError, suggestion
from boa.model.toml_files import read_toml

MAX_RULES = 64


class BuildingRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(min_length=1)
    about: str = ""
    move: str = ""
    """What the rule does, where a domain has several kinds of move."""
    weights: dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]] = {}


class _RuleFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    domain: str
    build: list[BuildingRule] = Field([], max_length=MAX_RULES)
    rebuild: list[BuildingRule] = Field([], max_length=MAX_RULES)


@dataclass(frozen=True)
class Alphabet:
    source: str
    rules: tuple[BuildingRule, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(rule.name for rule in self.rules)

    def weights(self, features: Sequence[str]) -> Floats:
        """A row for each rule and a column for each feature. A feature left out weighs 0."""
        for rule in self.rules:
            for feature in rule.weights:
                self._check(rule, "weight", feature, features)
        return np.array([[rule.weights.get(f, 0.0) for f in features] for rule in self.rules])

    def moves(self, moves: Sequence[str]) -> Array:
        """Each rule's place in `moves`. A rule that names no move makes the first."""
        for rule in self.rules:
            self._check(rule, "move", rule.move or moves[0], moves)
        return np.array([moves.index(rule.move or moves[0]) for rule in self.rules], np.int64)

    def only(self, name: str) -> "Alphabet":
        """The alphabet of one rule, or this one if it has no such rule."""
        chosen = tuple(rule for rule in self.rules if rule.name == name)
        return Alphabet(self.source, chosen or self.rules)

    def _check(self, rule: BuildingRule, what: str, word: str, valid: Sequence[str]) -> None:
        if word not in valid:
            raise InputError(
                f"{self.source}, rule '{rule.name}': there is no {what} '{word}'. "
                + suggestion(word, valid)
            )


@dataclass(frozen=True)
class RuleSet:
    build: Alphabet
    rebuild: Alphabet

    def to_dict(self) -> dict[str, Any]:
        return {
            "build": [rule.model_dump() for rule in self.build.rules],
            "rebuild": [rule.model_dump() for rule in self.rebuild.rules],
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], source: str) -> "RuleSet":
        build, rebuild = (
            Alphabet(source, tuple(map(BuildingRule.model_validate, saved[phase])))
            for phase in ("build", "rebuild")
        )
        return cls(build, rebuild)


def built_in_rules(domain: str) -> dict[str, Path]:
    folder = Path(str(files("boa.rules"))) / domain
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_rules(domain: str, choice: str | Path | None = None) -> RuleSet:
    """The alphabets of a built-in name or a file. A phase that it leaves out keeps the default."""
    built_in = built_in_rules(domain)
    default = _read(built_in["default"], domain)
    if choice is None:
        return default
    path = built_in.get(str(choice), Path(choice))
    if not path.exists():
        raise InputError(
            f"'{choice}' is neither a file nor a built-in alphabet. "
            + suggestion(str(choice), built_in)
        )
    chosen = _read(path, domain)
    return RuleSet(
        chosen.build if chosen.build.rules else default.build,
        chosen.rebuild if chosen.rebuild.rules else default.rebuild,
    )


def _read(path: Path, domain: str) -> RuleSet:
    file = read_toml(path, _RuleFile)
    if file.domain != domain:
        raise InputError(f"{path} holds {file.domain} rules, but this is a {domain} problem.")
    if not file.build and not file.rebuild:
        raise InputError(f"{path} holds no rule. Add a [[build]] or a [[rebuild]] table.")
    return RuleSet(Alphabet(str(path), tuple(file.build)), Alphabet(str(path), tuple(file.rebuild)))
