"""Which rule a repair belongs to, as the tree of the repaired text shows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import by_head
from evogram.grammar.mutation.seeds import Part, Seed
from evogram.grammar.rules import Rule


class Spot(NamedTuple):
    """An item of a rule in one use of it or, with `before`, the gap before that item."""

    use: Part
    rule: Rule
    number: int
    before: bool


class Locator:
    def __init__(self, rules: Sequence[Rule], plain: Plain, seed: Seed) -> None:
        self._rules, self._plain, self._seed = by_head(rules), plain, seed
        self._children: defaultdict[Part | None, list[Part]] = defaultdict(list)
        for part in seed.parts:
            self._children[part.parent].append(part)

    def heads(self, start: int, end: int) -> list[str]:
        """The rules that derive just this span, the outermost first."""
        names = self._plain.names
        return [names[part.symbol] for part in self._exact(start, end) if part.symbol in names]

    def spot(self, start: int, end: int) -> Spot | None:
        """None if the span is no subtree. A place within a list counts as the list's item."""
        if start < end:
            return next((self._item(part) for part in self._exact(start, end)), None)
        part = self._seed.parts[0]
        while inner := [one for one in self._children[part] if one.start < start < one.end]:
            part = inner[0]
        if part.symbol not in self._plain.names:
            return self._item(part) if part.symbol >= self._plain.start else None
        passed = [n for n, one in enumerate(self._children[part], 1) if one.start < one.end <= end]
        return Spot(part, self._rule(part), max(passed, default=0), True)

    def _exact(self, start: int, end: int) -> list[Part]:
        return [part for part in self._seed.parts if part.start == start < end == part.end]

    def _item(self, part: Part) -> Spot | None:
        while part.parent and part.parent.symbol not in self._plain.names:
            part = part.parent
        if not (use := part.parent):
            return None
        return Spot(use, self._rule(use), self._children[use].index(part), False)

    def _rule(self, use: Part) -> Rule:
        symbols = [child.symbol for child in self._children[use]]
        own = self._rules[self._plain.names[use.symbol]]
        return next(rule for rule in own if list(map(self._plain.number, rule.body)) == symbols)
