import json
import random
import threading
from dataclasses import replace

import pytest

from evogram import read_corpus
from evogram.errors import EvogramError
from evogram.grammar import read_lark

ANBN = [" ".join("a" * n + "b" * n) for n in range(1, 7) for _ in range(2 ** (7 - n))]


def test_it_stops_by_itself_at_the_right_grammar(evolve):
    outcome = evolve(ANBN)
    assert outcome.ended == "converged"
    assert str(outcome.grammar).startswith('start: "a" start? "b"\n\n')


def test_it_is_slow_to_settle_for_a_grammar_that_accepts_anything(evolve):
    rng = random.Random(0)
    jumbles = [" ".join(rng.choices("ab", k=rng.randint(1, 6))) for _ in range(20)]
    outcome = evolve(jumbles)
    assert outcome.ended == "converged" and outcome.grammar.accepts("b a a b b b a b")
    assert outcome.generations > 2 * evolve(ANBN).generations


def test_line_order_and_workers_make_no_difference(evolve):
    corpus = read_corpus("logic")
    shuffled = replace(corpus, examples=tuple(reversed(corpus.examples)))
    one, two = evolve(corpus, generations=3, workers=1), evolve(shuffled, generations=3, workers=2)
    assert one.grammar.to_json() == two.grammar.to_json()
    assert one.evaluations == two.evaluations


@pytest.mark.parametrize("settings", [{"generations": 4}, {"preset": "paper", "generations": 33}])
def test_a_checkpoint_leads_to_the_same_end(evolution, settings):
    whole = evolution(read_corpus("paper"), **settings)
    steps = [(step, json.dumps(whole.checkpoint())) for step in whole]
    resumed = evolution(read_corpus("paper"), checkpoint=json.loads(steps[-3][1]), **settings)
    assert list(resumed) == [step for step, _ in steps[-2:]]
    assert resumed.outcome().grammar == whole.outcome().grammar


def test_a_stopped_run_is_replayed_by_its_generation_count(evolution, evolve):
    stop, corpus = threading.Event(), read_corpus("logic")
    search = evolution(corpus, stop=stop)
    for _ in search:
        threading.Timer(0.05, stop.set).start()
    stopped = search.outcome()
    assert stopped.ended == "stopped"
    assert evolve(corpus, generations=stopped.generations).grammar == stopped.grammar


@pytest.mark.parametrize("name", ["english", "json", "requirements"])
@pytest.mark.parametrize("limit", [{"generations": 0}, {"generations": 1}, {"seconds": 0.01}])
def test_every_example_is_accepted_however_early_it_stops(evolve, name, limit):
    corpus = read_corpus(name)
    grammar = evolve(corpus, **limit).grammar
    assert all(grammar.accepts(example.text) for example in corpus.examples)


@pytest.mark.parametrize("seed", range(6))
def test_random_raw_text_is_accepted_too(evolve, seed):
    rng = random.Random(seed)
    pieces = [
        *"ab1 \n\t\"'\\()[]#<=-.é_",
        "if",
        "  ",
        "\r\n",
        "1.5",
        "# so it is\n",
        "/* and so */",
    ]
    pieces += ["<!-- odd -- one -->", "<!-- and two -->", "\\d"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 9))) for _ in range(12)]
    grammar = evolve(texts, tokens="text", generations=1, seed=seed).grammar
    assert [text for text in texts if not grammar.accepts(text)] == []


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_generation_logs_maxparse_and_overrides(evolution, preset):
    steps = list(evolution(read_corpus("paper"), preset=preset, generations=3))
    assert steps
    for step in steps:
        assert 0 <= step.metrics["maxparse_best"] <= step.metrics["maxparse_mean"]
        assert "control_overrides" in step.metrics


@pytest.mark.parametrize("control", [True, False])
def test_only_the_control_module_overrides_a_first_choice(evolution, control):
    steps = evolution(read_corpus("logic"), generations=2, control=control)
    assert (sum(step.metrics["control_overrides"] for step in steps) > 0) == control


def test_the_paper_preset_trains_its_tree_at_generation_thirty(evolution):
    steps = list(evolution(read_corpus("english"), preset="paper", generations=32, population=30))
    overrides = [step.metrics["control_overrides"] for step in steps]
    assert not any(overrides[:30]) and any(overrides[30:])
    assert steps[-1].metrics["best_fitness"] < steps[0].metrics["best_fitness"]


def test_the_global_generator_is_left_as_it_was(evolve):
    random.seed(5)
    before = random.getstate()
    evolve(ANBN, generations=2)
    assert random.getstate() == before


def test_invalid_examples_keep_the_grammar_from_widening(evolve):
    valid = ["a b", "a a b b", "a a a b b b"]
    invalid = ["a", "b", "a a b", "a b b", "a b a b", "b a"]
    grammar = evolve(valid, invalid, generations=5).grammar
    assert grammar.accepts("a a a a b b b b")
    assert not any(map(grammar.accepts, invalid))


def test_noise_sets_slips_aside_and_names_them(evolve):
    outcome = evolve([*ANBN, "a a b", "a b a b b"], noise=0.03, generations=5)
    assert [(example.text, example.line) for example in outcome.set_aside] == [
        ("a a b", len(ANBN) + 1),
        ("a b a b b", len(ANBN) + 2),
    ]
    assert str(outcome.grammar).startswith('start: "a" start? "b"\n\n')


def test_short_slips_with_unbalanced_brackets_do_not_stop_every_restart(evolve):
    nested = ["( " * n + ") " * n for n in range(1, 30)]
    slips = ["(", ")", "( ) )"]
    outcome = evolve([*nested * 3, *slips], noise=0.035, generations=8)
    assert [example.text for example in outcome.set_aside] == slips
    assert str(outcome.grammar).startswith('start: "(" start? ")"\n\n')


def test_noise_never_sets_aside_more_than_its_share(evolve):
    texts = [*ANBN, "a a b", "a b a b b", "b", "b b a"]
    outcome = evolve(texts, noise=2 / len(texts), generations=3)
    rejected = [text for text in texts if not outcome.grammar.accepts(text)]
    assert len(rejected) <= 2
    assert rejected == [example.text for example in outcome.set_aside]


def test_the_empty_text_can_be_an_example(evolve):
    grammar = evolve(["", *ANBN], generations=2).grammar
    assert grammar.accepts("") and grammar.accepts("a a b b") and not grammar.accepts("a")
    assert evolve([""]).grammar.accepts("")


def test_a_grammar_to_start_from_keeps_its_rules_and_names(evolve, tmp_path):
    path = tmp_path / "partial.lark"
    path.write_text('start: "say" greeting | "quit"\n')
    texts = ["say hello", "say hello there", "say bye", "say bye there"] * 5
    grammar = evolve(texts, start=read_lark(path, words=True), generations=3).grammar
    assert "greeting" in {rule.head for rule in grammar.rules}
    assert all(map(grammar.accepts, [*texts, "quit"]))


def test_a_sentence_of_twelve_thousand_tokens_is_accepted(evolve):
    long = " ".join("a" * 6000 + "b" * 6000)
    assert evolve([*ANBN, long], generations=1).grammar.accepts(long)


def test_a_corpus_without_valid_examples_is_refused(evolve):
    with pytest.raises(EvogramError, match="no valid example"):
        evolve([], ["a"])


def test_a_large_vocabulary_is_learned_in_groups(evolve):
    rng = random.Random(0)

    def sentence():
        return f"the n{rng.randrange(300)} v{rng.randrange(200)} a n{rng.randrange(300)}"

    grammar = evolve([sentence() for _ in range(3000)], generations=6).grammar
    assert all(grammar.accepts(sentence()) for _ in range(50))
    assert not grammar.accepts("the v1 n1 a n2")


def test_an_example_past_the_limit_is_refused_by_its_line(evolve):
    with pytest.raises(EvogramError, match="line 2: an example has 100,001 tokens"):
        evolve(["a", "a " * 100_001])
