import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import evogram
from evogram.grammar.indentation import DEDENT, INDENT, NEWLINE, Indentation
from evogram.grammar.mutation import faults
from evogram.grammar.patterns import NOTHING

ROOT = Path(__file__).parents[3]
JSON = evogram.load(ROOT / "corpora/json/reference.lark")
SEEDS = ['{\n  "name": "left-pad",\n  "sizes": [1, 2.5, {"deep": null}]\n}', "[true]"]


def test_mutants_are_valid_new_and_the_same_for_a_seed():
    mutants = JSON.mutate(SEEDS, 300)
    for text in mutants:
        json.loads(text)
    assert len(set(mutants) - set(SEEDS)) > 290
    assert mutants == JSON.mutate(SEEDS, 300) != JSON.mutate(SEEDS, 300, seed=1)


def test_mutants_keep_the_tokens_and_layout_of_the_texts():
    mutants = JSON.mutate(SEEDS[:1], 200)
    assert sum('\n  "name": "left-pad"' in text for text in mutants) > 60
    assert any('"left-pad":' in text for text in mutants)


def test_items_are_repeated_and_dropped_and_classes_give_odd_members():
    mutants = [text.replace(" ", "") for text in JSON.mutate(["[1, 2, 3]"], 400)]
    assert {"[1,2,2,3]", "[1,3]", "[]"} <= set(mutants)
    assert any(re.search("[0-9]{20}", text) for text in mutants)


def test_near_valid_texts_are_rejected_and_differ_in_one_place():
    text = f"[{', '.join(SEEDS * 3)}]"
    for broken in JSON.mutate([text], 100, near_valid=True):
        assert not JSON.accepts(broken)
        pairs = zip(text, broken, strict=False), zip(text[::-1], broken[::-1], strict=False)
        kept = sum(next((k for k, (a, b) in enumerate(p) if a != b), len(broken)) for p in pairs)
        assert kept >= min(len(text) - faults.LONGEST_PHRASE, len(broken) - 2)


def test_a_construct_that_one_text_has_gets_its_turn():
    texts = [f"[{number}]" for number in range(100)] + ['{"rare": null}']
    for near_valid in (False, True):
        assert sum("{" in text for text in JSON.mutate(texts, 100, near_valid=near_valid)) > 20


def test_words_stay_apart():
    grammar = evogram.read_lark(ROOT / "corpora/english/reference.lark", words=True)
    assert all(map(grammar.accepts, grammar.mutate(grammar.sample(5), 200)))


def test_a_block_is_indented_for_the_place_that_it_moves_to(tmp_path):
    rules = (
        f'start: line+\nline: "go" "{NEWLINE}" | "if" ":" "{NEWLINE}" "{INDENT}" start "{DEDENT}"'
    )
    (tmp_path / "blocks.lark").write_text(rules + "\n%ignore /[ \\n]/\n", "utf-8")
    grammar = replace(
        evogram.load(tmp_path / "blocks.lark"), indentation=Indentation(NOTHING, NOTHING)
    )
    texts = ["if:\n  go\n\n  if :\n     go\ngo\n"]
    mutants = grammar.mutate(texts, 50)
    assert all(map(grammar.accepts, mutants))
    assert any("\n" + " " * 12 + "go" in text for text in mutants)
    assert all(
        text.isascii() or "\xe9" in text for text in grammar.mutate(texts, 50, near_valid=True)
    )


def test_a_language_of_one_text_repeats_it(tmp_path):
    (tmp_path / "one.lark").write_text('start: "a"\n')
    assert evogram.load(tmp_path / "one.lark").mutate(["a"], 2) == ["a", "a"]


def test_a_text_that_does_not_parse_is_named_and_skipped(command, tmp_path):
    JSON.save("model.json")
    Path("samples").mkdir()
    Path("samples/good.json").write_text(SEEDS[0])
    Path("samples/bad.json").write_text("{\n[")
    ran = command("mutate", "model.json", "samples", "--count", 20, "--out", "out")
    assert ran.status == 0
    assert re.search(r"skipped \S*bad.json: unexpected .* line 2", ran.err)
    assert len(list(tmp_path.glob("out/*.json"))) == 20

    ran = command("mutate", "model.json", "samples/bad.json", "--whole")
    assert ran.status == 2
    assert "bad.json" in ran.err


def test_one_string_is_no_list_of_texts():
    with pytest.raises(evogram.EvogramError, match="must be a list"):
        JSON.mutate("[1]")


def test_the_manuals_fuzzer_runs(tmp_path):
    pytest.importorskip("atheris")
    page = (ROOT / "docs/fuzzing.md").read_text("utf-8")
    (tmp_path / "fuzz.py").write_text(re.search(r"(?s)```py\n(.*?)```", page)[1])
    JSON.save(tmp_path / "model/grammar.json")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/seed").write_text("[1]")
    arguments = [sys.executable, "fuzz.py", "corpus", "-runs=300", "-seed=1"]
    ran = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    found = [path.read_text(errors="replace") for path in tmp_path.glob("corpus/*")]
    assert any(JSON.accepts(text) and "{" in text for text in found)
