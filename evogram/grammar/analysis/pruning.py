"""Dropping what can take no part in a derivation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from evogram.grammar.analysis.graphs import cheapest, reachable
from evogram.grammar.patterns import ANY, NOTHING, SPACE, Chars, starting_with, within
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Symbol, Terminal, TokenClass


def by_head(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    grouped: dict[str, list[Rule]] = {}
    for rule in rules:
        grouped.setdefault(rule.head, []).append(rule)
    return grouped


def names_in(items: Iterable[Item]) -> list[str]:
    return [item.symbol.name for item in items if type(item.symbol) is Nonterminal]


def items_of(rules: Iterable[Rule]) -> Iterator[Item]:
    return chain.from_iterable(rule.body for rule in rules)


def terminals_of(rules: Iterable[Rule]) -> list[Terminal]:
    # Rules mostly share their symbols, and telling those apart by identity is far quicker.
    shared = {id(item.symbol): item.symbol for rule in rules for item in rule.body}
    return [
        symbol for symbol in dict.fromkeys(shared.values()) if not isinstance(symbol, Nonterminal)
    ]


def undefined_names(rules: Sequence[Rule]) -> set[str]:
    return set(names_in(items_of(rules))).difference(rule.head for rule in rules)


def nullable_names(rules: Iterable[Rule]) -> set[str]:
    needs = [(rule.head, [item for item in rule.body if not item.skip]) for rule in rules]
    wordless = [(head, names_in(items), len(items)) for head, items in needs]
    return set(cheapest([(head, names, 0) for head, names, size in wordless if len(names) == size]))


def alphabet_of(words: bool) -> Chars:
    """What a token can be made of."""
    return ~SPACE if words else ANY


def pruned(rules: Sequence[Rule], alphabet: Chars = ANY) -> tuple[Rule, ...]:
    """The rules that help the start derive a text over `alphabet`, grouped by head, start first.

    No token class that is left matches the empty string or a character outside the alphabet.
    """
    if not rules:
        return ()
    start = rules[0].head
    narrowed = {terminal: _narrowed(terminal, alphabet) for terminal in terminals_of(rules)}
    changes: dict[Symbol, Symbol | None] = {old: new for old, new in narrowed.items() if new != old}
    kept = list(replaced(rules, changes))
    productive = cheapest([(r.head, names_in(i for i in r.body if not i.skip), 0) for r in kept])
    if start not in productive:
        return ()
    barren = [name for name in names_in(items_of(kept)) if name not in productive]
    grouped = by_head(replaced(kept, dict.fromkeys(map(Nonterminal, barren))))
    used = set(reachable([start], lambda name: names_in(items_of(grouped[name]))))
    heads = dict.fromkeys([start, *(head for head in grouped if head in used)])
    return tuple(rule for head in heads for rule in grouped[head])


def _narrowed(terminal: Terminal, alphabet: Chars) -> Terminal | None:
    if isinstance(terminal, Literal):
        return terminal if terminal.text and all(c in alphabet for c in terminal.text) else None
    pattern = starting_with(within(terminal.pattern, alphabet), ANY)
    return None if pattern == NOTHING else TokenClass(terminal.name, pattern, terminal.usual)


def replaced(rules: Iterable[Rule], table: Mapping[Symbol, Symbol | None]) -> Iterator[Rule]:
    """A symbol that changes to None takes its rule with it, unless it may be skipped."""
    for rule in rules:
        if not table or not any(item.symbol in table for item in rule.body):
            yield rule
            continue
        body = [(table.get(item.symbol, item.symbol), item) for item in rule.body]
        if all(symbol or item.skip for symbol, item in body):
            items = tuple(Item(symbol, item.skip, item.repeat) for symbol, item in body if symbol)
            yield Rule(rule.head, items, rule.weight)
