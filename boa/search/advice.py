"""How knowledge from earlier runs enters a search."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from boa.model.errors import InputError, suggestion
from boa.model.space import Space
from boa.model.words import counted, listed
from boa.network import Guidance, Network, structure
from boa.network.guidance import Limit, Pair, Succession, count_strings, narrowed
from boa.search.carrying import carry_over, same_stages
from boa.search.fixes import Fix, Phase

PRIOR_WEIGHT = 2.0


@dataclass(frozen=True)
class Advice:
    """Rules to fix, and learned networks to start from, by phase."""

    fixes: Sequence[Fix] = ()
    priors: Mapping[str, Network] = field(default_factory=dict)
    weight: float = PRIOR_WEIGHT
    """A prior counts as this many strings in each row of each table."""

    def __post_init__(self) -> None:
        if not 0 <= self.weight < math.inf:
            raise InputError(f"The weight of a prior must be 0 or more, not {self.weight}.")

    def without(self, rules: Collection[str]) -> "Advice":
        """Less the fixes that name any of these rules."""
        kept = [f for f in self.fixes if {*f.takes, *f.avoids, f.after}.isdisjoint(rules)]
        return replace(self, fixes=kept)

    def guidance(self, space: Space, phase: Phase) -> Guidance:
        fixed = _fixed([fix for fix in self.fixes if fix.network == phase], space)
        if phase not in self.priors:
            return fixed
        learned = self.priors[phase]
        if set(space.rules).isdisjoint(learned.space.rules):
            raise InputError(
                f"The prior has the choices {', '.join(learned.space.rules)}, and none of them is "
                f"among this problem's {phase} choices. Use a run with the same ones."
            )
        shares = carry_over([learned], space)
        source = learned.space
        if same_stages(source, space) and (source.rules, source.context) == (
            space.rules,
            space.context,
        ):
            start = Network(space, learned.parents, smoothing=0, **fixed._asdict())
            start.take_rows(learned, learned.probabilities())
        else:
            edges = structure.chain(space, memory=0)
            start = Network(space, edges, smoothing=0, **fixed._asdict())
            start.counts = start.by_row(shares)
        start.counts *= start.by_row(start.odds)
        return fixed._replace(prior=self.weight * shares, start=start)

    def effects(self, networks: Mapping[str, Network]) -> list[str]:
        """What the advice did to the networks of a result, in sentences."""
        if holds_strengths(networks):
            networks = {"build": networks["build"]}
        sentences = []
        for phase, network in networks.items():
            fixes = [fix for fix in self.fixes if fix.network == phase]
            if not all(fix.is_pair or fix.odds for fix in fixes):
                sentences.append(f"Knowledge {_shrinkage(network, phase)}.")
            if rarer := np.compress((network.odds < 1).any(axis=0), network.space.rules).tolist():
                sentences.append(f"Knowledge made {listed(rarer)} less likely in {phase}ing.")
            if pairs := sum(fix.is_pair and bool(fix.stages_in(network.space)) for fix in fixes):
                sentences.append(f"Knowledge fixed {counted(pairs, 'pair')} in {phase}ing.")
            sentences += [
                f"Not used, since this problem has no such stage: {fix.wording()}"
                for fix in fixes
                if not fix.stages_in(network.space)
            ]
            if phase in self.priors:
                sentences.append(f"The {phase} network started from a learned one.")
        unused = [
            f"Not used, since this run has no separate {fix.network} step: {fix.wording()}"
            for fix in self.fixes
            if fix.network not in networks
        ]
        nothing = "The knowledge fixes no choice in the steps that this run took."
        return (sentences or [nothing]) + unused


def holds_strengths(networks: Mapping[str, Network]) -> bool:
    """Whether the "rebuild" network is only the build rules' strengths or shares."""
    return len(networks) == 2 and networks["rebuild"].space == networks["build"].space


def guidance_for(advice: Advice | None, space: Space, phase: Phase) -> Guidance:
    return Guidance() if advice is None else advice.guidance(space, phase)


def _fixed(fixes: Sequence[Fix], space: Space) -> Guidance:
    allowed = space.offered()
    limits: list[Limit] = []
    successions: dict[int, Succession] = {}
    pairs: list[Pair] = []
    odds = np.ones(allowed.shape)
    for fix in sorted(fixes, key=lambda fix: fix.narrowness):
        if fix.partner is not None:
            if both := fix.stages_in(space):
                alike = np.eye(len(space.rules), dtype=bool)
                pairs.append(Pair(both[0], both[1], ~alike if fix.agrees is None else alike))
            continue
        named = [_number(rule, fix, space) for rule in fix.takes or fix.avoids]
        wanted = named if fix.takes else sorted(set(range(len(space.rules))) - set(named))
        if not wanted:
            raise InputError(f"This pattern leaves no choice to take: {fix.wording()}")
        if fix.after is not None and not fix.times:
            permitted = np.ones((len(space.rules),) * 2, bool)
            rule = _number(fix.after, fix, space)
            permitted[rule] = narrowed(permitted[rule], wanted)
            pairs += [Pair(stage - 1, stage, permitted) for stage in range(1, len(space.stages))]
        elif fix.after is not None:
            rule = _number(fix.after, fix, space)
            successions[rule] = Succession(rule, min(fix.times), max(fix.times), named[0])
        elif fix.odds:
            stages, is_wanted = fix.stages_in(space), np.isin(range(len(space.rules)), wanted)
            odds[stages] = np.where(is_wanted, odds[stages], fix.odds)
        elif fix.context is not None and not space.situations:
            limits += _limits(fix, space, wanted)
        else:
            stages = fix.stages_in(space)
            allowed[stages] = narrowed(allowed[stages], wanted)
    # A stage that has none of the rules that it is told to take keeps its own.
    allowed &= space.offered()
    allowed = np.where(allowed.any(axis=1, keepdims=True), allowed, space.offered())
    return Guidance(allowed, None, limits, list(successions.values()), pairs=pairs, odds=odds)


def _limits(fix: Fix, space: Space, wanted: Sequence[int]) -> Iterator[Limit]:
    for stage in fix.stages_in(space):
        node = space.nodes.index(fix.context)
        state = space.states(node).index(fix.state)
        yield Limit(stage, node, state, tuple(wanted))


def _number(rule: str, fix: Fix, space: Space) -> int:
    if rule not in space.rules:
        raise InputError(
            f"The knowledge names '{rule}', but this problem has no such {fix.network} "
            f"choice. {suggestion(rule, space.rules)}"
        )
    return space.rules.index(rule)


def _shrinkage(network: Network, phase: str) -> str:
    """Where the context matters, the count is for the context that leaves the fewest strings."""
    space = network.space
    stages = len(space.stages)
    states = {(limit.node, limit.state): network.allowed.copy() for limit in network.limits}
    for limit in network.limits:
        allowed = states[limit.node, limit.state]
        allowed[limit.stage] = narrowed(allowed[limit.stage], limit.rules)
    choices = list(states.values()) or [network.allowed]
    left = min(count_strings(allowed, network.successions) for allowed in choices)
    fixed = int((network.allowed.sum(axis=1) == 1).sum())
    return (
        f"shrank the {phase} space from {_roughly(count_strings(space.offered(), ()))} strings to "
        f"{'as few as ' if states else ''}{_roughly(left)}, with {fixed} of {stages} stages fixed"
    )


def _roughly(count: int) -> str:
    return f"{count:,}" if count < 10**9 else f"10^{math.log10(count):.1f}"
