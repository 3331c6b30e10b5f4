"""Statements about what to choose. They name things, so they carry over between problems."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypeAlias
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from boa.model.space import Space

Phase: TypeAlias = Literal["build", "rebuild"]
MAX_RUN = 9
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENTHS = ("first", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th", "last")


class Fix(BaseModel):
    """Some stages take, or avoid, certain choices. Or a stage depends on an earlier one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    network: Phase = "build"
    """"build" or "rebuild"."""
    stage: str | None = None
    """The stage at which it holds."""
    kind: str | None = None
    """The kind of stage at which it holds."""
    tenth: Annotated[int, Field(ge=1, le=10)] | None = None
    """The tenth of the string in which it holds, from 1. That carries over to other sizes."""
    context: str | None = None
    """With `state`, when it holds, such as "phase" and "late"."""
    state: str | None = None
    after: str | None = None
    """It holds at the stage straight after this choice."""
    times: tuple[Annotated[int, Field(ge=1, le=MAX_RUN)], ...] = ()
    """The shortest and the longest run of `after`, before `takes` must come."""
    agrees: str | None = None
    """A stage that takes the same choice as `stage`."""
    differs: str | None = None
    """A stage that takes another choice than `stage`."""
    takes: tuple[str, ...] = ()
    """The only choices to take."""
    avoids: tuple[str, ...] = ()
    """Or those never to take."""
    odds: Annotated[float, Field(gt=0, le=1)] | None = None
    """If given, the others are not barred, but begin at this share of their usual chance."""

    @field_validator("takes", "avoids", "times", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str | int) else value

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.partner is not None:
            given = self.model_dump(include=set(Fix.model_fields), exclude_defaults=True)
            if self.stage in (None, self.partner) or len(given.keys() - {"network"}) > 2:
                raise ValueError("`agrees` or `differs` goes with another `stage`, and no more")
        elif bool(self.takes) == bool(self.avoids):
            raise ValueError("give either `takes` or `avoids`, as a list of choices")
        if (self.context is None) != (self.state is None):
            raise ValueError("`context` and `state` go together")
        if self.times and (self.after in (None, *self.takes) or len(self.takes) != 1):
            raise ValueError("`times` goes with `after`, and `takes` then names one other choice")
        if self.odds and (self.network != "build" or self.after is not None):
            raise ValueError("`odds` is for build patterns without `after`")
        if self.after is not None and any(self.narrowness):
            raise ValueError("`after` holds everywhere, so it names no stages")
        return self

    @property
    def partner(self) -> str | None:
        return self.differs if self.agrees is None else self.agrees

    @property
    def is_pair(self) -> bool:
        return self.partner is not None or (self.after is not None and not self.times)

    @property
    def narrowness(self) -> tuple[bool, ...]:
        """Where two statements disagree, the narrower wins."""
        return tuple(part is not None for part in (self.context, self.stage, self.tenth, self.kind))

    def stages_in(self, space: Space) -> list[int]:
        """The stages that it speaks of. There are none if this problem lacks what it names."""
        stages: Sequence[int] = range(len(space.stages))
        if self.partner is not None:
            names = self.stage, self.partner
            both = [at for at in stages if any(_names(name, space.stages[at]) for name in names)]
            return both if len(both) == 2 else []
        if self.context is not None and space.situations:
            stages = [at for at in stages if (self.context, self.state) in space.situations[at]]
        elif self.context is not None:
            seen = [c for c in space.context if c.name == self.context and self.state in c.states]
            stages = seen[0].informs if seen else ()
        kinds, tenths = space.kinds or ("",) * len(space.stages), tenths_of(space)
        return [
            stage
            for stage in stages
            if _names(self.stage, space.stages[stage])
            and _names(self.kind, kinds[stage])
            and self.tenth in (None, tenths[stage])
        ]

    @property
    def occasion(self) -> str:
        """The opening words of a sentence about it."""
        where = "" if self.context is None else f" where {self.context} is '{self.state}'"
        return f"When {self.network}ing{where}"

    @property
    def subject(self) -> str:
        """Its stages, in words."""
        if self.partner is not None:
            return f"stages '{self.stage}' and '{self.partner}'"
        which = "" if self.kind is None else f" of the kind '{self.kind}'"
        if self.tenth is not None:
            which += f" in the {_TENTHS[self.tenth - 1]} tenth of the string"
        return f"stages{which}" if self.stage is None else f"stage '{self.stage}'{which}"

    def wording(self, often: str = "always", seldom: str = "never") -> str:
        start = self.occasion
        if self.odds:
            often, seldom = "mostly", "seldom"
        if self.partner is not None:
            return f"{start}, {self.subject} {seldom if self.agrees is None else often} agree."
        if self.times:
            times = sorted({min(self.times), max(self.times)})
            link = " or " if times[-1] - times[0] == 1 else " to "
            run = link.join(_NUMBERS[length] for length in times)
            ending = "" if times == [1] else " in a row"
            return f"{start}, {self.takes[0]} {often} comes after {run} {self.after}{ending}."
        rules = " or ".join(self.takes or self.avoids)
        how = often if self.takes else seldom
        if self.after is not None:
            return f"{start}, {rules} {how} follows {self.after}."
        return f"{start}, {self.subject} {how} take{'' if self.stage is None else 's'} {rules}."


def _names(typed: str | None, name: str) -> bool:
    """Editors differ in how they store accents and spaces."""
    return typed is None or normalize("NFKC", typed) == normalize("NFKC", name)


def tenths_of(space: Space) -> list[int]:
    """The tenth of the string that each stage begins in, from 1."""
    return [1 + stage * 10 // len(space.stages) for stage in range(len(space.stages))]
