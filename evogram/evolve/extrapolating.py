"""Allows what a few examples happen to lack, but formats nearly always have.

A climb cannot: it drops every option that no example takes. So this is the very last step.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import pairwise
from math import log2

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, NONE, PlainRule, Rules
from evogram.corpus.classes import DIGITS, NATURAL
from evogram.corpus.lexicon import Lexicon

MOST_SURPRISE = 6.0  # in bits: that no example took the option, if it was there
LEADING_ZERO = 0.1  # the share of fractions that begin with one

Slot = tuple[int, float, float]


def extrapolate(rules: Rules, lexicon: Lexicon) -> Rules:
    rules = _levelled(rules)
    rules = tuple(rule if rule.pinned else _with_short_lists(rule, rules) for rule in rules)
    classes = {one.pattern: FIRST_CLASS + k for k, one in enumerate(lexicon.classes)}
    if "." in lexicon.frequency and NATURAL in classes and DIGITS in classes:
        symbols = lexicon.literal("."), classes[NATURAL], classes[DIGITS]
        rules = tuple(rule if rule.pinned else _with_any_fraction(rule, *symbols) for rule in rules)
    return rules


def _is_chance(uses: float, probability: float) -> bool:
    """Whether an option this likely may well go untaken so many times."""
    return -uses * log2(1 - probability) <= MOST_SURPRISE


def _levelled(rules: Rules) -> Rules:
    """Rules that differ only in a literal that recurs, like a tag, get each other's `?` and `+`."""
    families = defaultdict(list)
    for r, rule in enumerate(rules):
        symbols = [symbol for symbol, _, _ in rule.body]
        for literal, times in Counter(symbols).items():
            if times > 1 and literal >= FIRST_LITERAL and not rule.pinned:
                families[rule.head, *(NONE if s == literal else s for s in symbols)].append(r)
    levelled = list(rules)
    for family in families.values():
        columns = list(zip(*(rules[r].body for r in family), strict=True))
        for r in family:
            slots = zip(levelled[r].body, columns, strict=True)
            body = tuple(_like_others(slot, others, rules[r].uses) for slot, others in slots)
            if not all(skip for _, skip, _ in body):
                levelled[r] = rules[r]._replace(body=body)
    return tuple(levelled)


def _like_others(slot: Slot, others: tuple[Slot, ...], uses: float) -> Slot:
    symbol, skip, again = slot
    skips, agains = (sum(other[k] for other in others) / len(others) for k in (1, 2))
    return (
        symbol,
        skip or skips * _is_chance(uses, skips),
        again or agains * _is_chance(uses, agains),
    )


def _with_short_lists(rule: PlainRule, rules: Rules) -> PlainRule:
    """A list with separators may have a single item: `x (, x)+` becomes `x (, x)*`."""
    body = list(rule.body)
    for at, (symbol, skip, again) in enumerate(body):
        if again and not skip and _is_chance(rule.uses, 1 - again) and _is_tail(rule, at, rules):
            body[at] = symbol, 1 / (rule.uses + 2), again
    return rule._replace(body=tuple(body))


def _is_tail(rule: PlainRule, at: int, rules: Rules) -> bool:
    """Whether a slot stands for a separator and one more of the item beside it."""
    bodies = [other.body for other in rules if other.head == rule.body[at][0]]
    if len(bodies) != 1 or len(bodies[0]) != 2:
        return False
    first, second = ((symbol, 0.0, 0.0) for symbol, _, _ in bodies[0])
    return rule.body[:at][-1:] == (second,) or rule.body[at + 1 :][:1] == (first,)


def _with_any_fraction(rule: PlainRule, point: int, natural: int, digits: int) -> PlainRule:
    """After a point, digits may begin with a zero."""
    body = list(rule.body)
    for at, (before, (symbol, skip, again)) in enumerate(pairwise(rule.body), 1):
        if (before[0], symbol) == (point, natural) and _is_chance(rule.uses, LEADING_ZERO):
            body[at] = digits, skip, again
    return rule._replace(body=tuple(body))
