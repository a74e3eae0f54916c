"""Local search over a grammar of constructs: roles, ranks, and exceptions for a part."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from evogram.evolve.parts.corpus import JOINTS
from evogram.evolve.parts.fitness import Change, Scorer
from evogram.evolve.parts.genome import ANYWHERE, Rule, Rules
from evogram.evolve.parts.precedence import ATOM, EAGER, INFIX, MISSING, RELUCTANT, ROLES, TIGHTEST

EXCEPTIONS = 3  # a symbol's commonest parts, in which it may have another rank
WORTH_AN_EXCEPTION = 15  # uses

Group = Sequence[tuple[int, Rule]]
"""Rules, with their symbols, that move together."""


def climb(scorer: Scorer, symbols: Iterable[int], is_over: Callable[[], bool]) -> None:
    """Give each symbol its best rules, the commonest first, until none changes."""
    waiting = sorted(set(symbols), key=lambda symbol: (-scorer.uses[symbol].sum(), symbol))
    waiting = [symbol for symbol in waiting if scorer.uses[symbol].any()]
    while waiting and not is_over():
        waiting = [
            symbol
            for symbol in waiting
            if not is_over()
            and scorer.take_best([symbol], [{symbol: own} for own in _neighbours(scorer, symbol)])
        ]


def fill_holes(scorer: Scorer) -> None:
    """Give each symbol that has holes the role that its partial parses most ask for."""
    for symbol in np.argsort(-scorer.holes, kind="stable")[
        : np.count_nonzero(scorer.holes)
    ].tolist():
        missed = scorer.tally.missed[:, ROLES * symbol : ROLES * (symbol + 1)].sum(0)
        rules, role = scorer.table.rules[symbol], int(missed.argmax())
        ranks = _ranks(scorer) if role != ATOM else [0]
        added = (_with(rules, Rule(ANYWHERE, role, rank, EAGER)) for rank in ranks)
        scorer.take_best([symbol], [{symbol: own} for own in added])


def move_levels(scorer: Scorer, is_over: Callable[[], bool]) -> None:
    """Try all the operators of a rank at each other rank."""
    for rank in sorted(set(scorer.table.ranks) - {0}):
        level = [(s, r) for s, own in enumerate(scorer.table.rules) for r in own if r.rank == rank]
        if len(level) > 1 and not is_over():
            _move(scorer, level)


def rank_ties(scorer: Scorer, ties: Mapping[int, int], is_over: Callable[[], bool]) -> None:
    """Give tied constructs one rank, then let every operator settle around them."""
    rules = list(scorer.table.rules)
    for construct, leader in ties.items():
        (symbol, role), theirs = divmod(construct, ROLES), scorer.table.rules[leader // ROLES]
        own = [rule for rule in rules[symbol] if rule.role != role]
        rules[symbol] = tuple(sorted([*own, *(rule for rule in theirs if rule.role == role)]))
    scorer.load(rules)
    for _ in range(2):
        groups: dict[tuple[int, int], list[tuple[int, Rule]]] = {}
        for symbol, listed in enumerate(scorer.table.rules):
            for rule in listed:
                construct = ROLES * symbol + rule.role
                groups.setdefault((ties.get(construct, construct), rule.part), []).append(
                    (symbol, rule)
                )
        for group in groups.values():
            if group[0][1].role != ATOM and not is_over():
                _move(scorer, group)


def _move(scorer: Scorer, group: Group) -> None:
    def moved(rank: int) -> Change:
        change = {symbol: scorer.table.rules[symbol] for symbol, _ in group}
        for symbol, rule in group:
            change[symbol] = _with(change[symbol], rule._replace(rank=rank))
        return change

    scorer.take_best(sorted({symbol for symbol, _ in group}), list(map(moved, _ranks(scorer))))


def _ranks(scorer: Scorer) -> list[int]:
    """Those in use, and one between each two of them."""
    used = sorted(set(scorer.table.ranks) | {0, TIGHTEST})
    between = ((low + high) // 2 for low, high in pairwise(used))
    return sorted({*used, *between} - {0, TIGHTEST})


def _with(rules: Rules, rule: Rule) -> Rules:
    return tuple(sorted([*(other for other in rules if other[:2] != rule[:2]), rule]))


def _neighbours(scorer: Scorer, symbol: int) -> Iterator[Rules]:
    rules, ranks, uses = scorer.table.rules[symbol], _ranks(scorer), scorer.uses[symbol]
    roles, levels = scorer.table.roles[symbol], sorted(set(scorer.table.ranks) - {0})
    ranks = ranks if uses.sum() >= WORTH_AN_EXCEPTION else levels
    parts = [
        p
        for p in np.argsort(-uses, kind="stable")[:EXCEPTIONS].tolist()
        if uses[p] >= max(WORTH_AN_EXCEPTION, 0.05 * uses.sum())
    ]
    for rule in rules:
        if symbol >= JOINTS and (len(roles) > 1 or rule.part != ANYWHERE):
            yield tuple(other for other in rules if other != rule)
            yield _with(rules, rule._replace(cost=RELUCTANT if rule.cost == EAGER else EAGER))
        for part in {rule.part, *parts * (rule[:2] == (ANYWHERE, INFIX) and len(parts) > 1)}:
            for rank in ranks if rule.role != ATOM else ():
                yield _with(rules, rule._replace(part=part, rank=rank))
            if part != rule.part and len(rules) > 1:
                yield _with(rules, rule._replace(part=part, cost=MISSING))
    lacking = set(roles) - {rule.role for rule in rules if rule.part == ANYWHERE}
    for role in sorted(lacking) if symbol >= JOINTS else ():
        for rank in levels if role != ATOM else [0]:
            yield (rule := Rule(ANYWHERE, role, rank, EAGER),)
            if rules:
                yield _with(rules, rule._replace(cost=RELUCTANT))
                if uses.sum() >= WORTH_AN_EXCEPTION:
                    yield _with(rules, rule)
