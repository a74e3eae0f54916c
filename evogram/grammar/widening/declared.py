"""Holds a learned grammar to the partial one that it was to complete.

A search is free to go round what it was given, with a class of its own for a declared terminal or
with another start rule. Each detour that the examples do not need is taken out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from evogram.grammar.analysis.pruning import (
    pruned,
    replaced,
    terminals_of,
    undefined_names,
)
from evogram.grammar.rules import Rule, Symbol, Terminal, TokenClass
from evogram.grammar.value import Grammar, readable
from evogram.grammar.widening import MOST_CHANGES, Widener
from evogram.grammar.widening.phrases import Phraser

STUDIED = 2000
"""The texts whose tokens are compared."""


def as_declared(
    learned: Grammar,
    given: Grammar,
    valid: Sequence[str],
    invalid: Sequence[str],
    is_over: Callable[[], bool] = bool,
) -> Grammar:
    """It judges the texts, shortest first, as `learned` does, which has the gaps of `given` too."""
    heads = {rule.head for rule in given.rules}
    own = {_shape(rule): rule for rule in given.rules}
    own |= {_shape(rule): rule for rule in learned.rules}
    best = whole = replace(learned, rules=tuple(own.values()))
    shapes = set(map(_shape, given.rules))

    def fits(grammar: Grammar) -> bool:
        lost = (is_over() or (not grammar.accepts(t) and learned.accepts(t)) for t in valid)
        gained = (grammar.accepts(text) and not learned.accepts(text) for text in invalid)
        return not any(lost) and not any(gained)

    for old, new in _twins(whole, given, valid[:: len(valid) // STUDIED + 1]):
        if fits(other := replace(best, rules=tuple(replaced(best.rules, {old: new})))):
            best = other
    detours = [rule for rule in best.rules if rule.head in heads and _shape(rule) not in shapes]
    widener = Widener(_without(best, detours), is_over)
    for rule in detours:
        best = other if fits(other := _without(best, [rule])) else best
    if any(rule in best.rules for rule in detours):  # it may lead round a gap, or round one word
        texts = filter(learned.accepts, reversed(valid))  # a long one shows most of a gap's rule
        is_few = all(widener.take_in(text) and widener.changes <= MOST_CHANGES for text in texts)
        is_better = undefined_names(best.rules) or _size(widener.grammar) < _size(best)
        best = widener.grammar if is_few and is_better and fits(widener.grammar) else best
    return learned if best is whole else readable(best, heads | undefined_names(given.rules))


def _shape(rule: Rule) -> object:
    return rule.head, tuple((i.symbol, bool(i.skip), bool(i.repeat)) for i in rule.body)


def _size(grammar: Grammar) -> int:
    return sum(len(rule.body) for rule in pruned(grammar.rules))


def _without(grammar: Grammar, rules: Sequence[Rule]) -> Grammar:
    return replace(grammar, rules=tuple(rule for rule in grammar.rules if rule not in rules))


def _twins(whole: Grammar, given: Grammar, texts: Sequence[str]) -> Iterator[tuple[Symbol, Symbol]]:
    """Each learned class that has the same tokens as a declared one, and that one."""
    declared, phraser = terminals_of(given.rules), Phraser(whole)
    tokens: defaultdict[Terminal, set[str]] = defaultdict(set)
    for token in {text[start:end] for text in texts for start, end in phraser.tokens(text)}:
        for terminal in phraser.kinds(token)[1]:
            tokens[terminal].add(token)
    named = {frozenset(tokens[t]): t for t in declared if isinstance(t, TokenClass) and tokens[t]}
    for terminal in terminals_of(whole.rules):
        twin = named.get(frozenset(tokens[terminal]))
        if twin and isinstance(terminal, TokenClass) and terminal not in declared:
            yield terminal, twin
