"""Random problems, by the procedure of the Abbadingo competition."""

import math
import random
from dataclasses import dataclass, field

from evogram.corpus import Corpus, Example
from evogram.dfa.automaton import Automaton
from evogram.errors import EvogramError
from evogram.limits import MAX_LINES

TEST_STRINGS = 1800
MOST_STATES = 100_000


@dataclass(frozen=True)
class Problem(Corpus):
    """A sample with its test set, and the automaton that labelled both."""

    target: Automaton = field(kw_only=True, repr=False)


def count_strings(states: int) -> int:
    """How many strings a problem of this nominal size draws from."""
    return int(2 ** (int(2 * math.log2(states) + 3) + 1)) - 1


def problem(states: int, strings: int, seed: int = 0, test: int = TEST_STRINGS) -> Problem:
    """A target of about `states` states, `strings` training strings, and up to `test` others."""
    if not 2 <= states <= MOST_STATES:
        raise EvogramError(f"a problem has 2 to {MOST_STATES:,} states, not {states:,}")
    most = min(count_strings(states), MAX_LINES - 1)
    if not 1 <= strings <= most or not 0 <= test < MAX_LINES:
        raise EvogramError(f"a problem of {states} states has 1 to {most:,} strings in each set")
    rng = random.Random(f"{states} {seed}")
    target, name = _target(states, rng), f"random-{states}-{strings}-{seed}"
    pool = range(1, count_strings(states) + 1)
    drawn = [bin(number)[3:] for number in rng.sample(pool, min(strings + test, len(pool)))]
    examples = tuple(
        Example(" ".join(string), target.accepts(string), name, line)
        for line, string in enumerate(drawn, 2)
    )
    return Problem(name, "words", examples[:strings], examples[strings:], target=target)


def _target(states: int, rng: random.Random) -> Automaton:
    from evogram.dfa.engine.conversion import to_automaton
    from evogram.dfa.engine.graph import Graph
    from evogram.dfa.engine.minimising import minimise

    nodes = 5 * states // 4
    while True:
        edges = [(node, a, rng.randrange(nodes), 0) for node in range(nodes) for a in range(2)]
        graph = Graph.of(edges, [rng.random() < 0.5 for _ in range(nodes)])
        target = to_automaton(minimise(graph), ("0", "1"))
        if max(target.complete().depths()) == int(2 * math.log2(states) - 2):
            return target
