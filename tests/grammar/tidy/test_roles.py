import pytest

from evogram.grammar import readable

CLASSES = '\nNAME: /[a-z]+/\nNUMBER: /[0-9]+/\nSTRING: /"[a-z]*"/\n%ignore " "'
PROGRAM = """
s: a+
a: b ";" | c ";" | "if" d e | "while" f e | "def" NAME "(" g ")" e | "return" f? ";"
b: NAME "=" f
c: NAME "(" h ")"
d: f "<" f
e: "{" a* "}"
f: i | f j i
g: NAME ("," NAME)*
h: f ("," f)*
i: NAME | NUMBER | c | "(" f ")" | k i
j: "+" | "*" | "and"
k: "-" | "not"
"""


def names_of(grammar):
    named = readable(grammar, keep_trees=True)
    return {rule.head for rule in named.rules if not rule.head.startswith("_")}


def test_the_rules_of_a_program_are_named_for_what_they_are(lark_grammar):
    assert names_of(lark_grammar(PROGRAM + CLASSES)) >= {
        *("statement", "block", "assignment", "call", "arguments", "parameters", "condition"),
        *("expression", "term", "operator", "unary_operator"),
    }


@pytest.mark.parametrize(
    ("rules", "name"),
    [
        (
            's: (NAME "=" v)+\nv: STRING | NUMBER | "[" (v END_OF_LINE?)* "]"\nEND_OF_LINE: /\\n/',
            "value",
        ),
        (
            's: NUMBER ":" m\nm: "Bye Bye" | "session opened for" NAME | "no such user" NAME',
            "message",
        ),
    ],
)
def test_a_rule_is_not_named_for_a_token_that_it_happens_to_have(lark_grammar, rules, name):
    assert name in names_of(lark_grammar(rules + CLASSES))
