"""Edits that keep a text in the language: each puts one derivation of a symbol for another."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evogram.grammar.mutation.oddities import odd_member
from evogram.grammar.mutation.seeds import Part, Seed
from evogram.grammar.patterns import SURROGATES, Pattern, within
from evogram.grammar.rules import Literal, TokenClass
from evogram.grammar.sampling import Sampler

ODD_TOKENS, FRESH_TOKENS = 0.2, 0.1  # the other tokens are the texts' own
REUSED, ANY_RULE = 0.6, 0.5  # in regrowth: subtrees from the texts; rules drawn all alike
REGROWN_RULES = 20  # then the shortest are taken
SAME_PLACE = 0.75  # of the swaps, between subtrees whose parents are alike too
REPEATS = (2, 2, 2, 3, 3, 10)
LONGEST_REPEATED = 2000  # characters


Located = tuple[str, Part]
"""A text, and a part of it."""


class Edit(NamedTuple):
    start: int
    end: int
    pieces: Sequence[str]


class Editor:
    def __init__(self, sampler: Sampler, seeds: list[Seed], rng: random.Random) -> None:
        self.rng, self.plain, self._sampler = rng, sampler.plain, sampler
        self._lists = {n for item, n in self.plain.helpers.items() if not item.skip}
        self._donors: defaultdict[object, list[Located]] = defaultdict(list)
        self._own_places: dict[str, list[list[Part]]] = {}
        joints = defaultdict(list)
        for seed in seeds:
            variable = [part for part in seed.parts if not self._is_literal(part.symbol)]
            self._own_places[seed.text] = _by_place(variable)
            for part in variable:
                for key in (part.symbol, _place(part)):
                    self._donors[key].append((seed.text, part))
            for at, token in enumerate(seed.tokens):
                before = seed.tokens[at - 1].symbol if at else -1
                joints[before, token.symbol].append((seed.text, token))
        places = [found for key, found in self._donors.items() if isinstance(key, tuple)]
        self.parts, self.tokens = _in_turn(places, rng), _in_turn(list(joints.values()), rng)
        """Each kind of place has its turn, so a construct that one text has gets as many as any.
        For a token, the kind is its terminal and the one before. There may be no token at all."""

    def part_of(self, text: str) -> Part:
        return self.rng.choice(self.rng.choice(self._own_places[text]))

    def edit(self, text: str, part: Part) -> Edit:
        if part.symbol < self.plain.start:
            return Edit(part.start, part.end, [self.token(part.symbol)])
        operator = self.rng.choice((self._swap, self._regrow, self._repeat, self._drop))
        return operator(text, part) or self._regrow(text, part)

    def token(self, symbol: int) -> str:
        terminal, chance = self.plain.terminals[symbol], self.rng.random()
        if isinstance(terminal, Literal):
            return terminal.text
        if chance < ODD_TOKENS and (odd := odd_member(_writable(terminal), self.rng)):
            return odd
        if chance < 1 - FRESH_TOKENS and symbol in self._donors:
            return self._donated(symbol)
        return self._sampler.text([symbol], self.rng)

    def _swap(self, text: str, part: Part) -> Edit | None:
        other = self._donated(_place(part) if self.rng.random() < SAME_PLACE else part.symbol)
        return None if other == text[part.start : part.end] else Edit(part.start, part.end, [other])

    def _regrow(self, _: str, part: Part) -> Edit:
        rng, pieces, stack, grown = self.rng, [], [part.symbol], 0
        while stack:
            symbol = stack.pop()
            if symbol < self.plain.start:
                pieces.append(self.token(symbol))
            elif grown and symbol in self._donors and rng.random() < REUSED:
                pieces.append(self._donated(symbol))
            else:
                own, grown = self.plain.alternatives[symbol], grown + 1
                odds = None if rng.random() < ANY_RULE else [one.probability for one in own]
                is_due = grown > REGROWN_RULES
                rule = self._sampler.shortest[symbol] if is_due else rng.choices(own, odds)[0]
                stack += reversed(rule.body)
        return Edit(part.start, part.end, pieces)

    def _repeat(self, text: str, part: Part) -> Edit | None:
        """A list's item several times, or what a recursion puts around this part."""
        times = self.rng.choice(REPEATS)
        if part.parent and part.parent.symbol in self._lists:
            outer, pieces = part, [text[part.start : part.end]] * times
        elif (found := _enclosing(part)) and part.start < part.end:
            before, after = text[found.start : part.start], text[part.end : found.end]
            outer, pieces = (
                found,
                [*[before] * times, text[part.start : part.end], *[after] * times],
            )
        else:
            return None
        is_short = outer.end - outer.start <= LONGEST_REPEATED
        return Edit(outer.start, outer.end, pieces) if is_short else None

    def _drop(self, text: str, part: Part) -> Edit | None:
        """What may be missing, one of a list's several items, or what a recursion added."""
        above = part.parent
        is_spare = above and above.symbol in self._lists and above.start < part.start
        if part.start < part.end and (is_spare or part.symbol in self.plain.vanishing):
            return Edit(part.start, part.end, [])
        outer = _enclosing(part)
        return Edit(outer.start, outer.end, [text[part.start : part.end]]) if outer else None

    def _donated(self, key: object) -> str:
        text, part = self.rng.choice(self._donors[key])
        return text[part.start : part.end]

    def _is_literal(self, symbol: int) -> bool:
        return symbol < self.plain.start and isinstance(self.plain.terminals[symbol], Literal)


def _in_turn(kinds: list[list[Located]], rng: random.Random) -> Iterator[Located]:
    while kinds:
        rng.shuffle(kinds)
        yield from map(rng.choice, kinds)


def _place(part: Part) -> tuple[int, int]:
    return part.symbol, part.parent.symbol if part.parent else -1


def _by_place(parts: Iterable[Part]) -> list[list[Part]]:
    places = defaultdict(list)
    for part in parts:
        places[_place(part)].append(part)
    return list(places.values())


def _enclosing(part: Part) -> Part | None:
    """The nearest subtree around a part that derives the same symbol."""
    above = part.parent
    while above and above.symbol != part.symbol:
        above = above.parent
    return above


@lru_cache(1024)
def _writable(terminal: TokenClass) -> Pattern:
    return within(terminal.pattern, ~SURROGATES)
