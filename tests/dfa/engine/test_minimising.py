import itertools
import random

from evogram.dfa.engine.conversion import to_automaton
from evogram.dfa.engine.graph import Graph
from evogram.dfa.engine.minimising import minimise

STRINGS = ["".join(s) for n in range(8) for s in itertools.product("ab", repeat=n)]


def test_the_result_has_one_state_for_each_distinct_future():
    for seed in range(150):
        rng = random.Random(seed)
        states = rng.randint(1, 7)
        edges = [(s, a, rng.randrange(states), 1) for s in range(states) for a in range(2)]
        if seed % 2:  # most edges lead on, as in a tree
            edges = [(s, a, to if to % 3 == 0 else max(s, to), 1) for s, a, to, _ in edges]
        edges = [edge for edge in edges if rng.random() < 0.85]
        graph = Graph.of(edges, [rng.random() < 0.5 for _ in range(states)])
        given, smallest = to_automaton(graph, "ab"), to_automaton(minimise(graph), "ab")
        assert [*map(smallest.accepts, STRINGS)] == [*map(given.accepts, STRINGS)]
        prefixes = {0: ""}
        for _ in range(states):
            prefixes |= {to: prefixes[s] + a for s, a, to in given.edges() if s in prefixes}
        futures = {tuple(given.accepts(p + s) for s in STRINGS) for p in prefixes.values()}
        assert len(smallest) == max(1, sum(map(any, futures)))


def test_a_long_chain_is_no_harder_than_a_short_one():
    length = 200_000
    edges = [(state, 0, state + 1, 1) for state in range(length)]
    assert minimise(Graph.of(edges, [False] * length + [True])).states == length + 1
