"""Dropping rules that the other rules derive.

The recogniser does the work, on a grammar of sentential forms: each symbol of the draft is also
a terminal that stands for itself. To test a rule, its ending is taken out of the trie.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from evogram.grammar.analysis.overlaps import wider_classes
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.parsing.recogniser import Overgrown, Recogniser
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule
from evogram.grammar.tidy.draft import REPEAT, SKIP, Alternatives, Draft, Odds, Shape, gathered

LARGEST_GRAMMAR = 60_000
"""In symbols. Like the next two limits, it bounds the time, and at worst leaves a rule in."""
MOST_WORK = 200_000
MOST_OPTIONS = 4
MOST_GROWTH = 2.5
"""Of the weight that takes over a dropped rule's."""
MOST_WEIGHED = 300
"""Rules of one head, past which weights are not compared."""
SETTING_UP = 20
"""The work of making a recogniser."""


def drop_derivable(draft: Draft) -> bool:
    """A dropped rule's weight goes to the siblings that begin and end as it does."""
    draft.drop_unused()
    if draft.size() > LARGEST_GRAMMAR:
        return False
    forms, uses = _Forms(draft), draft.uses()
    rules = [(head, shape) for head, own in draft.heads.items() if len(own) > 1 for shape in own]
    dropped: list[tuple[int, Shape]] = []
    for head, shape in sorted(rules, key=lambda rule: len(rule[1])):
        if any(
            uses[code >> 2] == 1 and not forms.wider.get(code >> 2) for code in shape if code < 0
        ):
            continue
        if sum(code & SKIP for code in shape) > MOST_OPTIONS:
            continue
        if forms.work > MOST_WORK:
            break
        if forms.unhooks_a_name(shape, uses) or _outweighs_heirs(draft.heads[head], shape, forms):
            continue
        if forms.drop(head, shape):
            dropped.append((head, shape))
    _bequeath(draft, forms, dropped)
    return bool(dropped)


def _outweighs_heirs(own: Alternatives, shape: Shape, forms: _Forms) -> bool:
    """A common case stays beside a rare, wide one, or samples would be mostly of the wide kind."""
    weight = own[shape].weight
    if not shape or len(own) > MOST_WEIGHED:
        return False
    heirs = [own[heir] for heir in forms.heirs(own, shape)]
    if len(shape) == 1:  # to derive that, an heir must skip all that it can
        heirs = [Odds(w * prod(skip or 1 for skip, _ in chances), ()) for w, chances in heirs]
    return bool(heirs) and weight > MOST_GROWTH * sum(heir.weight for heir in heirs)


def _bequeath(draft: Draft, forms: _Forms, dropped: list[tuple[int, Shape]]) -> None:
    weights = [draft.heads[head].pop(shape).weight for head, shape in dropped]
    for (head, shape), weight in zip(dropped, weights, strict=True):
        own = draft.heads[head]
        heirs = forms.heirs(own, shape) or list(own)
        growth = 1 + weight / sum(own[heir].weight for heir in heirs)
        own.update({heir: Odds(own[heir].weight * growth, own[heir].chances) for heir in heirs})
    for head in {head for head, _ in dropped}:
        draft.heads[head] = gathered(draft.heads[head].items())
    draft.drop_unused()


class _Forms:
    """Here a code's name is the code without `SKIP`: `x+` is a nonterminal of its own."""

    def __init__(self, draft: Draft) -> None:
        self._kept, self.work = draft.kept, 0
        self.wider = wider_classes(draft.terminals)
        codes = {code & ~SKIP for own in draft.heads.values() for shape in own for code in shape}
        codes |= {code & ~REPEAT for code in codes} | {head << 2 for head in draft.heads}
        rules = [
            Rule(str(head << 2), tuple(map(_item, shape)))
            for head, own in draft.heads.items()
            for shape in own
        ]
        for code in sorted(codes):
            if code & REPEAT:
                rules.append(Rule(str(code), (_item(code & ~REPEAT),)))
                rules.append(Rule(str(code), (_item(code), _item(code))))
            if code >= 0 or code & REPEAT:
                rules.append(Rule(str(code), (Item(Literal(str(code))),)))
        self._plain = Plain(rules)
        self._trie = Trie(self._plain)
        self._masks = {code: self._bit(code) for code in codes}
        for narrow, classes in self.wider.items():
            if narrow << 2 in codes:
                wider = [wide << 2 for wide in classes if wide << 2 in codes]
                self._masks[narrow << 2] |= sum(map(self._bit, wider))

    def _bit(self, code: int) -> int:
        return 1 << self._plain.number(Item(Literal(str(code))))

    def _body(self, shape: Shape) -> list[int]:
        return [self._plain.number(_item(code)) for code in shape]

    def unhooks_a_name(self, shape: Shape, uses: dict[int, int]) -> bool:
        return any(code >> 2 in self._kept and uses[code >> 2] == 1 for code in shape)

    def drop(self, head: int, shape: Shape) -> bool:
        """Takes the rule out if the others derive it."""
        goal, body = self._plain.number(_item(head << 2)), self._body(shape)
        if all(symbol in self._plain.vanishing for symbol in body):
            return False  # the trie has built in what can vanish
        node = self._trie.roots[goal]
        for symbol in body:
            node = self._trie.edges[node][symbol]
        bits = self._trie.ending.pop(node)
        recogniser = Recogniser(self._trie, goal)
        try:
            derived = all(self._derives(recogniser, form) for form in _forms(shape))
        except Overgrown:
            derived = False
        self.work += recogniser.places.work + SETTING_UP
        if not derived:
            self._trie.ending[node] = bits
        return derived

    def _derives(self, recogniser: Recogniser, form: Sequence[int]) -> bool:
        column = recogniser.begin()
        for code in form:
            if not (mask := self._masks[code] & column.expected):
                return False
            column = recogniser.shift(column, mask)
        return bool(column.expected & self._plain.end)

    def heirs(self, own: Alternatives, shape: Shape) -> list[Shape]:
        """The siblings that can begin and end as a rule does."""
        return [other for other in own if other != shape and self._could_derive(other, shape)]

    def _could_derive(self, shape: Shape, dropped: Shape) -> bool:
        plain, body = self._plain, self._body(shape)
        first, last = (self._masks[dropped[at] & ~SKIP] for at in (0, -1))
        return any(plain.first[symbol] & first for symbol in plain.leading(body)) and any(
            plain.last[symbol] & last for symbol in plain.leading(body[::-1])
        )


def _item(code: int) -> Item:
    name = str(code & ~SKIP)
    symbol = Literal(name) if code < 0 and not code & REPEAT else Nonterminal(name)
    return Item(symbol, skip=0.5 * (code & SKIP))


def _forms(shape: Shape) -> Iterator[list[int]]:
    choices = [((code & ~SKIP,), ()) if code & SKIP else ((code,),) for code in shape]
    return ([code for part in parts for code in part] for parts in product(*choices))
