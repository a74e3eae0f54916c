"""The cheapest repairs, fault by fault, after which the grammar accepts a text.

It is a uniform-cost search, in which a repair that was made before is free. The tree of the
repaired text shows which rule stood at each repair. That rule gets what the text really had there.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from evogram.grammar.mutation.seeds import SeedParser
from evogram.grammar.parsing.reading import reader_for
from evogram.grammar.parsing.trail import Trail
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.sampling import join_tokens
from evogram.grammar.value import Grammar
from evogram.grammar.widening.editing import Editor
from evogram.grammar.widening.phrases import Phraser
from evogram.grammar.widening.places import Locator
from evogram.grammar.widening.repairs import Repair, Repairer
from evogram.grammar.widening.stand_ins import StandIns

RIVALS, MOST_FAULTS = 2, 100
"""Drafts are dropped once so many cheaper ones got as far. At most so many faults are studied."""


class _Draft(NamedTuple):
    text: str
    repairs: tuple[Repair, ...]
    """With the spans of their stand-ins."""


class Mender:
    """Texts must have their marks of indentation."""

    def __init__(self, grammar: Grammar, is_over: Callable[[], bool]) -> None:
        self._words, self._gaps, self._is_over = grammar.words, grammar.gaps, is_over
        self.phraser = Phraser(grammar)
        self._stand_ins = StandIns(grammar.rules, self.phraser.free)
        self._repairer = Repairer(self._stand_ins, self.phraser)
        self._reader = reader_for(Trie(self._stand_ins.plain), self._words, self._gaps)

    def mend(self, text: str, editor: Editor) -> Iterator[Editor]:
        """Changed copies of the editor, the cheapest first."""
        order, studied = count(), list[int]()
        queue = [(0.0, 0, next(order), _Draft(text, ()))]

        def is_behind(unread: int) -> bool:
            return sum(other <= unread for other in studied) >= RIVALS

        while queue and len(studied) < MOST_FAULTS and not self._is_over():
            cost, unread, _, draft = heappop(queue)
            if is_behind(unread):
                continue
            trail = Trail(self._reader, draft.text)
            if is_behind(unread := len(draft.text) - trail.fault):
                continue
            studied.append(unread)
            if unread < 0:
                yield self._placed(draft, editor.copy())
                continue
            for price, least_unread, repair in self._repairer.offers(trail, draft.repairs):
                heappush(
                    queue, (cost + price, least_unread, next(order), self._with(draft, repair))
                )

    def _with(self, draft: _Draft, repair: Repair) -> _Draft:
        left, stand_in, right = (
            draft.text[: repair.start],
            repair.stand_in,
            draft.text[repair.end :],
        )
        left += self._gap(left, stand_in or right)
        made = repair._replace(start=len(left), end=len(left) + len(stand_in))
        return _Draft(left + stand_in + self._gap(stand_in, right) + right, (*draft.repairs, made))

    def _gap(self, left: str, right: str) -> str:
        pair = [left[-1:], right[:1]]
        return join_tokens(pair, self._words, self._gaps)[1:-1] if all(pair) else ""

    def _placed(self, draft: _Draft, editor: Editor) -> Editor:
        plain = self._stand_ins.plain
        seed = SeedParser(plain, self._words, self._gaps, None).parse(draft.text)
        locator = Locator(self._stand_ins.rules, plain, seed)
        additions, edits = [], []
        for start, end, _, body in draft.repairs:
            if body and (heads := locator.heads(start, end)):
                additions.append((heads, body))
            elif spot := locator.spot(start, end):
                edits.append((spot, body))
        editor.change(edits)
        for heads, body in additions:
            editor.add(heads, body)
        return editor
