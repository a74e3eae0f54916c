"""Makes a tree grammar derive further files, by the fewest new cells. No oracle is asked."""

from collections.abc import Iterable
from functools import cache

from evogram.evolve.parts.tree_grammar import START, TreeGrammar, bits

Costs = dict[int, int]
"""By production, the cells that it lacks for deriving some tree."""
KEPT = 12
PHRASE = 30  # nodes


def extend(grammar: TreeGrammar, files: Iterable[int], warily: bool) -> None:
    """Done `warily`, a phrase that fails is added just as it stands."""
    nodes = grammar.forest.nodes

    @cache
    def exactly(tree: int) -> int:
        heads = [grammar.nonterminal() for _ in nodes[tree][1:]]
        for head, child in zip(heads, nodes[tree][1:], strict=True):
            grammar.add(head, exactly(child))
        return grammar.production((nodes[tree][0], *heads))

    for file in files:
        if grammar.derives(START, file):
            continue
        costs, todo, done = _costs(grammar, file), [(START, file)], set()
        for head, tree in todo:
            if (head, tree) in done:
                continue
            done.add((head, tree))
            production = _cheapest(grammar, head, costs[tree])[1]
            if warily and grammar.forest.sizes[tree] <= PHRASE:
                if grammar.derives(head, tree):
                    continue
                production = exactly(tree)
            if not grammar.has(head, production):
                grammar.add(head, production)
            if not warily or grammar.forest.sizes[tree] > PHRASE:
                todo += zip(grammar.productions[production][1:], nodes[tree][1:], strict=True)


def _costs(grammar: TreeGrammar, file: int) -> dict[int, Costs]:
    costs: dict[int, Costs] = {}
    known: dict[tuple[object, ...], Costs] = {}
    for tree in grammar.forest.below(file, ()):
        construct, *children = grammar.forest.nodes[tree]
        if not grammar.of_construct[construct]:
            grammar.production((construct, *(grammar.nonterminal() for _ in children)))
        if (key := (construct, *(tuple(costs[child].items()) for child in children))) not in known:
            own = {}
            for production in bits(grammar.of_construct[construct]):
                below = zip(grammar.productions[production][1:], children, strict=True)
                own[production] = sum(_cheapest(grammar, n, costs[child])[0] for n, child in below)
            best = sorted(own, key=lambda p: (own[p], -grammar.width[p]))
            kept = max(KEPT, sum(cost == own[best[0]] for cost in own.values()))
            known[key] = {p: own[p] - own[best[0]] for p in best[:kept]}
        costs[tree] = known[key]
    return costs


def _cheapest(grammar: TreeGrammar, head: int, costs: Costs) -> tuple[int, int]:
    priced = ((cost + (not grammar.has(head, p)), p) for p, cost in costs.items())
    return min(priced, key=lambda one: one[0])
