"""Unlabelled bracket F1 against a treebank, beside that of right-branching trees."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from evogram.corpus.examples import Example, Span
from evogram.evaluation.report import Report
from evogram.grammar import Grammar

if TYPE_CHECKING:
    from lark import Tree


def score_brackets(grammar: Grammar, examples: Sequence[Example]) -> Report:
    """Counts are pooled over the trees. Single words and whole sentences are not counted."""
    trees = [example for example in examples if example.spans is not None]
    if not trees or not grammar.words:
        return Report()
    learned = (_spans(grammar.parse(tree.text, partial=True)) for tree in trees)
    sizes = (len(tree.text.split()) for tree in trees)
    rightward = ({(start, size) for start in range(size)} for size in sizes)
    return Report({"bracket_f1": _f1(learned, trees), "right_branching_f1": _f1(rightward, trees)})


def _spans(tree: Tree[Any]) -> set[Span]:
    spans, position = set(), 0
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, int):  # where a constituent began, reached again after its children
            spans.add((node, position))
        elif isinstance(node, str):
            position += 1
        else:
            pending += [position, *reversed(node.children)]
    return spans


def _f1(guesses: Iterable[set[Span]], trees: Sequence[Example]) -> float:
    shared = total = 0
    for guess, tree in zip(guesses, trees, strict=True):
        size = len(tree.text.split())
        guessed, true = (
            {(start, end) for start, end in spans if 1 < end - start < size}
            for spans in (guess, tree.spans or ())
        )
        shared += len(guessed & true)
        total += len(guessed) + len(true)
    return 2 * shared / total if total else 1.0
