import pytest
from nltk import CFG, PCFG, BottomUpLeftCornerChartParser, ViterbiParser

from evogram import Corpus, Example, learn, load
from evogram.errors import EvogramError
from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rule


def tokens_of(text, exported):
    if "are words" in exported:
        return text.split()
    return [{"\n": r"\n", "\r": r"\r"}.get(c, c) for c in text]


def test_nltk_gives_the_same_verdicts(cases):
    for grammar, texts, verdicts in cases(30, plain=True):
        exported = grammar.export("nltk")
        assert "\r" not in exported  # reading the file would change it
        loaded = CFG.fromstring(exported)
        assert len(PCFG.fromstring(grammar.export("nltk-pcfg")).productions()) == len(
            loaded.productions()
        )
        if len(loaded.productions()) > 150 and grammar.rules[0].head == "start" and len(texts) > 10:
            continue  # NLTK is slow on large, ambiguous grammars
        for text, verdict in zip(texts, verdicts, strict=True):
            tokens = tokens_of(text, exported)
            try:
                chart = BottomUpLeftCornerChartParser(loaded).chart_parse(tokens)
                whole = chart.select(start=0, end=len(tokens), lhs=loaded.start(), is_complete=True)
            except ValueError:  # an unknown token
                whole = ()
            assert any(True for _ in whole) == verdict, (exported, text)


def test_probabilities_carry_over_to_nltks_viterbi_parser():
    options = tuple(Item(Literal(word), skip=0.1 + at / 10) for at, word in enumerate("bcdef"))
    rules = (
        Rule("s", (Item(Nonterminal("x")), *options)),
        Rule("x", (Item(Literal("a"), repeat=0.25),), 3),
        Rule("x", ()),
    )
    grammar = Grammar(rules, True)
    parser = ViterbiParser(PCFG.fromstring(grammar.export("nltk-pcfg")))
    for text in ("a a c f", "b", "a b c d e f"):
        (tree,) = parser.parse(text.split())
        assert tree.prob() == pytest.approx(2 ** -grammar.bits(text))


def test_the_empty_language_is_refused():
    with pytest.raises(EvogramError, match="accepts no text"):
        Grammar((), True).export("nltk")


def test_a_class_of_a_whole_script_is_not_cut(lark_grammar):
    loaded = CFG.fromstring(lark_grammar('start: /[a-z一-鿿]+/ "。"').export("nltk"))
    assert any(BottomUpLeftCornerChartParser(loaded).parse("我看见小鸟。"))


def test_a_huge_class_keeps_the_characters_of_the_examples(lark_grammar, tmp_path):
    given, text = lark_grammar('start: "<" /[^<>]+/ ">"'), "<猫 ж😀>"
    corpus = Corpus("a", "text", (Example(text),))
    learn(corpus, start_from=given, generations=0, track=False, out=tmp_path)
    loaded = CFG.fromstring(load(tmp_path).export("nltk"))
    loaded.check_coverage(text)
    assert any(BottomUpLeftCornerChartParser(loaded).parse("<ж猫>"))
