import ast
import configparser
import itertools
import json
import random
import threading
import tomllib
from xml.parsers import expat

import pytest
from lark import Lark
from lark.indenter import PythonIndenter

import evogram
from evogram import Corpus, EvogramError, Example, Grammar
from evogram.evolve.parts.learner import FileLearner
from evogram.evolve.parts.selection import divided
from evogram.evolve.settings import Settings


def word(rng):
    return "".join(rng.choices("bcdgkmpvz", k=rng.randint(3, 7)))


def json_file(rng):
    def value(depth):
        kind = rng.randrange(7 if depth < 3 else 5)
        if kind == 5:
            return [value(depth + 1) for _ in range(rng.randrange(4))]
        if kind == 6:
            return {word(rng): value(depth + 1) for _ in range(rng.randrange(4))}
        return [word(rng), rng.randrange(99), True, False, None][kind]

    return json.dumps({word(rng): value(0) for _ in range(14)}, indent=2)


def python_file(rng):
    def expression(depth=0):
        kind = rng.randrange(5 if depth < 2 else 2)
        if kind == 2:
            return f"{expression(depth + 1)} {rng.choice('+*')} {expression(depth + 1)}"
        if kind > 2:
            return f"{word(rng)}({', '.join(expression(2) for _ in range(rng.randrange(4)))})"
        return [word(rng), str(rng.randrange(99))][kind]

    def block(depth, count):
        for _ in range(count):
            if depth < 2 and rng.random() < 0.3:
                yield f"{'    ' * depth}while {expression()}:  # go on for now"
                yield from block(depth + 1, rng.randint(1, 3))
            else:
                yield f"{'    ' * depth}{word(rng)} = {expression()}"

    return "\n".join(block(0, 9)) + "\n"


def xml_file(rng):
    def element(depth):
        attributes = "".join(f' {word(rng)}="{word(rng)}"' for _ in range(rng.randrange(3)))
        if depth > 1 or (depth and rng.random() < 0.4):
            return f"<{word(rng)}{attributes}/>"
        name, inside = rng.choice(["item", "group"]), range(4 - depth)
        return "\n".join(
            [f"<{name}{attributes}>", *(element(depth + 1) for _ in inside), f"it's </{name}>"]
        )

    return element(0)


def ini_file(rng):
    def section():
        pairs = (f"{word(rng)} = {word(rng)}{rng.choice(['', '/x', ': 1'])}\n" for _ in range(4))
        return f"[{word(rng)}]\n{''.join(pairs)}"

    return "\n".join(section() for _ in range(rng.randint(4, 6)))


def judge(parse):
    def is_valid(text):
        try:
            parse(text)
        except Exception:
            return False
        return True

    return is_valid


FORMATS = {
    "json": (json_file, judge(json.loads)),
    "python": (python_file, judge(ast.parse)),
    "xml": (xml_file, judge(lambda text: expat.ParserCreate().Parse(text, True))),
    "ini": (ini_file, judge(lambda text: configparser.RawConfigParser().read_string(text))),
}


def files(name, count=20, seed=0):
    rng = random.Random(seed)
    return [FORMATS[name][0](rng) for _ in range(count)]


def learn(texts, **options):
    corpus = Corpus("files", "text", tuple(map(Example, texts)))
    return evogram.learn(corpus, **{"generations": 1, "workers": 1, "track": False, **options})


@pytest.fixture(scope="module")
def learned():
    return {name: learn(files(name), oracle=is_valid) for name, (_, is_valid) in FORMATS.items()}


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_learned_from_its_files_and_its_parser(name, learned):
    result, is_valid = learned[name], FORMATS[name][1]
    assert all(map(result.grammar.accepts, files(name) + files(name, 10, seed=1)))
    assert sum(map(is_valid, result.grammar.sample(40))) >= 38
    assert (result.verdict.word, result.pasted) == ("generalises", ())
    assert len(str(result.grammar)) < 1500


@pytest.mark.parametrize(
    ("name", "text", "is_valid"),
    [
        ("json", '{"a": [-1.5e3, "\\u00e9"]}', True),
        ("json", '{"a": [1,]}', False),
        ("json", "{1: 2}", False),
        ("python", "while a:\n\n  b = f(1,\n0) - 2\nc = 1  # no line end", True),
        ("python", "while a:\nb = 1\n", False),
        ("python", "while a:\n    b = 1\n  c = 1\n", False),
        ("python", "a = 1 b = 2\n", False),
        ("xml", "<item><x/>a > b</item>", True),
        ("xml", "<item><x/></group>", False),
        ("ini", "[a]\nb = hello, world!\nc = 1\n", True),
    ],
)
def test_the_grammar_agrees_with_the_parser_beyond_the_files(name, text, is_valid, learned):
    assert learned[name].grammar.accepts(text) == FORMATS[name][1](text) == is_valid


def test_samples_are_about_as_long_as_the_files(learned):
    def tokens(texts):
        return sum(len(list(grammar.parse(text).scan_values(bool))) for text in texts)

    grammar = learned["json"].grammar
    assert 0.6 < tokens(grammar.sample(20)) / tokens(files("json")) < 1.4


def test_indentation_is_saved_and_exported_or_refused(learned):
    grammar = learned["python"].grammar
    assert Grammar.from_json(grammar.to_json()) == grammar
    parser = Lark(grammar.export("lark"), lexer="basic", postlex=PythonIndenter())
    assert all(parser.parse("# first\n" + text) for text in files("python", 2, seed=2))
    with pytest.raises(EvogramError, match="depends on indentation"):
        grammar.export("gbnf")


def test_trees_and_rejections_have_the_offsets_of_the_text_itself(learned):
    grammar, text = learned["python"].grammar, "while a:\n    b = 1\nc = 2\n"
    tokens = list(grammar.parse(text).scan_values(bool))
    assert sorted(text[t.start_pos : t.end_pos] for t in tokens) == sorted(
        ["while", "a", ":", "b", "=", "1", "c", "=", "2"]
    )
    rejection = grammar.rejection(text + "d = = 3\n")
    assert (rejection.line, rejection.column) == (4, 5)


def test_a_file_that_was_held_out_and_missed_is_taken_in():
    texts = files("python")
    held_out = divided(Corpus("", "text", tuple(map(Example, texts))), 0)[1][0]
    # Of the same length, it takes the other's place.
    novel = "a = [b]\n#".ljust(len(held_out) - 1, "x") + "\n"
    texts[texts.index(held_out)] = novel
    result = learn(texts, oracle=FORMATS["python"][1])
    assert result.metrics["held_out_recall"] < 1
    assert all(map(result.grammar.accepts, texts))
    assert result.pasted == ()


@pytest.mark.parametrize("name", ["json", "python"])
def test_a_plain_format_needs_no_oracle(name):
    grammar = learn(files(name)).grammar
    assert all(map(grammar.accepts, files(name, 10, seed=1)))
    assert all(map(FORMATS[name][1], grammar.sample(20)))


def test_alone_a_slot_takes_what_its_kin_have():
    rng = random.Random(0)

    def value(*more):
        return rng.choice([word(rng), "7", f'"{word(rng)}"', *more])

    def line():
        return word(rng) + rng.choice([f" = {value('[1]', '{2}')};\n", f"({value()});\n"])

    texts = ["".join(line() for _ in range(rng.randint(9, 20))) for _ in range(20)]
    grammar = learn(texts).grammar
    assert grammar.accepts("a = 1;\nb([1]);\n") and not grammar.accepts("a = 1;\n[1] = b;\n")


def test_a_stopped_run_accepts_its_files():
    (stop := threading.Event()).set()
    result = learn(texts := files("python"), stop=stop)
    assert result.receipt.ended == "stopped"
    assert all(map(result.grammar.accepts, texts))


def test_a_spent_oracle_is_not_asked_again():
    result = learn(texts := files("json"), oracle=FORMATS["json"][1], oracle_budget=60)
    assert result.metrics["oracle_calls"] == 60
    assert all(map(result.grammar.accepts, texts))


def test_the_same_seed_gives_the_same_grammar(learned):
    assert learn(files("xml"), oracle=FORMATS["xml"][1]).grammar == learned["xml"].grammar


def test_asking_ahead_changes_no_answer(learned):
    result = learn(files("python"), oracle=FORMATS["python"][1], workers=2)
    assert result.grammar == learned["python"].grammar


@pytest.mark.parametrize("share", [0.1, 0.7])
def test_an_oracle_that_dies_leaves_a_grammar_that_rests_on_its_sound_answers(share, learned):
    calls, last = itertools.count(), share * learned["json"].metrics["oracle_calls"]
    with pytest.raises(evogram.OracleFailure, match="now rejects") as caught:
        learn(files("json"), oracle=lambda text: next(calls) < last and FORMATS["json"][1](text))
    assert all(map(caught.value.grammar.accepts, files("json") + files("json", 10, seed=1)))


def test_a_run_resumes_from_its_checkpoint():
    def search(checkpoint=None):
        corpus = Corpus("files", "text", tuple(map(Example, files("python"))))
        return FileLearner(corpus, Settings(generations=1), None, threading.Event(), checkpoint)

    list(whole := search())
    list(resumed := search(json.loads(json.dumps(whole.checkpoint()))))
    assert resumed.outcome().grammar == whole.outcome().grammar
    assert resumed.outcome().evaluations < whole.outcome().evaluations / 2


def test_a_slot_is_split_where_the_parser_takes_less_than_elsewhere():
    def file(rng):
        def block():
            names, call = f"{word(rng)}, {word(rng)}", f"{word(rng)}({word(rng)}.{word(rng)}, 1)"
            return f"def {word(rng)}({names}):\n    {word(rng)} = {call}\n"

        return "".join(block() for _ in range(4))

    rng = random.Random(0)
    grammar = learn([file(rng) for _ in range(12)], oracle=FORMATS["python"][1]).grammar
    assert grammar.accepts("def f(a, b, c):\n    x = g(1, h(a.b), c)\n")
    assert not grammar.accepts("def f(a.b, 1):\n    x = g(a, b)\n")


def test_a_bracket_that_may_be_doubled_does_not_nest_without_end():
    rng = random.Random(0)

    def table():
        depth = rng.randint(1, 2)
        return f"{'[' * depth}{word(rng)}{word(rng)}{']' * depth}\n{word(rng)} = 1\n"

    texts = ["".join(table() for _ in range(8)) for _ in range(9)]
    grammar = learn(texts, oracle=judge(tomllib.loads)).grammar
    assert [grammar.accepts(f"{'[' * n}a{']' * n}\nb = 1\n") for n in (1, 2, 3)] == [
        True,
        True,
        False,
    ]


def test_files_of_nothing_but_comments_give_a_grammar_of_those():
    texts = ["# nothing to see in here\n" * count for count in range(9, 21)]
    grammar = learn(texts).grammar
    assert all(map(grammar.accepts, texts)) and not grammar.accepts("a = 1\n")


def test_a_check_is_given_up_when_time_is_over(learned):
    grammar, text, looks = learned["json"].grammar, files("json")[0], itertools.count()
    assert grammar.accepts_in_time(text, lambda: next(looks) > 2) is None
    assert [grammar.accepts_in_time(one, bool) for one in (text, text + "]")] == [True, False]
