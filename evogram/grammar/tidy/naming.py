"""Names for nonterminals, taken from what their rules contain."""

from __future__ import annotations

import typing
from collections import Counter

from evogram.grammar.notation import Names, identifier
from evogram.grammar.rules import Literal
from evogram.grammar.tidy.draft import REPEAT, START, Draft, Shape

LONGEST_STEM = 16
LARGEST_GROUP = 6
"""Items in all the rules of a nonterminal that is still written in parentheses."""
_BRACKETS = {
    "()": "parens",
    "[]": "brackets",
    "{}": "braces",
    "<>": "tag",
    '""': "quoted",
    "''": "quoted",
}
_INFIXES = {":": "pair", "=": "assignment", ":=": "assignment", ",": "list", ";": "sequence"}
_OPERATOR_CHARS = frozenset("+-*/%^<>=!&|~")


def content_names(draft: Draft, groups: typing.Literal["none", "small", "all"]) -> dict[int, str]:
    """`groups` says which heads without a kept name are written inside their user."""
    taken, namer, uses = Names(draft.kept.values()), _Namer(draft), draft.uses()
    names = {head: name for head, name in draft.kept.items() if head in draft.heads}
    if START not in names:
        names[START] = taken.fresh("start")
    owners: dict[int, str] = {}
    for head in draft.heads:
        if head not in names:
            small = groups == "small" and uses[head] == 1 and namer.is_small(head)
            group = small or groups == "all"
            names[head] = taken.fresh(f"_{owners[head]}_part" if group else namer.name(head))
        for child in draft.children(head):
            owners.setdefault(
                child, owners[head] if names[head][:1] == "_" and head else names[head]
            )
    return names


class _Namer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._texts = {s: t.text for s, t in draft.terminals.items() if isinstance(t, Literal)}
        self._stems = {
            symbol: identifier(t.text if isinstance(t, Literal) else t.name)[:LONGEST_STEM].strip(
                "_"
            )
            for symbol, t in draft.terminals.items()
        }
        self._stems = {s: stem for s, stem in self._stems.items() if stem[:1].isalpha()}
        self._stems |= {head: identifier(name) for head, name in draft.kept.items()}
        self._names: dict[int, str] = {}
        for head in reversed(draft.heads):  # a child's name is then known, unless it is recursive
            self._names[head] = self._describe(head)

    def name(self, head: int) -> str:
        return self._names[head]

    def is_small(self, head: int) -> bool:
        own = self._draft.heads[head]
        words = [s for s in own if len(s) == 1 and s[0] < 0 and s[0] >> 2 in self._stems]
        if len(own) > 1 and (words or max(map(len, own)) > 2):  # a class of words deserves a name
            return False
        return sum(map(len, own)) <= LARGEST_GROUP

    def _describe(self, head: int) -> str:
        own = self._draft.heads[head]
        shapes = [shape for shape in own if shape]
        likeliest = sorted(shapes, key=lambda shape: -round(own[shape].weight, 6))
        stems = (self._stems.get(code >> 2) for shape in likeliest for code in shape)
        stem = next(filter(None, stems), "")
        if stem and head not in self._stems:
            self._stems[head] = stem
        if all(len(shape) == 1 and shape[0] >> 2 in self._texts for shape in shapes):
            return _word_class([self._texts[shape[0] >> 2] for shape in shapes], stem)
        return (
            self._by_brackets(shapes)
            or self._by_keyword(shapes)
            or self._by_list(shapes)
            or self._by_infix(shapes)
            or self._by_atoms(shapes)
            or (f"{stem}_phrase" if stem else "item")
        )

    def _text(self, code: int) -> str:
        return self._texts.get(code >> 2, "")

    def _enclosure(self, shape: Shape) -> str | None:
        ends = self._text(shape[0])[:1] + self._text(shape[-1])[-1:]
        return _BRACKETS.get(ends) if len(shape) > 1 else None

    def _by_brackets(self, shapes: list[Shape]) -> str | None:
        kinds = set(map(self._enclosure, shapes))
        return None if None in kinds else kinds.pop() if len(kinds) == 1 else "group"

    def _by_keyword(self, shapes: list[Shape]) -> str | None:
        leads = [shape[0] >> 2 for shape in shapes if len(shape) > 1]
        keywords = Counter(self._stems[s] for s in leads if s in self._texts and s in self._stems)
        if keywords.total() == len(shapes) and len(keywords) == 1:
            return f"{next(iter(keywords))}_clause"
        return "statement" if len(keywords) > 1 and 2 * keywords.total() >= len(shapes) else None

    def _by_list(self, shapes: list[Shape]) -> str | None:
        shape = shapes[0]
        repeated = [code >> 2 for code in shape if code & REPEAT]
        if len(shapes) > 1 or len(shape) > 2 or len(repeated) != 1:
            return None
        element = next((code >> 2 for code in shape if not code & REPEAT), repeated[0])
        steps = list(self._draft.heads.get(repeated[0], ()))
        if len(shape) == 2:
            if not steps or not all(element << 2 in step for step in steps):
                return None
            if any(self._is_operator(code) for step in steps for code in step):
                return "expression"
        name = self._names.get(element) or self._stems.get(element)
        return f"{name.removesuffix('_list')}_list" if name else "list"

    def _is_operator(self, code: int) -> bool:
        text = self._text(code)
        return self._names.get(code >> 2) == "operator" or (
            bool(text) and {*text} <= _OPERATOR_CHARS
        )

    def _by_infix(self, shapes: list[Shape]) -> str | None:
        infixes = [
            shape[1]
            for shape in shapes
            if len(shape) >= 3 and not shape[0] & REPEAT and not self._enclosure(shape)
        ]
        named = {_INFIXES.get(self._text(code)) for code in infixes}
        if len(named) == 1 and None not in named and len(infixes) == len(shapes):
            return named.pop()
        return "expression" if any(map(self._is_operator, infixes)) else None

    def _by_atoms(self, shapes: list[Shape]) -> str | None:
        classes = [s[0] >> 2 for s in shapes if len(s) == 1 and s[0] < 0 and not self._text(s[0])]
        kinds = set(map(self._enclosure, shapes)) - {None}
        if len(shapes) > 1 and kinds == {"parens"}:
            return "term"
        return "value" if len(shapes) > 1 and (classes or kinds) else None


def _word_class(texts: list[str], stem: str) -> str:
    """The name for a choice among literals."""
    joined = "".join(texts)
    if joined.isdigit():
        return "digit" if len(joined) == len(texts) else "number"
    if joined.isalpha() and len(joined) == len(texts):
        return "letter"
    if joined.isspace():
        return "space"
    if not any(map(str.isalnum, joined)):
        return "operator" if set(joined) <= _OPERATOR_CHARS else "mark"
    return f"{stem}_word" if stem else "word"
