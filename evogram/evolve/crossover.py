"""Subtree crossover between grammars that grew apart, and so number their nonterminals apart."""

from collections import defaultdict
from itertools import count

from deap import gp

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, Rules
from evogram.evolve.genome import DONOR_LEAF, Genome, from_rules

LEAST_LIKENESS = 0.3


def aligned(donor: Genome, recipient: Genome, named: int) -> Genome:
    """The donor, with each nonterminal named as the recipient's likest one, or else anew."""
    theirs, ours = _edges(donor.rules), _edges(recipient.rules)
    likeness = sorted(
        (-len(theirs[a] & ours[b]) / (len(theirs[a] | ours[b]) or 1), a, b)
        for a in theirs
        for b in ours
    )
    names = {name: name for name in range(START, max(named, START + 1))}
    for unlike, a, b in likeness:
        if -unlike >= LEAST_LIKENESS and a not in names and b not in names.values():
            names[a] = b
    unused = (name for name in count(START) if name not in ours and name >= named)
    names |= {a: min(next(unused), FIRST_CLASS - 1) for a in theirs if a not in names}
    return from_rules(
        tuple(
            rule._replace(
                head=names[rule.head],
                body=tuple((names.get(symbol, symbol), *rest) for symbol, *rest in rule.body),  # type: ignore[misc]
            )
            for rule in donor.rules
        ),
        leaf=DONOR_LEAF,
    )


def cross(recipient: Genome, donor: Genome) -> tuple[Genome, Genome]:
    """The recipient with a rule or a whole nonterminal from the aligned donor; and the donor."""
    for _ in range(4):
        child, _ = gp.cxOnePoint(Genome(recipient), Genome(donor))
        if lost_rules(recipient.rules, child.rules):
            child = Genome(recipient)
        elif [node[:2] for node in child] != [node[:2] for node in recipient]:
            break
    return child, donor


def lost_rules(before: Rules, after: Rules) -> Rules:
    """The user's own rules that are gone, or changed."""

    def shape(rule: PlainRule) -> tuple[object, ...]:
        return rule.head, *((symbol, skip > 0, again > 0) for symbol, skip, again in rule.body)

    given = [rule for rule in before if rule.pinned]
    kept = set(map(shape, after)) if given else set()
    return tuple(rule for rule in given if shape(rule) not in kept)


def _edges(rules: Rules) -> dict[int, set[int]]:
    """For each nonterminal, the terminals that it can begin with (+) and end with (-)."""
    edges: dict[int, set[int]] = defaultdict(set)
    for _ in range(4):
        for rule in reversed(rules):
            for sign, (symbol, _, _) in ((1, rule.body[0]), (-1, rule.body[-1])):
                inner = (
                    {edge for edge in edges[symbol] if edge * sign > 0}
                    if symbol < FIRST_CLASS
                    else {sign * symbol}
                )
                edges[rule.head] |= inner
    return dict(edges)
