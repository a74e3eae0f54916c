"""Random grammars, and a brute-force reading of what they mean."""

import random
import re
from functools import cache
from itertools import product

import pytest

from evogram.grammar import Gaps, Grammar, Item, Literal, Nonterminal, Rule, TokenClass, read_lark
from evogram.grammar.patterns import Choice, Concat, Repeat, chars, exactly
from evogram.grammar.regex import regex
from evogram.grammar.rules import BETWEEN_WORDS, pattern_of

LITERALS = ["a", "b", "ab", "+", "a+", "+b", "a", "b", "+"]
FILLERS = [
    chars(" "),
    chars(" "),
    Choice((chars(" "), Concat((exactly("+"), Repeat(chars("a"), 0, None), exactly("+"))))),
    Choice((chars(" "), Concat((exactly("+"), Repeat(chars("ab"), 0, None))))),
    Choice((exactly("bb"), Repeat(chars(" "), 1, None))),
]


def _pattern(rng, depth=2):
    kind = rng.randrange(4) if depth else 0
    if kind == 0:
        return chars(rng.choice(["a", "b", "ab", "ab", "+", "a+", " a"]))
    if kind == 1:
        return Repeat(_pattern(rng, depth - 1), *rng.choice([(0, 1), (0, None), (1, None), (1, 2)]))
    return (Concat, Choice)[kind - 2]((_pattern(rng, depth - 1), _pattern(rng, depth - 1)))


def _grammar(seed):
    rng = random.Random(seed)
    names = ["start", "x", "y", "_z"][: rng.randint(1, 4)]
    terminals = [Literal(text) for text in rng.sample(LITERALS, 3)]
    terminals += [TokenClass(f"T{n}", _pattern(rng)) for n in range(rng.choice([0, 0, 1, 2]))]

    def item():
        symbol = Nonterminal(rng.choice(names)) if rng.random() < 0.4 else rng.choice(terminals)
        return Item(symbol, rng.choice([0] * 5 + [0.3]), rng.choice([0] * 6 + [0.4]))

    rules = [
        Rule(name, tuple(item() for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 4]))), weight)
        for name in names
        for weight in range(1, rng.randint(2, 5))
    ]
    gaps = Gaps(rng.choice(FILLERS), chars(rng.choice(["ab", "ab", "a", ""])))
    return Grammar(tuple(rules), words=seed % 3 == 0, gaps=gaps if seed % 3 == 1 else None)


def _texts(grammar, seed):
    rng = random.Random(seed)
    texts = ["".join(letters) for size in range(3) for letters in product("ab+ ", repeat=size)]
    samples = grammar.sample(25, seed) if grammar.rejection("\0").expected else []
    for text in (sample for sample in samples if len(sample) <= 9 and sample.isascii()):
        at = rng.randrange(len(text) + 1)
        texts += [text, text[:at] + rng.choice("ab+  ") + text[at:], text[:at] + text[at + 1 :]]
    return list(dict.fromkeys(texts))


def _means(grammar, text):
    """Grows each nonterminal's set of spans until nothing changes."""
    gaps, size = BETWEEN_WORDS if grammar.words else grammar.gaps, len(text)
    gap = re.compile(f"(?:{regex(gaps.filler)})*" if gaps else "")
    spans = {}

    @cache
    def token_ends(terminal, at):
        pattern = re.compile(regex(pattern_of(terminal)))
        touching = (
            gaps and 0 < at < size and all(c in gaps.word_chars for c in text[at - 1 : at + 1])
        )
        return {
            end
            for start in range(at + bool(touching), size)
            if gap.fullmatch(text, at, start)
            for end in range(start + 1, size + 1)
            if pattern.fullmatch(text, start, end)
            and not (grammar.words and text[start:end].split() != [text[start:end]])
        }

    def after(symbol, starts):
        if isinstance(symbol, Nonterminal):
            return {end for at in starts for end in spans.get((symbol.name, at), ())}
        return {end for at in starts for end in token_ends(symbol, at)}

    before = None
    while before != spans:
        before = dict(spans)
        for rule, start in product(grammar.rules, range(size + 1)):
            here = {start}
            for item in rule.body:
                ends = after(item.symbol, here)
                while item.repeat and not (more := after(item.symbol, ends)) <= ends:
                    ends |= more
                here = ends | here if item.skip else ends
            spans[rule.head, start] = spans.get((rule.head, start), set()) | here
    return any(gap.fullmatch(text, end) for end in spans[grammar.rules[0].head, 0])


@pytest.fixture(scope="session")
def random_cases():
    """Grammars in all three modes, each with texts in and near its language."""

    @cache
    def case(seed):
        grammar = _grammar(seed)
        return grammar, _texts(grammar, seed)

    return lambda count, first=0: [case(seed) for seed in range(first, first + count)]


@pytest.fixture(scope="session")
def means():
    return _means


@pytest.fixture
def lark_grammar(tmp_path):
    def read(text, **options):
        (tmp_path / "grammar.lark").write_text(text, encoding="utf-8")
        return read_lark(tmp_path / "grammar.lark", **options)

    return read


@pytest.fixture
def json_grammar(lark_grammar):
    return lark_grammar(r"""
        start: value
        value: "{" (pair ("," pair)*)? "}" | "[" (value ("," value)*)? "]"
             | STRING | NUMBER | "true" | "false" | "null"
        pair: STRING ":" value
        STRING: /"(?:[^"\\\0-\037]|\\["\\\/bfnrt])*"/
        NUMBER: /-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?(?![a-z0-9])/
        %ignore /[ \t\n\r]+/
    """)


@pytest.fixture(scope="session")
def awkward():
    """Grammars whose terminals and names mean something in one format or another."""
    texts = [*"\"'\\<>/|#-]^[{%", "it's", "<b>", '\\"', "\\n", "=", "==", "é", "😀", "\b", "]]>"]
    names = ["start", "Start", "root", "class", "9 lives", "é<&", "EOF"]

    def grammar(texts, words, extra=()):
        symbols = [*map(Literal, texts), *extra]
        rules = [Rule("<top>", (Item(Nonterminal(name), repeat=0.5),)) for name in names]
        rules += [Rule(names[at % len(names)], (Item(s),)) for at, s in enumerate(symbols)]
        return Grammar(tuple(rules), words)

    marks = TokenClass("eof", Concat((chars('\\]^"-'), exactly('\\"'), chars("'/[&~|\t"))))
    return [
        grammar(texts, True),
        grammar([*texts, '"it\'s"'], True),
        grammar([*texts, "\n", " ", "\r\n", "\u2028"], False, [marks]),
    ]
