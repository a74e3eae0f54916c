"""GBNF, EBNF and fuzzingbook's JSON, read back by small readers that follow their definitions."""

import json
import re

from lark import Lark

from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rule, TokenClass
from evogram.grammar.analysis.pruning import names_in, nullable_names
from evogram.grammar.patterns import chars_between

SHAPE = r"""
start: (NAME "::=" choice _NL)+
choice: sequence ("|" sequence)*
sequence: item+
item: (NAME | STRING | SET | "(" choice ")") [MARK]
MARK: "?" | "*" | "+"
_NL: /\n(?! )/
%ignore /\n? +/
"""
GBNF_CHAR = r'\\x[0-9a-f]{2}|\\u[0-9a-f]{4}|\\[tnr"\\]|[^\\\n]'
GBNF = r"""
NAME: /[a-zA-Z0-9-]+/
STRING: /"(\\.|[^"\\])*"/
SET: /\[(\\.|[^\]\\])*\]/
"""
EBNF_CHAR = "#x[0-9A-Fa-f]+|."
EBNF = r"""
NAME: /[a-zA-Z_]\w*/
STRING: /"[^"]*"|'[^']*'|#x[0-9A-Fa-f]+/
SET: /\[[^\]]*\]/
"""


def gbnf_char(text):
    return (
        json.loads(f'"{text}"') if len(text) == 2 else chr(int(text[2:], 16)) if text[1:] else text
    )


def ebnf_char(text):
    return chr(int(text[2:], 16)) if text[1:] else text


def read(parser, exported, char, decode):
    rules = []

    def symbol(node):
        if not isinstance(node, str):
            return Nonterminal(define(f"group {id(node)}", node))
        if node.type == "NAME":
            return Nonterminal(str(node))
        if node.type == "SET":
            spans = re.findall(f"({char})(?:-({char}))?", node[1:-1].removeprefix("^"))
            members = chars_between((ord(decode(a)), ord(decode(b or a))) for a, b in spans)
            return TokenClass("", ~members if node[1] == "^" else members)
        if decode is ebnf_char:
            return Literal(decode(node) if node[0] == "#" else node[1:-1])
        return Literal("".join(map(decode, re.findall(char, node[1:-1]))))

    def define(head, choice):
        for sequence in choice.children:
            items = [(symbol(item.children[0]), item.children[1]) for item in sequence.children]
            marked = (Item(s, 0.5 * (m in ("?", "*")), 0.5 * (m in ("*", "+"))) for s, m in items)
            rules.append(Rule(head, tuple(item for item in marked if item.symbol != Literal(""))))
        return head

    parts = parser.parse(exported).children
    heads = [
        define(str(head), choice) for head, choice in zip(parts[::2], parts[1::2], strict=True)
    ]
    assert len(set(heads)) == len(heads)
    return Grammar(tuple(sorted(rules, key=lambda rule: rule.head != heads[0])), False)


def read_fuzzingbook(exported):
    def item(text):
        return Item(Nonterminal(text) if re.fullmatch("<[^<> ]*>", text) else Literal(text))

    rules = [
        Rule(head, tuple(map(item, filter(None, re.split("(<[^<> ]*>)", expansion)))))
        for head, expansions in json.loads(exported).items()
        for expansion in expansions
    ]
    return Grammar(tuple(rules), False)


def assert_fit_for_top_down(rules):
    nullable = nullable_names(rules)
    corners = set()
    for rule in rules:
        assert nullable.isdisjoint(names_in(item for item in rule.body if item.repeat))
        for item in rule.body:
            corners |= {(rule.head, name) for name in names_in([item])}
            if not item.skip and nullable.isdisjoint(names_in([item])):
                break
    while ends := {head for head, _ in corners} - {corner for _, corner in corners}:
        corners = {pair for pair in corners if pair[0] not in ends}
    assert not corners


def test_gbnf_means_the_same_without_left_recursion(cases):
    parser = Lark(SHAPE + GBNF, parser="lalr")
    for grammar, texts, verdicts in cases(60, plain=True):
        back = read(parser, grammar.export("gbnf"), GBNF_CHAR, gbnf_char)
        assert back.rules[0].head == "root"
        assert [back.accepts(text) for text in texts] == verdicts, grammar
        assert_fit_for_top_down(back.rules)


def test_ebnf_means_the_same(cases):
    parser = Lark(SHAPE + EBNF, parser="lalr")
    for grammar, texts, verdicts in cases(60):
        back = read(parser, grammar.export("ebnf"), EBNF_CHAR, ebnf_char)
        assert [back.accepts(text) for text in texts] == verdicts, grammar


def test_fuzzingbook_json_means_the_same(cases):
    for grammar, texts, verdicts in cases(60, plain=True):
        back = read_fuzzingbook(grammar.export("fuzzingbook"))
        assert back.rules[0].head == "<start>"
        assert [back.accepts(text) for text in texts] == verdicts, grammar


def test_gaps_are_written_between_the_items(lark_grammar):
    exported = lark_grammar('start: "the" "big"* "dog"', words=True).export("ebnf")
    assert exported.startswith('start ::= ws? "the" ws ("big" ws)* "dog" ws?\n')
