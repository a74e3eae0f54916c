"""What a nonterminal is, in the words of programming languages: a statement, a call, a block.

A rule's construct is read from its marks and keywords. A rule of one nonterminal passes on that
one's constructs, so each head has a mix of them, and its role follows from the mix.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from math import fsum

from evogram.grammar.indentation import DEDENT, NEWLINE
from evogram.grammar.rules import Literal, Terminal
from evogram.grammar.tidy.draft import REPEAT, SKIP, Draft, Shape

ROUNDS = 8
WORDS = re.compile(r"[^\W\d]{2} [^\W\d]{2}")
NEARLY_ALL, MUCH = 0.85, 0.25
OPERATOR_CHARS = frozenset("+-*/%^<>=!&|~")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_ENDINGS = {";", "\n", NEWLINE, DEDENT}
_APPLIED = {"(": "call", "[": "index", "{": "call"}
_ENCLOSED = {"(": "parens", "[": "brackets", "{": "braces"}
_INFIXES = {",": "list", "=": "assignment", ":=": "assignment", ":": "pair", ".": "member"}
_WORD_OPERATORS = {"and", "or", "not", "in", "is"}
_CLASS_SORTS = {
    **dict.fromkeys(("name", "identifier", "word", "letters", "letter", "lower", "key"), "name"),
    **dict.fromkeys(("newline", "end_of_line", "close"), "ending"),
    "open": "opening",
}
_COMMANDING = {"statement", "block", "clause"}
_ACCESSING = {"name", "member", "index"}

Mix = dict[str, float]
"""The probability of each construct."""


class Roles:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._texts: dict[int, frozenset[str]] = {
            symbol: frozenset([_text(terminal)] if _text(terminal) else ())
            for symbol, terminal in draft.terminals.items()
        }
        self._leads = dict(self._texts)
        for head, own in reversed(draft.heads.items()):
            for table, fits in ((self._texts, 1), (self._leads, max(map(len, own)))):
                found = [table.get(s[0] >> 2) if 0 < len(s) <= fits else None for s in own]
                table[head] = frozenset(chain(*filter(None, found)) if all(found) else ())
        self._mixes: defaultdict[int, Mix] = defaultdict(dict)
        self._roles = {symbol: _sort(terminal) for symbol, terminal in draft.terminals.items()}
        for _ in range(ROUNDS):
            for head in reversed(draft.heads):
                self._mixes[head] = self._mix(head)
                self._roles[head] = _role(self._mixes[head])
        self._uses: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._behind: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for shape in chain.from_iterable(draft.heads.values()):
            for at, code in enumerate(shape):
                self._uses[code >> 2][self._use(shape, at)] += 1
                before = self._mark(shape[at - 1]) if at else ""
                self._behind[code >> 2][before if before.isalpha() else ""] += 1

    def of(self, symbol: int) -> str:
        """Empty if its rules have no known construct."""
        return self._roles.get(symbol, "")

    @property
    def has_operations(self) -> bool:
        return any("expression" in mix or "call" in mix for mix in self._mixes.values())

    def use(self, head: int) -> str:
        """What most of its places make it, such as arguments or a condition; or nothing."""
        is_assigned = self.of(head) == "term" and self._uses[head]["value"]
        return "value" if is_assigned else _majority(self._uses[head])

    def item(self, head: int) -> str:
        """The role of what a list holds."""
        children = [code >> 2 for shape in self._draft.heads[head] for code in shape]
        roles = Counter(
            role for role in map(self.of, children) if role not in ("", "list", "opening", "ending")
        )
        return max(roles, key=roles.__getitem__, default="")

    def qualifiers(self, head: int) -> Iterator[str]:
        """What tells it from others: the keyword that it mostly begins with, or comes after."""
        own: defaultdict[str, float] = defaultdict(float)
        for shape, odds in self._draft.heads[head].items():
            own[self.keyword(shape)] += odds.weight
        return filter(None, [_majority(own), _majority(self._behind[head])])

    def _mix(self, head: int) -> Mix:
        """Half by probability and half by count: a name should also fit the rarer rules."""
        mix: Mix = {}
        own = self._draft.heads[head]
        for shape, odds in own.items():
            if len(shape) == 1 and shape[0] >= 0 and not shape[0] & REPEAT:
                shares = self._mixes[shape[0] >> 2]
            else:
                shares = {self._construct(shape): 1.0} if shape else {}
            for construct, share in shares.items():
                mix[construct] = mix.get(construct, 0) + (odds.weight + 1 / len(own)) / 2 * share
        return mix

    def _construct(self, shape: Shape) -> str:
        roles = [self.of(code >> 2) for code in shape]
        if len(shape) == 1:
            return roles[0] if not shape[0] & REPEAT else _several(roles[0])
        first, last = (self._mark(code) for code in (shape[0], shape[-1]))
        opener = _CLOSERS.get(last) or next((k for k, v in _ENCLOSED.items() if v == roles[-1]), "")
        if last in _ENDINGS or roles[-1] == "ending":
            return "statement"
        if any(WORDS.search(self._mark(code)) for code in shape):
            return "message"
        if self.keyword(shape):
            is_whole = self._is_word(shape[-1]) or not _COMMANDING.isdisjoint(roles[1:])
            return "statement" if is_whole else "clause"
        if opener and first == opener:
            is_block = opener == "{" and _COMMANDING.intersection(roles)
            return "block" if is_block else _ENCLOSED[opener]
        marks = list(self._outer_marks(shape))
        infix = next((_INFIXES[m] for m in _INFIXES if frozenset([m]) in marks), "")
        if infix and (infix != "member" or not opener):
            return infix
        if any(map(are_operators, marks)):
            return "expression"
        if are_operators(self._texts.get(shape[0] >> 2, frozenset())):
            return "unary_expression"
        if opener:
            return "statement" if _COMMANDING.intersection(roles) else _APPLIED[opener]
        if {"statement", "block"}.intersection(roles):
            return "statement" if marks or "clause" in roles else "block"
        if roles[0] == "clause":
            return "clause"
        needed = [role for role, code in zip(roles, shape, strict=True) if not code & SKIP]
        return needed[0] if len(needed) == 1 else ""

    def _outer_marks(self, shape: Shape) -> Iterator[frozenset[str]]:
        """The signs and keywords that join its parts, outside brackets."""
        depth = 0
        for at, code in enumerate(shape):
            mark = self._mark(code)
            if at and not depth and (leads := self._leads.get(code >> 2)):
                is_spare = code & SKIP and leads <= _INFIXES.keys() - {","}
                yield from () if is_spare else [leads]
            depth += (mark in _ENCLOSED) - (mark in _CLOSERS)

    def _use(self, shape: Shape, at: int) -> str:
        role = self.of(shape[at] >> 2)
        before = self._mark(shape[at - 1]) if at else ""
        after = self._mark(shape[at + 1]) if at + 1 < len(shape) else ""
        if (before, after) == ("(", ")") and at > 1 and not self._is_word(shape[at - 2]):
            names = self._draft.children(shape[at] >> 2) if shape[at] >= 0 else ()
            only_names = role in ("list", "name") and {*map(self.of, names)} <= {"name", "list", ""}
            return "parameters" if only_names and self.keyword(shape) else "arguments"
        if role in ("statement", "block", "message"):
            return ""
        if before.lower() in ("if", "elif", "elseif", "while", "until", "where", "when"):
            return "condition"
        if (before, after) == ("[", "]") and at > 1:
            return "subscript"
        if before in ("=", ":=", ":") and at > 1:
            return "value"
        return {"=": "target", ":=": "target", ":": "key"}.get(after, "") if not at else ""

    def _mark(self, code: int) -> str:
        texts = self._texts.get(code >> 2, frozenset())
        return next(iter(texts)) if len(texts) == 1 else ""

    def _is_word(self, code: int) -> bool:
        return self._mark(code)[:1].isalpha()

    def keyword(self, shape: Shape) -> str:
        """The word that it begins with, perhaps behind a sign such as `#` or `@`."""
        if len(shape) < 2:
            return ""
        signed = shape[0] < 0 and self.of(shape[0] >> 2) in ("", "opening")
        signed &= self._mark(shape[0]) not in _ENCLOSED
        word = next(map(self._mark, filter(self._is_word, shape[: 1 + signed])), "")
        return "" if word.lower() in _WORD_OPERATORS else word


def are_operators(texts: frozenset[str]) -> bool:
    """Most are made of the usual signs, or are the usual words."""
    usual = (t.lower() in _WORD_OPERATORS or OPERATOR_CHARS.issuperset(t or " ") for t in texts)
    return 2 * sum(usual) > len(texts)


def _text(terminal: Terminal) -> str:
    """A literal's or, for a class that is one keyword in any case, its usual spelling."""
    if isinstance(terminal, Literal):
        return terminal.text.strip(" ")
    return terminal.name if terminal.name.isupper() and terminal.usual else ""


def _sort(terminal: Terminal) -> str:
    if isinstance(terminal, Literal) or _text(terminal):
        return "keyword" if _text(terminal)[:1].isalpha() else ""
    return _CLASS_SORTS.get(terminal.name.lower(), "literal")


def _majority(votes: Mapping[str, float]) -> str:
    return next((k for k, v in votes.items() if round(2 * v - fsum(votes.values()), 6) > 0), "")


def _several(role: str) -> str:
    return "block" if role in _COMMANDING else "list"


def _role(mix: Mix) -> str:
    def share(*constructs: str) -> float:
        return round(fsum(mix.get(one, 0) for one in constructs) / (sum(mix.values()) or 1), 6)

    if main := next((one for one in sorted(mix) if one and share(one) >= NEARLY_ALL), ""):
        return main
    for construct in ("message", "block"):
        if share(construct) >= MUCH:
            return construct
    if share(*_COMMANDING) >= MUCH:
        return "statement"
    if share("") > 1 - MUCH or not mix:
        return ""
    if share("list") >= MUCH:
        return "list"
    if share(*_ACCESSING) >= NEARLY_ALL:
        return "variable"
    if share("literal", "keyword") >= NEARLY_ALL:
        return "literal"
    if share("assignment", "pair") >= MUCH:
        return "entry"
    return "expression" if share("expression") else "term"
