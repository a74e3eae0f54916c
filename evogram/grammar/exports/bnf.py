"""Plain BNF with names, for formats that have no `?`, `+` or sets of characters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod

from evogram.errors import EvogramError
from evogram.grammar.analysis.plain import RAREST, Plain
from evogram.grammar.analysis.pruning import pruned, replaced, terminals_of
from evogram.grammar.exports.gapless import Spacing, gapless
from evogram.grammar.exports.spelling import members_of, spelled_out
from evogram.grammar.notation import Names
from evogram.grammar.patterns import PRINTABLE, SURROGATES, Chars, chars_of
from evogram.grammar.rules import Gaps, Item, Literal, Nonterminal, Rule, Symbol, TokenClass
from evogram.grammar.sampling import UNUSUAL_CHARACTER

MOST_LISTED = 40_000
"""Characters of one set: enough for any script. A larger set is all but a few, and is cut."""
FIRST_LISTED = 256
BLOCK = 128
MOST_OPTIONS = 3

Body = tuple[Nonterminal | Literal, ...]
Productions = dict[str, dict[Body, float]]
"""By head, the start first; each body with its probability."""


def over_characters(rules: Sequence[Rule], gaps: Gaps | None, wanted: str) -> tuple[Rule, ...]:
    """With only literals for terminals. A huge set keeps its first and the `wanted` characters."""
    rules = pruned(spelled_out(gapless(rules, gaps, Spacing.PLAIN)), ~SURROGATES)
    names, added = Names(rule.head for rule in rules), []
    changes: dict[Symbol, Symbol | None] = {}
    for terminal in terminals_of(rules):
        if isinstance(terminal, TokenClass):
            name = names.fresh("char")
            changes[terminal] = Nonterminal(name)
            added += _listed(name, members_of(terminal), names, wanted)
    return (*replaced(rules, changes), *added)


def _listed(name: str, members: Chars, names: Names, wanted: str) -> list[Rule]:
    """Unusual characters are one alternative, so that a fuzzer does not mostly pick them."""
    usual = [Rule(name, (Item(Literal(char)),)) for char in members & PRINTABLE]
    others = members - PRINTABLE
    if len(others) > MOST_LISTED:
        others &= chars_of([*islice(others, FIRST_LISTED), *wanted])
    unusual = list(others)
    if usual and unusual:
        rare = names.fresh(f"unusual_{name}")
        weight = len(usual) * UNUSUAL_CHARACTER
        usual, name = [*usual, Rule(name, (Item(Nonterminal(rare)),), weight)], rare
    if len(unusual) <= FIRST_LISTED:
        return usual + [Rule(name, (Item(Literal(char)),)) for char in unusual]
    for first in range(0, len(unusual), BLOCK):  # Fuzzers look at every alternative each time.
        block, own = names.fresh(f"{name}_block"), unusual[first : first + BLOCK]
        usual.append(Rule(name, (Item(Nonterminal(block)),), len(own)))
        usual += [Rule(block, (Item(Literal(char)),)) for char in own]
    return usual


class Bnf:
    def __init__(self, rules: Sequence[Rule]) -> None:
        """The terminals must be literals."""
        if not rules:
            raise EvogramError("the grammar accepts no text, which this format cannot say")
        self._plain = plain = Plain(rules)
        self._names = Names()
        heads = self._names.for_rules(list(plain.names.values()), "start")
        labels = {number: heads[name] for number, name in plain.names.items()}
        for item, helper in plain.helpers.items():
            symbol = item.symbol
            stem = heads[symbol.name] if isinstance(symbol, Nonterminal) else _text(symbol)
            labels[helper] = self._names.like(f"{stem}_{'opt' if item.skip else 'list'}")
        self._symbols: list[Nonterminal | Literal] = [Literal(_text(t)) for t in plain.terminals]
        self._symbols += [Nonterminal(labels[number]) for number in range(plain.start, plain.size)]
        self._labels = labels

    def productions(self) -> Productions:
        return {
            name: {
                tuple(self._symbols[symbol] for symbol in body): probability
                for _, body, probability in self._plain.alternatives[head]
            }
            for head, name in self._labels.items()
        }

    def without_empty_rules(self) -> Productions:
        """The same distribution. Only a new start can have an empty rule."""
        plain, vanishing = self._plain, self._plain.vanishing_odds
        odds = {self._symbols[symbol]: chance for symbol, chance in vanishing.items()}
        shown: dict[Symbol, Symbol] = {
            self._symbols[helper]: self._symbols[plain.alternatives[helper][0].body[0]]
            for item, helper in plain.helpers.items()
            if item.skip
        }
        rules = []
        if plain.start in vanishing:
            top, empty = self._names.fresh("whole"), vanishing[plain.start]
            rules += [Rule(top, (), empty), Rule(top, (Item(Nonterminal("start")),), 1 - empty)]
        for head, bodies in self.productions().items():
            for body, probability in bodies.items():
                rules += self._spread(head, body, probability, odds)
        kept: Productions = defaultdict(lambda: defaultdict(float))
        for rule in pruned(list(replaced(rules, shown))):
            body = tuple(
                item.symbol for item in rule.body if not isinstance(item.symbol, TokenClass)
            )
            if body != (Nonterminal(rule.head),):
                kept[rule.head][body] += max(rule.weight, RAREST)
        totals = {head: sum(own.values()) for head, own in kept.items()}
        return {head: {b: p / totals[head] for b, p in own.items()} for head, own in kept.items()}

    def _spread(
        self, head: str, body: Body, weight: float, odds: dict[Nonterminal | Literal, float]
    ) -> Iterator[Rule]:
        """The rule with and without each symbol that can vanish; a long one in pieces."""
        pieces = [(head, body, weight)]
        while len(optional := [at for at, s in enumerate(body) if s in odds]) > MOST_OPTIONS:
            cut, rest = optional[-MOST_OPTIONS], Nonterminal(self._names.fresh(f"{head}_rest"))
            if all(symbol in odds for symbol in body[cut:]):
                odds[rest] = prod(odds[symbol] for symbol in body[cut:])
            pieces.append((rest.name, body[cut:], 1.0))
            body = (*body[:cut], rest)
            pieces[0] = head, body, weight
        for name, symbols, share in pieces:
            ways = [
                [((Item(s),), 1 - odds[s]), ((), odds[s])] if s in odds else [((Item(s),), 1.0)]
                for s in symbols
            ]
            for way in product(*ways):
                if items := tuple(item for part, _ in way for item in part):
                    yield Rule(name, items, share * prod(chance for _, chance in way))


def _text(terminal: Symbol) -> str:
    assert isinstance(terminal, Literal)
    return terminal.text
