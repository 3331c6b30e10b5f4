"""What a string is made of."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boa.model.arrays import Array, Strings
from boa.model.errors import InputError


@dataclass(frozen=True)
class Context:
    """Something that is observed before a string is drawn, such as the size of the exam."""

    name: str
    states: tuple[str, ...]
    informs: tuple[int, ...]
    """The stages that have it as a parent."""


@dataclass(frozen=True)
class Space:
    """The stages of a string, and the choices that each may take.

    A string gives each choice by its number in `rules`, as the published method calls them. A
    table runs over a stage's own `states` only, so `to_own` and `from_own` translate. They change
    nothing unless there are `alphabets`.
    """

    stages: tuple[str, ...]
    rules: tuple[str, ...]
    context: tuple[Context, ...] = ()
    kinds: tuple[str, ...] = ()
    """The kind of item at each stage, such as "grade 1". Kinds carry over between problems."""
    alphabets: tuple[tuple[str, ...], ...] = ()
    """The choices that each stage may take, if that is not all of them."""
    situations: tuple[tuple[tuple[str, str], ...], ...] = ()
    """In a policy's table, the (context, state) pairs that each stage stands for."""

    def __post_init__(self) -> None:
        if not self.stages or not self.rules:
            raise InputError("A string needs at least one stage and one choice.")
        for what, names in (("stages", self.nodes), ("choices", self.rules)):
            if len(set(names)) < len(names):
                twice = next(name for name in names if names.count(name) > 1)
                raise InputError(f"Two {what} are called '{twice}'. Give each its own name.")
        if self.kinds and len(self.kinds) != len(self.stages):
            raise InputError(f"There are {len(self.stages)} stages but {len(self.kinds)} kinds.")
        if self.alphabets and len(self.alphabets) != len(self.stages):
            raise InputError(
                f"There are {len(self.stages)} stages but {len(self.alphabets)} lists of choices."
            )
        if self.situations and len(self.situations) != len(self.stages):
            raise InputError("Give a situation for each stage, or for none.")
        known = set(self.rules)
        for stage, alphabet in zip(self.stages, self.alphabets, strict=False):
            if not alphabet or not known.issuperset(alphabet):
                raise InputError(f"Give stage '{stage}' at least one choice, and only known ones.")
            if len(set(alphabet)) < len(alphabet):
                raise InputError(f"Stage '{stage}' lists a choice twice.")

    def offered(self) -> Array:
        """Stage by rule: whether the stage may take the rule. The caller may change its copy."""
        if self.alphabets:
            return self._places >= 0
        return np.ones((len(self.stages), len(self.rules)), bool)

    def to_own(self, strings: Strings) -> Strings:
        """Each rule's place among the states of its stage, or -1 if the stage lacks it."""
        return self._places[np.arange(len(self.stages)), strings] if self.alphabets else strings

    def from_own(self, points: Strings) -> Strings:
        return self._numbers[np.arange(len(self.stages)), points] if self.alphabets else points

    def by_state(self, by_rule: Array) -> Array:
        """From stage by rule to stage by own state, padded with zeros."""
        if not self.alphabets:
            return by_rule
        return np.take_along_axis(by_rule, self._numbers, axis=1) * (self._numbers >= 0)

    def by_rule(self, by_state: Array) -> Array:
        """From stage by own state to stage by rule, with zeros for the rules that a stage lacks."""
        if not self.alphabets:
            return by_state
        return np.take_along_axis(by_state, self._places, axis=1) * (self._places >= 0)

    @cached_property
    def _numbers(self) -> Strings:
        """Stage by own state: the number of the rule, padded with -1."""
        number = {rule: at for at, rule in enumerate(self.rules)}
        numbers = np.full((len(self.stages), max(map(len, self.alphabets))), -1, np.int32)
        for row, alphabet in zip(numbers, self.alphabets, strict=True):
            row[: len(alphabet)] = [number[rule] for rule in alphabet]
        return numbers

    @cached_property
    def _places(self) -> Strings:
        places = np.full((len(self.stages), len(self.rules)), -1, np.int32)
        stages, states = np.nonzero(self._numbers >= 0)
        places[stages, self._numbers[stages, states]] = states
        return places

    @property
    def nodes(self) -> tuple[str, ...]:
        """The network's nodes: the stages, then the context."""
        return self.stages + tuple(observed.name for observed in self.context)

    def states(self, node: int) -> tuple[str, ...]:
        stages = len(self.stages)
        if node >= stages:
            return self.context[node - stages].states
        return self.alphabets[node] if self.alphabets else self.rules

    def spell(self, string: Iterable[int]) -> list[str]:
        return [self.rules[rule] for rule in string]
