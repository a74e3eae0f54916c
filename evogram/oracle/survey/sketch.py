"""Writes constructs and the slots that they fit as rules: a start for the search.

A nonterminal is a set of constructs that some slot takes. Where two constructs meet at their edges,
as operators do, the one that fits in fewer places binds looser, so a text has few parses.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evogram.chart.packed import START, PlainRule, Rules
from evogram.lexical.numbering import MOST_NAMES
from evogram.oracle.survey.constructs import WHOLE, Construct, Symbols
from evogram.oracle.survey.fitting import Fits

MOST_SETS = 200  # past these, a slot no longer inherits from its construct's own slot

Choices = dict[int, set[Symbols]]


def sketch(constructs: Sequence[Construct], fits: Fits) -> Rules:
    choices = _layered(_grouped(_Sets(constructs, fits).choices()))
    return tuple(
        PlainRule(head, tuple((symbol, 0.0, 0.0) for symbol in body))
        for head, bodies in choices.items()
        for body in sorted(bodies)
        if len(choices) <= MOST_NAMES
    )


class _Sets:
    def __init__(self, constructs: Sequence[Construct], fits: Fits) -> None:
        self._constructs, self._fits = constructs, fits
        self._places = Counter(
            filler
            for (construct, at), fillers in fits.items()
            if construct.sort == WHOLE or 0 < at < len(construct.body) - 1
            for filler in fillers
        )
        whole = frozenset(construct for construct in constructs if construct.sort == WHOLE)
        self._sets = [(WHOLE, whole)]

    def choices(self) -> Choices:
        return {
            head: {tuple(self._body(c, members)) for c in self._constructs if c in members}
            | ({(sort,)} if sort > WHOLE else set())
            for head, (sort, members) in enumerate(self._sets, START)
        }

    def _body(self, construct: Construct, members: frozenset[Construct]) -> Iterator[int]:
        for at, symbol in enumerate(construct.body):
            fillers = self._fits.get((construct, at), frozenset())
            if symbol == construct.sort and at == 0:
                fillers &= members if len(self._sets) < MOST_SETS else fillers
                fillers -= {
                    f for f in fillers if _is_open(f, -1) and not self._tighter(f, construct)
                }
            if symbol == construct.sort and at == len(construct.body) - 1:
                fillers -= {f for f in fillers if _is_open(f, 0) and self._tighter(construct, f)}
            is_set = fillers or symbol < WHOLE
            if is_set and (symbol, fillers) not in self._sets:
                self._sets.append((symbol, fillers))
            yield START + self._sets.index((symbol, fillers)) if is_set else symbol

    def _tighter(self, first: Construct, second: Construct) -> bool:
        """Of two that meet, whether the first is a part of the second."""
        is_closed = not self._fits.get((first, len(first.body) - 1))
        return is_closed or self._places[first] > self._places[second]


def _is_open(construct: Construct, edge: int) -> bool:
    return construct.body[edge] == construct.sort


def _grouped(choices: Choices) -> Choices:
    """Give a name to the bodies that the same nonterminals have in common."""
    owners, blocks = defaultdict(list), defaultdict(set)
    for head, bodies in choices.items():
        for body in sorted(bodies):
            owners[body].append(head)
    for body, heads in owners.items():
        blocks[tuple(heads)].add(body)
    for sharing, block in blocks.items():
        if len(sharing) > 1 and sum(map(len, block)) > 1:
            name = START + len(choices)
            choices |= {head: choices[head] - block | {(name,)} for head in sharing} | {name: block}
    return choices


def _layered(choices: Choices) -> Choices:
    """Let each nonterminal use those whose bodies it has too, the largest first."""
    layered = {}
    largest = sorted(choices, key=lambda head: -len(choices[head]))
    for head, bodies in choices.items():
        for other in largest:
            theirs = choices[other]
            if 1 < len(theirs) < len(choices[head]) and theirs <= bodies:
                bodies = bodies - theirs | {(other,)}
        layered[head] = bodies
    return layered
