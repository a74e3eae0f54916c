"""Names for nonterminals, taken from what their rules contain and where they are used."""

import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import chain, count, islice, pairwise, permutations

from evogram.grammar.notation import Names, identifier
from evogram.grammar.rules import Literal, Terminal
from evogram.grammar.tidy.draft import REPEAT, START, Draft, Shape
from evogram.grammar.tidy.roles import OPERATOR_CHARS, Roles, are_operators

LONGEST_STEM = 16
MOST_STEMS = 8
MOST_ROLES = 1000  # heads
LARGEST_GROUP, MOST_WORDS = 7, 2
"""The symbols, and the words to choose from, in what is still written in parentheses."""
_BRACKETS = {
    "()": "parens",
    "[]": "brackets",
    "{}": "braces",
    "<>": "tag",
    '""': "quoted",
    "''": "quoted",
}
_INFIXES = {":": "pair", "=": "assignment", ":=": "assignment", ",": "list", ";": "sequence"}
_MARKS = {".": "dot", "-": "dash", "/": "slash", "\\": "escape", "#": "hash", "@": "at"}
_MARKS |= {"*": "star", "|": "bar", "\n": "newline", "\r": "newline", "\t": "tab"}
_MARKS |= {"(": "parens", ")": "parens", "[": "brackets", "]": "brackets"}
_MARKS |= {"{": "braces", "}": "braces"}
_ROLE_NAMES = {"name": "identifier", "ending": "line_end"}
_OPERANDS = ("term", "factor", "operand")
_LEVELS = ("expression", *_OPERANDS)
_COMPARISONS = frozenset(["<", ">", "=", "<=", ">=", "==", "!=", "<>", "~="])


def small_heads(draft: Draft) -> set[int]:
    """Those that are used once and are quicker to read than to look up."""
    uses, sizes = draft.uses(), dict[int, int]()
    words = {(symbol << 2,) for symbol, one in draft.terminals.items() if _stem(one)}
    for head, own in reversed(draft.heads.items()):
        size = sum(sizes.get(code >> 2, 1) for shape in own for code in shape)
        choice = sum(shape in words for shape in own) <= MOST_WORDS and max(map(len, own)) <= 2
        if uses[head] == 1 and (len(own) == 1 or choice) and size <= LARGEST_GROUP:
            sizes[head] = size
    return {head for head in sizes if not draft.is_fixed(head)}


def content_names(draft: Draft, groups: Container[int]) -> dict[int, str]:
    """`groups` says which heads without a kept name are written inside their user."""
    taken, namer = Names(draft.kept.values()), _Namer(draft)
    names = {head: name for head, name in draft.kept.items() if head in draft.heads}
    if START not in names:
        names[START] = taken.fresh("start")
    for head in namer.by_claim():
        if head not in names and head not in groups:
            names[head] = taken.first_free(namer.ideas(head))
    owners: dict[int, str] = {}
    for head in draft.heads:
        if head not in names:
            names[head] = taken.fresh(f"_{owners[head]}_part")
        owner = owners[head] if names[head][:1] == "_" and head else names[head]
        for child in draft.children(head):
            owners.setdefault(child, owner)
    return names


class _Namer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._choices: dict[int, list[str]] = {}
        self._texts = {s: t.text for s, t in draft.terminals.items() if isinstance(t, Literal)}
        self._stems = {s: stem for s, t in draft.terminals.items() if (stem := _stem(t))}
        """One word for each symbol that has any: for a head, the likeliest first one."""
        self._stems |= {head: identifier(name) for head, name in draft.kept.items()}
        for head in reversed(draft.heads):  # a child's is then known, unless it is recursive
            if stem := next(self._stems_in(head), ""):
                self._stems.setdefault(head, stem)

    @cached_property
    def _roles(self) -> Roles | None:
        """Only a language with names or numbers, and with signs, is like a program."""
        has_classes = len(self._texts) < len(self._draft.terminals)
        has_signs = any(
            text.strip() and not text.strip().isalnum() for text in self._texts.values()
        )
        is_small = len(self._draft.heads) <= MOST_ROLES
        return Roles(self._draft) if has_classes and has_signs and is_small else None

    def by_claim(self) -> list[int]:
        """Of the heads of one role, the most used gets its plain name."""
        uses, roles = self._draft.uses(), self._roles
        return sorted(self._draft.heads, key=lambda head: -uses[head] if roles else 0)

    def ideas(self, head: int) -> Iterator[str]:
        """At least one name, the best first."""
        shapes = self._shapes(head)
        stems = list(dict.fromkeys(islice(self._stems_in(head), MOST_STEMS)))
        if texts := self._choice(head):
            yield from self._by_position(head, texts)
            yield from _by_texts(texts)
            yield from self._by_spelling(shapes)
            yield from [f"{stem}_word" for stem in stems] or ["word"]
            return
        if self._roles and (self._roles.of(head) or self._roles.use(head)):
            yield from self._by_role(head, shapes, self._roles)
        yield from self._by_brackets(shapes)
        yield from self._by_list(head, shapes)
        yield from self._by_infix(shapes)
        yield from self._by_keyword(shapes)
        yield from self._by_atoms(head, shapes)
        yield from self._by_spelling(shapes)
        marks = (self._spoken(code) for shape in shapes for code in shape if code < 0)
        words = list(dict.fromkeys([*stems, *filter(None, marks)]))[:MOST_STEMS]
        behind = map(_stem, map(Literal, self._roles.qualifiers(head) if self._roles else ()))
        yield from (f"{word}_clause" for word in behind if word)
        yield from [f"{word}_phrase" for word in words] or ["item"]
        yield from map("_".join, permutations(words, 2))

    def _by_role(self, head: int, shapes: list[Shape], roles: Roles) -> Iterator[str]:
        """Without end: a number says more than a word that the rule happens to have."""
        role, use = roles.of(head), roles.use(head)
        words = [stem for word in roles.qualifiers(head) if (stem := _stem(Literal(word)))]
        if role in ("statement", "clause", "message") and len({*map(roles.keyword, shapes)}) == 1:
            yield from (f"{word}_{role}" for word in words[:1])
        if role in ("expression", "term"):
            yield from filter(_LEVELS.__contains__, self._by_list(head, shapes))
            yield from _OPERANDS if head in self._operands else ()
        yield from [use] if use else []
        if role == "list" and (item := roles.item(head)):
            role = f"{item}_list"
        elif role == "term" and not roles.has_operations:
            role = "value"
        yield (role := _ROLE_NAMES.get(role, role or use))
        yield from (f"{word}_{role}" for word in words if word not in role)
        yield from (f"{role}_{number}" for number in count(2))

    def _by_position(self, head: int, texts: list[str]) -> Iterator[str]:
        """Operators are told apart by whether an operand comes before them."""
        if self._roles and are_operators(frozenset(map(str.strip, texts))):
            shapes = chain.from_iterable(self._draft.heads.values())
            places = [(s, at) for s in shapes for at, code in enumerate(s) if code >> 2 == head]
            if all(not at and len(s) > 1 for s, at in places) and head not in self._separators:
                yield "unary_operator"
            yield from ["comparison"] * _COMPARISONS.issuperset(map(str.strip, texts))
            yield from ("operator", "binary_operator")

    @cached_property
    def _separators(self) -> set[int]:
        pairs = (pair for own in self._draft.heads.values() for s in own for pair in pairwise(s))
        steps = (step for _, rest in pairs if rest & 3 for step in self._shapes(rest >> 2))
        return {step[0] >> 2 for step in steps}

    def _shapes(self, head: int) -> list[Shape]:
        return [shape for shape in self._draft.heads.get(head, ()) if shape]

    def _stems_in(self, head: int) -> Iterator[str]:
        """Those of its symbols, from the likeliest rule on."""
        own = self._draft.heads[head]
        likeliest = sorted(own, key=lambda shape: -round(own[shape].weight, 6))
        return filter(None, (self._stems.get(code >> 2) for shape in likeliest for code in shape))

    def _text(self, code: int) -> str:
        return self._texts.get(code >> 2, "")

    def _choice(self, symbol: int) -> list[str]:
        """The texts of a literal, of a choice among literals, or of a head made of operators."""
        if symbol not in self._choices:
            shapes = self._shapes(symbol) or [(symbol << 2,)]
            parts = (self._shapes(code >> 2) or [(code,)] for shape in shapes for code in shape)
            texts = [self._text(code) for part in parts for shape in part for code in shape]
            single = all(len(shape) == 1 and self._text(shape[0]) for shape in shapes)
            self._choices[symbol] = texts if single or _are_operators(texts) else []
        return self._choices[symbol]

    def _is_operator(self, code: int) -> bool:
        return are_operators(frozenset(map(str.strip, self._choice(code >> 2))))

    def _enclosure(self, shape: Shape) -> str | None:
        ends = self._text(shape[0])[:1] + self._text(shape[-1])[-1:]
        return _BRACKETS.get(ends) if len(shape) > 1 else None

    def _by_brackets(self, shapes: list[Shape]) -> Iterator[str]:
        kinds = [kind for kind in map(self._enclosure, shapes) if kind]
        if shapes and len(kinds) == len(shapes):
            yield (kind := kinds[0] if len(set(kinds)) == 1 else "group")
            yield from (f"{self._stems[c >> 2]}_{kind}" for c in shapes[0] if c >> 2 in self._stems)

    def _separator(self, element: int, rest: int) -> int | None:
        """The separator in `x (sep x)*` or `x (sep x)?`, given these two items."""
        steps = self._shapes(rest >> 2) if rest & 3 else []
        joins = steps and all(step[1:] == (element,) for step in steps)
        return steps[0][0] if joins else None

    def _operands_in(self, shapes: Iterable[Shape]) -> Iterator[int]:
        """The symbols that stand as `x` in `x (operator x)*`."""
        for element, rest in chain.from_iterable(map(pairwise, shapes)):
            if (mark := self._separator(element, rest)) is not None and self._is_operator(mark):
                yield element >> 2

    @cached_property
    def _operands(self) -> set[int]:
        return set(self._operands_in(chain.from_iterable(self._draft.heads.values())))

    def _by_list(self, head: int, shapes: list[Shape]) -> Iterator[str]:
        if any(operand > START for operand in self._operands_in(shapes)):
            yield from _OPERANDS if head in self._operands else ["expression"]
        if len(shapes) != 1 or not (shape := shapes[0])[-1] & REPEAT:
            return
        if len(shape) == 1 or (len(shape) == 2 and self._separator(*shape) is not None):
            inner = self._shapes(element := shape[0] >> 2)
            kinds = chain(self._by_brackets(inner), self._by_infix(inner))
            kind = next(kinds, None) or self._stems.get(element)
            yield f"{kind}_list" if kind else "list"

    def _by_infix(self, shapes: list[Shape]) -> Iterator[str]:
        infixes = [s[1] for s in shapes if len(s) == 3 and not s[0] & 3 and not self._enclosure(s)]
        named = {_INFIXES.get(self._text(code).strip(), "") for code in infixes}
        if len(infixes) == len(shapes) and len(named) == 1:
            yield from filter(None, named)
        marks = [mark.strip() for code in infixes for mark in self._choice(code >> 2)]
        if _are_operators(marks) and marks != ["="]:
            yield "condition" if _COMPARISONS.issuperset(marks) else "expression"

    def _by_keyword(self, shapes: list[Shape]) -> Iterator[str]:
        leads = [shape[0] >> 2 for shape in shapes if len(shape) > 1 and not shape[0] & 3]
        keywords = [self._stems[s] for s in leads if s in self._texts and s in self._stems]
        if len(keywords) == len(shapes) and len(set(keywords)) == 1:
            yield f"{keywords[0]}_clause"
        elif len(set(keywords)) > 1 and 2 * len(keywords) >= len(shapes) > 2:
            yield "statement"

    def _by_atoms(self, head: int, shapes: list[Shape]) -> Iterator[str]:
        classes = any(len(s) == 1 and s[0] < 0 and not self._text(s[0]) for s in shapes)
        kinds = set(map(self._enclosure, shapes)) - {None}
        if head in self._operands or (len(shapes) > 1 and kinds == {"parens"}):
            yield from _OPERANDS
        if len(shapes) > 1 and (classes or kinds):
            yield "value"

    def _by_spelling(self, shapes: list[Shape]) -> Iterator[str]:
        """`dot_number` for one short rule, and `left_or_right` for two that begin with words."""
        if len(shapes) == 1 and len(shapes[0]) == 2 and max(shapes[0]) < 0:
            parts, between = [self._spoken(code) for code in shapes[0]], "_"
        elif len(shapes) == 2 and all(shape[0] < 0 for shape in shapes):
            parts, between = [self._spoken(shape[0]) for shape in shapes], "_or_"
        else:
            return
        if len(set(parts)) == 2 and all(parts):
            yield between.join(parts)

    def _spoken(self, code: int) -> str:
        """A terminal's stem, or a word for its mark."""
        mark = self._text(code).strip() or self._text(code)[:1]
        if code >> 2 in self._stems or len(mark) != 1 or mark.isalnum():
            return self._stems.get(code >> 2, "")
        return _MARKS.get(mark) or identifier(unicodedata.name(mark, "")).partition("_")[0]


def _stem(terminal: Terminal) -> str:
    written = terminal.text if isinstance(terminal, Literal) else terminal.name
    stem = identifier(written)[:LONGEST_STEM].strip("_")
    return stem if stem[:1].isalpha() else ""


def _are_operators(texts: list[str]) -> bool:
    marks = [text.strip() for text in texts]
    return bool(marks) and all(marks) and OPERATOR_CHARS.issuperset("".join(marks))


def _by_texts(texts: list[str]) -> Iterator[str]:
    """The usual names for a choice among these literals."""
    joined = "".join(texts)
    if joined.isdigit():
        yield "digit" if len(joined) == len(texts) else "number"
    elif joined.isalpha() and len(joined) == len(texts):
        yield "letter"
    elif joined.isspace():
        yield "space"
    elif sorted(map(str.lower, texts)) == ["false", "true"]:
        yield "boolean"
    elif not any(map(str.isalnum, joined)):
        yield from ["comparison"] * _COMPARISONS.issuperset(map(str.strip, texts))
        yield "operator" if _are_operators(texts) else "mark"
