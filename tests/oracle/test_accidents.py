import re

from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Findings, Lexicon
from evogram.oracle.accidents import Accidents

SEEDS = ["show price gross", "sort price down"]


def ask(texts):
    """`down` is a keyword after `sort`, and a name like any other after `show`."""
    valid = r"show (\w+)(?! \1$)( \w+)?|sort \w+( down)?"
    return [bool(re.fullmatch(valid, text)) for text in texts]


def accidents():
    keywords, names = frozenset({"show", "sort", "down"}), frozenset({"price", "gross"})
    findings = Findings(True, keywords, names, reserved=keywords - {"down"})
    return Accidents(Lexicon(SEEDS, Lexer(free=" ", whole_words=True), findings), ask)


def test_a_keyword_that_is_only_a_name_teaches_nothing():
    texts = ["sort x down", "show x down", "show x y", "sort x y"]
    assert ask(texts) == [True, True, True, False]
    assert accidents().ask(texts) == [True, False, True, False]


def test_a_name_used_twice_teaches_nothing():
    assert accidents().is_accident("show price price", valid=False)
    assert not accidents().is_accident("sort price price", valid=False)
