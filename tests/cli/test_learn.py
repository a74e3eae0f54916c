import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import evogram
from evogram.tracking.store import Store

SENTENCES = "".join(f"{'a ' * n}{'b ' * n}\n" for n in range(1, 9))


@pytest.fixture(autouse=True)
def _sentences(command):
    Path("in.txt").write_text(SENTENCES)


def test_a_run_is_saved_recorded_loadable_and_replayable(command, runs, monkeypatch):
    Path("test.txt").write_text("a " * 12 + "b " * 12)
    ran = command("learn", "in.txt", "--test", "test.txt", "--generations", 3, "--out", "out")
    assert ran.status == 0 and ran.out.strip() == str(evogram.load("out")).strip()
    assert "as words" in ran.err and Path("out/grammar.lark").exists()

    store = Store(runs)
    (run,) = store.search([store.experiment("grammars")], "FINISHED")
    run_id = run.info.run_id
    assert run.data.params["generations"] == "3" and run.data.metrics["test_recall"] == 1
    assert len(store.client.get_metric_history(run_id, "evaluations")) == 3
    artifacts = {artifact.path for artifact in store.client.list_artifacts(run_id)}
    assert {"grammar.txt", "grammar.svg", "control_tree.svg"} <= artifacts

    Path("in.txt").unlink()
    replayed = command("replay", run_id, "--runs", runs).err
    assert "is the same as" in replayed and f"evogram ui --runs {runs}" in replayed
    assert "no run has the id" in command("replay", "0" * 32).err

    import mlflow.pyfunc

    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    model = mlflow.pyfunc.load_model(f"runs:/{run_id}/model")
    assert model.predict(["a a b b", "a b b"]) == [True, False]


def test_sigterm_saves_the_best_grammar_and_a_checkpoint_resumes_the_run(command):
    arguments = ["learn", "arithmetic", "--no-track", "--checkpoint", "state.json"]
    child = [sys.executable, "-m", "evogram", *arguments, "--out", "cut"]
    with subprocess.Popen(child, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if line.startswith(b"generation"))
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate()
    assert process.returncode == 130 and out.startswith(b"start") and b"Traceback" not in err
    cut = evogram.load("cut")
    assert all(cut.accepts(e.text) for e in evogram.read_corpus("arithmetic").examples)

    generations = int(err.split(b"Interrupted after ")[1].split()[0]) + 1
    resumed = command(*arguments, "--generations", generations)
    assert "Resuming" in resumed.err
    assert resumed.out == command(*arguments, "--generations", generations).out


@pytest.mark.parametrize(
    ("seconds", "status", "ending"), [(0.5, 0, "Ran out of time"), (3600, 130, "Interrupted")]
)
def test_huge_files_heed_the_limit_and_sigterm(seconds, status, ending):
    (folder := Path("files")).mkdir()
    for file in range(10):
        rows = [{"id": n * 10 + file, "tags": [f"t{n % 7}"] * (n % 4)} for n in range(4000)]
        (folder / f"{file}.json").write_text(json.dumps(rows, indent=1))
    learn = [sys.executable, "-m", "evogram", "learn", "files", "--no-track", "--out", "cut"]
    # The oracle's first call shows that the search has begun, and sends the signal.
    oracle = ["--oracle", "sh signal.sh"] if status else []
    signalling = "test -e sent || { touch sent; kill -TERM $(cat pid); }"
    Path("signal.sh").write_text(f"{signalling}; test $(wc -c) -gt 100000")
    line = f"echo $$ > pid; exec {shlex.join([*learn, *oracle, '--seconds', str(seconds)])}"
    ran = subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=200)
    assert ran.returncode == status and ending in ran.stderr and "Verdict" in ran.stderr
    assert any(evogram.load("cut").accepts(path.read_text()) for path in folder.iterdir())


def test_noise_lists_the_lines_that_it_sets_aside(command):
    Path("in.txt").write_text(SENTENCES * 5 + "b oops a b\n")
    ran = command("learn", "in.txt", "--noise", 0.05, "--generations", 4, "--no-track")
    assert "in.txt, line 41: 'b oops a b'" in ran.err and "oops" not in ran.out


def test_start_from_keeps_the_names(command):
    Path("half.lark").write_text('start: pair\npair: "a" "b"\n')
    ran = command("learn", "in.txt", "--start-from", "half.lark", "--generations", 2, "--no-track")
    assert "pair:" in ran.out


def test_inputs_that_crash_the_oracle_are_saved(command):
    Path("in.txt").write_text("(x)\n((x))\nx\n")
    Path("parser.sh").write_text(
        'case $(cat "$1") in x|"(x)"|"((x))") exit 0;; esac; kill -SEGV $$'
    )
    oracle = shlex.join(["sh", "parser.sh", "{}"])
    limits = ["--oracle-budget", 25, "--generations", 2, "--tokens", "text"]
    ran = command("learn", "in.txt", "--oracle", oracle, *limits, "--no-track", "--out", "out")
    crashers = {path.read_text() for path in Path("out/oracle-failures").glob("crash-*")}
    assert crashers and not crashers & {"x", "(x)", "((x))"}
    assert 0 < int(ran.err.split("Oracle calls: ")[1].split()[0]) <= 25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lost.txt"], "no such file"),
        (["in.txt", "--invalid", "in.txt"], "line 1"),
        (["in.txt", "--seconds", "soon"], "seconds cannot be 'soon'"),
        (["in.txt", "--preset", "best"], "'default' or 'paper'"),
        (["in.txt", "--oracle", "no-such-parser"], "no-such-parser"),
        (["in.txt", "--out", "in.txt"], "cannot write"),
    ],
)
def test_a_mistake_gets_one_message_and_no_run(command, arguments, cause):
    ran = command("learn", *arguments)
    assert ran.status == 2 and cause in ran.err.splitlines()[-1] and not ran.out
    assert not Path("runs/mlflow.db").exists()


def test_a_long_grammar_is_saved_whole_but_printed_in_part_on_a_terminal(command, monkeypatch):
    monkeypatch.setattr("evogram.cli.learn.MOST_LINES", 2)
    monkeypatch.setattr("evogram.cli.learn.EXCERPT_LINES", 1)
    Path("g.lark").write_text(command("learn", "robot", "--generations", 1, "--no-track").out)
    assert command("check", "g.lark", "robot", "--strict").status == 0
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    ran = command("learn", "robot", "--generations", 1, "--no-track", "--out", "saved", "--quiet")
    first, last = ran.out.splitlines()
    assert first.startswith("start: ") and "more lines" in last
    assert command("check", "saved", "robot", "--strict").status == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.parametrize("kilobytes", [300_000, 500_000, 1_000_000])
def test_with_little_memory_it_works_or_says_so(kilobytes):
    learn = f"{sys.executable} -m evogram learn in.txt --generations 1 --no-track"
    line = f"ulimit -v {kilobytes}; exec {learn}"
    ran = subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=280)
    assert "Traceback" not in ran.stderr
    assert ran.returncode == 0 or (ran.returncode == 2 and "out of memory" in ran.stderr)
