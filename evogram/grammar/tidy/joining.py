"""Marks that always follow each other in raw text, written as one literal: `"!" "="` is `"!="`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from evogram.grammar.rules import Item, Literal, Rule

MARKS = re.compile(r"[^\w()\[\]{}]+")
"""Words and brackets stay apart, as they show the structure."""


def with_marks_joined(rule: Rule) -> Rule:
    """Only for a grammar that allows nothing between two tokens."""
    return replace(rule, body=tuple(_joined(rule.body)))


def _joined(body: tuple[Item, ...]) -> Iterator[Item]:
    for are_marks, run in groupby(body, lambda item: bool(_mark(item))):
        items = list(run)
        yield from [Item(Literal("".join(map(_mark, items))))] if are_marks else items


def _mark(item: Item) -> str:
    once = not item.skip and not item.repeat
    text = item.symbol.text if once and isinstance(item.symbol, Literal) else ""
    return text if MARKS.fullmatch(text) else ""
