"""The grammar as a value: accept, parse, sample, tidy, save and export."""

from evogram.grammar.exports import FORMATS
from evogram.grammar.lark_file import read_lark
from evogram.grammar.parsing.rejection import Rejection
from evogram.grammar.rules import (
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    Terminal,
    TokenClass,
)
from evogram.grammar.value import Grammar, readable

__all__ = [
    "FORMATS",
    "Gaps",
    "Grammar",
    "Item",
    "Literal",
    "Nonterminal",
    "Rejection",
    "Rule",
    "Symbol",
    "Terminal",
    "TokenClass",
    "read_lark",
    "readable",
]
