"""A wide beam for the first moves on a sparse sample, where each has little evidence.

Once enough early moves are right, evidence snowballs and any method can finish. So this beam runs
only until its best member has far more evidence than chance gives. Members are bare transition
tables, ranked by their moves' log posterior plus the evidence in sight at their open edges.
"""

import numpy as np

from evogram.dfa.engine.graph import Graph
from evogram.dfa.engine.strings import Array, Strings
from evogram.dfa.methods.beam.completion import BEHIND_BITS, LEAST_NOVELTY, Prior
from evogram.dfa.methods.beam.lookahead import OPEN, UNITS, Lookaheads, Odds, new_scratch, survey
from evogram.dfa.methods.beam.suffixes import label_surprises, number_suffixes
from evogram.search import Mapper

MOST_STATES, MOST_SYMBOLS, MOST_NODES, LONGEST_STRING = 256, 32, 2_000_000, 1000
CRUX, REACH = 0.5, 0.75
"""By these shares of the expected states, a right opening is near the top, and has shown itself."""
LATE_NARROWING = 6
CONVINCING_BITS = 150.0
LEAST_SHARE = 8
"""The fewest members that are worth handing to another thread."""


def can_open(strings: Strings) -> bool:
    """Whether the tables of an opening are of a reasonable size."""
    small = strings.alphabet <= MOST_SYMBOLS and strings.nodes <= MOST_NODES
    return small and bool(np.diff(strings.starts).max() <= LONGEST_STRING)


class OpeningBeam:
    def __init__(self, strings: Strings, halt: Array, spread: Mapper, workers: int) -> None:
        self._strings, self._halt, self._spread = strings, halt, spread
        self._suffixes = number_suffixes(strings)
        self._surprises = label_surprises(strings, self._suffixes)
        self._scratch = [new_scratch(strings, self._suffixes, MOST_STATES) for _ in range(workers)]

    def search(self, prior: Prior, width: int) -> tuple[Graph, bool, int]:
        """The most promising partial automaton, whether it convinces, and how many were tried."""
        units = np.rint(UNITS * prior.trust * self._surprises)
        odds, alphabet = Odds(prior.states, units.astype(np.int64)), self._strings.alphabet
        most = int(min(REACH * prior.states + 8, MOST_STATES - 1))
        tables = np.full((1, (most + 1) * alphabet), OPEN, np.int16)
        sizes, priors = np.ones(1, np.int64), np.zeros(1)
        best_bits, best, evaluations = -np.inf, tables[0], 0
        while len(tables) and not self._halt[0]:
            lookaheads = self._survey(odds, tables, sizes)
            evaluations += len(tables)
            posteriors = priors + lookaheads.evidence
            if posteriors.max() > best_bits or sizes.max() < most // 2:
                best_bits, best = posteriors.max(), tables[posteriors.argmax()].copy()
            if best_bits > CONVINCING_BITS:
                break
            new = np.maximum(prior.states - sizes, LEAST_NOVELTY)
            moves = np.tile((priors - np.log2(new + sizes))[:, None], lookaheads.prospects.shape[1])
            moves[np.arange(len(sizes)), sizes] += np.log2(new)
            scores = moves + lookaheads.prospects
            scores[sizes >= most] = -np.inf
            late = sizes.mean() > CRUX * prior.states
            parents, destinations = _best_of(scores, width // LATE_NARROWING + 2 if late else width)
            tables, priors = tables[parents], moves[parents, destinations]
            tables[np.arange(len(parents)), lookaheads.edges[parents]] = destinations
            sizes = np.maximum(sizes[parents], destinations + 1)
        return _as_graph(best, alphabet), bool(best_bits > CONVINCING_BITS), evaluations

    def _survey(self, odds: Odds, tables: Array, sizes: Array) -> Lookaheads:
        count = len(tables)
        prospects = np.full((count, sizes.max() + 1), -np.inf)
        lookaheads = Lookaheads(np.full(count, -np.inf), np.full(count, OPEN), prospects)
        shares = max(1, min(len(self._scratch), count // LEAST_SHARE))

        def work(share: int) -> None:
            part = slice(share * count // shares, (share + 1) * count // shares)
            given = self._strings, self._suffixes, odds, self._scratch[share]
            found = Lookaheads(*(array[part] for array in lookaheads))
            survey(*given, tables[part], sizes[part], found, self._halt)

        list((self._spread if shares > 1 else map)(work, range(shares)))
        return lookaheads


def _best_of(scores: Array, width: int) -> tuple[Array, Array]:
    flat = scores.ravel()
    kept = np.flatnonzero(flat > flat.max() - BEHIND_BITS)
    if len(kept) > width:
        kept = kept[flat[kept] >= np.partition(flat[kept], -width)[-width]]
        kept = np.sort(kept[np.argsort(-flat[kept], kind="stable")[:width]])
    return np.divmod(kept, scores.shape[1])


def _as_graph(table: Array, alphabet: int) -> Graph:
    (edges,) = np.nonzero(table != OPEN)
    rows = np.column_stack([*np.divmod(edges, alphabet), table[edges], np.ones_like(edges)])
    return Graph(rows.astype(np.int32), np.zeros(len(table) // alphabet, np.bool_))
