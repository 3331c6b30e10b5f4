"""What a plain scorer says of a schedule."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from boa.model.findings import Finding, Severity
from boa.model.words import counted


@dataclass
class Score:
    """What the scorer says of a schedule."""

    costs: dict[str, float] = field(default_factory=dict)
    """The cost of each rule. Lower is better, so income is a negative cost."""
    findings: list[Finding] = field(default_factory=list)
    """Each a `Finding`."""
    shortfall: float = 0
    """The people missing from minimum cover. Less of it is better than any saving in cost."""
    steering: float = 0
    """What a search adds to keep changes few, or to put priorities first. It is not in the cost."""
    gap_headline: str = ""
    """What the gaps amount to, if a second stage left them, as in "invigilators are short"."""
    gap_title: str = ""
    """What to list such gaps under."""
    gap_advice: str = ""
    """What to do about such gaps, which the search itself does not see."""
    tiers: dict[str, float] = field(default_factory=dict)
    """The part of the cost in each strict tier, from the highest down."""

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better. Each number counts only when all before it are equal."""
        return len(self.hard), self.shortfall, *self.tiers.values(), self.cost

    @property
    def ordinary_points(self) -> float:
        """The part of the cost that is in no strict tier."""
        return self.cost - sum(self.tiers.values())

    @property
    def feasible(self) -> bool:
        return not self.of(Severity.UNFINISHED, Severity.BROKEN)

    @property
    def hard(self) -> list[str]:
        """A sentence for each broken hard rule."""
        return self._sentences(Severity.UNFINISHED, Severity.BROKEN)

    @property
    def soft(self) -> list[str]:
        """A sentence for each unmet wish, and each other soft cost that is worth naming."""
        return self._sentences(Severity.WISH, Severity.DRAWBACK)

    @property
    def notices(self) -> list[str]:
        """What the reader must see though no hard rule is broken: gaps in cover, changes made."""
        return self._sentences(Severity.GAP, Severity.CHANGE, Severity.NOTICE)

    @property
    def shortcomings(self) -> str:
        """What keeps the schedule from being ready, to be said before all else. Often nothing."""
        if unfinished := self.of(Severity.UNFINISHED):
            return unfinished[0].sentence
        faults = []
        if broken := len(self.of(Severity.BROKEN)):
            faults.append(f"{counted(broken, 'hard rule')} {'is' if broken == 1 else 'are'} broken")
        if gaps := len(self.of(Severity.GAP)):
            faults.append(self.gap_headline or f"minimum cover has {counted(gaps, 'gap')}")
        sentence = ", and ".join(faults)
        return sentence and f"{sentence[0].upper()}{sentence[1:]}."

    def of(self, *severities: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity in severities]

    def charge(self, rule: str, cost: float) -> None:
        """Add a cost that has no finding of its own."""
        self.costs[rule] = self.costs.get(rule, 0) + cost

    def add(self, *findings: Finding) -> None:
        """Add findings, and charge the cost of each to its rule."""
        self.findings += findings
        for finding in findings:
            if finding.cost:
                self.charge(finding.rule, finding.cost)

    def note(self, rule: str, severity: Severity, sentences: Iterable[str]) -> None:
        """Add a finding for each sentence, where there is nothing more to say of it."""
        self.findings += [Finding(rule, severity, sentence) for sentence in sentences]

    def shareable(self) -> "Score":
        """Without anything private, for files that others will read."""
        return replace(
            self, costs=dict(self.costs), findings=[f.shareable() for f in self.findings]
        )

    def _sentences(self, *severities: Severity) -> list[str]:
        return [finding.sentence for finding in self.of(*severities)]
