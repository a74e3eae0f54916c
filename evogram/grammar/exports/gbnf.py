"""GBNF, with which llama.cpp constrains what a language model writes."""

from __future__ import annotations

from collections.abc import Sequence

from evogram.grammar.exports.gapless import gapless
from evogram.grammar.exports.spelling import members_of, spelled_out
from evogram.grammar.exports.top_down import top_down
from evogram.grammar.notation import Layout, Names, Notation
from evogram.grammar.regex import bracketed, escape, quoted
from evogram.grammar.rules import Gaps, Literal, Nonterminal, Rule, Symbol


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return "root ::= [^\\x00-\\U0010ffff]\n"
    layout = Layout(top_down(spelled_out(gapless(rules, gaps))))
    names = Names().for_rules(layout.shown, "root")

    def symbol(one: Symbol) -> str:
        if isinstance(one, Nonterminal):
            return names[one.name].replace("_", "-")
        return quoted(one.text) if isinstance(one, Literal) else bracketed(members_of(one), _member)

    notation = Notation(symbol, " ::= ", empty='""', enclosure=("( ", " )"))
    return "\n".join(notation.definitions(layout)) + "\n"


def _member(char: str) -> str:
    return f"\\x{ord(char):02x}" if char in "\\[]^-" else escape(char)
