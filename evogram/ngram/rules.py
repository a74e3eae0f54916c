"""Writes a chain as right-branching rules: in each state, a word or a phrase, then the rest.

A state also allows what the others of its group do, with the weight that Kneser and Ney would give.
The nonterminals are the states, then the groups, then the phrases.
"""

from collections.abc import Iterator

import numpy as np

from evogram.chart.packed import START, PlainRule, Rules
from evogram.ngram.fitting import FIRST_PART, OPENING, REST, WHOLE, Chain
from evogram.ngram.states import END

DISCOUNT = 0.7  # of each count, lent to the group


def chain_rules(chain: Chain) -> tuple[Rules, tuple[str, ...]]:
    """Also the names of the states and the groups."""
    states = (f"state_{k}" for k in range(1, len(chain.table)))
    groups = (f"shared_{k + 1}" for k in range(len(chain.groups)))
    return tuple(_Writer(chain).rules()), ("start", *states, *groups)


class _Writer:
    def __init__(self, chain: Chain) -> None:
        self._chain, counts = chain, chain.counts
        self._first_group = START + len(counts)
        self._first_phrase = self._first_group + len(chain.groups)
        self._own, self._lent, ends = counts.copy(), np.zeros(len(counts)), counts[:, END].copy()
        for group in chain.groups:
            allowed = counts[group] > 0
            self._own[group] -= DISCOUNT * allowed
            lent, ending = DISCOUNT * allowed.sum(axis=1), allowed[:, END].sum() / allowed.sum()
            self._lent[group], ends[group] = (
                lent * (1 - ending),
                self._own[group, END] + lent * ending,
            )
        self._endings = ends / np.maximum(counts.sum(axis=1), 1)

    def rules(self) -> Iterator[PlainRule]:
        parts, table, counts, groups = self._chain
        for kinds in ([WHOLE], [OPENING, REST]):
            if uses := counts[END, kinds[0]]:
                yield _plain(START, (START + table[END, kinds]).tolist(), uses)
        for state, symbol in np.argwhere(counts).tolist():
            if symbol >= FIRST_PART:
                yield self._step(
                    START + state, symbol, table[state, symbol], self._own[state, symbol]
                )
        for head, group in enumerate(groups, self._first_group):
            yield from (_plain(START + s, [head], self._lent[s]) for s in group if self._lent[s])
            for symbol in (
                FIRST_PART + np.flatnonzero(counts[group, FIRST_PART:].any(axis=0))
            ).tolist():
                used = counts[group, symbol]
                commonest = np.bincount(table[group, symbol], np.sqrt(used)).argmax()
                yield self._step(head, symbol, int(commonest), float(np.count_nonzero(used)))
        for head, part in enumerate(parts, self._first_phrase):
            if len(part) > 1:
                yield _plain(head, list(part), 1)

    def _step(self, head: int, symbol: int, state: int, uses: float) -> PlainRule:
        part, ending = self._chain.parts[symbol - FIRST_PART], float(self._endings[state])
        first = self._first_phrase + symbol - FIRST_PART if len(part) > 1 else part[0]
        rest = ((START + int(state), ending, 0.0),) if ending < 1 - 1e-9 else ()
        return PlainRule(head, ((first, 0.0, 0.0), *rest), float(uses))


def _plain(head: int, body: list[int], uses: float) -> PlainRule:
    return PlainRule(head, tuple((symbol, 0.0, 0.0) for symbol in body), float(uses))
