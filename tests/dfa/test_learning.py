import itertools
import pickle
import random
import threading
from dataclasses import replace

import pytest

from evogram import dfa
from evogram.dfa.methods.beam import default
from evogram.dfa.search import Search
from evogram.errors import EvogramError

METHODS = {
    "default": {},
    "tb": {"method": "tb"},
    "edsm": {"method": "edsm"},
    "sage": {"method": "sage", "population": 16, "restarts": 0},
}
every_method = pytest.mark.parametrize("given", METHODS.values(), ids=METHODS)
PROTOCOL = dfa.Automaton(
    ("close", "data", "fail", "login", "open", "read", "write"),
    (
        {"open": 1},
        {"fail": 1, "login": 2},
        {"close": 3, "read": 4, "write": 2},
        {},
        {"data": 2},
    ),
    frozenset({3}),
)


def learn(sample, **given):
    return dfa.learn(sample, **{"track": False, "workers": 1, **given})


def fits(automaton, sample):
    return all(automaton.accepts(sample.symbols(e)) == e.valid for e in sample.examples)


def arbitrary(seed, count=60, symbols="abc"):
    rng = random.Random(seed)
    texts = sorted({"".join(rng.choices(symbols, k=rng.randint(0, 12))) for _ in range(count)})
    rng.shuffle(texts)
    return dfa.sample_of(texts[::2], texts[1::2])


def flipped(problem, share):
    rng = random.Random(0)
    examples = [e._replace(valid=e.valid != (rng.random() < share)) for e in problem.examples]
    return replace(problem, examples=tuple(examples))


@every_method
def test_the_automaton_agrees_with_every_label(given):
    for seed in range(6):
        sample = arbitrary(seed, count=(2, 5, 60)[seed % 3])
        assert fits(learn(sample, generations=6, **given).automaton, sample)


@every_method
def test_a_dense_sample_gives_back_the_target(given):
    for seed in range(3):
        problem = dfa.problem(8, 1023, seed)
        result = learn(problem, **given)
        assert result.automaton == problem.target
        assert (result.verdict.word, result.receipt.ended) == ("generalises", "converged")


@every_method
@pytest.mark.parametrize("seconds", [1e-6, 0.03])
def test_it_agrees_with_every_label_when_time_runs_out(given, seconds):
    sample = arbitrary(0, count=6000)
    assert fits(learn(sample, seconds=seconds, **given).automaton, sample)


@every_method
def test_it_agrees_with_every_label_when_stopped(given):
    sample, stop = arbitrary(1), threading.Event()
    stop.set()
    result = learn(sample, stop=stop, **given)
    assert fits(result.automaton, sample) and result.receipt.ended == "stopped"


@every_method
def test_line_order_workers_and_mappers_change_nothing(given):
    def elsewhere(work, tasks):
        return [work(pickle.loads(pickle.dumps(task))) for task in reversed(tasks)][::-1]

    problem = dfa.problem(16, 150, seed=1)
    shuffled = replace(problem, examples=problem.examples[::-1])
    runs = [(problem, {}), (shuffled, {"workers": 3}), (problem, {"mapper": elsewhere})]
    files = {learn(s, generations=5, **given, **more).automaton.to_json() for s, more in runs}
    assert len(files) == 1


@pytest.mark.parametrize("given", [{}, METHODS["sage"]], ids=["default", "sage"])
def test_a_search_resumes_from_its_checkpoint(given):
    def run(generations, checkpoint=None):
        settings = dfa.Settings(generations=generations, workers=1, **given)
        search = Search(dfa.problem(16, 150, seed=1), settings, checkpoint=checkpoint)
        return [event.metrics for event in search], search

    (events, whole), (_, begun) = run(5), run(2)
    later, resumed = run(5, begun.checkpoint())
    assert later == events[2:] != []
    assert resumed.outcome() == whole.outcome()


def test_the_default_solves_sparse_problems_on_which_edsm_memorises():
    problems = [dfa.problem(32, 600, seed) for seed in range(6)]
    ours = [learn(problem, generations=6).metrics["test_accuracy"] for problem in problems]
    edsm = [learn(problem, method="edsm").metrics["test_accuracy"] for problem in problems]
    assert sum(a > 0.95 for a in ours) >= sum(a > 0.95 for a in edsm) + 2


def test_random_labels_are_called_memorised():
    assert learn(arbitrary(2, 600, "01"), generations=3).verdict.word == "memorises"


def test_other_openings_are_tried_while_a_large_sample_is_only_memorised(monkeypatch):
    monkeypatch.setattr(default, "MOST_WIDTH", 2)
    small, large = (learn(arbitrary(2, count, "01"), generations=12) for count in (100, 4000))
    assert (small.receipt.ended, large.receipt.ended) == ("converged", "generations")


def test_noise_finds_the_target_and_lists_the_wrong_lines():
    problem = dfa.problem(8, 1023, seed=1)
    noisy = flipped(problem, 0.04)
    result = learn(noisy, noise=0.06)
    assert result.automaton == problem.target
    assert set(result.set_aside) == set(noisy.examples) - set(problem.examples)


def test_no_more_lines_are_set_aside_than_noise_allows():
    noisy = flipped(dfa.problem(8, 1000, seed=1), 0.05)
    result = learn(noisy, noise=0.02, generations=3)
    wrong = [e for e in noisy.examples if result.automaton.accepts(e.text.split()) != e.valid]
    assert 0 < len(wrong) <= 20 and tuple(wrong) == result.set_aside


def test_a_string_with_both_labels_is_named_or_with_noise_outvoted():
    sample = dfa.sample_of(["ab"] * 9, ["b", "ab"])
    with pytest.raises(EvogramError, match=r"line 1: 'ab' is valid here but invalid in .*line 11"):
        learn(sample)
    with pytest.raises(EvogramError, match="more than a noise of"):
        learn(sample, noise=0.01)
    assert [example.line for example in learn(sample, noise=0.1).set_aside] == [11]


def test_valid_traces_alone_give_back_a_protocol():
    result = learn(dfa.sample_of(text.split() for text in PROTOCOL.sample(300)))
    assert (result.automaton, result.verdict.word) == (PROTOCOL, "generalises")


def test_traces_with_near_misses_are_learned_by_their_frequencies():
    rng, symbols = random.Random(0), [f"s{number}" for number in range(30)]
    rows = [{s: rng.randrange(15) for s in sorted(rng.sample(symbols, 3))} for _ in range(15)]
    target = dfa.Automaton(tuple(symbols), tuple(rows), frozenset(range(0, 15, 2)))
    valid = sorted({tuple(text.split()) for text in target.sample(900)})
    rng.shuffle(valid)
    misses = [(*s[:at], rng.choice(symbols), *s[at:]) for s in valid for at in [len(s) // 2]]
    invalid = [string for string in misses if not target.accepts(string)]
    automaton = learn(dfa.sample_of(valid[100:], invalid[100:]), generations=4).automaton
    assert sum(map(automaton.accepts, valid[:100])) >= 98
    assert sum(map(automaton.accepts, invalid[:100])) <= 2


@pytest.mark.parametrize("given", [{"method": "edsm"}, {"evidence": "labels"}])
def test_merging_by_labels_refuses_valid_traces_alone(given):
    with pytest.raises(EvogramError, match="only valid strings"):
        learn(dfa.sample_of(["ab", "aab"]), **given)


@pytest.mark.parametrize(
    ("valid", "invalid"), [([""], []), ([], [""]), ([], ["a"]), ([""], ["a"]), (["a"], [""])]
)
def test_the_smallest_samples_keep_their_labels(valid, invalid):
    sample = dfa.sample_of(valid, invalid)
    assert fits(learn(sample).automaton, sample)


def test_symbols_are_opaque_text():
    symbols = ["a", "a\x01", 'a,"b', "ab", "\x01"]
    strings = [list(string) for n in range(4) for string in itertools.product(symbols, repeat=n)]
    even = [string for string in strings if string.count("a") % 2 == 0]
    sample = dfa.sample_of(even, [string for string in strings if string not in even])
    automaton = learn(sample).automaton
    assert (len(automaton), automaton.alphabet) == (2, tuple(sorted(symbols)))
    assert fits(automaton, sample) and not automaton.accepts(["unknown"])


def test_a_score_of_ones_own_chooses_and_forbids_merges():
    def shared_valid(merge):
        assert merge.agreements <= merge.strings
        return int((merge.red.accepted * merge.blue.accepted).sum())

    problem = dfa.problem(8, 400, seed=0)
    assert learn(problem, score=shared_valid).automaton == problem.target
    tiny = dfa.sample_of(["a", "aaa"], ["", "aa"])
    assert not learn(tiny, score=lambda merge: None).automaton.accepts("aaaaa")
    assert learn(tiny, score=lambda merge: merge.agreements).automaton.accepts("aaaaa")
