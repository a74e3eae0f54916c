"""The shortest texts that a grammar's parts derive, and the shortest contexts that they have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, START, PlainRule, Rules

Token = int | str
"""A terminal, or a text to stand as it is."""
Tokens = tuple[Token, ...]
Context = tuple[Tokens, Tokens]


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
