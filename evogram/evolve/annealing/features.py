"""What the control module sees of a mutant, and the compiled form of its tree."""

from math import log2
from typing import NamedTuple

from evogram.chart.packed import FIRST_CLASS, Array, flags, record
from evogram.compiled import inner
from evogram.evolve.annealing.length import choice_bits, grammar_bits
from evogram.evolve.annealing.mutation import KINDS, MUTATIONS
from evogram.evolve.annealing.workspace import Draft

COUNTED = 12  # dimensions of the terminal-count vector; further terminals share them
# First what is measured as a change from the parent, then what describes the step itself.
CHANGES = (
    *(f"terminal_count_{k}" for k in range(COUNTED)),
    *("symbols", "rules", "nonterminals", "flags", "grammar_bits", "guessed_bits"),
)
SYMBOLS, RULES, NONTERMINALS, FLAGS, GRAMMAR_BITS, GUESSED_BITS = range(COUNTED, len(CHANGES))
STEP = ("rule_uses", "rule_length", "patches", "mutations", "parent_size", "tension")
RULE_USES, RULE_LENGTH, PATCHES, STEPS, PARENT_SIZE, TENSION, FIRST_KIND = range(
    len(CHANGES), len(CHANGES) + len(STEP) + 1
)
FEATURES = (*CHANGES, *STEP, *(mutation.name for mutation in MUTATIONS))
WIDTH = FIRST_KIND + KINDS

# A node of the decision tree. A leaf has left < 0, and its share of positive examples in `promise`.
BRANCH = record("feature left right", "threshold promise")
# Of an operator: its evaluated offspring, those that beat their parent, and by how much in all.
YIELD = record("", "tries successes gain")


class Control(NamedTuple):
    tree: Array
    """Empty while there is none."""
    vectors: Array
    """Scratch rows: the parent, a candidate, and the chosen candidate."""
    history: Array
    """A row for each evaluation: the features, whether it improved, and the work it took."""
    yields: Array
    """By kind of mutation, a YIELD."""


PARENT, CANDIDATE, CHOSEN = 0, 1, 2
IMPROVED, WORK = WIDTH, WIDTH + 1


@inner
def describe(draft: Draft, vector: Array) -> None:
    """Fill in the measures of a tidy draft, its terminal counts first."""
    grammar = draft.grammar
    for k in range(RULE_USES):
        vector[k] = 0
    for i in range(grammar.size[0].slots):
        slot = grammar.slots[i]
        if slot.symbol >= FIRST_CLASS:
            vector[slot.symbol % COUNTED] += 1
        vector[FLAGS] += flags(slot) != 0
    for name in range(grammar.size[0].top):
        vector[NONTERMINALS] += draft.census[name].rules > 0
    vector[SYMBOLS], vector[RULES] = grammar.size[0].slots, grammar.size[0].rules
    vector[GRAMMAR_BITS] = grammar_bits(draft, 1.0)
    vector[GUESSED_BITS] = vector[GRAMMAR_BITS] + choice_bits(draft)


@inner
def describe_step(draft: Draft, control: Control, first: int, second: int) -> None:
    """Describe a mutant made by these kinds of mutation; the second may be negative for none."""
    parent, vector, notes = control.vectors[PARENT], control.vectors[CANDIDATE], draft.notes[0]
    describe(draft, vector)
    for k in range(RULE_USES):
        vector[k] -= parent[k]
    vector[RULE_USES], vector[RULE_LENGTH] = log2(notes.focus + 1), notes.reach
    vector[PATCHES], vector[STEPS] = notes.patches, 1 + (second >= 0)
    vector[PARENT_SIZE], vector[TENSION] = parent[SYMBOLS], notes.tension
    for kind in range(KINDS):
        vector[FIRST_KIND + kind] = 0
    vector[FIRST_KIND + first] = vector[FIRST_KIND + (first if second < 0 else second)] = 1


@inner
def promise(tree: Array, vector: Array) -> float:
    node = tree[0]
    while node.left >= 0:
        node = tree[node.left if vector[node.feature] <= node.threshold else node.right]
    return float(node.promise)
