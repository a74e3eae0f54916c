import numpy as np

from evogram.chart.packed import START, PlainRule
from evogram.corpus import Corpus, Example
from evogram.corpus.lexer import Lexer
from evogram.corpus.lexicon import Lexicon
from evogram.corpus.numbering import to_grammar
from evogram.evolve.broadening import _with_keywords
from evogram.evolve.course import Course


def narrowed(texts):
    """The grammar `"a" "=" | "b" "+" | "!" CLASS`, where the class fits the texts' letters."""
    lexicon = Lexicon(texts, Lexer())
    lesson = Course(Corpus("", "text", tuple(map(Example, texts))), lexicon, 0, 0).lesson()
    bodies = [[*map(lexicon.literal, pair)] for pair in ("a=", "b+")]
    bodies.append([lexicon.literal("!"), lexicon.symbol("a")])
    rules = tuple(PlainRule(START, tuple((s, 0.0, 0.0) for s in body), 9) for body in bodies)
    return to_grammar(_with_keywords(rules, lesson.lattice, np.array(lesson.valid)), lexicon)


def test_a_class_that_matched_only_keywords_is_narrowed_to_them():
    grammar = narrowed(["a=", "b+", "!a", "!b"])
    assert grammar.accepts("!b")
    assert not grammar.accepts("!z")


def test_a_class_that_matched_another_word_stays():
    assert narrowed(["a=", "b+", "!a", "!c"]).accepts("!z")
