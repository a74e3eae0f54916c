"""Merges nonterminals that take each other's productions, and offers each those of its kin."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

from evogram.evolve.parts.asking.sites import Sites
from evogram.evolve.parts.tree_grammar import Cell, TreeGrammar, bits
from evogram.evolve.parts.treebank import EMPTY

LEAST_OVERLAP = 0.3
LANDMARKS = 12  # the most widespread constructs, none of which a merge may cost a site
FEW_CELLS = 2000  # so many can all be tried
USUAL_JOINT = 8  # uses


def merge(sites: Sites) -> Iterator[None]:
    """Only what the files use counts. What was merely allowed is dropped, to be offered anew."""
    grammar, kept, merged = sites.grammar, list[int](), dict[int, int]()
    grammar.keep_used_cells()
    seen, landmarks = _constructs(grammar), _landmarks(grammar)
    witnesses = [one for one in sites.all_witnesses() if not grammar.derives(*one)]
    try:
        for head in sorted(sites.heads, key=lambda n: (-len(seen[n]), -grammar.head_uses[n])):
            yield
            for other in _widest_first(sites, head, kept, seen):
                group = [head, other, *(n for n, into in merged.items() if into == other)]
                if _agree(sites, head, other, landmarks) and grammar.pool(group, witnesses):
                    merged[head] = other
                    seen[other].update(seen[head])
                    sites.merge(head, other)
                    break
            else:
                kept.append(head)
    finally:
        sites.rename(merged)
        grammar.settle()


def _constructs(grammar: TreeGrammar) -> defaultdict[int, Counter[int]]:
    """By nonterminal, their uses. That two may be empty does not make them alike."""
    seen: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for (head, production), uses in grammar.uses.items():
        if grammar.forest.constructs[construct := grammar.productions[production][0]] != EMPTY:
            seen[head][construct] += uses
    return seen


def _spreads(grammar: TreeGrammar, production: int) -> bool:
    """Operands that stand side by side in a rare way are an accident of parsing, and stay put."""
    construct = grammar.productions[production][0]
    is_joint = grammar.forest.constructs[construct].gap is not None
    is_accident = is_joint and grammar.production_uses[production] < USUAL_JOINT
    return production in grammar.examples and not is_accident


def _landmarks(grammar: TreeGrammar) -> list[int]:
    trees: dict[int, int] = {}
    for production, _ in Counter(production for _, production in grammar.uses).most_common():
        construct = grammar.productions[production][0]
        if _spreads(grammar, production) and grammar.forest.constructs[construct] != EMPTY:
            trees.setdefault(construct, grammar.examples[production])
    return list(trees.values())[:LANDMARKS]


def _widest_first(
    sites: Sites, head: int, others: Sequence[int], seen: defaultdict[int, Counter[int]]
) -> list[int]:
    grammar, place, ours, scores = sites.grammar, sites.own[head].place, seen[head], {}
    for other in others:
        theirs = seen[other]
        shared = sum(n for c, n in ours.items() if c in theirs) / ours.total() if ours else 1
        if shared >= LEAST_OVERLAP and all(
            grammar.may_hold(sites.own[other].place, grammar.productions[p][0])
            for p in bits(grammar.members[head])
        ):
            width = sum(n**0.3 for c, n in theirs.items() if grammar.may_hold(place, c))
            scores[other] = shared * width
    return sorted(scores, key=lambda other: -scores[other])


def _agree(sites: Sites, head: int, other: int, landmarks: Sequence[int]) -> bool:
    grammar, gains = sites.grammar, list[tuple[int, int]]()
    for taker, giver in ((other, head), (head, other)):
        site = sites.own[taker]
        gained = bits(grammar.members[giver] & ~grammar.members[taker])
        usual = (p for p in gained if p in grammar.examples and not grammar.is_odd(giver, p))
        offered = [p for p in usual if sites.site(taker, grammar.examples[p])]
        if any(sites.is_barred(taker, grammar.examples[p]) for p in offered) or any(
            grammar.derives(giver, tree) and not grammar.derives(taker, tree)
            for tree in site.misfits
        ):
            return False
        gains += ((taker, production) for production in offered)
    gains.sort(key=lambda one: -sites.telling[grammar.examples[one[1]]])
    for taker, production in sites.ahead(gains, lambda one: (one[0], grammar.examples[one[1]])):
        if not sites.takes(taker, example := grammar.examples[production]):
            sites.telling[example] += 1
            return False
    return (
        all(
            sites.is_sound(taker, p) and sites.takes_everywhere(taker, grammar.examples[p])
            for taker, p in gains
        )
        and not any(not sites.takes(other, tree) and sites.takes(head, tree) for tree in landmarks)
        and _takes_odd(sites, head, other)
        and _takes_odd(sites, other, head)
    )


def _takes_odd(sites: Sites, taker: int, giver: int) -> bool:
    """What is never sampled is still accepted, so it must not spread to where it is wrong."""
    grammar = sites.grammar
    gained = bits(grammar.members[giver] & ~grammar.members[taker])
    trees = (
        grammar.odd_examples.get(p, grammar.examples.get(p))
        for p in gained
        if (giver, p) in grammar.odd
    )
    return all(
        not sites.site(taker, tree) or sites.takes(taker, tree)
        for tree in trees
        if tree is not None
    )


def widen(sites: Sites) -> Iterator[None]:
    """A nonterminal gets, of each construct, the widest production that its site takes."""
    grammar, heads, added = sites.grammar, sites.heads, list[Cell]()
    seen, homes = _constructs(grammar), defaultdict[int, set[int]](set)
    for head, production in grammar.uses:
        homes[production].add(head)
    offers: defaultdict[int, list[int]] = defaultdict(list)
    for production in sorted(grammar.examples, key=lambda p: -grammar.width[p]):
        if _spreads(grammar, production):
            offers[grammar.productions[production][0]].append(production)
    is_small = len(heads) * len(offers) <= FEW_CELLS

    def first_question(cells: list[Cell]) -> tuple[int, int]:
        return cells[0][0], grammar.examples[cells[0][1]]

    for head in heads:
        yield
        kin = {n for n in heads if is_small or seen[n].keys() & seen[head]}
        candidates = [
            [
                (head, production)
                for production in takewhile(partial(_is_new, grammar, head), productions)
                if homes[production] & kin or grammar.forest.constructs[construct] == EMPTY
            ]
            for construct, productions in offers.items()
        ]
        for cells in sites.ahead(filter(None, candidates), first_question):
            added += islice((cell for cell in cells if _may_have(sites, *cell)), 1)
    for cell in added:
        grammar.add(*cell)
    grammar.settle()
    for head, witness in sites.all_witnesses():
        while unused := grammar.unused_cell(head, witness):
            grammar.remove(*unused)
            sites.withdrawn.add(unused)


def _is_new(grammar: TreeGrammar, head: int, production: int) -> bool:
    return not grammar.has(head, production)


def _may_have(sites: Sites, head: int, production: int) -> bool:
    return (
        (head, production) not in sites.withdrawn
        and (head, production) not in sites.refuted
        and sites.takes_everywhere(head, sites.grammar.examples[production])
        and sites.is_sound(head, production)
    )
