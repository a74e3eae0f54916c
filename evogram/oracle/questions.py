"""The shortest texts that put each part of a grammar to the test, and that reach beyond it."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heappop, heappush

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, START, PlainRule, Rules
from evogram.corpus.lexicon import Lexicon
from evogram.grammar.rules import TokenClass
from evogram.grammar.sampling import join_tokens, spell

Token = int | str
"""A terminal, or a text to stand as it is."""
Tokens = tuple[Token, ...]
Context = tuple[Tokens, Tokens]

Guess = tuple[Context, Tokens, float]
"""What to put where, and a factor on how unlikely its new neighbours make it."""

SPELLINGS = 6  # tried for each class


class Derivations:
    """A grammar's shortest yields, and the shortest context of each nonterminal and slot."""

    def __init__(self, rules: Rules) -> None:
        self.yields: dict[int, Tokens] = {}
        while self._shorten(rules):
            pass
        self.rules = [rule for rule in rules if self._is_productive(rule)]
        self.by_head: defaultdict[int, list[PlainRule]] = defaultdict(list)
        for rule in self.rules:
            self.by_head[rule.head].append(rule)
        self.contexts: dict[int, Context] = {}
        frontier: list[tuple[int, int, Context]] = [(0, START, ((), ()))]
        while frontier:
            _, head, context = heappop(frontier)
            if self.contexts.setdefault(head, context) is not context:
                continue
            for rule in self.by_head[head]:
                for at, (symbol, _, _) in enumerate(rule.body):
                    if symbol < FIRST_CLASS and symbol not in self.contexts:
                        before, after = self.around(rule, at, at + 1)
                        heappush(frontier, (len(before + after), symbol, (before, after)))
        self.rules = [rule for rule in self.rules if rule.head in self.contexts]

    def _is_productive(self, rule: PlainRule) -> bool:
        return all(symbol >= FIRST_CLASS or symbol in self.yields for symbol, _, _ in rule.body)

    def _shorten(self, rules: Rules) -> bool:
        changed = False
        for rule in sorted(
            rules, key=lambda rule: (rule.body[0][0] >= FIRST_LITERAL, rule.body[0][0])
        ):
            if all(skip or s >= FIRST_CLASS or s in self.yields for s, skip, _ in rule.body):
                found = self.of(rule.body)
                if rule.head not in self.yields or len(found) < len(self.yields[rule.head]):
                    self.yields[rule.head], changed = found, True
        return changed

    def one(self, symbol: int) -> Tokens:
        return (symbol,) if symbol >= FIRST_CLASS else self.yields[symbol]

    def of(self, body: Sequence[tuple[int, float, float]], full: bool = False) -> Tokens:
        return tuple(t for symbol, skip, _ in body if full or not skip for t in self.one(symbol))

    def around(self, rule: PlainRule, start: int, end: int, full: bool = False) -> Context:
        before, after = self.contexts[rule.head]
        return before + self.of(rule.body[:start], full), self.of(rule.body[end:], full) + after

    def variants(self, symbol: int, depth: int = 2) -> Iterator[Tokens]:
        """A yield for each rule, with and without its options; through lone symbols too."""
        if symbol >= FIRST_CLASS:
            yield (symbol,)
        for rule in self.by_head.get(symbol, ()):
            yield self.of(rule.body)
            yield self.of(rule.body, full=True)
            needed = [s for s, skip, _ in rule.body if not skip]
            if len(needed) == 1 and depth:
                yield from self.variants(needed[0], depth - 1)

    def slots(self) -> Iterator[tuple[PlainRule, int, int]]:
        return ((rule, at, slot[0]) for rule in self.rules for at, slot in enumerate(rule.body))


class Writer:
    """Writes tokens as text. A class is spelled alike each time, so that answers can be reused."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.spellings = cache(self._spellings)

    def _spellings(self, symbol: int) -> list[str]:
        """Strings of a class that are no keywords."""
        terminal, rng = self.lexicon.terminal(symbol), random.Random(symbol)
        assert isinstance(terminal, TokenClass)
        drawn = list(dict.fromkeys(spell(terminal.pattern, rng) for _ in range(5 * SPELLINGS)))
        return [text for text in drawn if text not in self.lexicon.findings.keywords] or drawn

    def words(self, tokens: Tokens) -> list[str]:
        """Each use of a class gets its next spelling, as formats often forbid a name twice."""
        uses: defaultdict[int, int] = defaultdict(int)
        words = []
        for token in tokens:
            if isinstance(token, str):
                words.append(token)
            elif token >= FIRST_LITERAL:
                words.append(self.lexicon.literals[token - FIRST_LITERAL])
            else:
                plain = self._plain(token)
                words.append(plain[uses[token] % len(plain)])
                uses[token] += 1
        return words

    def _plain(self, symbol: int) -> list[str]:
        known = self.lexicon.members(symbol)
        return known if len(known) >= 3 else known + self.spellings(symbol)

    def text(self, tokens: Tokens) -> str:
        return join_tokens(self.words(tokens), self.lexicon.lexer is None, self.lexicon.gaps)


def claims(grammar: Derivations, writer: Writer) -> Iterator[Tokens]:
    """What the grammar derives: each rule below each slot, each option and repeat, each class."""
    for rule, at, symbol in grammar.slots():
        before, after = grammar.around(rule, at, at + 1)
        for inside in grammar.variants(symbol):
            yield before + inside + after
        once = grammar.one(symbol)
        if FIRST_CLASS <= symbol < FIRST_LITERAL:
            yield from ((*before, text, *after) for text in writer.spellings(symbol)[:SPELLINGS])
        if rule.body[at][2]:
            for inside in grammar.variants(symbol, 0):
                yield from (before + inside + once + after, before + once + inside + after)
        if rule.body[at][1]:
            before, after = grammar.around(rule, at, at + 1, full=True)
            yield from (before + after, before + once + after)


def edits(grammar: Derivations) -> Iterator[Guess]:
    """Part of a rule dropped or doubled."""
    for rule, start, _ in grammar.slots():
        for end in range(start + 1, min(start + 4, len(rule.body)) + 1):
            context = grammar.around(rule, start, end)
            yield context, (), float(end > start + 1)
            yield context, 2 * grammar.of(rule.body[start:end], full=True), 1


def transplants(grammar: Derivations) -> Iterator[Guess]:
    """Each rule's yield in each other nonterminal's context."""
    yields = dict.fromkeys(y for head in grammar.contexts for y in grammar.variants(head, 0))
    for context in grammar.contexts.values():
        for inside in yields:
            yield context, inside, 1


def swaps(grammar: Derivations) -> Iterator[Guess]:
    """Part of a rule for a nonterminal's shortest yield, and the other way round."""
    for rule, start, _ in grammar.slots():
        for end in {*range(start + 1, min(start + 3, len(rule.body)) + 1), len(rule.body)}:
            context = grammar.around(rule, start, end, full=True)
            part = grammar.of(rule.body[start:end])
            for head, place in grammar.contexts.items():
                yield context, grammar.yields[head], 0.3 if end == start + 1 else 1
                yield place, part, 1


def widenings(grammar: Derivations) -> Iterator[Tokens]:
    """In each slot, all else that a nonterminal derives which derives what the slot does."""
    wider: defaultdict[Tokens, list[int]] = defaultdict(list)
    for head in grammar.contexts:
        for inside in dict.fromkeys(grammar.variants(head, 4)):
            wider[inside].append(head)
    for rule, start, _ in grammar.slots():
        for end in range(start + 1, min(start + 3, len(rule.body)) + 1):
            places = {grammar.around(rule, start, end, full) for full in (False, True)}
            for head in wider[grammar.of(rule.body[start:end], full=True)]:
                for before, after in places:
                    yield from (before + inside + after for inside in grammar.variants(head, 1))


def inclusions(grammar: Derivations) -> Iterator[Rules]:
    """For each nonterminal that another can stand for, the grammar in which the reverse holds too.

    All rules are equally likely in it, and none repeats much, so that samples are short and varied.
    """
    even = tuple(
        PlainRule(
            rule.head, tuple((s, skip and 0.5, again and 0.3) for s, skip, again in rule.body)
        )
        for rule in grammar.rules
    )
    for wide in grammar.contexts:
        derived = set(grammar.variants(wide, 4))
        for narrow in grammar.contexts:
            if narrow != wide and grammar.yields[narrow] in derived:
                yield (*even, PlainRule(narrow, ((wide, 0.0, 0.0),)))


def respellings(grammar: Derivations, writer: Writer) -> Iterator[Tokens]:
    """In place of a name, a number or a string, members of the classes that it has a part in."""
    lexicon = writer.lexicon
    for rule, at, symbol in grammar.slots():
        if (
            symbol < FIRST_CLASS
            or (word := writer.words((symbol,))[0]) in lexicon.findings.keywords
        ):
            continue
        before, after = grammar.around(rule, at, at + 1)
        mask = lexicon.matcher.whole(word)
        for member in lexicon.members(symbol)[:8] if symbol < FIRST_LITERAL else ():
            mask |= lexicon.matcher.whole(member)
        yield from ((*before, text, *after) for text in lexicon.specimens(mask))
