"""Drops the rules that the files can do without, and counts the uses of the rest.

The trees gave one way to parse each file. Now that the slots take more, a rare form is often a case
of a common one, and only makes the grammar longer and ambiguous. The chart parser finds out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evogram.chart.layout import EDGE, POSITION, SENTENCE, TERMINAL, Lattice, new_chart
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, MOST_CLASSES, START, PlainRule, pack
from evogram.chart.scoring import score
from evogram.lexical.documents.scanner import BROKEN, LINE_END, Token

Body = tuple[str | int, ...]
"""Kinds of token, and numbers of nonterminals."""
Heads = dict[int, Counter[Body]]
Cell = tuple[int, Body]

UNSEEN = 0.05  # the uses of a rule that no file has
ODD: Any = 1e-4  # what a use of an odd rule counts for
FEW_USES = 4
SURPRISING = 5.0  # uses that a joint would have had in a slot, were it not there by accident


def form(body: Body) -> Body:
    return tuple(symbol if isinstance(symbol, str) else 0 for symbol in body)


def prune(
    heads: Heads,
    start: int,
    odd: set[Cell],
    documents: Sequence[list[Token]],
    is_over: Callable[[], bool],
) -> None:
    """The `odd` rules stay unlikely, and may not stand in for others."""
    bodies = list(dict.fromkeys(body for own in heads.values() for body in own if body))
    if len(heads) + len(bodies) + 2 >= FIRST_CLASS:
        return
    parser = _Parser(heads, start, bodies, documents)
    uses: dict[int, Counter[Cell]] = {}
    for file in (file for file, tokens in enumerate(documents) if tokens):
        if is_over():
            return
        if (found := parser.uses(file)) is not None:
            uses[file] = found
    for cell in sorted(odd, key=repr):
        if not cell[1] or is_over():
            continue
        _drop_if_needless(
            parser, cell, [file for file, own in uses.items() if cell in own], uses, odd
        )
    forms = Counter(map(form, bodies))
    totals = _by_body(sum(uses.values(), Counter()))
    for body in sorted(bodies, key=totals.__getitem__):
        if is_over() or (forms[form(body)] == 1 and any(form(body))):
            continue
        users = [file for file, own in uses.items() if any(used == body for _, used in own)]
        if users or not any(form(body)):
            _drop_if_needless(parser, body, users, uses, odd)
    _recount(heads, parser.dropped, sum(uses.values(), Counter()), odd)


def _drop_if_needless(
    parser: _Parser,
    body: Body | Cell,
    users: list[int],
    uses: dict[int, Counter[Cell]],
    odd: set[Cell],
) -> None:
    parser.allow(body, False)
    anew, moved = {}, 0
    for file in users:
        found = parser.uses(file)
        gained = (found or Counter()) - uses[file]
        moved += sum(count for cell, count in gained.items() if cell in parser.unseen)
        if found is None or not odd.isdisjoint(gained) or moved > FEW_USES:
            parser.allow(body, True)
            return
        anew[file] = found
    uses.update(anew)


def _by_body(uses: Counter[Cell]) -> Counter[Body]:
    totals: Counter[Body] = Counter()
    for (_, body), count in uses.items():
        totals[body] += count
    return totals


def _recount(heads: Heads, dropped: set[Body | Cell], uses: Counter[Cell], odd: set[Cell]) -> None:
    by_head: defaultdict[int, int] = defaultdict(int)
    for (head, _), count in uses.items():
        by_head[head] += count
    shares: Counter[Body] = Counter()
    for (head, body), count in uses.items():
        shares[body] = max(shares[body], count / (by_head[head] + 1))  # type: ignore[assignment]
    for head, own in heads.items():
        for body in [body for body in own if body]:
            is_joint = not any(form(body)) and len(body) > 1
            unused = not uses[head, body] and by_head[head] * shares[body] > SURPRISING
            if body in dropped or (head, body) in dropped or (is_joint and unused):
                del own[body]
            else:
                own[body] = uses[head, body] * (ODD if (head, body) in odd else 1)


class _Parser:
    """Each body is a nonterminal of its own, so that the heads share its items."""

    def __init__(
        self, heads: Heads, start: int, bodies: list[Body], documents: Sequence[list[Token]]
    ) -> None:
        kinds = {token.kind: 0 for tokens in documents for token in tokens}
        kinds |= {s: 0 for body in bodies for s in (*body, LINE_END) if isinstance(s, str)}
        numbers: dict[object, int] = {kind: FIRST_LITERAL + k for k, kind in enumerate(kinds)}
        self._lattice = _lattice(documents, numbers)
        numbers |= {one: START + 1 + k for k, one in enumerate([*heads, *bodies])}
        self._cells = [(head, body) for head, own in heads.items() for body in own if body]

        self.unseen = {(head, body) for head, body in self._cells if not heads[head][body]}

        def slot(symbol: str | int) -> tuple[int, float, float]:
            return numbers[symbol], 0.3 * (isinstance(symbol, int) and () in heads[symbol]), 0.0

        self._rules = [
            *(
                PlainRule(numbers[head], ((numbers[body], 0, 0),), heads[head][body] or UNSEEN)
                for head, body in self._cells
            ),
            *(PlainRule(numbers[body], tuple(map(slot, body))) for body in bodies),
            PlainRule(START, ((numbers[start], 0, 0),)),
        ]
        self._grammar = pack(self._rules)
        starts = self._grammar.rules["start"].tolist()
        self._firsts = dict(zip([*self._cells, *bodies], starts, strict=False))
        self._symbols = self._grammar.slots["symbol"].copy()
        self._chart = new_chart(self._lattice, len(self._grammar.slots))
        self.dropped: set[Body | Cell] = set()

    def allow(self, body: Body | Cell, allowed: bool) -> None:
        """A body is barred by a first symbol that no text has."""
        at = self._firsts[body]
        never = len(self._lattice.terminals) - 1
        self._grammar.slots["symbol"][at] = self._symbols[at] if allowed else never
        (self.dropped.discard if allowed else self.dropped.add)(body)

    def uses(self, file: int) -> Counter[Cell] | None:
        bits = score(self._grammar, self._lattice, np.array([file]), False, self._chart).bits
        if not np.isfinite(bits[0]):
            return None
        tallies = self._grammar.rules["tally"][: len(self._cells)]
        return Counter({self._cells[r]: round(tallies[r]) for r in np.flatnonzero(tallies)})


def _lattice(documents: Sequence[list[Token]], numbers: dict[object, int]) -> Lattice:
    """A line break may be read as a token, or passed over."""
    sentences, edges, firsts = [], list[tuple[int, int, int, int]](), list[int]()
    for tokens in documents:
        begun = len(firsts)
        for token in tokens:
            if token.gap >= BROKEN:
                firsts.append(len(edges))
                edges += (0, 1, numbers[LINE_END], 0), (0, 2, numbers[token.kind], 0)
            firsts.append(len(edges))
            edges.append((0, 1, numbers[token.kind], 0))
        sentences.append((1.0, np.inf, begun, len(firsts) - begun, 1))
        firsts.append(len(edges))
    positions = np.zeros(len(firsts) + 1, POSITION)
    positions["edges"] = [*firsts, len(edges)]
    return Lattice(
        np.array(sentences, SENTENCE),
        positions,
        np.array(edges, EDGE),
        np.zeros((1, MOST_CLASSES), np.float32),
        np.zeros(FIRST_LITERAL + len(numbers) + 1, TERMINAL),
    )
