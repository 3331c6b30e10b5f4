"""What a plain scorer says of a schedule."""

from dataclasses import dataclass, field


@dataclass
class Score:
    costs: dict[str, float] = field(default_factory=dict)
    """The cost of each constraint. Lower is better, so income is a negative cost."""
    hard: list[str] = field(default_factory=list)
    """Each broken hard rule, in words."""
    soft: list[str] = field(default_factory=list)
    """Each unmet wish that is worth naming, in words."""
    notices: list[str] = field(default_factory=list)
    """What the reader must see though no hard rule is broken: gaps in cover, changes made."""

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def feasible(self) -> bool:
        return not self.hard

    def charge(self, constraint: str, cost: float, words: str = "") -> None:
        self.costs[constraint] = self.costs.get(constraint, 0) + cost
        if words and cost:
            self.soft.append(words)
