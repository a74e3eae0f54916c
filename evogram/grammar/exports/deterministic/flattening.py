"""Each inside as a minimal finite automaton over tokens and other insides.

Most of a learned grammar's ambiguity lies between two brackets, where its language is regular, and
it vanishes in such an automaton. The languages of a ring of nonterminals grow from nothing: each
round solves its left or its right recursion exactly, with the last round's languages for the other
symbols. What nests without brackets never settles, and keeps the depth of the last round.
"""

from collections.abc import Callable, Collection
from itertools import pairwise

from evogram.grammar.analysis.graphs import cycles
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.exports.deterministic.finite import Network, Regular, single
from evogram.grammar.exports.deterministic.stacks import Stacks
from evogram.grammar.parsing.places import Place
from evogram.grammar.parsing.trie import Trie

ROUNDS = 5
MOST_COPIED = 8
"""A language of more states is not copied into a rule in which the next token shows its end."""
MOST_STATES = 60
"""A language that has grown to so many gets no round after the third."""


class FlatStacks(Stacks):
    """A place is a state of its goal's automaton."""

    def __init__(self, trie: Trie, insides: Collection[int], spend: Callable[[int], None]) -> None:
        super().__init__(trie)
        self._languages = _flattened(trie.plain, insides, spend)

    def _find_start(self, goal: int) -> Place:
        rows, final = self._languages[goal]
        places = [Place(goal, frozenset(), tuple(row), 0) for row in rows or [{}]]
        for place, row in zip(places, rows, strict=False):
            place.moves = {s: (places[n] if rows[n] else None, final[n]) for s, n in row.items()}
        return places[0]


def _flattened(
    plain: Plain, insides: Collection[int], spend: Callable[[int], None]
) -> dict[int, Regular]:
    letters = {symbol: single(symbol) for symbol in (*range(plain.start), *insides)}
    uses = {
        head: [
            head,
            *(s for rule in plain.alternatives[head] for s in rule.body if s not in letters),
        ]
        for head in range(plain.start, plain.size)
    }
    found = dict.fromkeys(uses, Regular())
    for ring in reversed(cycles(uses)):
        is_recursive = ring[0] in uses[ring[0]][1:] or len(ring) > 1
        for turn in range(ROUNDS if is_recursive else 1):
            before = [found[head] for head in ring]
            grown = _solved(plain, ring, found | letters, turn % 2 == 0, spend)
            found.update(zip(ring, grown, strict=True))
            if grown == before or (turn > 1 and max(len(one.rows) for one in grown) > MOST_STATES):
                break
    return found


def _solved(
    plain: Plain,
    ring: list[int],
    known: dict[int, Regular],
    leftwards: bool,
    spend: Callable[[int], None],
) -> list[Regular]:
    """A head has a state where it ends or, for right recursion, begins. The other end is 0."""
    states = {head: state for state, head in enumerate(ring, 1)}
    network = Network(len(ring) + 1, spend)
    for head in ring:
        for _, body, _ in plain.alternatives[head]:
            parts, other = [known[symbol] for symbol in body], 0
            for at, (symbol, after) in enumerate(pairwise(body)):
                if symbol not in states and after < plain.start and _ends_at(parts[at], after):
                    same = next(other for other in known if known[other] == parts[at])
                    parts[at] = single(same, optional=parts[at].final[0])
            if body and (outer := body[0 if leftwards else -1]) in states:
                other, parts = states[outer], parts[1:] if leftwards else parts[:-1]
            source, target = (other, states[head]) if leftwards else (states[head], other)
            network.link(source, parts, target)
    return network.languages([(0, n) if leftwards else (n, 0) for n in states.values()])


def _ends_at(language: Regular, token: int) -> bool:
    ends = (row for row, final in zip(*language, strict=True) if final)
    return len(language.rows) > MOST_COPIED and not any(token in row for row in ends)
