"""The arrays that the parser reads and works in.

A sentence is a run of positions in the lattice, one more than it has tokens. From each position,
edges lead one or more tokens on. An edge matches its literal for free, and each of its classes at
the bits that spelling its lexeme takes.
"""

from typing import NamedTuple

import numpy as np

from evogram.chart.packed import Array, record
from evogram.compiled import unshared

# weight: how much a valid sentence counts; for an invalid one, the bits that accepting it costs.
# lines: of the user's file, that it stands for. doubt: what setting it aside costs, besides its
# tokens; infinite if it may not be.
SENTENCE = record("first length lines", "weight doubt")
# edges: index of the first edge from here. group: the bracket pair that the position lies in.
POSITION = record("edges group")
EDGE = record("tokens literal lexeme", wide="classes")
# By symbol. bits: to spell it once in a grammar. hint: a patch's share of them.
# The start symbol's hint is a charge on each use of it in a rule or a patch.
# kind: a literal, hashed to one bit; none for the mark of a fragment.
# closes, opens: a kind of bracketed section, or 0. classes: those that fit it, or overlap it.
TERMINAL = record("closes opens", "bits hint", wide="classes kind")


class Lattice(NamedTuple):
    sentences: Array
    positions: Array
    edges: Array
    spelling: Array
    """Bits by lexeme and class."""
    terminals: Array


# One for each slot: what it costs to begin the rule here, to take, skip or repeat the slot, to
# leave it, and to finish the rule after it. `ahead` and `follow` are the terminals that may come
# next within the rule and behind it. `starter` links the states that one symbol can begin.
# `amend` is what a hole costs in the slot's place or behind it, besides its own symbols.
STATE = record(
    "symbol head end starter", "begin take skip again leave finish amend", wide="first ahead follow"
)
# first, follow: sets of terminals. corner: the nonterminals that it can begin with. A set has one
# bit for several members, which is safe, as sets only ever rule out.
SYMBOL = record("starter", "total", wide="first follow corner")
# An item (even `what`: a slot, just matched) or a constituent (odd: a symbol) that ends here.
# Item: `left` is the item before, `child` the constituent matched. Constituent: `child` is its
# last item. Terminal: `left` is the literal. A hole is chained like an item.
NODE = record("what origin left child link queued", "cost")
# One slot matched in a parse. last: in its rule. parent: the step that matched the rule, or NONE.
# literal, cost: of a terminal. key: free for the caller.
STEP = record("slot repeats last parent literal", "cost", wide="key")
# An item that needs `symbol` next, to reach `slot`.
WAIT = record("symbol slot item origin link", "cost")
# arrivals: terminals that end here. pending: constituents from here that are still to be used;
# the columns that have any are `listed`, from INFO's `narrowest` through `below`.
# begin, end: its nodes. open: a hole may begin here.
# predicted, wanted: nonterminals that may begin here, with and without the help of holes.
COLUMN = record("arrivals pending listed below begin end open", wide="predicted wanted")
# work: steps so far. stamp: numbers the columns. classes: those in the grammar.
# spare: further classes that a hole may use. *_penalty: what a terminal in a hole costs extra.
# reached: the last live column. widest: the most tokens under one nonterminal.
INFO = record(
    "states nodes waits narrowest begin full reached widest top",
    "symbol_bits spelled class_penalty literal_penalty",
    wide="work stamp classes spare",
)

BUCKETS = 16
INDEX_SIZE = 1 << 16
MOST_NODES = 1 << 24  # `lookup` keeps a node's number in 24 bits


class Chart(NamedTuple):
    states: Array
    symbols: Array
    nodes: Array
    waits: Array
    columns: Array
    buckets: Array
    """By column, the waiting items, hashed by symbol."""
    lookup: Array
    """Finds a node of the current column by `what` and origin."""
    tree: Array
    """The constituents of one derivation."""
    steps: Array
    info: Array


def new_chart(lattice: Lattice, slots: int) -> Chart:
    """A chart for any sentence of the lattice, and grammars of up to so many slots."""
    columns = int(lattice.sentences["length"].max(initial=0)) + 1
    nodes = min((1 << 19) + 64 * columns, MOST_NODES)  # untouched pages cost nothing
    symbols = np.zeros(len(lattice.terminals), SYMBOL)
    symbols["starter"] = -1
    return Chart(
        np.zeros(slots, STATE),
        symbols,
        np.empty(nodes, NODE),
        np.empty(nodes, WAIT),
        np.zeros(columns, COLUMN),
        np.zeros((columns, BUCKETS), np.int32),
        np.zeros(INDEX_SIZE, np.int64),
        np.empty(nodes, np.int32),
        np.empty(nodes, STEP),
        unshared(1, INFO),
    )
