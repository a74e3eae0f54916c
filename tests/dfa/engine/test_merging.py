import math
import random

import numpy as np
import pytest

from evogram import dfa
from evogram.dfa.engine import merging
from evogram.dfa.engine.encoding import encode
from evogram.dfa.engine.evidence import counting_labels, weigh
from evogram.dfa.engine.graph import NO_HINT, extract, follow, verdicts
from evogram.dfa.engine.prefix_tree import new_engine
from evogram.dfa.methods.custom import _move, _open_edges


def random_sample(rng, count=40, symbols="abc", longest=5):
    texts = sorted({"".join(rng.choices(symbols, k=rng.randint(0, longest))) for _ in range(count)})
    rng.shuffle(texts)
    return dfa.sample_of(texts[::2], texts[1::2])


def engine_for(sample, kind=None, noise=0.0):
    strings, _ = encode(sample)
    strings, evidence = weigh(strings, kind, noise) if kind else (strings, counting_labels(strings))
    return strings, new_engine(strings, evidence, np.zeros(1, np.int64))


def random_moves(engine, rng):
    """Yields each move before it is made."""
    while count := _open_edges(engine):
        edge = int(engine.blues[rng.randrange(count)])
        yield edge, rng.randrange(merging.PROMOTE, int(engine.cells[merging.RED_COUNT]))


@pytest.mark.parametrize("kind", ["labels", "frequencies"])
@pytest.mark.parametrize("noise", [0.0, 0.1])
def test_undo_restores_the_engine_exactly(kind, noise):
    for seed in range(10):
        rng = random.Random(seed)
        _, engine = engine_for(random_sample(rng), kind, noise)
        initial = engine.cells.copy()
        for edge, destination in random_moves(engine, rng):
            before = engine.cells.copy()
            _move(engine, edge, max(destination, 0), False)
            assert (engine.cells == before).all()
            if _move(engine, edge, destination, True) == merging.IMPOSSIBLE:
                assert (engine.cells == before).all()
        assert (engine.cells != initial).any()
        follow(engine, NO_HINT)
        assert (engine.cells == initial).all()


@pytest.mark.parametrize("kind", ["labels", "frequencies"])
def test_the_automaton_fits_the_sample_after_every_move(kind):
    for seed in range(10):
        rng = random.Random(seed)
        strings, engine = engine_for(random_sample(rng), kind)
        for edge, destination in random_moves(engine, rng):
            _move(engine, edge, destination, True)
            assert (verdicts(extract(engine), strings) == (strings.accepted > 0)).all()


@pytest.mark.parametrize("symbols", ["a", "ab", "abc"])
def test_the_masks_refuse_only_merges_that_the_labels_refuse(symbols):
    for seed in range(10):
        rng = random.Random(seed)
        sample = random_sample(rng, 80, symbols, longest=8)
        (_, engine), (_, blind) = engine_for(sample), engine_for(sample)
        for mask in (merging.ACCEPTS, merging.REJECTS):
            blind.cells[: blind.rows].reshape(-1, merging.RECORD)[:, mask : mask + 2] = 0
        assert (blind.cells != engine.cells).any()
        for move in random_moves(engine, rng):
            assert _move(engine, *move, True) == _move(blind, *move, True)


def test_merge_counts_add_up_to_the_labels_that_share_a_state():
    for seed in range(10):
        rng = random.Random(seed)
        sample = random_sample(rng)
        strings, engine = engine_for(sample)
        gains = [_move(engine, *move, True) for move in random_moves(engine, rng)]
        moves = {(source, "abc"[a]): to for source, a, to, _ in extract(engine).edges.tolist()}
        ends = set()
        for example in sample.examples:
            state = 0
            for symbol in example.text:
                state = moves[state, symbol]
            ends.add(state)
        assert sum(gain for gain in gains if gain > -math.inf) == strings.size - len(ends)


def test_the_evidence_of_frequencies_does_not_depend_on_the_order_of_merges():
    for seed in range(10):
        rng = random.Random(seed)
        _, engine = engine_for(random_sample(rng), "frequencies")
        gains = [_move(engine, *move, True) for move in random_moves(engine, rng)]
        total = sum(gain for gain in gains if gain > -math.inf)
        assert follow(engine, extract(engine)) == pytest.approx(total)
