import pytest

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
