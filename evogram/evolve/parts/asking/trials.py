"""Questions about single tokens, put as a file with one piece in place of another."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.asking.questions import Questions
from evogram.evolve.parts.forest import Kinds
from evogram.evolve.parts.treebank import ROOT, Construct, Span
from evogram.evolve.parts.variants import Variants
from evogram.lexical.documents.fitting import TRIALS
from evogram.lexical.documents.scanner import is_class
from evogram.lexical.documents.units import SLOT


class Trials:
    def __init__(self, variants: Variants, files: Sequence[Kinds], questions: Questions) -> None:
        self._variants, self._trees = variants, variants.trees
        self._files, self._questions = files, questions

    def likeness(self, common: int, rare: int) -> float:
        """Above 0 if each one's token may stand in place of the other's."""
        variants, is_valid = self._variants, self._questions.is_valid
        for host, donor in ((rare, common), (common, rare)):
            spans = map(self._own_token, self._varied(variants.members[host]))
            trials = (
                (span[0], self._swapped(span, variants.constructs[donor].own)) for span in spans
            )
            for file, kinds in self._questions.ahead(trials, lambda trial: trial[1:]):
                if not is_valid(kinds) and is_valid(self._files[file]):
                    return 0.0
        return float(len(variants.members[common]))

    def find_volatile(self, found: set[Construct]) -> Iterator[None]:
        """Tokens that need something beyond the bracket around them, as `break` needs a loop."""
        for construct, nodes in zip(self._variants.constructs, self._variants.members, strict=True):
            if len(construct.body) == 1 and construct != ROOT and not is_class(construct.own[0]):
                yield
                rng = random.Random(0)
                trials = (self._is_spoiling(rng.choice(nodes), rng) for _ in range(2 * TRIALS))
                if sum(trials) >= TRIALS / 2:
                    found.add(construct)

    def _is_spoiling(self, leaf: int, rng: random.Random) -> bool:
        """Whether its bracket is refused in another such place, but not with another token."""
        variants, trees, bracket = self._variants, self._trees, leaf
        while SLOT not in (own := variants.constructs[variants.of[bracket]].own) or own == (SLOT,):
            if (bracket := trees.parent[bracket]) == NONE:
                return False
        hosts = variants.members[variants.of[bracket]]
        hosts = hosts[variants.slots_of(hosts) == variants.slots_of(bracket)]
        others = variants.fillers(variants.of[trees.parent[leaf]], trees.place[leaf])
        if not len(others := others[variants.of[others] != variants.of[leaf]]):
            return False
        host, (file, start, end) = trees.span(rng.choice(hosts)), trees.span(bracket)
        if self._fits(host, self._kinds((file, start, end))):
            return False
        other = trees.span(others[np.argmin(trees.end[others] - trees.start[others])])
        pieces = (file, start, trees.start[leaf]), other, (file, trees.end[leaf], end)
        return self._fits(host, sum(map(self._kinds, pieces), ()))

    def _varied(self, nodes: Array) -> list[int]:
        """One from each of the commonest contexts, two levels deep, and with each operand."""
        variants, trees, chosen = self._variants, self._trees, []
        slots = variants.slots_of(nodes)
        contexts = slots << 20 | variants.slots_of(trees.parent[nodes])
        for feature in (contexts, slots, variants.of[trees.children[nodes, :2].max(1)]):
            _, first, counts = np.unique(feature, return_index=True, return_counts=True)
            chosen += nodes[first[np.argsort(-counts, kind="stable")[: 2 * TRIALS]]].tolist()
        return list(dict.fromkeys(chosen))

    def _own_token(self, node: int) -> Span:
        trees, has_left = self._trees, self._variants.constructs[self._variants.of[node]].has_left
        start = trees.end[trees.children[node, 0]] if has_left else trees.start[node]
        return trees.file[node], start, start + 1

    def _kinds(self, span: Span) -> Kinds:
        return self._files[span[0]][span[1] : span[2]]

    def _swapped(self, host: Span, kinds: Kinds) -> Kinds:
        file = self._files[host[0]]
        return file[: host[1]] + kinds + file[host[2] :]

    def _fits(self, host: Span, kinds: Kinds) -> bool:
        return self._questions.is_valid(self._swapped(host, kinds))
