import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

from evogram.errors import EvogramError, InputError
from evogram.grammar import Grammar


def test_a_saved_grammar_loads_back_equal(random_cases, awkward, tmp_path):
    for grammar in [*awkward, Grammar((), False), *(g for g, _ in random_cases(30))]:
        grammar.save(tmp_path / "grammar.json")
        assert Grammar.load(tmp_path / "grammar.json") == grammar


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], r"line \d+: not a whole JSON file"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer evogram"),
        (lambda text: "[]", "not a grammar"),
        (lambda text: text.replace('"weight"', '"mass"'), "'weight' is missing"),
        (lambda text: text.replace('"weight": 1.0', '"weight": NaN'), "expected a number"),
        (lambda text: text.replace('"least": 0', '"least": 999999999'), "damaged"),
        (lambda text: "[" * 100_000, "nested too deeply"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_it(json_grammar, tmp_path, damage, message):
    (tmp_path / "bad.json").write_text(damage(json_grammar.to_json()))
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        Grammar.load(tmp_path / "bad.json")


def test_a_file_with_any_one_value_changed_is_refused_or_usable(json_grammar):
    rng, loaded = random.Random(0), 0
    for _ in range(300):
        holder = data = json.loads(json_grammar.to_json())
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or not holder[key] or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 0, 1, 0.5, 10**30, "", "x", [], {}, [[]], True])
        with suppress(EvogramError):
            grammar = Grammar.from_json(json.dumps(data))
            loaded += 1
            assert all(map(grammar.accepts, grammar.sample(3)))
            assert str(grammar)
    assert 10 < loaded < 290


def test_the_manuals_example_is_a_file_as_it_would_be_saved():
    manual = (Path(__file__).parents[2] / "docs" / "exports.md").read_text(encoding="utf-8")
    example = manual.split("```json\n")[1].split("```")[0]
    grammar = Grammar.from_json(example)
    assert grammar.to_json() == example
    assert grammar.accepts("(ab (c))")
