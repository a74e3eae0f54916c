"""With an oracle: whether what the files never show is impossible, or only missing."""

import random
from collections.abc import Callable, Sequence
from math import log2

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.merging import SlotClass
from evogram.evolve.parts.splitting import Conflict, Crossing, Slot, Variants, grouped
from evogram.evolve.parts.treebank import Construct, Span
from evogram.lexical.documents.scanner import WORD

Swap = Callable[[Span, Span | list[str]], bool]
"""Whether a file stays valid with other text in place of some of its own."""

# In faults of a sample, on average.
WORTH_ASKING, WORTH_A_VARIANT = 0.0002, 0.002
MOST_TRIALS = 6


class Inquiry:
    """Asks about a file in which one subtree has been put in place of another."""

    def __init__(self, swap: Swap, files: int) -> None:
        self._swap, self._files = swap, files
        self._known: dict[tuple[int, ...], tuple[bool, int]] = {}
        self._refused: dict[Slot, set[int]] = {}
        self._volatile: dict[Construct, bool] = {}
        self._taint = np.zeros(0, bool)
        self._donors: dict[tuple[int, int], Array] = {}

    def conflict(self, variants: Variants, crossing: Crossing) -> Conflict | None:
        faults = crossing.expected / self._files
        hosts = [crossing.fillers[row] for row in grouped(crossing.rows)]

        def is_refused(row: int, column: int) -> bool:
            variant = crossing.variants[column]
            donors = crossing.fillers[crossing.columns == column]
            fits = self._fits(variants, hosts[row], donors, faults[row, column])
            return not fits and not self.is_volatile(variants, variant)

        refused = np.zeros(faults.shape, bool)
        for flat in np.argsort(-faults, axis=None, kind="stable").tolist():
            row, column = divmod(flat, faults.shape[1])
            if faults[row, column] < WORTH_ASKING:
                break
            refused[row, column] = is_refused(row, column)
            if faults[refused].sum() >= WORTH_A_VARIANT:
                column = int((faults * refused).sum(0).argmax())
                row = int((faults * refused)[:, column].argmax())
                rows = np.array(
                    [n > 0 and is_refused(r, column) for r, n in enumerate(faults[:, column])]
                )
                unseen = crossing.counts[rows].sum(0) == 0
                columns = np.array([n and is_refused(row, c) for c, n in enumerate(unseen)])
                return Conflict(faults[rows][:, columns].sum(), rows, columns)
        return None

    def admits(
        self, variants: Variants, taker: SlotClass, giver: SlotClass, offered: Sequence[int]
    ) -> bool:
        if any(not self._refused.get(slot, set()).isdisjoint(offered) for slot in taker.slots):
            return False
        uses = taker.counts.total() / (taker.counts.total() + giver.counts.total()) / self._files
        slots = sorted(taker.slots, key=lambda slot: -len(variants.members[slot[0]]))
        for variant in offered:
            able = [slot for slot in slots if variants.may_hold(slot, variant)]
            if not able or self.is_volatile(variants, variant):
                continue
            faults = uses * giver.counts[variant]
            for slot in sorted(
                {able[0], able[variant % len(able)], able[-1 - variant % len(able)]}
            ):
                if not self._fits(
                    variants, variants.usual_fillers(*slot), variants.members[variant], faults
                ):
                    self._refused.setdefault(slot, set()).add(variant)
                    return False
        return True

    def likeness(self, variants: Variants, common: int, rare: int) -> float:
        for host, donor in ((rare, common), (common, rare)):
            token = variants.own_tokens(variants.members[donor][0])
            hosts = varied(variants, variants.members[host])
            if not all(self._swap(variants.own_tokens(node), token) for node in hosts):
                return 0.0
        return float(len(variants.members[common]))

    def is_volatile(self, variants: Variants, variant: int) -> bool:
        """Whether a token is often refused in the very slots that have it, as `break` is."""
        construct, trees = variants.constructs[variant], variants.trees
        if construct not in self._volatile:
            nodes, answers, rng = variants.members[variant], [], random.Random(0)
            for _ in range(
                0 if variants.arity(variant) or construct.own == (WORD,) else 2 * MOST_TRIALS
            ):
                node = nodes[rng.randrange(len(nodes))]
                if len(hosts := _peers(variants, node)):
                    answers.append(self._swap(trees.span(rng.choice(hosts)), trees.span(node)))
            self._volatile[construct] = answers.count(False) > 0.7 * MOST_TRIALS
        return self._volatile[construct]

    def _fits(self, variants: Variants, hosts: Array, donors: Array, faults: float) -> bool:
        """The more a wrong yes would cost, the more trials it takes.

        A host or a donor may have something odd deep in it, so one refusal is forgiven.
        """
        donors = self._smallest_first(variants, donors)
        wanted = min(1 + int(log2(1 + faults / WORTH_A_VARIANT) / 1.5), MOST_TRIALS)
        key = int(hosts[0]), len(hosts), int(donors[0]), len(donors)
        fits, made = self._known.get(key, (True, 0))
        if fits and made < wanted:
            rng, refusals, trial = random.Random(hash(key)), 0, 0
            while fits and trial < wanted + 2 * refusals:
                host = hosts[int(len(hosts) * rng.random() ** 3)]  # short files come first
                donor = donors[int(len(donors) * rng.random() ** 2) if trial else 0]
                refusals += not self._swap(variants.trees.span(host), variants.trees.span(donor))
                trial += 1
                fits = refusals < (2 if len(hosts) * len(donors) > 1 else 1)
            self._known[key] = fits, wanted
        return fits

    def _tainted(self, variants: Variants) -> Array:
        """By node, whether it holds a volatile token, and so may be refused wherever it goes."""
        if len(self._taint) != len(variants.of):
            volatile = [v for v in range(len(variants.members)) if self.is_volatile(variants, v)]
            taint = np.zeros(len(variants.of), bool)
            nodes = np.flatnonzero(np.isin(variants.of, volatile))
            while len(nodes):
                taint[nodes] = True
                nodes = np.unique(variants.trees.parent[nodes])
                nodes = nodes[(nodes != NONE) & ~taint[nodes]]
            self._taint = taint
        return self._taint

    def _smallest_first(self, variants: Variants, nodes: Array) -> Array:
        trees = variants.trees
        if (key := (int(nodes[0]), len(nodes))) not in self._donors:
            plain = nodes[~self._tainted(variants)[nodes]]
            nodes = plain if len(plain) else nodes
            self._donors[key] = nodes[np.argsort((trees.end - trees.start)[nodes], kind="stable")]
        return self._donors[key]


def _peers(variants: Variants, node: int) -> Array:
    """The nodes that have its place, below a parent with the same slot and other children."""
    trees, parent = variants.trees, variants.trees.parent[node]
    parents = variants.members[variants.of[parent]]
    alike = variants.slots_of(parents) == variants.slots_of(parent)
    for place in range(variants.arity(variants.of[parent])):
        if place != trees.place[node]:
            siblings = trees.construct[trees.children[parents, place]]
            alike &= siblings == trees.construct[trees.children[parent, place]]
    return np.asarray(trees.children[parents[alike], trees.place[node]])


def varied(variants: Variants, nodes: Array) -> list[int]:
    """One from each of the commonest contexts, two levels deep, and with each kind of operand."""
    trees = variants.trees
    contexts = variants.slots_of(nodes) << 20 | variants.slots_of(trees.parent[nodes])
    chosen = []
    for feature in (contexts, variants.slots_of(nodes), variants.of[trees.children[nodes, 1]]):
        _, first, counts = np.unique(feature, return_index=True, return_counts=True)
        chosen += nodes[first[np.argsort(-counts, kind="stable")[: 2 * MOST_TRIALS]]].tolist()
    return list(dict.fromkeys(chosen))
