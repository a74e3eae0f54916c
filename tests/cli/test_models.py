"""The commands that use a saved model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from lark import Lark

from evogram import dfa, read_lark


@pytest.fixture(autouse=True)
def _models(command):
    Path("anbn.lark").write_text('start: "a" "b" | "a" start "b" | "é"\n', encoding="utf-8")
    read_lark("anbn.lark", words=True).save("out/grammar.json")
    Path("lines.lark").write_text('start: "x" ("\\n" "x")*\n')


def test_check_gives_a_line_an_input_and_says_where_parsing_stopped(command):
    Path("in.txt").write_bytes("\ufeffa b\r\na  a b \r\ne\u0301\r\na b\r\n".encode())
    ran = command("check", "out", "in.txt")
    assert ran.status == 0 and [line[0] for line in ran.out.splitlines()] == list("1011")
    assert 'unexpected end of input at column 6; expected "b"' in ran.out
    assert command("check", "out", "in.txt", "--strict").status == 1


def test_an_option_may_stand_between_the_model_and_its_inputs(command):
    Path("in.txt").write_text("a b\n")
    assert command("check", "out", "--strict", "in.txt")[:2] == (0, "1\ta b\n")
    assert command("parse", "out", "--json", "a b").status == 0
    assert command("evaluate", "out", "--json", "in.txt").status == 0
    assert "unrecognized" in command("check", "out", "--stricter", "in.txt").err


def test_inputs_that_span_lines_survive_generate_and_check(command):
    command("generate", "lines.lark", "-n", 30, "--out", "made")
    texts = {path.read_text() for path in Path("made").iterdir()}
    Path("in.jsonl").write_text(command("generate", "lines.lark", "-n", 30, "--jsonl").out)
    assert "x\nx" in texts
    assert [line[0] for line in command("check", "lines.lark", "in.jsonl").out.splitlines()] == [
        "1"
    ] * 30
    assert command("check", "lines.lark", "made").out.count("1\t") == len(texts)


def test_generate_can_cover_every_rule(command):
    texts = command("generate", "out", "--cover").out.splitlines()
    assert len(texts) <= 3 and any("é" in t for t in texts) and any("a b" in t for t in texts)


def test_parse_shows_a_tree_however_deep(command):
    assert command("parse", "out", "a é b").out == 'start\n  "a"\n  start "é"\n  "b"\n'
    assert command("parse", "out", "a " * 1500 + "b " * 1500).out.count("start") == 1500


def test_parse_points_at_a_rejection_and_can_show_fragments(command):
    ran = command("parse", "out", "a b b", "--partial")
    assert ran.status == 1 and "a b b\n    ^" in ran.err and ran.out.startswith("fragments")


def test_export_writes_to_standard_output(command):
    assert Lark(command("export", "out", "--to", "lark").out).parse("a a b b")


def test_evaluate_prints_the_short_disagreements(command):
    ran = command("evaluate", "out", "--reference", "anbn")
    assert "wrongly accepted: 'é'" in ran.out
    Path("test.txt").write_text("a b\nb a\n")
    assert json.loads(command("evaluate", "out", "test.txt", "--json").out)["recall"] == 0.5


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "grammar.json"),
        (lambda text: json.dumps({**json.loads(text), "version": 99}), "newer"),
        (lambda text: "", "grammar.json"),
    ],
)
def test_a_damaged_or_newer_model_gets_one_line(command, spoil, cause):
    path = Path("out/grammar.json")
    path.write_text(spoil(path.read_text(encoding="utf-8")), encoding="utf-8")
    ran = command("generate", path)
    assert ran.status == 2 and cause in ran.err and ran.err.count("\n") == 1


def test_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-m", "evogram", "generate", "out", "-n", str(10**30)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output_gets_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "evogram", "generate", "out"]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "evogram: No space left on device\n")


def test_a_model_can_come_down_a_pipe_and_notes_never_join_the_results():
    script = 'cat out/grammar.json | "$0" -m evogram check - anbn 2>&-'
    lines = subprocess.check_output(["sh", "-c", script, sys.executable], text=True).splitlines()
    assert [line[:2] for line in lines] == ["1\t"] * 12


def test_using_a_model_loads_no_heavy_library():
    program = (
        "import sys; from evogram.cli import main; main(['generate', 'out']);"
        "main(['export', 'out', '--to', 'lark']); main(['check', 'out', 'anbn']);"
        "print({'numba', 'numpy', 'mlflow', 'sklearn', 'pydantic'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout.endswith("set()\n")


@pytest.mark.parametrize(("words", "even", "odd"), [(True, "a a", "a"), (False, "aa", "a")])
def test_automata_are_models_too(command, words, even, odd):
    dfa.Automaton(("a",), ({"a": 1}, {"a": 0}), frozenset([0]), words).save("dfa/automaton.json")
    Path("in.txt").write_text(f"{even}\n{odd}\n")
    assert command("check", "dfa", "in.txt").out == f"1\t{even}\n0\t{odd}\n"
    assert all(line.count("a") % 2 == 0 for line in command("generate", "dfa").out.splitlines())
    assert command("export", "dfa", "--to", "dot").out.startswith("digraph")
    assert json.loads(command("evaluate", "dfa", "in.txt", "--json").out)["recall"] == 0.5
