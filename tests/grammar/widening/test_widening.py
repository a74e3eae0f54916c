import pytest

from evogram.grammar import read_lark
from evogram.grammar.changes import changes
from evogram.grammar.widening import Widener
from evogram.grammar.widening.comments import Comments
from evogram.grammar.widening.declared import as_declared

PROGRAMS = r"""
start: statement+
statement: NAME "=" value ";" | "if" value "then" statement+ "end" | "<b>" statement "</b>"
value: NAME | NUMBER | "(" value operator value ")"
operator: "+" | "-"
NAME: /[a-z]\b/
NUMBER: /[0-9]+\b/
%ignore /[ \n]/
"""


def widened(grammar, *texts):
    widener = Widener(grammar)
    assert all(map(widener.take_in, texts))
    return widener.grammar


@pytest.mark.parametrize(
    ("text", "gained", "still_rejected"),
    [
        ("a = (1 * 2); b = 1;", "c = ((a * b) + 1);", ["a = *;", "a = (* 2);"]),
        ("a = 1;\nprint (a + 1);\nb = 2;", "print 7;", ["print;", "print 7", "a = print 7;"]),
        ("while a then b = 1; end", "while 1 then a = a; end", ["end", "while a then b = 1;"]),
        ("a = [1];\nb = [c];", "a = [[2]];", ["a = [1;", "a = 1];"]),
        ("a =\t1;", "\tb = 2;", ["a\t1;"]),
    ],
)
def test_one_example_adds_its_construct_and_little_else(lark_grammar, text, gained, still_rejected):
    given = lark_grammar(PROGRAMS)
    grammar = widened(given, text)
    assert grammar.accepts(gained) and not any(map(grammar.accepts, still_rejected))
    assert all(map(grammar.accepts, given.sample(30, max_length=30)))


def test_new_words_are_listed_until_they_are_many(lark_grammar):
    given = lark_grammar('start: "at " N " " event\nevent: "start" | "disk " N\nN: /[0-9]+/')
    lines = [f"at 1 backup of {name} took 5" for name in ("ann", "bob", "cy", "dora")]
    assert not widened(given, *lines[:3]).accepts("at 2 backup of emil took 7")
    grammar = widened(given, *lines)
    assert grammar.accepts("at 2 backup of emil took 7") and "ann" not in str(grammar)


def test_the_changes_name_only_what_differs(lark_grammar):
    given = lark_grammar(PROGRAMS)
    assert changes(given, widened(given, "a = (1 * 2);")) == [
        '- operator: "+" | "-"',
        '+ operator: "+" | "-" | "*"',
    ]


def test_without_time_a_text_is_spelled_out(lark_grammar):
    widener = Widener(lark_grammar(PROGRAMS), is_over=lambda: True)
    assert not widener.take_in("a = (1 * 2);") and widener.grammar.accepts("a = (1 * 2);")


def test_a_search_that_went_round_the_declarations_is_held_to_them(tmp_path, lark_grammar):
    declared = (
        'start: DAY level message\nlevel: "INFO"\nDAY: /\\d\\d/\nHEX: /#[0-9a-f]+/\n%ignore " "'
    )
    (tmp_path / "given.lark").write_text(declared)
    given = read_lark(tmp_path / "given.lark", spare=True)
    learned = lark_grammar(
        'start: OWN ("INFO" | "WARN") what\nwhat: "up" | "code" CODE\n'
        'OWN: /[0-3][0-9]/\nCODE: /#[0-9a]+/\n%ignore " "'
    )
    texts = ["01 INFO up", "12 WARN up", "31 INFO code #1a"]
    grammar = as_declared(learned, given, texts, [])
    assert all(map(grammar.accepts, [*texts, "99 WARN code #ff"]))
    assert str(grammar).startswith("start: DAY level message\n")


def test_a_search_is_not_shown_declared_comments(lark_grammar):
    comments = Comments(lark_grammar('start: "a"+ rest\n%ignore /#[^\\n]*/\n%ignore /[ \\n]/'))
    assert comments.removed('a # one\na "#" b # two') == 'a\na "#" b'
    assert comments.inner.rules[0].head == "start"
