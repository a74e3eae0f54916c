"""Between the `Grammar` that users see and the numbered rules that the search works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, Rules
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.grammar.analysis.empty_rules import without_empty
from evogram.grammar.analysis.pruning import nullable_names
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Symbol, Terminal
from evogram.lexical.lexicon import Lexicon

MOST_NAMES = FIRST_CLASS // 2


def to_grammar(rules: Rules, lexicon: Lexicon, names: Sequence[str] = ()) -> Grammar:
    """`names` are those of the first nonterminals."""

    def name(symbol: int) -> str:
        return names[symbol - START] if symbol - START < len(names) else f"new{symbol}_"

    @cache
    def item(symbol: int, skip: float, again: float) -> Item:
        meant = Nonterminal(name(symbol)) if symbol < FIRST_CLASS else lexicon.terminal(symbol)
        if isinstance(meant, Literal) and meant.text in lexicon.stood_for:
            meant = Nonterminal(meant.text)
        return Item(meant, skip, again)

    ordered = sorted(rules, key=lambda rule: rule.head)
    if not ordered or ordered[0].head != START:
        ordered = []
    translated = (
        Rule(name(rule.head), tuple(item(*slot) for slot in rule.body), rule.uses or 0.1)
        for rule in ordered
    )
    groups = (
        Rule(group, (Item(Literal(word)),), count)
        for group, words in sorted(lexicon.stood_for.items() if ordered else ())
        for word, count in sorted(words.items())
    )
    return Grammar((*translated, *groups), lexicon.lexer is None, lexicon.gaps)


@dataclass(frozen=True)
class Beginning:
    """A user's partial grammar, in the form that the chart needs: no rule derives nothing."""

    rules: tuple[Rule, ...] = ()
    names: tuple[str, ...] = ()
    accepts_empty: bool = False

    @classmethod
    def of(cls, grammar: Grammar | None) -> Beginning:
        if grammar is None or not grammar.rules:
            return cls()
        symbols = [item.symbol for rule in grammar.rules for item in rule.body]
        used = [symbol.name for symbol in symbols if isinstance(symbol, Nonterminal)]
        names = tuple(dict.fromkeys([rule.head for rule in grammar.rules] + used))
        if len(names) > MOST_NAMES:
            raise EvogramError(f"a grammar to start from may name {MOST_NAMES} rules at most")
        nullable = nullable_names(grammar.rules)
        return cls(tuple(without_empty(grammar.rules, nullable)), names, names[0] in nullable)

    @property
    def terminals(self) -> list[Terminal]:
        symbols = dict.fromkeys(item.symbol for rule in self.rules for item in rule.body)
        return [symbol for symbol in symbols if not isinstance(symbol, Nonterminal)]

    def numbered(self, lexicon: Lexicon) -> Rules:
        def number(symbol: Symbol) -> int:
            if isinstance(symbol, Nonterminal):
                return START + self.names.index(symbol.name)
            return lexicon.number(symbol)

        return tuple(
            PlainRule(
                number(Nonterminal(rule.head)),
                tuple((number(item.symbol), item.skip, item.repeat) for item in rule.body),
                pinned=True,
            )
            for rule in self.rules
        )
