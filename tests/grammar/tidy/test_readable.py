import random
from dataclasses import replace
from math import inf
from statistics import mean

import pytest

from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rule, readable
from evogram.grammar.analysis.pruning import alphabet_of, pruned, replaced
from evogram.grammar.notation import listing
from evogram.grammar.rules import TokenClass
from evogram.grammar.tidy.draft import Draft
from evogram.grammar.tidy.lengths import mean_length


def test_the_language_stays_the_same(random_cases):
    for grammar, texts in random_cases(200):
        verdicts = [grammar.accepts(text) for text in texts]
        for tidy in (readable(grammar), readable(grammar, {"x"})):
            assert [tidy.accepts(text) for text in texts] == verdicts, grammar


def test_the_result_owes_nothing_to_names_or_rule_order(random_cases):
    names = {"start": "n3", "x": "start", "y": "_n1", "_z": "n0"}
    for grammar, _ in random_cases(100):
        rules = replaced(grammar.rules, {Nonterminal(k): Nonterminal(v) for k, v in names.items()})
        rules = [replace(rule, head=names[rule.head]) for rule in rules]
        random.Random(0).shuffle(rules)
        rules.sort(key=lambda rule: rule.head != "n3")
        assert readable(replace(grammar, rules=tuple(rules))) == readable(grammar)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('s: "a" | "a" | dead | s\ndead: dead "b"\nunused: "c"', 'start: "a"'),
        ('s: s "a" | "a"', 'start: "a"+'),
        ('s: "a" s | "b" s | "x" | "y"', 'start: ("a" | "b")* ("x" | "y")'),
        ('s: s s | "a"', 'start: "a"+'),
        ('s: "a" "," s | "a"', 'start: "a" ("," "a")*'),
        (
            's: ("k" x)* "k" "v" | x+ "v"\nx: "v" ","',
            'start: "v" ("," "v")+ | k_clause ("," k_clause)*\nk_clause: "k" "v"',
        ),
        ('s: p? "t"\np: s "+" | s "-"', 'start: "t" (("+" | "-") "t")*'),
        ('s: "[" x "]"\nx: x "a" |', 'start: "[" "a"* "]"'),
        ('s: "a" s "b" | "a" "b"', 'start: "a" start? "b"'),
        ('s: "a" | "a" "b" | "a" "c" | "a" "b" "c"', 'start: "a" "b"? "c"?'),
        ('s: "(" s ")" | "x" | "(" "(" "x" ")" ")"', 'start: "x" | "(" start ")"'),
        ('s: "x" | A | B\nA: /[a-z]+/\nB: /[a-c]/', "start: A\n\nA: /[a-z]+/"),
        ('s: x "=" y\nx: "0" | "1"\ny: "1" | "0"', 'start: digit "=" digit\ndigit: "0" | "1"'),
        ('s: p p\np: "(" s? ")"', 'start: parens parens\nparens: "(" start? ")"'),
        ('s: "a" "x" | "b" "x" | "c" "d" "x"', 'start: ("a" | "b") "x" | "c" "d" "x"'),
        ('s: "go" "up" | "go" "on"?', 'start: "go" ("on" | "up")?'),
        ('s: "a" "x" | "b" "x" | "a" "y" | "b" "y"', 'start: ("a" | "b") ("x" | "y")'),
        ('s: v | "[" v "]"\nv: s | "n" | "[" "]"', 'start: "n" | "[" start? "]"'),
        ('s: p "c"\np: "if" | s "and" | s "or"', 'start: "if" "c" (("and" | "or") "c")*'),
        (
            's: p* "x"\np: "do" | "if" s "then"',
            'start: "x" | "do" start | "if" start "then" start',
        ),
        ('s: "k" ":" "v" | s "," "k" ":" "v"', 'start: pair ("," pair)*\npair: "k" ":" "v"'),
        ('s: p p\np: "left" | "up"', 'start: left_or_up left_or_up\nleft_or_up: "left" | "up"'),
        (
            's: t | s "+" t\nt: f | t "*" f\nf: "n" | "(" s ")"',
            'start: term ("+" term)*\nterm: factor ("*" factor)*\nfactor: "n" | "(" start ")"',
        ),
        ('s: p p\np: "if" "x"', 'start: if_clause if_clause\nif_clause: "if" "x"'),
    ],
)
def test_rules_are_written_as_a_person_would(lark_grammar, before, after):
    assert listing(readable(lark_grammar(before, words=True)).rules, None) == after


def test_literals_are_joined_only_where_nothing_can_come_between(lark_grammar):
    rules = 's: "(" "!" "=" ")"\n'
    assert str(readable(lark_grammar(rules))) == 'start: "(" "!=" ")"'
    assert '"!" "="' in str(readable(lark_grammar(rules + '%ignore " "')))


def test_words_and_spaces_are_joined_too(lark_grammar):
    rules = 's: "if" " " N " " "then" " " N\nN: /[0-9]/'
    assert str(readable(lark_grammar(rules))).startswith('start: "if " N " then " N')


def test_no_helper_rule_is_printed(lark_grammar):
    choices = " ".join(f'("a{n}" | "b{n}")' for n in range(8))
    assert "_part" not in str(readable(lark_grammar(f"s: {choices}", words=True)))


def test_lists_and_options_keep_the_probabilities(lark_grammar):
    grammar = lark_grammar('s: x "b" | x | "c"\nx: "a" "," x | "a"', words=True)
    weighted = replace(
        grammar, rules=tuple(replace(r, weight=i + 1) for i, r in enumerate(grammar.rules))
    )
    tidy = readable(weighted)
    assert "*" in str(tidy) and "?" in str(tidy)
    for text in ("a", "a , a , a b", "c"):
        assert tidy.bits(text) == pytest.approx(weighted.bits(text))


def test_a_dropped_rule_leaves_its_weight_to_the_rule_that_derives_it(lark_grammar):
    grammar = lark_grammar('s: "a" | "b" | "c" | "(" s ")" | W\nW: /[a-c]/', words=True)
    assert sorted(rule.weight for rule in readable(grammar).rules) == [0.2, 0.8]


def test_a_common_keyword_stays_beside_a_rare_class(lark_grammar):
    grammar = lark_grammar('s: "on" | "off" | W\nW: /[a-z]+/', words=True)
    rules = (
        replace(rule, weight=1 if isinstance(rule.body[0].symbol, TokenClass) else 50)
        for rule in grammar.rules
    )
    samples = readable(replace(grammar, rules=tuple(rules))).sample(200, seed=0)
    assert sum(text in ("on", "off") for text in samples) > 190


def test_names_can_be_kept(lark_grammar):
    grammar = lark_grammar('query: "get" table x\ntable: "t"\nx: "y"', words=True)
    assert (
        listing(readable(grammar, {"query", "table"}).rules, None)
        == 'query: "get" table "y"\ntable: "t"'
    )


def test_trees_can_be_kept(lark_grammar):
    grammar = lark_grammar('s: "a" s | "a" | "a" "a"', words=True)
    assert (
        listing(readable(grammar, keep_trees=True).rules, None)
        == 'start: "a" | "a" "a" | "a" start'
    )


def test_a_very_deep_grammar_is_tidied_without_recursion():
    rules = [
        Rule(f"n{i}", (Item(Literal(f"w{i}")), Item(Nonterminal(f"n{i + 1}")))) for i in range(3000)
    ]
    tidy = readable(Grammar((*rules, Rule("n3000", ())), True))
    assert [len(rule.body) for rule in tidy.rules] == [3000]


def length_of(grammar):
    rules = pruned(grammar.rules, alphabet_of(grammar.words))
    return mean_length(Draft(rules, set())) if rules else inf


def test_the_mean_length_of_samples_stays_the_same(random_cases):
    bounded = [grammar for grammar, _ in random_cases(300) if length_of(grammar) < inf]
    bounded = [grammar for grammar in bounded if grammar.words or grammar.gaps]  # none joined
    assert len(bounded) > 80
    for grammar in bounded:
        assert length_of(readable(grammar)) == pytest.approx(length_of(grammar), rel=0.01), grammar


def test_equal_rules_are_merged_by_how_often_each_is_used(lark_grammar):
    grammar = lark_grammar('top: "n" | "(" l ")"\ns: "n" | "(" l ")"\nl: s | s "," l', words=True)
    weighted = zip(grammar.rules, (1, 99, 75, 25, 35, 65), strict=True)
    grammar = replace(grammar, rules=tuple(replace(rule, weight=w) for rule, w in weighted))
    tidy = readable(grammar)
    assert listing(tidy.rules, None) == 'start: "n" | "(" start ("," start)* ")"'
    sampled = mean(len(text.split()) for text in tidy.sample(3000, max_length=10_000))
    assert sampled == pytest.approx(length_of(grammar), rel=0.2)


def test_a_seldom_taken_way_stays_seldom_in_samples():
    def rule(head, weight, *symbols):
        items = (Item(Nonterminal(s) if s in ("s", "t") else Literal(s)) for s in symbols)
        return Rule(head, tuple(items), weight)

    rules = rule("s", 99, "(", "t", ")"), rule("s", 1, "t"), rule("t", 1, "s"), rule("t", 1, "x")
    assert readable(Grammar(rules, words=True)).sample(200).count("x") < 10
