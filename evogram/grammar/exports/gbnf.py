"""GBNF, with which llama.cpp, xgrammar and llguidance constrain what a language model writes.

llguidance makes each rule that is not recursive into one token, and reads tokens greedily. So
tokens that could run on into what follows are split up, and other rules made to look recursive.
"""

from collections.abc import Sequence
from string import hexdigits

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import items_of, names_in, pruned, terminals_of
from evogram.grammar.exports.gapless import Spacing, gapless
from evogram.grammar.exports.greedy import following_chars, overrunning
from evogram.grammar.exports.spelling import members_of, spelled_out, split_into_characters
from evogram.grammar.exports.top_down import top_down
from evogram.grammar.notation import Layout, Names, Notation
from evogram.grammar.patterns import SURROGATES, Chars
from evogram.grammar.regex import bracketed
from evogram.grammar.rules import (
    BETWEEN_WORDS,
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    Terminal,
    TokenClass,
)

_NO_CHARACTER = "[^\\x00-\U0010ffff]"
_NAMED = {"\n": r"\n", "\t": r"\t", "\r": r"\r", '"': r"\"", "\\": r"\\"}


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    rules = pruned(gapless(top_down(rules), gaps, Spacing.PLAIN), ~SURROGATES)
    if not rules:
        return f"root ::= {_NO_CHARACTER}\n"
    rules = top_down(rules if gaps == BETWEEN_WORDS else _with_safe_tokens(rules))
    never = Names(rule.head for rule in rules).fresh("never")
    marks = [Rule(head, (Item(Nonterminal(never)),)) for head in _mistaken_for_tokens(rules)]
    layout = Layout(spelled_out([*rules, *marks], kept=_single_characters(rules)))
    # llguidance takes a file with a rule named `start` for one in Lark's notation.
    names = Names(["start"]).for_rules([*layout.shown, never], "root")

    def symbol(one: Symbol) -> str:
        if isinstance(one, Nonterminal):
            return names[one.name].replace("_", "-")
        return _string(one.text) if isinstance(one, Literal) else _set(members_of(one))

    lines = Notation(symbol, " ::= ", empty='""', enclosure=("( ", " )")).definitions(layout)
    ending = f"{symbol(Nonterminal(never))} ::= {_NO_CHARACTER} {symbol(Nonterminal(never))}"
    return "\n".join(lines + [ending] * bool(marks)) + "\n"


def _single_characters(rules: Sequence[Rule]) -> set[Terminal]:
    """The sets of characters that spelling out has left."""
    return {t for t in terminals_of(rules) if isinstance(t, TokenClass) and not t.name}


def _with_safe_tokens(rules: Sequence[Rule]) -> Sequence[Rule]:
    while long := overrunning(following_chars(Plain(rules))):
        rules = split_into_characters(spelled_out(rules, set(terminals_of(rules)) - long), long)
    return rules


def _mistaken_for_tokens(rules: Sequence[Rule]) -> list[str]:
    """The innermost rules that lead to no recursion, other than plain lists of tokens."""
    layout, lists, found = Layout(rules), set[str](), []
    finite: set[str] = set()
    waiting = dict(list(layout.grouped.items())[1:])
    while ready := [h for h, own in waiting.items() if finite.issuperset(names_in(items_of(own)))]:
        for head in ready:
            own = waiting.pop(head)
            alone = all(len(r.body) == 1 and r.body[0] == Item(r.body[0].symbol) for r in own)
            if alone and lists.issuperset(names_in(items_of(own))):
                lists.add(head)
            if head in lists or head in layout.inlined:
                finite.add(head)
            else:
                found.append(head)
    return found


def _string(text: str) -> str:
    return '"' + "".join(map(_Escaper('"'), text)) + '"'


def _set(members: Chars) -> str:
    """No surrogate is named, as they are no characters."""
    members = members | SURROGATES if len(~members) < len(members) else members
    return bracketed(members, _Escaper("[]^-&~"))


class _Escaper:
    """Writes characters in turn, in the only ways that all three engines read alike.

    xgrammar takes every hexadecimal digit after `\\x`; llguidance drops the zeros after `\\u`.
    """

    def __init__(self, special: str) -> None:
        self._special, self._last = special, ""

    def __call__(self, char: str) -> str:
        code, runs_on = ord(char), self._last.startswith("\\x") and char in hexdigits
        plain = char.isprintable() and char not in self._special and not runs_on
        if char in _NAMED and (char != '"' or not plain):
            self._last = _NAMED[char]
        elif not plain and code < 0x100:
            self._last = f"\\x{code:02x}"
        else:
            self._last = f"\\u{code:04x}" if not plain and 0x1000 <= code <= 0xFFFF else char
        return self._last
