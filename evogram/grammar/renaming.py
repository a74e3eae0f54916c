"""New names for rules and token classes. The language and the probabilities stay."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from evogram.errors import EvogramError
from evogram.grammar.analysis.pruning import replaced
from evogram.grammar.notation import class_names
from evogram.grammar.rules import Nonterminal, Rule, Symbol, TokenClass

NAME = re.compile("[A-Za-z][0-9A-Za-z]*(?:_[0-9A-Za-z]+)*")


def renamed(rules: Sequence[Rule], names: Mapping[str, str]) -> tuple[Rule, ...]:
    """`names` are keyed as the grammar prints: rules in lower case, and classes in capitals."""
    symbols: dict[str, Nonterminal | TokenClass] = {
        rule.head: Nonterminal(rule.head) for rule in rules
    }
    symbols |= {name: one for one, name in class_names(rules).items()}
    taken = {name for name in symbols if name not in names}
    table: dict[Symbol, Symbol | None] = {}
    for old, new in names.items():
        if old not in symbols:
            guesses = get_close_matches(old, symbols, 1) or {old.upper()} & symbols.keys()
            hint = "".join(f"; did you mean '{guess}'?" for guess in guesses)
            raise EvogramError(f"the grammar has no rule or class named '{old}'{hint}")
        if not NAME.fullmatch(new):
            raise EvogramError(f"'{new}' is no name: use letters, then also digits and underscores")
        symbol = symbols[old]
        printed = new.lower() if isinstance(symbol, Nonterminal) else new.upper()
        if printed in taken:
            raise EvogramError(f"'{old}' cannot be named '{new}': another has that name")
        taken.add(printed)
        table[symbol] = replace(symbol, name=new.lower())
    heads = {old: new.lower() for old, new in names.items() if Nonterminal(old) in table}
    return tuple(replace(r, head=heads.get(r.head, r.head)) for r in replaced(rules, table))
