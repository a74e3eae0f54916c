import pickle
import sys
from functools import partial
from pathlib import Path

import pytest
from deap import gp, tools
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier

import evogram
from evogram.errors import EvogramError
from evogram.evolve.crossover import cross
from evogram.evolve.genome import Node
from evogram.evolve.operators import kick
from evogram.evolve.plugins import Plugin
from evogram.tracking.reading import reading_runs

PRESETS = {
    "default": {"generations": 12},
    "paper": {"preset": "paper", "generations": 4, "population": 20, "retrain_every": 2},
}
both = pytest.mark.parametrize("preset", PRESETS)


@pytest.fixture
def learn(small):
    def run(preset="default", **settings):
        return evogram.learn(small, **{"track": False, "workers": 1, **PRESETS[preset], **settings})

    return run


def counted(function, calls):
    def wrapper(*arguments):
        calls.append(function)
        return function(*arguments)

    return wrapper


@both
def test_plugins_that_pass_through_change_nothing(learn, preset):
    own = {
        "select": partial(tools.selTournament, tournsize=2),
        "mate": cross,
        "mutate": kick,
        "evaluate": lambda candidate: candidate.bits,
    }
    if preset == "paper":
        own = {"select": own["select"], "evaluate": lambda candidate: candidate.maxparse}
    calls = []
    theirs = learn(preset, **{role: counted(step, calls) for role, step in own.items()})
    ours = learn(preset, tournament=2)
    assert set(calls) == set(own.values())
    assert theirs.grammar == ours.grammar
    assert theirs.metrics["evaluations"] == ours.metrics["evaluations"]


@both
@pytest.mark.parametrize("select", ["deap.tools:selRoulette", tools.selBest])
def test_deaps_own_operators_work_unchanged(learn, preset, select):
    result = learn(preset, select=select, mate=gp.cxOnePoint, crossover_rate=1)
    assert result.metrics["operators/crossover/tries"] > 0


@both
def test_a_mutation_is_told_the_terminals_and_its_trees_are_used(learn, preset):
    seen = []

    def mutate(tree):
        assert set(tree.terminals.values()) == set("abcdef")
        return ([Node(tree[0].symbol, 7), *[Node(max(tree.terminals))] * 7],)

    def evaluate(candidate):
        seen.append(candidate.bits)
        return candidate.bits

    result = learn(preset, mutate=mutate, evaluate=evaluate, crossover_rate=0)
    assert result.metrics["operators/mutation/tries"] > 0
    assert result.metrics["best_fitness"] == pytest.approx(min(seen), abs=0.5)


@both
def test_a_users_fitness_decides_what_is_returned(learn, preset):
    def evaluate(candidate):
        sizes.append(len(candidate.grammar.rules))
        return -sizes[-1]

    sizes = []
    result = learn(preset, evaluate=evaluate)
    assert result.metrics["best_fitness"] == -max(sizes) < -learn(preset).metrics["size"]


@both
@pytest.mark.parametrize("classifier", [RandomForestClassifier(2), RidgeClassifier])
def test_any_classifier_chooses_and_the_run_repeats(learn, preset, classifier):
    one, two, ours = (learn(preset, classifier=c) for c in (classifier, classifier, None))
    tries = [
        {k: v for k, v in r.metrics.items() if k.startswith("operators")} for r in (one, two, ours)
    ]
    assert tries[0] == tries[1] != tries[2]


def raising(*arguments):
    raise KeyError("oops")


def tree_of(*nodes):
    return lambda tree: (list(nodes),)


@both
@pytest.mark.parametrize(
    ("role", "plugin", "cause"),
    [
        *((role, raising, r"raising raised KeyError\('oops'\)") for role in ("select", "mate")),
        ("select", lambda individuals, k: [1] * k, "some of the individuals"),
        ("evaluate", lambda candidate: "good", "returned 'good', not a number"),
        ("evaluate", lambda candidate: float("nan"), "not a number"),
        ("mutate", lambda tree: tree, "a tuple of 1"),
        ("mutate", tree_of(Node(1, 2), Node(1)), "fewer children"),
        ("mutate", tree_of(Node(1, 1), Node(1), Node(1)), "node 2 comes after"),
        ("mutate", tree_of(Node(1, 1), Node(10**6)), "unknown symbol 1000000"),
        ("mutate", tree_of(Node(1, 1), Node(1, skip=0.5)), "may derive nothing"),
        ("mutate", tree_of("a"), "not a Node"),
        ("classifier", RidgeClassifier(alpha=-1), "RidgeClassifier raised"),
    ],
)
def test_a_faulty_plugin_is_named(learn, preset, role, plugin, cause):
    with pytest.raises(EvogramError, match=f"the {role} plug-in .*{cause}"):
        learn(preset, **{role: plugin})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mate": "nowhere:cross"}, "mate cannot be .*No module named 'nowhere'"),
        ({"mate": "deap.gp:nothing"}, "has no attribute 'nothing'"),
        ({"mate": "cross"}, "module:name"),
        ({"mate": "math:pi"}, "should be a function"),
        ({"classifier": len}, "scikit-learn classifier"),
    ],
)
def test_what_is_no_plugin_is_refused(learn, settings, cause):
    with pytest.raises(EvogramError, match=cause):
        learn(**settings)


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(fitness):
        sys.modules.pop("mine", None)
        Path("mine.py").write_text(f"def fitness(candidate):\n    return {fitness}\n")

    yield write
    sys.modules.pop("mine", None)


def test_changed_code_is_another_plugin(mine):
    mine("candidate.bits")
    first = Plugin.of("mine:fitness")
    sent = pickle.dumps(first)
    assert pickle.loads(sent) == first
    mine("2 * candidate.bits")
    assert Plugin.of("mine:fitness").digest != first.digest
    with pytest.raises(ValueError, match="source has changed"):
        pickle.loads(sent)
    assert Plugin.of(RandomForestClassifier(3)) != Plugin.of(RandomForestClassifier(4))


def test_a_replay_imports_nothing_on_the_stores_word(mine, command):
    mine("candidate.bits")
    own = "--evaluate", "mine:fitness"
    assert command("learn", "anbn", "--generations", "2", *own).status == 0
    with reading_runs(Path("runs")) as reader:
        (run,) = reader.finished(reader.experiments()["grammars"])
    assert run.params["evaluate"] == str(Plugin.of("mine:fitness"))
    assert (run.params["population"], run.params["prior_weight"]) == ("6", "0.6")
    del sys.modules["mine"]
    refused = command("replay", run.run_id, "--no-track")
    assert refused.status == 2 and "--evaluate" in refused.err and "mine" not in sys.modules
    assert "is the same" in command("replay", run.run_id, "--no-track", *own).err
