"""Cuts a grammar into parts, each with a small language of its own, and grafts them back.

A part is a few neighbouring nonterminals. Its sentences are what they derive in the best parses,
with every other nonterminal as one opaque token, behind a mark for where the parse came in. Those
are short and repeat, and the bits that a part saves on them, the whole grammar saves too.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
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

SMALLEST, LARGEST = 40, 110  # symbols in a part's rules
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
    while len(regions) < count and (region := _region(rules, taken)):
        regions.append(region)
        taken |= region
    for region in regions:
        rules = _with_own_marks(rules, region, set[int]().union(*regions), batch.named)
    parses = _parses(rules, batch)
    found = ((region, _sentences(parses, region)) for region in regions)
    return rules, [_part(rules, batch, region, shown) for region, shown in found if shown]


def graft(rules: Rules, part: Part, donor: Rules, named: int) -> Rules:
    """The rules, with the donor's subtrees in the place of the part's."""
    kept = tuple(rule for rule in rules if rule.head not in part.heads)
    unused = _unused(rules, named)
    firsts = (rule.body[0][0] - part.tokens for rule in donor)
    entries = sorted({-first for first in firsts if -FIRST_CLASS < first < 0})

    @cache
    def outside(symbol: int) -> int:
        if symbol < FIRST_CLASS:
            return next(unused)
        return symbol - part.tokens if symbol > part.tokens else symbol

    for rule in donor:
        entry = part.tokens - rule.body[0][0]
        is_marked = entry in entries
        # The start symbol stands for every entry, so a rule of it that has no mark goes to each.
        for start in [entry] if is_marked else entries[: None if rule.head == START else 1]:
            head, *body = (
                (start if symbol == START else outside(symbol), skip, again)
                for symbol, skip, again in ((rule.head, 0.0, 0.0), *rule.body[is_marked:])
            )
            kept += (PlainRule(head[0], tuple(body), rule.uses),) if body else ()
    return kept


def _unused(rules: Rules, named: int) -> Iterator[int]:
    """Names for new nonterminals. If they run out, the rest share one, and repair mends that."""
    used = {rule.head for rule in rules} | {slot[0] for rule in rules for slot in rule.body}
    yield from (name for name in range(max(named, START + 1), FIRST_CLASS) if name not in used)
    while True:
        yield FIRST_CLASS - 1


def _region(rules: Rules, taken: set[int]) -> set[int]:
    """Begins at a busy nonterminal, and adds the neighbours with which it has most to do."""
    free = [rule for rule in rules if rule.head not in taken]
    if not free:
        return set()
    links = [(r.head, s, r.uses) for r in rules for s, _, _ in r.body if r.head != s < FIRST_CLASS]
    uses, heads = defaultdict[int, float](float), {rule.head for rule in free}
    for _, symbol, times in links:
        uses[symbol] += times
    (first,) = random.choices(free, [sqrt(rule.uses + 1) * len(rule.body) for rule in free])
    region, size = {first.head}, random.uniform(SMALLEST, LARGEST)
    while sum(len(rule.body) + 1 for rule in free if rule.head in region) < size:
        ties = defaultdict[int, float](float)
        for head, symbol, times in links:
            other = symbol if head in region else head
            if times and other in heads and (head in region) != (symbol in region):
                ties[other] += times / uses[symbol]
        if not ties:
            break
        region.update(random.choices(list(ties), [tie**2 for tie in ties.values()]))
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
    for (_, r, at), name in zip(sorted(entries)[-MOST_MARKS:], _unused(rules, named), strict=False):
        body = list(changed[r].body)
        symbol, skip, again = body[at]
        body[at] = name, skip, again
        changed[r] = changed[r]._replace(body=tuple(body))
        changed.append(PlainRule(name, ((symbol, 0.0, 0.0),), changed[r].uses))
        region.add(name)
    return tuple(changed)


def _parses(rules: Rules, batch: Batch) -> list[tuple[int, int, float]]:
    """The nodes of all best parses in prefix order: symbol, parent's position, weight."""
    grammar = pack(rules)
    steps = derivations(grammar, batch.lattice, batch.valid)
    symbols = grammar.slots["symbol"][steps["slot"]].tolist()
    firsts = np.flatnonzero(np.diff(steps["key"], prepend=NONE)).tolist()
    weights = batch.lattice.sentences["weight"][steps["key"][firsts]].tolist()
    parents = steps["parent"].tolist()
    nodes: list[tuple[int, int, float]] = []
    for first, end, weight in zip(firsts, [*firsts[1:], len(steps)], weights, strict=False):
        children = defaultdict(list)  # from right to left
        for k, parent in enumerate(parents[first:end]):
            children[parent].append(k)
        todo = [(NONE, NONE)]
        while todo:
            k, parent = todo.pop()
            if k in children:
                todo += [(child, len(nodes)) for child in children[k]]
            nodes.append((START if k == NONE else symbols[first + k], parent, weight))
    return nodes


def _sentences(nodes: Sequence[tuple[int, int, float]], region: set[int]) -> Sentences:
    """What the region derives each time that a parse comes in, behind the negated entry."""
    growing: dict[int, list[int]] = {}
    found = []
    for position, (symbol, parent, weight) in enumerate(nodes):
        if parent in growing and symbol in region:
            growing[position] = growing[parent]
        elif parent in growing:
            growing[parent].append(symbol)
        elif symbol in region:
            growing[position] = [-symbol]
            found.append((growing[position], weight))
    weights = defaultdict[tuple[int, ...], float](float)
    for sentence, weight in found:
        weights[tuple(sentence)] += weight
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
