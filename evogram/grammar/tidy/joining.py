"""Marks that always follow each other in raw text, written as one literal: `"!" "="` is `"!="`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from evogram.grammar.rules import Item, Literal, Rule

MARKS = re.compile(r"[^\w()\[\]{}]+")
"""Words and brackets stay apart, as they show the structure."""
WORD = re.compile(r"\w")


def with_marks_joined(rule: Rule) -> Rule:
    """Only for a grammar that allows nothing between two tokens."""
    body: list[Item] = []
    for item in _joined(rule.body):
        before, text = _fixed_text(body[-1]) if body else "", _fixed_text(item)
        # A lone space goes with the word beside it: `"if" " "` is `"if "`.
        if before and text and " " in (before, text) and WORD.search(before + text):
            body[-1] = Item(Literal(before + text))
        else:
            body.append(item)
    return replace(rule, body=tuple(body))


def _joined(body: tuple[Item, ...]) -> Iterator[Item]:
    for are_marks, run in groupby(body, lambda item: bool(MARKS.fullmatch(_fixed_text(item)))):
        items = list(run)
        yield from [Item(Literal("".join(map(_fixed_text, items))))] if are_marks else items


def _fixed_text(item: Item) -> str:
    once = not item.skip and not item.repeat
    return item.symbol.text if once and isinstance(item.symbol, Literal) else ""
