"""What evogram 0.1.0 stored still opens. That release wrote every file in `version_1/`."""

import json
import logging
import tarfile
from pathlib import Path

import pytest

import evogram
from evogram import dfa
from evogram.tracking.reading import reading_runs

STORED = Path(__file__).parent / "version_1"


def unpack(name, folder):
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


@pytest.mark.parametrize(
    ("name", "valid", "invalid"),
    [
        ("words.json", "a a a b b b", "a a b"),
        ("text.json", '[[10, "q r"],[]]', "[01]"),
        ("automaton.json", ["1", "0", "0", "1"], ["1", "0", "0"]),
    ],
)
def test_a_model_keeps_its_language(name, valid, invalid, tmp_path):
    model = evogram.load(STORED / name)
    assert model.accepts(valid)
    assert not model.accepts(invalid)
    model.save(tmp_path / name)
    assert evogram.load(tmp_path / name) == model


def lists():
    return evogram.read_corpus(STORED / "lists.txt", tokens="text")


def strings():
    return dfa.read_sample(STORED / "strings.txt")


SEARCHES = {
    "default": (evogram.learn, lambda: evogram.read_corpus("anbn"), {}),
    "paper": (
        evogram.learn,
        lambda: evogram.read_corpus("paper"),
        {"preset": "paper", "population": 10},
    ),
    "oracle": (evogram.learn, lists, {"oracle": r"grep -qxE '\[.*]'"}),
    "dfa": (dfa.learn, strings, {}),
    "sage": (dfa.learn, strings, {"method": "sage", "population": 4}),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_checkpoint_resumes(name, tmp_path, caplog):
    unpack("checkpoints", tmp_path)
    learn, read, settings = SEARCHES[name]
    corpus, checkpoint = read(), tmp_path / f"{name}.checkpoint.json"
    done, metrics = json.loads(checkpoint.read_text())["steps"][-1]
    caplog.set_level(logging.INFO, "evogram")
    result = learn(
        corpus, checkpoint=checkpoint, generations=done + 1, workers=1, track=False, **settings
    )
    assert "Resuming" in caplog.text
    assert result.generations == done + 1
    assert result.metrics["evaluations"] >= metrics["evaluations"]
    for example in corpus.examples if name != "paper" else ():  # The paper's search may miss some.
        if learn is dfa.learn:
            assert result.automaton.accepts(corpus.symbols(example)) == example.valid
        else:
            assert result.grammar.accepts(example.text)


def test_a_checkpoint_is_still_refused_for_other_settings(tmp_path):
    unpack("checkpoints", tmp_path)
    with pytest.raises(evogram.InputError, match="other examples or settings"):
        dfa.learn(strings(), checkpoint=tmp_path / "dfa.checkpoint.json", seed=1, track=False)


def test_a_run_store_is_read_compared_replayed_and_added_to(command, tmp_path):
    unpack("runs", tmp_path)
    assert command("run", STORED / "sweep.toml", "--dry-run").out.count("done") == 2
    assert command("compare", "old", "--no-track").status == 0
    with reading_runs(tmp_path / "runs") as reader:
        (grammar,) = reader.finished(reader.experiments()["grammars"])
        (automaton,) = reader.finished(reader.experiments()["automata"])
    assert (grammar.metrics["test_f1"], automaton.metrics["size"]) == (1, 3)
    assert "is the same" in command("replay", automaton.run_id, "--no-track").err

    from evogram.tracking.store import Store

    store = Store(tmp_path / "runs")
    saved = store.client.download_artifacts(grammar.run_id, "grammar.json", str(tmp_path))
    assert evogram.load(saved) == evogram.load(STORED / "words.json")
    assert store.experiment("new") not in (None, "0")


def test_a_replay_that_differs_blames_the_version(command, tmp_path, monkeypatch):
    unpack("runs", tmp_path)
    with reading_runs(tmp_path / "runs") as reader:
        (run,) = reader.finished(reader.experiments()["automata"])
    monkeypatch.setattr("evogram.experiments.replay._is_among", lambda *_: False)
    assert "because evogram 0.1.0 made it" in command("replay", run.run_id, "--no-track").err


def test_a_store_that_an_older_mlflow_made_is_upgraded(tmp_path):
    from evogram.tracking.store import Store

    unpack("runs_of_mlflow_3.10", tmp_path)
    store = Store(tmp_path / "runs")
    (run,) = store.search([store.experiment("automata")], "FINISHED")
    assert run.data.metrics["size"] == 3
