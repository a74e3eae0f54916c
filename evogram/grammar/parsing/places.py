"""Where a left-corner parser can be within one goal, and where each symbol takes it."""

from dataclasses import dataclass, field

from evogram.grammar.parsing.trie import Trie


@dataclass(eq=False, slots=True)
class Place:
    """Trie nodes that are waiting for more. With no nodes, the start of the goal."""

    goal: int
    nodes: frozenset[int]
    awaited: tuple[int, ...]
    """The nonterminals that can come next."""
    expected: int
    """The terminals that can come next, at any depth."""
    moves: dict[int, Move] = field(default_factory=dict)


Move = tuple[Place | None, bool]
"""What is still waiting after a symbol, and whether the goal has been read."""


class Places:
    def __init__(self, trie: Trie) -> None:
        self._trie, self._plain = trie, trie.plain
        self._places: dict[tuple[int, frozenset[int]], Place] = {}
        self._finishes: dict[int, Move] = {}
        self.work = 0
        """A measure of the time spent, the same on every machine."""

    def move(self, place: Place, symbol: int) -> Move:
        if symbol not in place.moves:
            edges = self._trie.edges
            nodes = [edges[node][symbol] for node in place.nodes if symbol in edges[node]]
            place.moves[symbol] = self._settle(
                place.goal, nodes if place.nodes else self._opened(place.goal, symbol)
            )
        return place.moves[symbol]

    def finish(self, goal: int) -> Move:
        if goal not in self._finishes:
            self._finishes[goal] = self._settle(goal, self._opened(goal, goal))[0], True
        return self._finishes[goal]

    def start(self, goal: int) -> Place:
        return self._place(goal, frozenset())

    def _corners(self, goal: int) -> frozenset[int]:
        """The heads whose rules are followed within the goal's own places."""
        return self._trie.left_corners(goal)

    def _opened(self, goal: int, symbol: int) -> list[int]:
        corners, openings = self._corners(goal), self._trie.openings.get(symbol, ())
        self.work += len(openings) // 10
        return [node for head, node, _ in openings if head in corners]

    def _settle(self, goal: int, nodes: list[int]) -> Move:
        """Finishes every rule that can end at the nodes, and opens the rules that it begins."""
        trie, finished, waiting = self._trie, set(), set()
        for reached in nodes:
            for node in trie.skipping(reached):
                if trie.edges[node]:
                    waiting.add(node)
                if node in trie.ending and trie.head[node] not in finished:
                    finished.add(trie.head[node])
                    nodes += self._opened(goal, trie.head[node])
        self.work += len(nodes) + 1
        return self._place(goal, frozenset(waiting)) if waiting else None, goal in finished

    def _place(self, goal: int, nodes: frozenset[int]) -> Place:
        if (goal, nodes) not in self._places:
            symbols = {symbol for node in nodes for symbol in self._trie.edges[node]}
            expected = 0
            for symbol in symbols or {goal}:
                expected |= self._plain.first[symbol]
            awaited = tuple(symbol for symbol in symbols if symbol >= self._plain.start)
            self._places[goal, nodes] = Place(goal, nodes, awaited, expected)
        return self._places[goal, nodes]
