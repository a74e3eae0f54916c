import importlib
import json
import random
import subprocess
import sys

import evogram
from evogram import Corpus, Example

PAIRS = tuple(Example("a " * n + "b " * (n - 1) + "b") for n in range(1, 7))


def test_an_untracked_run_leaves_no_files_and_the_global_generator_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    importlib.import_module("rich.style")  # draws a number when it is first imported
    before = random.getstate()
    result = evogram.learn("anbn", generations=3, track=False)
    assert result.metrics["solved"] == 1 and result.generations == 3 and result.run_id is None
    assert random.getstate() == before and not list(tmp_path.iterdir())


def test_a_test_set_that_cannot_be_scored_does_not_cost_the_grammar(caplog):
    corpus = Corpus("pairs", "words", PAIRS, test=(Example("a b", valid=None),))
    assert evogram.learn(corpus, generations=1, track=False).grammar.accepts("a a b b")
    assert "no held-out scores" in caplog.text


def test_a_function_that_raises_on_invalid_text_is_an_oracle(tmp_path):
    corpus = Corpus("lists", "text", tuple(map(Example, ["[1]", "[[2]]", "[1,2]"])))
    result = evogram.learn(
        corpus, oracle=json.loads, oracle_budget=40, generations=2, track=False, out=tmp_path
    )
    assert 0 < result.metrics["oracle_calls"] <= 40 and result.failures
    assert {path.name for path in tmp_path.iterdir()} == {"grammar.json", "grammar.lark"}


def test_importing_the_package_loads_no_library():
    program = "import sys; from evogram import dfa; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
