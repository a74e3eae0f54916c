"""Literals that always follow each other in raw text, written as one: `"!" "="` is `"!="`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from evogram.grammar.rules import Item, Literal, Rule

BRACKETS = frozenset("()[]{}")
"""These stay apart, as they show the structure."""


def with_literals_joined(rule: Rule) -> Rule:
    """Only for a grammar that allows nothing between two tokens."""
    return replace(rule, body=tuple(_joined(rule.body)))


def _joined(body: tuple[Item, ...]) -> Iterator[Item]:
    for are_fixed, run in groupby(body, lambda item: bool(_fixed_text(item))):
        items = list(run)
        yield from [Item(Literal("".join(map(_fixed_text, items))))] if are_fixed else items


def _fixed_text(item: Item) -> str:
    once = not item.skip and not item.repeat
    text = item.symbol.text if once and isinstance(item.symbol, Literal) else ""
    return text if BRACKETS.isdisjoint(text) else ""
