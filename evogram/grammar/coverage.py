"""A few texts that between them use every rule."""

import random
from collections import deque
from heapq import heappop, heappush

from evogram.grammar.analysis.plain import Production
from evogram.grammar.sampling import Sampler

Route = dict[int, tuple[Production, int]]
"""For each nonterminal, the production and the place in it by which the start best reaches it."""
USUAL_GROWTH = 60


def cover(sampler: Sampler, rng: random.Random, max_length: int | None) -> list[str]:
    """Each text heads for one unused production, and takes every other that fits on the way.

    Each `x?` is both taken and skipped, and each `x+` repeated. A rule that fits no text within
    the limit is left out.
    """
    limit = sampler.slack(max_length)
    growths, route = _routes(sampler)
    unused = [deque(own) for own in sampler.plain.alternatives]
    texts = []
    for head in reversed(growths):
        while unused[head]:
            target = unused[head].popleft()
            needed = growths[head] + sampler.growth(target)
            if max_length is None or needed <= limit:
                slack = min(USUAL_GROWTH, max(limit - needed, 0))
                texts.append(sampler.text(_derive(sampler, target, route, unused, slack), rng))
    return list(dict.fromkeys(texts))


def _routes(sampler: Sampler) -> tuple[dict[int, float], Route]:
    """The tokens that reaching each nonterminal adds to the shortest text, and the way there."""
    plain = sampler.plain
    growths: dict[int, float] = {}
    offered, route = {plain.start: 0.0}, {}
    queue = [(0.0, plain.start)]
    while queue:
        growth, head = heappop(queue)
        if head in growths:
            continue
        growths[head] = growth
        for production in plain.alternatives[head]:
            total = growth + sampler.growth(production)
            for place, symbol in enumerate(production.body):
                if symbol >= plain.start and total < offered.get(symbol, total + 1):
                    offered[symbol], route[symbol] = total, (production, place)
                    heappush(queue, (total, symbol))
    return growths, route


def _derive(
    sampler: Sampler,
    target: Production,
    route: Route,
    unused: list[deque[Production]],
    slack: float,
) -> list[int]:
    start, terminals = sampler.plain.start, []
    way = [(target, -1)]
    while way[-1][0].head != start:
        way.append(route[way[-1][0].head])
    stack = [(start, True)]
    while stack:
        symbol, on_way = stack.pop()
        if symbol < start:
            terminals.append(symbol)
            continue
        production, onward = sampler.shortest[symbol], -1
        if on_way:
            production, onward = way.pop()
            if way and production in unused[symbol]:
                unused[symbol].remove(production)
        elif unused[symbol] and sampler.growth(unused[symbol][0]) <= slack:
            production = unused[symbol].popleft()
            slack -= sampler.growth(production)
        stack += reversed([(s, place == onward) for place, s in enumerate(production.body)])
    return terminals
