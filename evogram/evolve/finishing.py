"""Makes the search's best rules accept every example, also those that it has not seen."""

from __future__ import annotations

from dataclasses import replace
from math import inf

import numpy as np

from evogram.chart.packed import START, Array, PlainRule, Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.numbering import Beginning, to_grammar
from evogram.evolve.climb.repair import IN_PLACE, LITERALS, NEW_CLASSES
from evogram.evolve.course import Course
from evogram.evolve.island import Climber, Lineage, Task
from evogram.grammar import Grammar, readable
from evogram.grammar.rules import Item, Nonterminal, Rule

MOST_REPAIRED = 3000  # sentences; any further ones become rules as they stand
FEW = 30  # with so few to repair, there is time to try it in several ways


def complete(rules: Rules, course: Course, halt: Array) -> tuple[Rules, set[int]]:
    """The rules, with probabilities from the whole corpus, and the sentences left as mistakes."""
    lesson = course.lesson(whole=True)
    lattice, lines = lesson.lattice, lesson.lattice.sentences["lines"]
    failing = lesson.valid[~parses(pack(rules), lattice, lesson.valid)]
    mistakes = failing if lines[failing].sum() <= course.allowance else failing[:0]
    left_out = np.union1d(mistakes, failing[MOST_REPAIRED:])
    lesson = replace(lesson, valid=np.setdiff1d(lesson.valid, left_out), allowance=0)
    climber = Climber(Task(lesson, Lineage(rules), 0, 0, halt))
    climber.admit(
        [IN_PLACE | NEW_CLASSES, IN_PLACE | LITERALS, 0][: 3 if len(failing) <= FEW else 1]
    )
    rules = climber.rules if climber.bits < inf else rules
    needed = np.setdiff1d(np.intersect1d(failing, course.all_valid), mistakes)
    lexicon = course.lexicon
    rules += tuple(
        PlainRule(
            START,
            tuple((lexicon.literal(token), 0, 0) for token in lexicon.tokens(course.texts[s])),
        )
        for s in needed[~parses(pack(rules), lattice, needed)]
    )
    aside = set(mistakes[~parses(pack(rules), lattice, mistakes)].tolist())
    spare = course.allowance - sum(lines[s] for s in aside)
    for s in course.all_invalid[parses(pack(rules), lattice, course.all_invalid)].tolist():
        if lines[s] <= spare:
            aside.add(s)
            spare -= lines[s]
    return rules, aside


def presentable(rules: Rules, course: Course, beginning: Beginning) -> Grammar:
    """The rules as a readable grammar, which also accepts the empty text if it should."""
    grammar = to_grammar(rules, course.lexicon, beginning.names)
    if course.accepts_empty or beginning.accepts_empty:
        total = sum(rule.uses for rule in rules if rule.head == START)
        inside = (
            (Item(Nonterminal(grammar.rules[0].head), 1 / (total + 2)),) if grammar.rules else ()
        )
        grammar = replace(grammar, rules=(Rule("whole_", inside), *grammar.rules))
    return readable(grammar, keep_names=frozenset(beginning.names))
