"""Corrects the shortest description where it follows the gaps in a small corpus."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from evogram.chart.layout import Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, NONE, Array, PlainRule, Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.climber import Climber
from evogram.evolve.course import Course

BROADENING_WORK, BOLD_THRIFT = 8_000_000, 2.0
# The bits of data that one step of broadening may cost. On more tokens, chance finds more quirks.
LOSS, LOSS_TOKENS, MOST_LOSS = 6.0, 300, 13.0
GUARDS = 20  # invalid examples, with which broadening is at its boldest
LEAST_USES = 4  # of a class, to tell what it matches


def broaden(rules: Rules, course: Course, halt: Array) -> Rules:
    """Take each simplification that the examples do not clearly speak against.

    Few examples seldom show every construct in every place, and the shortest description follows
    those gaps. So here a rule is dear, but no one step may cost the data much.
    """
    lesson = course.lesson()
    valid = lesson.valid[parses(pack(rules), lesson.lattice, lesson.valid)]
    climber = Climber(replace(lesson, allowance=0), rules, 0, halt)
    climber.show(valid, BOLD_THRIFT)
    loss = (
        LOSS * (lesson.tokens / LOSS_TOKENS) ** 0.4 if len(lesson.invalid) < GUARDS else MOST_LOSS
    )
    climber.climb(
        BROADENING_WORK, temperature=0.3, patience=40, most_loss=min(max(loss, LOSS), MOST_LOSS)
    )
    rules = _with_keywords(climber.rules, lesson.lattice, valid)
    return rules if len(lesson.invalid) else _levelled(rules)


def _with_keywords(rules: Rules, lattice: Lattice, valid: Array) -> Rules:
    """A class that only ever matches the grammar's own literals stands for those alone."""
    literals = sorted({s for rule in rules for s, _, _ in rule.body if s >= FIRST_LITERAL})
    for r, rule in enumerate(rules):
        for at, (symbol, skip, again) in enumerate(rule.body):
            if not FIRST_CLASS <= symbol < FIRST_LITERAL or rule.uses * (1 - skip) < LEAST_USES:
                continue
            classes, name = lattice.terminals["classes"], max(one.head for one in rules) + 1
            words = [word for word in literals if classes[word] >> (symbol - FIRST_CLASS) & 1]
            body = (*rules[r].body[:at], (name, skip, again), *rules[r].body[at + 1 :])
            choice = (PlainRule(name, ((word, 0.0, 0.0),)) for word in words)
            trial = (*rules[:r], rule._replace(body=body), *rules[r + 1 :], *choice)
            possible = words and name < FIRST_CLASS and not rule.pinned
            if possible and parses(pack(trial), lattice, valid).all():
                rules = trial
    return rules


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
        most = np.array([rules[r].body for r in family])[:, :, 1:].max(axis=0).tolist()
        for r in family:
            slots = zip(rules[r].body, most, strict=True)
            body = tuple(
                (s, skip or any_skip, again or any_again)
                for (s, skip, again), (any_skip, any_again) in slots
            )
            levelled[r] = (
                rules[r]._replace(body=body) if any(not slot[1] for slot in body) else rules[r]
            )
    return tuple(levelled)
