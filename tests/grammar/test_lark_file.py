import random
from contextlib import suppress
from itertools import product

import pytest
from lark import Lark, UnexpectedInput

from evogram.errors import EvogramError, InputError
from evogram.grammar import Nonterminal, read_lark

SMALL = r"""start: x+ ["a".."c"] -> y
x: (A | "b"i)~1..2 | /[0-9]+\b/
A: "a" B*
B: /[x-z]/
%ignore " "
"""
CONFIG = r"""
?start: entry+ -> entries
entry: "set"i CNAME ["=" value] ";" | "pin" "0".."9"~2..3 ";"
value: ESCAPED_STRING | SIGNED_NUMBER | /'.*?'/ | "[" (value ("," value)*)? "]"
%import common (CNAME, ESCAPED_STRING, SIGNED_NUMBER, WS, C_COMMENT, SH_COMMENT)
%ignore WS
%ignore C_COMMENT
%ignore SH_COMMENT
"""


@pytest.mark.parametrize(
    "text",
    [
        'SET a = "x\\"y" ;',
        'set a = "x"y";',
        "set a = ['b', -1.5e3];pin 123; # end",
        "set a = 'b'c';",
        "pin 1;",
        "pin 1234;",
        "set /* * / */ a # ;\n;",
        "set a # ;",
        "set a; /* */ */",
    ],
)
def test_a_file_means_what_it_means_to_lark(lark_grammar, text):
    try:
        expected = bool(Lark(CONFIG).parse(text))
    except UnexpectedInput:
        expected = False
    assert lark_grammar(CONFIG).accepts(text) == expected


def test_our_own_export_reads_back(random_cases, awkward, lark_grammar):
    for grammar, texts in [*random_cases(45), *((g, g.cover()) for g in awkward)]:
        back = lark_grammar(grammar.export("lark"))
        assert [back.accepts(t) for t in texts] == [grammar.accepts(t) for t in texts], grammar


def test_a_partial_grammar_keeps_its_names_and_its_gaps_to_be_filled(lark_grammar):
    grammar = lark_grammar('greeting: "hello" name\nstart: greeting+', words=True)
    assert [rule.head for rule in grammar.rules] == ["start", "greeting"]
    assert grammar.rules[1].body[1].symbol == Nonterminal("name")
    assert not grammar.accepts("hello")


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, lark_grammar):
    (tmp_path / "saved.lark").write_bytes(b'\xef\xbb\xbfstart: "a" \\\r\n x\r\n\r\nx: "b"')
    assert read_lark(tmp_path / "saved.lark") == lark_grammar('start: "a" x\nx: "b"\n')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start: "a"\nx: ("b"\n', "line 2: not a Lark grammar"),
        ('start: "a"\n | x', "line 2: the rule x is used but not defined"),
        ("start: x\nx: NAME", "line 2: the terminal NAME is used but not defined"),
        ("start: A\nA: /(a)\\1/", "line 2: A: .*back-references"),
        ("start: A\nA: /a(/", "line 2: A: .*not a regular expression"),
        ("start: A\nA: /a{999999}/", "line 2: A: .*limit"),
        ('start: "a"~99999', "line 1: start: a count"),
        ('start: two{"a"}\ntwo{x}: x x', "line 1: start: templates"),
        ("start: /a(?!b)/", "line 1: start: look-aheads"),
        ("start: /a(?!a)/ /c(?!c)/", "line 1: start: look-aheads"),
        ("start: A\n%import nowhere.A", "not a Lark grammar"),
        ("start: A\nA: A", "not a Lark grammar"),
        ('start: A\nA: "a" B*[B: /x/\n%ignoreA "\n', "line 2: not a Lark grammar"),
        ("// nothing", "defines no rule"),
        ("start: " + "(" * 2000 + '"a"' + ")" * 2000, "nested too deeply"),
    ],
    ids=range(15),
)
def test_a_bad_file_gets_a_message_with_its_line(lark_grammar, text, message):
    with pytest.raises(InputError, match=f"grammar.lark.*{message}"):
        lark_grammar(text, complete=True)


def test_a_mangled_file_is_refused_or_usable(lark_grammar):
    rng, read = random.Random(0), 0
    pieces = [*'()[]|?*+~"/\\.:%{}_A0 \n', "", "..", "->", "%declare X\n", "%extend ", '""', "/i"]
    for _ in range(60):
        at = rng.randrange(len(SMALL))
        with suppress(EvogramError):
            grammar = lark_grammar(SMALL[:at] + rng.choice(pieces) + SMALL[at + rng.randrange(3) :])
            read += 1
            assert all(map(grammar.accepts, grammar.sample(3)))
    assert 5 < read < 55


COMMON = "\n%import common (ESCAPED_STRING, C_COMMENT, CPP_COMMENT, SH_COMMENT, NEWLINE, WS)\n"


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ('start: ("a" "=" "1" NEWLINE)+\n%ignore SH_COMMENT\n%ignore " "', ["a=", "1", " #", "\n"]),
        ('start: x+\nx: "a"\n%extend x: "b" | "c" "c"', "abc"),
        ('start: X+\nX: "a"\n%extend X: "bc"', "abc"),
        ('start: /se\\b/i "x"? "!"?\n%ignore " "', ["se", "SE", " ", "x", "!"]),
        ('start: /se\\b/i "x"? "!"?', ["se", "SE", "x", "!"]),
        ('start: "a"+\n%ignore /\\/\\*.*?\\*\\//s', ["a", "/*", "*", "/", "\n"]),
        ("start: /<!.+?-->/ | /```.*?```/", ["<!", "-", "-->", "```", "`"]),
        ('start: R+\nR: "r" ESCAPED_STRING', ['r"', '"', "\\", "\n"]),
        (
            'start: "a"+\nCOMMENT: C_COMMENT | CPP_COMMENT\n%ignore COMMENT\n%ignore WS',
            ["a", "/*", "*/", "//", "\n"],
        ),
    ],
)
def test_every_short_text_gets_larks_verdict(lark_grammar, text, pieces):
    ours, theirs = lark_grammar(text + COMMON), Lark(text + COMMON)
    verdicts = set()
    for sample in ("".join(p) for size in range(1, 5) for p in product(pieces, repeat=size)):
        try:
            expected = bool(theirs.parse(sample))
        except UnexpectedInput:
            expected = False
        assert ours.accepts(sample) == expected, sample
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_an_imported_rule_does_not_become_the_start(lark_grammar, tmp_path):
    (tmp_path / "other.lark").write_text('item: "a"\n')
    grammar = lark_grammar('%import .other.item\npair: item "," item')
    assert grammar.accepts("a,a") and not grammar.accepts("a")
