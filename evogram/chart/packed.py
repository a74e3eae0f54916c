"""A grammar as flat arrays, and the few edits from which all others are made.

Symbols are integers: nonterminals from START, token classes from FIRST_CLASS, literals from
FIRST_LITERAL. A rule's body is the slots from its `start` to its `end`. Edits never move a slot:
they write the new body behind the last one, so spans of the old body stay readable.
No rule derives the empty string.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evogram.compiled import inlined, inner, unshared

Array = NDArray[Any]

HOLE = 0  # stands for a rule that the grammar lacks
START = 1
FIRST_CLASS = 1024
MOST_CLASSES = 62
FIRST_LITERAL = FIRST_CLASS + MOST_CLASSES
NONE = -1
DELETED = -1  # as a head

ONCE, OPTIONAL, REPEATED = 0, 1, 2
GUESS = 0.4  # the probability of a skip or a repeat that no parse has counted yet


def record(ints: str, floats: str = "", wide: str = "") -> np.dtype[np.void]:
    """A record type with the named 32-bit integer, float and 64-bit integer fields."""
    groups = ((wide, "i8"), (floats, "f8"), (ints, "i4"))
    return np.dtype([(name, kind) for names, kind in groups for name in names.split()], align=True)


# count: uses in the last parse of the corpus. tally: uses so far in this one.
# pinned: given by the user, so free of charge and never changed.
RULE = record("head start end pinned", "count tally")
# skip, again: probabilities, 0 if forbidden. taken, repeats: tallies.
# sample: a literal that a class matched here. blame: uses in parses of invalid examples.
# seen: hashed, the literals that it matched, or the slots that parses used right below it.
# tension: how many uses it lacks, to be like its symbol's other slots.
SLOT = record("symbol rule sample blame", "skip again taken repeats tension", wide="seen")
# writing: the rule that grows. top, named: above every nonterminal, and every one of the user's.
# broken: out of room, or otherwise unusable. offset: from a nonterminal to its copy, until the
# parse after a split. insists: that copy stays, whatever it saves.
SIZE = record("rules slots writing top named broken offset insists")


class Packed(NamedTuple):
    rules: Array
    slots: Array
    size: Array


class PlainRule(NamedTuple):
    """A rule outside the kernels. Its body holds (symbol, skip, again)."""

    head: int
    body: tuple[tuple[int, float, float], ...]
    uses: float = 1.0
    pinned: bool = False


Rules = tuple[PlainRule, ...]


def empty(room: int) -> Packed:
    """A grammar with no rules, and room for so many slots."""
    return Packed(np.zeros(room // 2 + 8, RULE), np.zeros(room, SLOT), unshared(1, SIZE))


def pack(rules: Iterable[PlainRule], named: int = 0) -> Packed:
    heads: list[tuple[float, ...]] = []
    slots: list[tuple[float, ...]] = []
    for index, rule in enumerate(rules):
        start = len(slots)
        slots += [
            (0, skip, again, 0, 0, 0, symbol, index, NONE, 0) for symbol, skip, again in rule.body
        ]
        heads.append((rule.uses, 0, rule.head, start, len(slots), rule.pinned))
    packed = Packed(np.array(heads, RULE), np.array(slots, SLOT), np.zeros(1, SIZE))
    symbols = np.concatenate([packed.rules["head"], packed.slots["symbol"], [START, named - 1]])
    packed.size["rules"], packed.size["slots"] = len(heads), len(slots)
    packed.size["top"], packed.size["named"] = symbols[symbols < FIRST_CLASS].max() + 1, named
    return packed


def unpack(grammar: Packed) -> Rules:
    slots = grammar.slots[: grammar.size["slots"][0]][["symbol", "skip", "again"]].tolist()
    return tuple(
        PlainRule(head, tuple(slots[start:end]), count, bool(pinned))
        for count, _, head, start, end, pinned in grammar.rules[: grammar.size["rules"][0]].tolist()
        if head != DELETED
    )


@inner
def copy(source: Packed, target: Packed) -> None:
    target.size[0] = source.size[0]
    for r in range(source.size[0].rules):
        target.rules[r] = source.rules[r]
    for i in range(source.size[0].slots):
        target.slots[i] = source.slots[i]


@inlined
def flags(slot: Any) -> int:
    return (OPTIONAL if slot.skip > 0 else ONCE) | (REPEATED if slot.again > 0 else ONCE)


@inlined
def allow(slot: Any, wanted: int) -> None:
    """Let a slot be skipped or repeated, as well as what it allows already."""
    if wanted & OPTIONAL and slot.skip == 0:
        slot.skip = GUESS
    if wanted & REPEATED and slot.again == 0:
        slot.again = GUESS


@inner
def rewrite(grammar: Packed, r: int) -> None:
    """Empty a rule's body; what is pushed next goes there."""
    size = grammar.size[0]
    size.writing = r
    grammar.rules[r].start = grammar.rules[r].end = size.slots


@inner
def add_rule(grammar: Packed, head: int, count: float) -> None:
    size = grammar.size[0]
    if size.rules == len(grammar.rules):
        size.broken = 1
        return
    rule = grammar.rules[size.rules]
    rule.head, rule.count, rule.tally, rule.pinned = head, count, 0.0, 0
    rewrite(grammar, size.rules)
    size.rules += 1


@inner
def push(grammar: Packed, symbol: int, wanted: int) -> None:
    size = grammar.size[0]
    if size.slots == len(grammar.slots):
        size.broken = 1
        return
    slot = grammar.slots[size.slots]
    slot.symbol, slot.rule, slot.sample, slot.blame = symbol, size.writing, NONE, 0
    slot.skip = slot.again = slot.taken = slot.repeats = slot.tension = 0.0
    slot.seen = 0
    allow(slot, wanted)
    size.slots += 1
    grammar.rules[size.writing].end = size.slots


@inner
def push_span(grammar: Packed, start: int, end: int) -> None:
    size = grammar.size[0]
    if size.slots + end - start > len(grammar.slots):
        size.broken = 1
        return
    for i in range(start, end):
        grammar.slots[size.slots] = grammar.slots[i]
        grammar.slots[size.slots].rule = size.writing
        size.slots += 1
    grammar.rules[size.writing].end = size.slots
