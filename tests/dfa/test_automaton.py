import itertools
import json
import random
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from lark import Lark, LarkError

from evogram import dfa
from evogram.dfa import Automaton
from evogram.errors import EvogramError, InputError

AWKWARD = ('"', "&amp;", "<b>", "\\N", "a", "a,b", "ab", "\x1b", "(*")
SVG = "{http://www.w3.org/2000/svg}"


def random_automaton(seed, alphabet, words=True):
    rng = random.Random(seed)
    states = range(rng.randint(1, 4))
    rows = [{a: rng.choice(states) for a in alphabet if rng.random() < 0.7} for _ in states]
    accepting = frozenset(state for state in states if rng.random() < 0.5)
    return Automaton(tuple(alphabet), tuple(rows), accepting, words)


def strings(alphabet, longest):
    return [s for n in range(longest + 1) for s in itertools.product(alphabet, repeat=n)]


@pytest.mark.parametrize(("alphabet", "words"), [(("a", "ab", "(*"), True), ("a.\n", False)])
def test_the_regex_the_grammar_and_the_complete_automaton_mean_the_same(alphabet, words):
    for seed in range(25):
        automaton = random_automaton(seed, alphabet, words)
        pattern, grammar = re.compile(automaton.export("regex")), automaton.to_grammar()
        complete = Automaton.from_json(automaton.export("complete"))
        assert all(set(row) == set(alphabet) for row in complete.transitions)
        for string in strings(alphabet, 4):
            text, accepted = (" " if words else "").join(string), automaton.accepts(string)
            assert bool(pattern.fullmatch(text)) == grammar.accepts(text) == accepted
            assert complete.accepts(string) == accepted
            assert not (words and pattern.fullmatch(text + " "))


def test_lark_reads_the_export():
    automaton = dfa.problem(8, 1).target
    parser = Lark(automaton.export("lark"))
    for string in strings("01", 4):
        try:
            accepted = parser.parse(" ".join(string)) is not None
        except LarkError:
            accepted = False
        assert accepted == automaton.accepts(string)


def test_a_regex_past_the_limit_is_refused():
    with pytest.raises(EvogramError, match="limit"):
        dfa.problem(256, 1).target.export("regex")


def loops(symbols):
    rows = tuple({symbol: state} for state, symbol in enumerate(symbols))
    return Automaton(symbols, rows, frozenset({0}))


def texts_in(svg):
    return {text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")}


def test_symbols_stay_text_in_pictures_and_on_the_terminal():
    shown = {r'"\""', '"&amp;"', "<b>", r'"\\N"', '"a,b"', r'"\x1b"', "(*"}
    assert shown <= texts_in(loops(AWKWARD).export("svg"))
    assert all(label in str(loops(AWKWARD)) for label in shown)
    assert r'[label="\"\\\\N\""]' in loops(AWKWARD).export("dot")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_the_same_labels():
    source = loops(AWKWARD).export("dot")
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=source, text=True, capture_output=True, check=True
    )
    assert texts_in(drawn.stdout) == texts_in(loops(AWKWARD).export("svg"))


def test_a_saved_file_round_trips_exactly(tmp_path):
    automaton = random_automaton(5, AWKWARD)
    automaton.save(tmp_path / "a.json")
    assert Automaton.load(tmp_path / "a.json") == automaton
    assert Automaton.load(tmp_path / "a.json").to_json() == automaton.to_json()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer evogram"),
        ({"format": "other"}, "not an automaton"),
        ({"accepting": [9]}, "a state that it does not have"),
        ({"transitions": [{"a": -1}]}, "a state that it does not have"),
        ({"transitions": [{"z": 0}]}, "symbols of the alphabet"),
        ({"transitions": []}, "symbols of the alphabet"),
        ({"alphabet": ["a", "b c"]}, "not one word"),
        ({"words": None}, "'words' is missing"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        Automaton.from_json(json.dumps(json.loads(loops(("a",)).to_json()) | change))


def test_a_truncated_file_is_refused():
    with pytest.raises(InputError, match="not a whole JSON file"):
        Automaton.from_json(loops(("a",)).to_json()[:-9])


def test_commands_on_a_saved_automaton_do_not_import_numba(tmp_path):
    loops(("a",)).save(tmp_path / "a.json")
    (tmp_path / "in.txt").write_text("a a\nb\n")
    program = """if True:
        import sys
        from evogram.cli import main
        for line in "check a.json in.txt", "generate a.json", "export a.json --to svg":
            assert main(line.split()) == 0
        assert not {"numba", "numpy"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
