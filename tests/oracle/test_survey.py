import re

import pytest

from evogram.grammar import read_lark
from evogram.lexical.brackets import real_brackets
from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Findings, Lexicon
from evogram.lexical.numbering import to_grammar
from evogram.oracle.survey.nesting import Nesting
from evogram.oracle.survey.surveying import Survey
from evogram.oracle.writer import Writer

LANGUAGE = """
start: step+
step: "put" "N" "=" value ";" | "stop" ";" | "when" "(" value ")" step | "{" step+ "}"
value: "N" | "0" | value "+" value | "-" value | "(" value ")" | value "." "N"
"""
KEYWORDS = frozenset(["put", "stop", "when"])
SEEDS = ["stop;", "put x = (y) + 1;", "when (-z) stop;", "{stop; put y = x.z;}", "when (2) {stop;}"]


@pytest.fixture(scope="module")
def is_valid(tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "language.lark"
    path.write_text(LANGUAGE)
    grammar = read_lark(path, words=True)

    def word(token):
        return (
            "0" if token.isdigit() else "N" if token.isalnum() and token not in KEYWORDS else token
        )

    return lambda text: grammar.accepts(" ".join(map(word, re.findall(r"\w+|\S", text))))


def surveyed(ask):
    findings = Findings(True, KEYWORDS, frozenset("xyz"))
    lexicon = Lexicon(SEEDS, Lexer(free=" ", whole_words=True), findings)
    brackets = real_brackets([lexicon.tokens(seed) for seed in SEEDS])
    sides = {lexicon.literal(token): kinds for token, kinds in brackets.items()}
    survey = Survey(Writer(lexicon), ask, Nesting(sides), SEEDS)
    return survey, to_grammar(survey.sketch, lexicon)


def test_constructs_seen_once_nest_in_the_sketch_wherever_they_may(is_valid):
    survey, sketch = surveyed(lambda texts: list(map(is_valid, texts)))
    assert sketch.accepts("when (x + -(1 + y.z)) when (3) {{put z = --x.y.z;} stop; stop;} stop;")
    assert not sketch.accepts("put x + y = 1;")
    assert not sketch.accepts("put x = y.1;")
    assert all(map(is_valid, sketch.sample(100, 0, 30)))
    assert survey.examples()
    assert all(is_valid(text) and sketch.accepts(text) for text in survey.examples())


@pytest.mark.parametrize("answer", [False, True])
def test_it_ends_whatever_the_oracle_says(answer):
    _, sketch = surveyed(lambda texts: [answer] * len(texts))
    assert sketch.accepts("stop;")
