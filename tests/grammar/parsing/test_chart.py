from collections import Counter
from math import comb, inf, log2

import pytest
from lark import Tree

from evogram.errors import EvogramError
from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rejection, Rule
from evogram.grammar.parsing import chart


def written(tree):
    if not isinstance(tree, Tree):
        return str(tree)
    return f"{tree.data}({' '.join(map(written, tree.children))})"


def weighted(*rules):
    def item(name):
        return Item(Nonterminal(name) if name.isupper() else Literal(name))

    return Grammar(tuple(Rule(h, tuple(map(item, body.split())), w) for h, body, w in rules), True)


def test_exactly_the_accepted_texts_have_a_tree_and_a_probability(random_cases):
    for grammar, texts in random_cases(90):
        for text in texts[::2]:
            tree = grammar.parse(text, partial=True)
            assert (tree.data == "start") == (grammar.bits(text) < inf) == grammar.accepts(text)
            leaves = list(tree.scan_values(lambda _: True))
            if grammar.words:
                assert leaves == text.split()
            elif not grammar.gaps:
                assert "".join(leaves) == text


@pytest.mark.parametrize(("weight", "tree"), [(3, "S(X(a) b)"), (0.3, "S(a Y(b))")])
def test_the_tree_is_the_most_probable_derivation(weight, tree):
    grammar = weighted(("S", "X b", weight), ("S", "a Y", 1), ("X", "a", 1), ("Y", "b", 1))
    assert written(grammar.parse("a b")) == tree


def test_lists_and_groups_make_no_nodes_and_tokens_know_their_place(json_grammar):
    tree = json_grammar.parse("[1,\n 2, null]")
    assert written(tree) == "start(value([ value(1) , value(2) , value(null) ]))"
    two = tree.children[0].children[3].children[0]
    assert (two.type, two.line, two.column, two.start_pos) == ("NUMBER", 2, 2, 5)


def test_a_rejected_text_raises_unless_fragments_are_asked_for(lark_grammar):
    grammar = lark_grammar('start: np "runs"\nnp: "the" noun\nnoun: "dog"', words=True)
    with pytest.raises(Rejection, match='"flies" at column 9; expected "runs"'):
        grammar.parse("the dog flies")
    cover = grammar.parse("the dog flies dog runs", partial=True)
    assert written(cover) == "fragments(np(the noun(dog)) flies noun(dog) runs)"


def test_long_and_deep_texts_are_parsed_without_recursion(lark_grammar):
    rules = 'start: "(" start ")" | list "," "b" | "c" list\nlist: "a" "," list | "a"'
    text = "( " * 2000 + "c " + "a , " * 4000 + "a" + " )" * 2000
    tree = lark_grammar(rules, words=True).parse(text)
    assert Counter(node.data for node in tree.iter_subtrees_topdown()) == {
        "start": 2001,
        "list": 4001,
    }


def test_bits_sum_over_all_derivations():
    grammar = weighted(("S", "S S", 1), ("S", "a", 3))
    trees = comb(18, 9) // 10
    assert grammar.bits("a " * 10) == pytest.approx(-log2(trees * 0.25**9 * 0.75**10))
    assert grammar.bits("b") == inf


def test_a_text_with_too_many_readings_is_refused(monkeypatch):
    monkeypatch.setattr(chart, "MAX_PARSE_STEPS", 1000)
    with pytest.raises(EvogramError, match="limit of 1,000 steps"):
        weighted(("S", "S S", 1), ("S", "a", 3)).parse("a " * 100)


def test_bits_sum_through_cycles_and_empty_rules():
    grammar = weighted(("S", "X S", 1), ("S", "a", 1), ("X", "", 1), ("X", "X", 2))
    assert grammar.bits("a") == pytest.approx(0, abs=1e-6)


def test_bits_agree_with_how_often_texts_are_sampled():
    x = Nonterminal("x")
    rules = (
        Rule("s", (Item(x, 0.3, 0.2), Item(Literal("b"), 0.5), Item(x))),
        Rule("x", (Item(Literal("a"), repeat=0.3),), 3),
        Rule("x", (), 1),
    )
    grammar = Grammar(rules, True)
    for text, count in Counter(grammar.sample(20_000)).most_common(6):
        assert 2 ** -grammar.bits(text) == pytest.approx(count / 20_000, abs=0.01)


def test_a_token_class_costs_its_spelling(lark_grammar):
    assert lark_grammar("start: /[a-d][a-c]*/").bits("ab") == pytest.approx(2 + 2 + 2)
