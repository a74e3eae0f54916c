"""EBNF as the W3C's XML specification writes it."""

import re
from collections.abc import Sequence

from evogram.grammar.exports.gapless import gapless
from evogram.grammar.exports.spelling import members_of, spelled_out
from evogram.grammar.notation import Layout, Names, Notation
from evogram.grammar.patterns import Chars
from evogram.grammar.regex import bracketed
from evogram.grammar.rules import Gaps, Literal, Nonterminal, Rule, Symbol

_PIECE = re.compile(r"""([ !#-\[\]-~]+)|([ -&(-\[\]-~]+)|(.)""", re.DOTALL)
"""A string has no escapes, so it holds one kind of quote at most. Readers differ on backslashes."""


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return "start ::= [^#x0-#x10FFFF]\n"
    layout = Layout(spelled_out(gapless(rules, gaps)))
    names = Names().for_rules(layout.shown, "start")

    def symbol(one: Symbol) -> str:
        if isinstance(one, Nonterminal):
            return names[one.name]
        return _string(one.text) if isinstance(one, Literal) else _set(members_of(one))

    notation = Notation(symbol, " ::= ", empty='""', wraps=False)  # some readers go by lines
    return "\n".join(notation.definitions(layout)) + "\n"


def _string(text: str) -> str:
    pieces = [
        f'"{double}"' if double else f"'{single}'" if single else _code(other)
        for double, single, other in _PIECE.findall(text)
    ]
    return pieces[0] if len(pieces) == 1 else f"({' '.join(pieces)})"


def _set(members: Chars) -> str:
    """All in codes unless all is plain, as a letter after a code would be read as its digit."""
    plain = bracketed(members, lambda char: char if char.isalnum() or char == "_" else "#")
    return plain if plain.isascii() and "#" not in plain else bracketed(members, _code)


def _code(char: str) -> str:
    return f"#x{ord(char):X}"
