"""Cuts a grammar into parts, each with a small language of its own, and grafts them back.

A part is a few neighbouring nonterminals. Its sentences are what they derive in the best parses,
with every other nonterminal as one opaque token, behind a mark for where the parse came in. Those
are short and repeat, and the bits that a part saves on them, the whole grammar saves too.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from math import inf, sqrt

import numpy as np

from evogram.chart.layout import EDGE, POSITION, SENTENCE, TERMINAL, Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, NONE, START, PlainRule, Rules, pack
from evogram.chart.scoring import derivations
from evogram.evolve.dataset import Batch
from evogram.lexical.brackets import groups
from evogram.lexical.lattice import SHUNNED_BITS

SMALLEST, LARGEST = 30, 170  # symbols in a part's rules
MOST_TOKENS = 5000  # in its sentences
WORD_LISTS = 0.2  # a factor on the ties to one
MOST_MARKS = 12  # slots that are marked apart, so that each may come to derive less than the others

Sentences = dict[tuple[int, ...], float]
"""Each with its weight."""


@dataclass(frozen=True)
class Part:
    heads: frozenset[int]
    batch: Batch
    rules: Rules
    """The heads' rules, as a grammar of the batch."""
    tokens: int
    """In the batch, `tokens + symbol` is a symbol as a token, and `tokens - head` is a mark."""


def cut(rules: Rules, batch: Batch, count: int) -> tuple[Rules, list[Part]]:
    """A grammar of the same language, and up to so many parts of it that do not overlap."""
    taken = {rule.head for rule in rules if rule.pinned or rule.head < batch.named}
    regions: list[set[int]] = []
    forest = _Forest(rules, batch)
    while len(regions) < count and (heads := _region(rules, taken)):
        while len(heads) > 1 and sum(map(len, forest.sentences(set(heads)))) > MOST_TOKENS:
            heads = heads[: 3 * len(heads) // 4]
        regions.append(set(heads))
        taken.update(heads)
    for region in regions:
        rules = _with_own_marks(rules, region, set[int]().union(*regions), batch.named)
    forest = _Forest(rules, batch)
    found = ((region, forest.sentences(region)) for region in regions)
    return rules, [_part(rules, batch, region, shown) for region, shown in found if shown]


def graft(rules: Rules, part: Part, donor: Rules, named: int) -> Rules | None:
    """The rules, with the donor's subtrees in the place of the part's.

    None if the donor uses its start symbol, which stands for no one nonterminal of the whole.
    """
    if any(symbol == START for rule in donor for symbol, _, _ in rule.body):
        return None
    kept, unused = [rule for rule in rules if rule.head not in part.heads], _unused(rules, named)

    @cache
    def outside(symbol: int) -> int:
        if symbol < FIRST_CLASS:
            return next(unused)
        return symbol - part.tokens if symbol > part.tokens else symbol

    for head, body, uses, _ in donor:
        is_marked = head == START
        inside = tuple((outside(symbol), skip, again) for symbol, skip, again in body[is_marked:])
        kept.append(
            PlainRule(part.tokens - body[0][0] if is_marked else outside(head), inside, uses)
        )
    return tuple(kept)


def _unused(rules: Rules, named: int) -> Iterator[int]:
    """Names for new nonterminals. If they run out, the rest share one, and repair mends that."""
    used = {rule.head for rule in rules} | {slot[0] for rule in rules for slot in rule.body}
    yield from (name for name in range(max(named, START + 1), FIRST_CLASS) if name not in used)
    while True:
        yield FIRST_CLASS - 1


def _region(rules: Rules, taken: set[int]) -> list[int]:
    """Begins at a busy nonterminal, and adds the neighbours with which it has most to do.

    A list of words seldom joins: it is seldom wrong, and it multiplies the part's sentences.
    """
    free = [rule for rule in rules if rule.head not in taken]
    phrases = {r.head for r in free if len(r.body) > 1 or r.body[0][0] < FIRST_CLASS}
    if not phrases:
        return []
    appeal = {rule.head: 1 if rule.head in phrases else WORD_LISTS for rule in free}
    uses = defaultdict[int, float](float)
    for rule in rules:
        uses[rule.head] += rule.uses
    links = [
        (rule.head, symbol, rule.uses * (1 - skip) / (1 - again) / uses[symbol])
        for rule in free
        for symbol, skip, again in rule.body
        if symbol in appeal and rule.uses and uses[symbol]
    ]
    weights = [sqrt(rule.uses + 1) * len(rule.body) * (rule.head in phrases) for rule in free]
    region = [random.choices(free, weights)[0].head]
    size = SMALLEST * (LARGEST / SMALLEST) ** random.random()
    while sum(len(rule.body) + 1 for rule in free if rule.head in region) < size:
        ties = defaultdict[int, float](float)
        for head, symbol, share in links:
            if (head in region) != (symbol in region):
                ties[symbol if head in region else head] += share * appeal[symbol]
        if not ties:
            break
        region += random.choices(list(ties), [tie**2 for tie in ties.values()])
    return region


def _with_own_marks(rules: Rules, region: set[int], all_parts: set[int], named: int) -> Rules:
    """Give some of the slots that lead into the region a nonterminal each, which joins it."""
    entries = [
        (random.random() ** (1 / sqrt(rule.uses + 1)), r, at)
        for r, rule in enumerate(rules)
        for at, (symbol, _, _) in enumerate(rule.body)
        if symbol in region and rule.head not in all_parts and not rule.pinned
    ]
    changed = list(rules)
    for (_, r, at), name in zip(
        sorted(entries)[-random.randint(1, MOST_MARKS) :], _unused(rules, named), strict=False
    ):
        body = list(changed[r].body)
        symbol, skip, again = body[at]
        body[at] = name, skip, again
        changed[r] = changed[r]._replace(body=tuple(body))
        changed.append(PlainRule(name, ((symbol, 0.0, 0.0),), changed[r].uses))
        region.add(name)
    return tuple(changed)


class _Forest:
    """The best parses of a batch. A node is a step of a parse, or else a sentence's root."""

    def __init__(self, rules: Rules, batch: Batch) -> None:
        grammar = pack(rules)
        steps = derivations(grammar, batch.lattice, batch.valid)
        is_first = np.diff(steps["key"], prepend=NONE) != 0
        firsts, parse = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        parents = np.where(
            steps["parent"] == NONE, len(steps) + parse, firsts[parse] + steps["parent"]
        )
        symbols = grammar.slots["symbol"][steps["slot"]]
        self._symbols = np.concatenate([symbols, np.full(len(firsts), START)])
        self._above = np.concatenate([self._symbols[parents], np.full(len(firsts), NONE)])
        keys = np.concatenate([steps["key"], steps["key"][firsts]])
        self._weights = batch.lattice.sentences["weight"][keys]
        # A node's children lie side by side, from right to left.
        starts = np.flatnonzero(np.diff(parents, prepend=NONE))
        spans = np.zeros((2, len(keys)), np.int64)
        spans[:, parents[starts]] = starts, np.append(starts, len(steps))[1:]
        self._starts, self._ends = spans.tolist()

    def sentences(self, region: set[int]) -> Sentences:
        """What the region derives each time that a parse comes in, behind the negated entry."""
        entries = np.isin(self._symbols, list(region)) & ~np.isin(self._above, list(region))
        symbols, weights = self._symbols.tolist(), defaultdict[tuple[int, ...], float](float)
        for entry in np.flatnonzero(entries).tolist():
            sentence, todo = [-symbols[entry]], [entry]
            while todo:
                if symbols[node := todo.pop()] in region:
                    todo += range(self._starts[node], self._ends[node])
                else:
                    sentence.append(symbols[node])
            weights[tuple(sentence)] += self._weights[entry]
        return dict(sorted(weights.items(), key=lambda item: (len(item[0]), item[0])))


def _part(rules: Rules, whole: Batch, region: set[int], sentences: Sentences) -> Part:
    tokens = len(whole.lattice.terminals) + FIRST_CLASS

    def token(symbol: int) -> int:
        return symbol if symbol >= FIRST_LITERAL else tokens + symbol

    # The part's start symbol takes the marks, so the grammar's own goes by another name.
    names = {head: name for name, head in enumerate(sorted(region), START + 1)}
    entries = Counter(-sentence[0] for sentence in sentences)
    marked = (PlainRule(START, ((token(-h), 0.0, 0.0), (names[h], 0.0, 0.0))) for h in entries)
    own = (
        PlainRule(names[head], tuple((names.get(s) or token(s), a, b) for s, a, b in body), uses)
        for head, body, uses, _ in rules
        if head in region
    )
    words = [list(map(token, sentence)) for sentence in sentences]
    lattice = _lattice(words, list(sentences.values()), whole.lattice, tokens)
    nothing = whole.valid[:0]
    batch = replace(
        whole,
        lattice=lattice,
        paired=lattice,
        valid=np.arange(len(words)),
        words=[[NONE, *sentence[1:]] for sentence in words],
        invalid=nothing,
        fragments=nothing,
        unbalanced=nothing,
        fresh=nothing,
        allowance=0,
        named=0,
        guesses_keywords=False,
    )
    return Part(frozenset(region), batch, (*marked, *own), tokens)


def _lattice(words: list[list[int]], weights: list[float], whole: Lattice, tokens: int) -> Lattice:
    """One edge for each word. The whole grammar has already chosen among the token classes."""
    terminals = np.zeros(tokens + FIRST_LITERAL, TERMINAL)
    for field in ("closes", "opens", "kind"):
        terminals[field][: len(whole.terminals)] = whole.terminals[field]
    terminals["kind"][tokens:] = 1 << np.arange(FIRST_LITERAL) % 63  # a mark has none
    terminals["hint"][START] = SHUNNED_BITS
    sides = terminals[["closes", "opens"]]
    brackets = {int(s): sides[s].item() for s in np.flatnonzero(sides["closes"] | sides["opens"])}
    lengths = list(map(len, words))
    sentences = np.zeros(len(words), SENTENCE)
    sentences["length"], sentences["weight"], sentences["doubt"] = lengths, weights, inf
    sentences["first"] = list(accumulate((length + 1 for length in lengths[:-1]), initial=0))
    edges = np.zeros(sum(lengths), EDGE)
    edges["tokens"], edges["literal"] = 1, np.concatenate(words)
    positions = np.zeros(len(edges) + len(words) + 1, POSITION)
    positions["edges"][1:] = np.cumsum([n for length in lengths for n in [1] * length + [0]])
    positions["group"][:-1] = np.concatenate(
        [groups(sentence, brackets) or [0] * (len(sentence) + 1) for sentence in words]
    )
    return Lattice(sentences, positions, edges, whole.spelling[:1], terminals)
