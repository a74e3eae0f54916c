"""The grammar dictionary of The Fuzzing Book, as JSON."""

import json
from collections.abc import Sequence

from evogram.grammar.exports.bnf import Bnf, over_characters
from evogram.grammar.rules import Gaps, Literal, Nonterminal, Rule

_LESS_THAN = "<less-than>"
"""A `<` in a text could be read as the start of a nonterminal. No other name has a dash."""


def write(rules: Sequence[Rule], gaps: Gaps | None, wanted: str) -> str:
    productions = Bnf(over_characters(rules, gaps, wanted)).productions()
    grammar = {"<start>": ["<start-rule>"]}  # its parsers want a start with one expansion
    for head, bodies in productions.items():
        expansions = ("".join(map(_symbol, body)) for body in bodies)
        grammar[_symbol(Nonterminal(head))] = list(dict.fromkeys(expansions))
    if any(_LESS_THAN in expansion for own in grammar.values() for expansion in own):
        grammar[_LESS_THAN] = ["<"]
    rows = (f" {json.dumps(head)}: {json.dumps(own)}" for head, own in grammar.items())
    return "{\n" + ",\n".join(rows) + "\n}\n"


def _symbol(symbol: Nonterminal | Literal) -> str:
    if isinstance(symbol, Literal):
        return symbol.text.replace("<", _LESS_THAN)
    return "<start-rule>" if symbol.name == "start" else f"<{symbol.name}>"
