import re
import tomllib
from hashlib import md5, sha1

import pytest

from evogram.grammar.regex import regex
from evogram.lexical.documents.lexing import Lexing
from evogram.lexical.documents.units import sections_of

SCRIPT = """\
-- count the items of list {0}, don't change them
function count_{0}(list_{0})
    --[[ the length operator isn't a comment ]]
    n_{0} = #list_{0}
    if n_{0} >= 1 then
        if more_{0} then
            show_{0}("it's -- not a comment")
        end
    end
end
"""
PROGRAM = """\
#include <file_{0}.h>
#ifdef FLAG_{0}
/* it's the first
   of many */
int f_{0}(int (*g)(char *)) {{ return x_{0}->y - 1; }}
#endif
"""
TEMPLATE = """\
{{# say hello to them #}}
Don't -- {{% if user_{0} %}} greet "{{{{ user_{0}.name }}}} {{%- endif %}}
"""


def lexed(form):
    return Lexing([form.format(name) for name in "abcdefgh"], None)


def brackets(lexing):
    units = (unit for section in sections_of(lexing.documents[0].whole) for unit in section.units)
    return {" ".join(filter(None, unit.symbol)) for unit in units if unit.sections}


@pytest.mark.parametrize(
    ("form", "comments"), [(SCRIPT, ["--[[", "--"]), (PROGRAM, ["/*"]), (TEMPLATE, ["{#"])]
)
def test_comments_compete_for_the_prose(form, comments):
    assert [one.opener for one in lexed(form).scanner.comments] == comments


def test_one_keyword_closes_those_whose_counts_add_up_to_its_own():
    assert brackets(lexed(SCRIPT)) == {"function ( ) end", "if then end", "( )"}


def test_directives_end_with_their_line_and_pair_up():
    assert "a directive ifdef a line end a directive endif a line end" in brackets(lexed(PROGRAM))


def test_what_stands_outside_tags_is_free_text():
    lexing = lexed(TEMPLATE)
    texts = [token.text for token in lexing.documents[0].tokens if token.kind == "a text"]
    assert texts == ["Don't --", 'greet "']
    assert "{% if %} {% endif %}" in brackets(lexing)


def test_signs_that_are_never_parted_are_one_token():
    assert (lexed(SCRIPT).scanner.operators, lexed(PROGRAM).scanner.operators) == ((">=",), ("->",))


def kinds(lexing, text):
    return [token.kind.removeprefix("a ") for token in lexing.read(text).tokens]


def is_toml(text):
    try:
        tomllib.loads(text)
    except ValueError:
        return False
    return True


def test_only_the_line_breaks_that_the_oracle_needs_become_tokens():
    texts = [f"{name} = [\n  1,\n  2\n]\n{name}s = 3\n" for name in "abcdefgh"]
    found = kinds(Lexing(texts, is_toml), texts[0])
    assert found == [
        *(["name", "=", "[", "number", ",", "number", "]"]),
        "line end",
        "name",
        "=",
        "number",
    ]


def test_angle_brackets_are_told_from_comparisons():
    lexing = lexed("Map<K{0}, List<V>> m{0} = n < {0} >> 2;\nf(a{0} < b);\n")
    assert brackets(lexing) == {"a < a >", "( )"}
    assert [t.kind for t in lexing.documents[0].tokens if t.text in ("<", ">", ">>")] == [
        *("a <", "a <", "a >", "a >"),
        *("<", ">>", "<"),
    ]


def test_a_keyword_that_parentheses_always_follow_is_one_unit_with_them():
    form = "while (x_{0}) y_{0} = z_{0};\nwhile (v_{0}) g_{0}(w_{0});\n"
    assert brackets(lexed(form)) == {"while ( )", "( )"}


def test_digests_of_several_widths_are_one_class():
    texts = [f"a = {md5(seed).hexdigest()}\nb = {sha1(seed).hexdigest()}\n" for seed in (b"", b"1")]
    lexing = Lexing(texts, None)
    digest = re.compile(regex(lexing.terminals(lexing.documents)[0]["a digest"].pattern))
    assert [bool(digest.fullmatch("a1" * half)) for half in (16, 18, 20)] == [True, False, True]
