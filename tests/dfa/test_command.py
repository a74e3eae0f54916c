from pathlib import Path

import pytest
from mlflow import MlflowClient

from evogram import dfa

EVEN = {"": 1, "a": 0, "a a": 1, "a a a": 0, "b": 1, "a b": 0, "b a": 0, "a b a": 1, "b b": 1}
ABBADINGO = "".join(f"{label} {len(text.split())} {text}\n" for text, label in EVEN.items())
FILES = {
    "header.txt": f"9 2\n{ABBADINGO}",
    "suffixed.txt": f"11 2:0\n{ABBADINGO}1 1 b\n-1 1 a\n",
    "bare.txt": ABBADINGO.replace("\n", "\r\n"),
    "signs.txt": "".join(f"{'-+'[label]} {text}\n" for text, label in EVEN.items()) + "? a\n",
    "table.csv": "text,label\n" + "".join(f"{text},{label}\n" for text, label in EVEN.items()),
    "lines.jsonl": "".join(f'{{"text": "{t}", "label": {label}}}\n' for t, label in EVEN.items()),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_automaton(command, name):
    Path(name).write_bytes(FILES[name].encode())
    ran = command("dfa", "learn", name, "--no-track", "--out", "out")
    assert ran.out.startswith("*0: a -> 1; b -> 0\n 1: a -> 0; b -> 1\nStates: 2\nVerdict: ")
    assert {path.name for path in Path("out").iterdir()} == {"automaton.json", "automaton.dot"}


def test_strings_without_spaces_are_read_as_characters(command):
    Path("s.csv").write_text(FILES["table.csv"].replace(" ", ""))
    Path("new.txt").write_text("abab\nbbba\n")
    assert (
        "each character is a symbol"
        in command("dfa", "learn", "s.csv", "--no-track", "--out", "o").err
    )
    assert command("check", "o", "new.txt").out == "1\tabab\n0\tbbba\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3 2\n1 1 a\n0 1 b\n0 1 a\n", "line 2: 'a' is valid here but invalid in s.txt, line 4"),
        ("3 2\n1 1 a\n0 3 b\n0 2 a a\n", "line 3"),
        ("2 2\n-1 1 a\n-1 1 b\n", "no labelled string"),
    ],
)
def test_a_bad_sample_gets_a_message(command, content, cause):
    Path("s.txt").write_text(content)
    ran = command("dfa", "learn", "s.txt", "--no-track")
    assert ran.status and cause in ran.err


def test_a_problem_is_written_learned_and_answered(command):
    assert command("dfa", "problem", "--states", 16, "--strings", 900, "--out", "p").status == 0
    train, test = dfa.read_sample("p/train.txt"), dfa.read_sample("p/test.txt")
    assert (len(train.examples), len(test.examples)) == (900, 1800)
    assert not {e.text for e in train.examples} & {e.text for e in test.examples}
    assert max(dfa.Automaton.load("p/target.json").complete().depths()) == 6
    ran = command("dfa", "learn", "p/train.txt", "--test", "p/test.txt", "--no-track", "--out", "o")
    assert "Verdict: generalises" in ran.out
    answer = "".join(f"{example.valid:d}" for example in test.examples)
    assert command("dfa", "label", "p/target.json", "p/test.txt").out == answer + "\n"
    assert "accuracy" in command("evaluate", "o", "p/test.txt").out


def test_mlflow_gets_settings_progress_accuracy_and_the_picture(runs):
    problem = dfa.problem(8, 300)
    result = dfa.learn(problem, method="sage", population=4, generations=3, runs=runs)
    client = MlflowClient(f"sqlite:///{runs}/mlflow.db")
    data = client.get_run(result.run_id).data
    assert (data.params["method"], data.tags["digest"]) == ("sage", problem.digest)
    assert data.metrics["test_accuracy"] == result.metrics["test_accuracy"]
    assert len(client.get_metric_history(result.run_id, "commitment_degree")) == 3
    assert "automaton.svg" in {file.path for file in client.list_artifacts(result.run_id)}
