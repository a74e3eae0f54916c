import re

from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Findings, Lexicon
from evogram.oracle.accidents import is_accident


def ask(texts):
    return [bool(re.fullmatch(r"show (\w+)(?! \1$)( \w+)?|sort \w+", text)) for text in texts]


def test_a_name_used_twice_teaches_nothing():
    findings = Findings(True, frozenset({"show", "sort"}), frozenset({"price", "gross"}))
    lexer = Lexer(free=" ", whole_words=True)
    lexicon = Lexicon(["show price gross", "sort price"], lexer, findings)
    assert is_accident("show price price", lexicon, ask)
    assert not is_accident("sort price price", lexicon, ask)
