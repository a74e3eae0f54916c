import json

import pytest

import evogram
from evogram.errors import EvogramError
from evogram.evolve import default
from evogram.evolve.settings import Settings
from evogram.tracking.record import MemoryRecorder

BASES = {
    "default": {"generations": 11},
    "paper": {"preset": "paper", "generations": 6, "population": 20, "retrain_every": 2},
}
BOTH = {
    **{"crossover_rate": 0.3, "mutation_rate": 0.7, "tournament": 5, "population": 12},
    **{"alternatives": 3, "retrain_every": 3, "mutation_control": False, "maxparse": False},
}
CHANGES = {
    "default": BOTH | {"prior_weight": 2, "islands": 6},
    "paper": BOTH
    | {"new_depth": 2, "crossed_depth": 6, "mutant_depth": 1, "crossover_control": False},
}


@pytest.fixture
def course(evolution, small):
    def run(preset, **settings):
        search = evolution(small, workers=1, **BASES[preset] | settings)
        return [step.metrics for step in search]

    return run


@pytest.mark.parametrize("preset", BASES)
def test_each_setting_changes_the_run(course, preset):
    usual = course(preset)
    assert course(preset, **Settings(**BASES[preset]).used()) == usual
    idle = [k for k, value in CHANGES[preset].items() if course(preset, **{k: value}) == usual]
    assert idle == []


@pytest.mark.parametrize("preset", BASES)
def test_the_budget_in_evaluations_ends_the_run(evolution, course, small, preset):
    budget = int(course(preset)[2]["evaluations"])
    search = evolution(small, evaluations=budget, **BASES[preset])
    assert len(list(search)) == 3 and search.outcome().ended == "evaluations"


def test_a_larger_population_keeps_more_grammars(evolution, small):
    search = evolution(small, population=30, generations=9)
    list(search)
    assert 10 < len(search.checkpoint()["population"]) <= 30


def test_workers_and_a_checkpoint_make_no_difference_once_grammars_are_crossed_and_grafted(
    evolution, small, monkeypatch
):
    monkeypatch.setattr(default, "PARTED_BULK", 1)
    settings = {"generations": 14, "crossover_rate": 1}
    whole = evolution(small, workers=1, **settings)
    steps = [(step, json.dumps(whole.checkpoint())) for step in whole]
    saved = json.loads(steps[-5][1])
    assert saved["accounts"]["crossover"][0] > 0 and saved["accounts"]["graft"][0] > 0
    resumed = evolution(small, checkpoint=saved, workers=2, **settings)
    assert list(resumed) == [step for step, _ in steps[-4:]]
    one, two = whole.outcome(), resumed.outcome()
    assert (one.grammar, one.metrics, one.ancestry) == (two.grammar, two.metrics, two.ancestry)


def test_a_run_records_its_operators_its_tree_and_its_lineage(small):
    recorder = MemoryRecorder()
    result = evogram.learn(small, generations=12, recorder=recorder)
    tries, successes = (result.metrics[f"operators/split/{k}"] for k in ("tries", "successes"))
    assert 0 <= successes < tries and result.metrics["operators/align_siblings/gain"] > 0
    assert recorder.record["steps"][-1]["metrics"]["mutation_tree_auc"] > 0.5
    previews = recorder.record["closing"]["previews"]
    assert "mutation&#160;tree" in previews["control_tree.svg"]
    _, first, *_ = previews["lineage.txt"].splitlines()
    assert first.split("\t")[1] == "restart"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"new_depth": 3}, "the default preset has no use for new_depth"),
        ({"preset": "paper", "prior_weight": 1}, "the paper preset has no use for prior_weight"),
        ({"preset": "paper", "crossover_rate": 0.9, "mutation_rate": 0.2}, "share 1"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(settings, cause):
    with pytest.raises(EvogramError, match=cause):
        evogram.learn("paper", track=False, **settings)
