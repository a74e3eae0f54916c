"""Corrects the shortest description where it follows the gaps in a small corpus."""

from __future__ import annotations

from dataclasses import replace

from evogram.chart.layout import Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, Array, PlainRule, Rules, pack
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
    return _with_keywords(climber.rules, lesson.lattice, valid)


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
