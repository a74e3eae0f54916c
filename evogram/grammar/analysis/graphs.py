"""The fixed points that analyses of a grammar come down to, none of them recursive."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush


def reachable[Node: Hashable](
    roots: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]
) -> list[Node]:
    """The roots and all that they lead to, breadth first."""
    order = list(dict.fromkeys(roots))
    seen = set(order)
    for node in order:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order


def spread[Masks: (list[int], dict[int, int])](
    masks: Masks, flows: Mapping[int, Iterable[int]]
) -> Masks:
    """Lets the bits of each mask flow to the masks listed for it, until nothing changes."""
    queue = deque(node for node in flows if masks[node])
    queued = set(queue)
    while queue:
        node = queue.popleft()
        queued.remove(node)
        for target in flows.get(node, ()):
            if (merged := masks[target] | masks[node]) != masks[target]:
                masks[target] = merged
                if target not in queued:
                    queued.add(target)
                    queue.append(target)
    return masks


def cheapest[Node: Hashable](
    rules: Sequence[tuple[Node, Sequence[Node], float]],
) -> dict[Node, tuple[float, int]]:
    """For each head that derives anything, the least total cost and the index of the rule for it.

    A rule is a head, the heads that it needs, and its own cost. This is Knuth's generalisation of
    Dijkstra's algorithm, so following the chosen rules always ends.
    """
    users: dict[Node, list[int]] = defaultdict(list)
    for index, (_, needs, _) in enumerate(rules):
        for need in needs:
            users[need].append(index)
    missing = [len(needs) for _, needs, _ in rules]
    costs = [cost for _, _, cost in rules]
    ready = [(costs[index], index) for index, count in enumerate(missing) if not count]
    heapify(ready)
    best: dict[Node, tuple[float, int]] = {}
    while ready:
        cost, index = heappop(ready)
        if (head := rules[index][0]) in best:
            continue
        best[head] = cost, index
        for user in users[head]:
            costs[user] += cost
            missing[user] -= 1
            if not missing[user]:
                heappush(ready, (costs[user], user))
    return best


def cycles[Node: Hashable](edges: Mapping[Node, Sequence[Node]]) -> list[list[Node]]:
    """The strongly connected components that hold a cycle (Kosaraju's algorithm)."""
    finished: list[Node] = []
    seen: set[Node] = set()
    stack = [(node, False) for node in edges]
    while stack:
        node, leaving = stack.pop()
        if leaving:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((target, False) for target in edges[node])]
    sources: dict[Node, list[Node]] = defaultdict(list)
    for node, targets in edges.items():
        for target in targets:
            sources[target].append(node)
    components = []
    for node in reversed(finished):
        if node in seen:
            components.append(reachable([node], lambda n: (s for s in sources[n] if s in seen)))
            seen.difference_update(components[-1])
    return [nodes for nodes in components if len(nodes) > 1 or nodes[0] in edges[nodes[0]]]
