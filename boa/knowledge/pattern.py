"""A statement about choices, with the evidence for it."""

import math
from typing import Self

from pydantic import Field, model_validator

from boa.search.fixes import Fix

NEARLY_ALWAYS = 0.85
ODDS = 0.02
"""Of a choice to avoid. To bar it would stall a search, since some stage nearly always needs it."""


class Pattern(Fix):
    """A statement about choices, with its evidence. Its fields are the keys of a knowledge file.

    It holds at the stages that match all of `stage`, `kind` and `tenth`. Where patterns conflict,
    one with a `context` wins over one with a `stage`, then a `tenth`, then a `kind`. A sequence or
    a pair gives way. A choice that the problem lacks is an error.
    """

    fix: bool = True
    """Whether a run that is given this pattern obeys it."""
    support: float = Field(1.0, ge=0, le=1)
    """The share of strings that follow it, on average over the searches."""
    agreeing: int = 0
    """The searches that show it on their own."""
    searches: int = 0
    """The searches that have a stage that it speaks of."""
    than: str | None = None
    """The best choice of these stages, with which the one that it `avoids` was compared."""
    effect: float | None = None
    """What one breach of it adds to the `measure`, on average over random strings."""
    interval: tuple[float, float] | None = None
    """For the effect, with 95% confidence."""
    measure: str | None = None
    trials: int | None = None
    """The number of strings that the effect was measured on."""
    says: str | None = None
    """The sentence of a pattern from a model of the cost. It may be all that the pattern is."""
    size: float | None = None
    """The standard deviation that its effect alone gives the `measure`."""
    stages: tuple[str, ...] = ()
    """The stage of a single effect, or the stages that interact."""
    items: tuple[str, ...] = ()
    """Those of the order that it speaks of."""

    @property
    def advises(self) -> bool:
        """Whether it has a form that a search can follow."""
        return bool(self.takes or self.avoids or self.partner is not None)

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.advises or self.says is None:
            return super()._says_one_thing()  # type: ignore[operator]
        if self.fix:
            raise ValueError("it only describes, so write `fix = false`, or say what it `takes`")
        return self

    @property
    def sentence(self) -> str:
        """The pattern in words."""
        if self.says is not None:
            return self.says
        if self.effect is not None and self.partner is not None:
            verb = "differ" if self.agrees is None else "agree"
            return f"{self.occasion}, {self.subject} do better when they {verb}."
        rules = " or ".join(self.takes or self.avoids)
        if self.effect is not None and self.is_pair:
            how = "better" if self.takes else "worse"
            return f"{self.occasion}, {rules} does {how} straight after {self.after}."
        if self.than is not None:
            where = "" if self.subject == "stages" else f" at {self.subject}"
            return f"{self.occasion}, {rules} is worse than {self.than}{where}."
        often = "nearly always" if self.support >= NEARLY_ALWAYS else "most often"
        return self.wording(often, "almost never")

    def __str__(self) -> str:
        if self.says is not None:
            return self.says + f" ({self.agreeing} of {self.searches} runs)" * (self.searches > 1)
        if self.than is not None or (self.effect is not None and self.is_pair):
            return " ".join(filter(None, [self.sentence, self._price(), self._dissent()]))
        if not self.searches:
            return self.sentence
        evidence = f"support {self.support:.0%}, in {self.agreeing} of {self.searches} searches"
        return f"{self.sentence[:-1]} ({evidence}). {self._price()}".rstrip()

    def _price(self) -> str:
        if self.effect is None:
            return ""
        size = self.effect
        if self.partner is not None:
            cause = "Otherwise, that"
        elif self.is_pair:
            cause, size = "Each time, that", -size if self.takes else size
        else:
            cause = "A worse choice" if self.takes else "Each use"
        about, least, most = _figures(abs(size), *sorted(map(abs, self.interval or (size, size))))
        spread = "" if least == most else f" ({least} to {most})"
        verb = "raises" if size > 0 else "lowers"
        return f"{cause} {verb} the {self.measure or 'cost'} by about {about}{spread}."

    def _dissent(self) -> str:
        is_overruled = 2 * self.agreeing < self.searches
        return "Yet the best strings that were found go against this." if is_overruled else ""


def rounded(value: float) -> float:
    """To the three figures that an estimate is worth."""
    return float(f"{value:.3g}")


def _figures(*values: float) -> list[str]:
    """All to the decimals that give the first of them two figures."""
    decimals = max(0, 1 - math.floor(math.log10(values[0] or 1)))
    return [f"{value:,.{decimals}f}" for value in values]
