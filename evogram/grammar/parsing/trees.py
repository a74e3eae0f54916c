"""From the chart's best paths to Lark trees."""

from bisect import bisect_right
from math import inf
from typing import Any

from lark import Token, Tree

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.indentation import FAULT, MARKS, Marked
from evogram.grammar.parsing.chart import Chart, Leaf, Node, children_of
from evogram.grammar.parsing.tokens import Lattice
from evogram.grammar.parsing.weights import Path, Weights
from evogram.grammar.rules import TokenClass, is_group

FRAGMENT_BITS = 1e6
"""More than any derivation costs: the cheapest cover has the fewest fragments."""
LEAF_BITS = 1e3
"""More than a rule for one token costs: a known word appears under its nonterminal."""
COVER_WORK = 100_000
"""A text's length times the starts of fragments kept open at once: this bounds a cover's time."""
FEWEST_STARTS = 8


def best_tree(weights: Weights, lattice: Lattice) -> Tree[Token]:
    """The most probable derivation of a text that the grammar accepts."""
    plain = weights.plain
    whole = Chart(weights, lattice).whole()[2]
    return _built(plain.names[plain.start], children_of(whole, plain), plain, lattice.text)


def cover_tree(weights: Weights, lattice: Lattice) -> Tree[Token]:
    """The fewest fragments that cover the text, and among such covers the most probable."""
    plain, size = weights.plain, len(lattice.text)
    chart = Chart(weights, lattice, max(COVER_WORK // (size + 1), FEWEST_STARTS))
    anything = [-1] * plain.start
    reach: dict[int, int] = {}  # a long match is not tried again from each of its characters
    covers: dict[int, list[Path]] = {0: [(0.0, None, None)]}
    best: dict[int, Path] = {}
    for position, spans in chart.columns():
        options = covers.pop(position, [])
        options += [
            (best[origin][0] + FRAGMENT_BITS + path[0], best[origin], Node(~key, path))
            for origin, span in spans.items()
            for key, path in span.items()
            if ~key in weights.fragment_goals
        ]
        here = best[position] = min(options, key=_bits, default=(inf, None, None))
        reach = {terminal: end for terminal, end in reach.items() if end > position}
        inside = sum(1 << terminal for terminal in reach)
        leaves = [
            (Leaf(*found[:3]), LEAF_BITS) for found in lattice.tokens(position, ~inside, anything)
        ]
        reach |= {leaf.terminal: leaf.end for leaf, _ in leaves if leaf.terminal is not None}
        if unknown := lattice.unknown(position):
            leaves.append((Leaf(None, *unknown), 2 * LEAF_BITS))
        for leaf, bits in leaves:
            chart.visit(leaf.end)
            covers.setdefault(leaf.end, []).append((here[0] + FRAGMENT_BITS + bits, here, leaf))
    cover = min((path for at, path in best.items() if lattice.ahead(at) & plain.end), key=_bits)
    return _built("fragments", children_of(Node(-1, cover), plain), plain, lattice.text)


def unmarked(tree: Tree[Token], marked: Marked, text: str) -> Tree[Token]:
    """The tree of a marked text, without the marks and with the offsets of the text itself."""
    line_starts = _line_starts(text)
    for node in tree.iter_subtrees():
        node.children = [
            _placed(
                child.type, text, marked.original(child.start_pos or 0), len(child), line_starts
            )
            if isinstance(child, Token)
            else child
            for child in node.children
            if not (isinstance(child, Token) and (child in MARKS or child == FAULT))
        ]
    return tree


def _line_starts(text: str) -> list[int]:
    return [0, *(at + 1 for at, char in enumerate(text) if char == "\n")]


def _bits(path: Path) -> float:
    return path[0]


def _built(name: str, children: list[Any], plain: Plain, text: str) -> Tree[Token]:
    line_starts = _line_starts(text)
    root: Tree[Token] = Tree(name, [])
    stack = [(root, child) for child in children]
    while stack:
        parent, child = stack.pop()
        if isinstance(child, Leaf):
            parent.children.append(_token(child, plain, text, line_starts))
            continue
        label = plain.names.get(child.symbol if isinstance(child, Node) else child)
        if label is not None and not is_group(label):
            tree: Tree[Token] = Tree(label, [])
            parent.children.append(tree)
            parent = tree
        stack += [(parent, grandchild) for grandchild in children_of(child, plain)]
    return root


def _token(leaf: Leaf, plain: Plain, text: str, line_starts: list[int]) -> Token:
    kind = "UNKNOWN"
    if leaf.terminal is not None:
        terminal = plain.terminals[leaf.terminal]
        kind = terminal.name if isinstance(terminal, TokenClass) else "LITERAL"
    return _placed(kind, text, leaf.start, leaf.end - leaf.start, line_starts)


def _placed(kind: str, text: str, start: int, length: int, line_starts: list[int]) -> Token:
    line, end = bisect_right(line_starts, start), start + length
    return Token(kind, text[start:end], start, line, start - line_starts[line - 1] + 1, end_pos=end)
