import random

import numpy as np
import pytest

from evogram import dfa
from evogram.dfa.engine.encoding import encode
from evogram.dfa.methods.beam.completion import Prior
from evogram.dfa.methods.beam.lookahead import OPEN, UNITS, Lookaheads, Odds, new_scratch, survey
from evogram.dfa.methods.beam.opening import OpeningBeam
from evogram.dfa.methods.beam.suffixes import number_suffixes

RUNNING = np.zeros(1, np.int64)


def run(table, state, string):
    while string and table[2 * state + string[0]] != OPEN:
        state, string = table[2 * state + string[0]], string[1:]
    return state, string


def right_beginning(target, size, rng):
    """A table of `size` of the target's states, with some of the transitions between them."""
    table = np.full(2 * 128, OPEN, np.int16)
    for state, symbol, to in target.edges():
        is_new = to > table.max(initial=0)
        if state < size and to < size and (is_new or rng.random() < 0.5):
            table[2 * state + int(symbol)] = to
    return table


@pytest.mark.parametrize("size", [3, 20, 30, 50, 70, 100])
def test_a_survey_agrees_with_running_every_string(size):
    problem = dfa.problem(128, 3000, seed=1)
    strings, _ = encode(problem)
    suffixes, table = (
        number_suffixes(strings),
        right_beginning(problem.target, size, random.Random(0)),
    )
    lookaheads = Lookaheads(np.zeros(1), np.full(1, OPEN), np.full((1, size + 1), -np.inf))
    odds, scratch = Odds(160.0, np.full(strings.size, UNITS)), new_scratch(strings, suffixes, 128)
    survey(strings, suffixes, odds, scratch, table[None], np.array([size]), lookaheads, RUNNING)

    known = {run(table, 0, tuple(map(int, e.text.split()))): e.valid for e in problem.examples}
    assert lookaheads.evidence[0] == strings.size - len(known)
    source, symbol = divmod(lookaheads.edges[0], 2)
    waiting = {
        rest[1:]: v for (s, rest), v in known.items() if (s, rest[:1]) == (source, (symbol,))
    }
    expected = []
    for state in range(size):
        met = [
            known[end] == v for w, v in waiting.items() if (end := run(table, state, w)) in known
        ]
        expected.append(len(met) if all(met) else -np.inf)
    assert lookaheads.prospects[0, :size] - lookaheads.prospects[0, size] == pytest.approx(expected)
    assert not scratch.known.any()


def test_an_opening_does_not_depend_on_how_it_is_shared_out():
    strings, _ = encode(dfa.problem(32, 700, seed=2))
    alone, shared = (
        OpeningBeam(strings, RUNNING, map, n).search(Prior(40.0, 0.9), 40) for n in (1, 3)
    )
    assert alone[0].plain() == shared[0].plain()
    assert alone[1:] == shared[1:]
