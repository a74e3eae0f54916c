"""A stretch of text as the body of a rule: the fewest known symbols, and new tokens between."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, takewhile

from lark import Tree

from evogram.grammar.analysis.pruning import replaced, terminals_of
from evogram.grammar.indentation import MARKS
from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.parsing.reading import WORD
from evogram.grammar.patterns import NOTHING
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.rules import (
    Item,
    Literal,
    Nonterminal,
    Symbol,
    Terminal,
    TokenClass,
    pattern_of,
)
from evogram.grammar.value import Grammar
from evogram.grammar.widening.layout import PAIRS

_QUOTED = r"{0}(?:[^{0}\\\n]|\\.)*{0}"
_STRINGS = {mark: _QUOTED.format(mark) for mark in "\"'`"}
_TOKEN = re.compile(
    "|".join([*(rf"(?<!\w){one}" for one in _STRINGS.values()), r"\d+\.\d\w*", r"\w+", r"[\s\S]"])
)
Body = tuple[Item, ...]
Token = tuple[str, list[Terminal]]
"""A text, and the terminals that it is."""
_PROSE = "some words"


class Phraser:
    def __init__(self, grammar: Grammar) -> None:
        self._words, self._gaps = grammar.words, grammar.gaps
        terminals = terminals_of(grammar.rules)
        self.free = free = [t for t in terminals if Matcher([pattern_of(t)]).whole(_PROSE)]
        """Classes of free text. They would explain anything, and so are in no new rule."""
        self._terminals = [terminal for terminal in terminals if terminal not in free]
        self._matcher = Matcher(list(map(pattern_of, self._terminals)))
        self._filler = Matcher([grammar.gaps.filler if grammar.gaps else NOTHING])
        self._covering = _with_any_start(grammar, dict.fromkeys(free))
        self.phrase = cache(self._phrase)

    def is_start(self, text: str, at: int) -> bool:
        """Whether a person would say that a token begins here, or the text ends."""
        if self._words or at == len(text):
            return True
        return self._is_end(text, at) and not self._filler.matches(text, at)

    def tokens(self, text: str, at: int = 0) -> Iterator[tuple[int, int]]:
        """The longest match of a terminal, unless a word, a number or a string goes further."""
        if self._words:
            yield from (word.span() for word in WORD.finditer(text, at))
            return
        while found := _TOKEN.match(text, at):
            if gaps := self._filler.matches(text, at):
                at = gaps[-1][0]
                continue
            ends = (end for end, _ in self._matcher.matches(text, at))
            end = max([found.end(), *(end for end in ends if self._is_end(text, end))])
            yield at, (at := end)

    def kinds(self, token: str) -> Token:
        return token, self._terminals_for(token)

    def _terminals_for(self, token: str) -> list[Terminal]:
        return [self._terminals[index] for index in bits_of(self._matcher.whole(token))]

    def _is_end(self, text: str, at: int) -> bool:
        return at in (0, len(text)) or not text[at - 1 : at + 1].replace("_", "a").isalnum()

    def _phrase(self, text: str) -> Body:
        spans = list(self.tokens(text))
        parts: list[tuple[Symbol, str]] = []
        for is_known, group in groupby(range(len(spans)), lambda n: self._is_known(text, spans, n)):
            own = [spans[number] for number in group]
            if is_known:
                parts += self._fragments(text[own[0][0] : own[-1][1]])
            else:
                parts += [(_new_token(text[slice(*span)]), text[slice(*span)]) for span in own]
        symbols: list[Symbol] = []
        position = 0
        for symbol, spelled in parts:
            start = text.find(spelled, position)
            if symbols and start == position and self._join(symbols[-1], symbol):
                last = symbols.pop()
                assert isinstance(last, Literal)
                symbol = Literal(last.text + spelled)
            symbols.append(symbol)
            position = start + len(spelled)
        return tuple(map(Item, symbols))

    def _is_known(self, text: str, spans: Sequence[tuple[int, int]], number: int) -> bool:
        """Not so a name that is more likely a new keyword: alone, or right before a word."""
        token = text[slice(*spans[number])]
        own = self._terminals_for(token)
        if self._words or not token.isalpha() or Literal(token) in own:
            return bool(own)
        after = text[slice(*spans[number + 1])] if number + 1 < len(spans) else ""
        is_keyword = len(spans) == 1 or after[:1].isalnum() or after[:1] in _STRINGS
        return bool(own and self._gaps) and not is_keyword

    def _fragments(self, text: str) -> Iterator[tuple[Symbol, str]]:
        """A sign or keyword stays itself, though a rule may list it among others."""
        for child in self._covering.parse(text, partial=True).children:
            leaves = list(child.scan_values(bool)) if isinstance(child, Tree) else [child]
            spelled = text[leaves[0].start_pos : leaves[-1].end_pos]
            literal = Literal(spelled)
            if literal in self._terminals and not (self._words and isinstance(child, Tree)):
                yield literal, spelled
            elif isinstance(child, Tree):
                yield Nonterminal(child.data), spelled
            else:
                yield next(iter(self._terminals_for(spelled)), None) or _new_token(spelled), spelled

    def _join(self, left: Symbol, right: Symbol) -> bool:
        """Whether two that touch are one literal, as the signs of a new operator are."""
        if self._words or not isinstance(left, Literal) or not isinstance(right, Literal):
            return False
        apart = {*PAIRS, *PAIRS.values(), *MARKS, ",", ";"} if self._gaps else set()
        texts = left.text + right.text
        return not self._gaps or not any(char in apart or char.isalnum() for char in texts)


def _with_any_start(grammar: Grammar, dropped: dict[Symbol, Symbol | None]) -> Grammar:
    """It accepts no text, so `parse` always gives fragments, and every rule can be one."""
    rules = list(replaced(grammar.rules, dropped))
    never = Item(Literal("\ufdef"))
    starts = (
        replace(rules[0], head="_", body=(never, Item(Nonterminal(head))))
        for head in dict.fromkeys(rule.head for rule in rules)
    )
    return replace(grammar, rules=(*starts, *rules))


def _new_token(text: str) -> Symbol:
    """A string stands for any with its quotes, and a run of digits for any other."""
    if len(text) > 1 and text[0] in _STRINGS and re.fullmatch(_STRINGS[text[0]], text):
        return TokenClass("string", read_regex(_STRINGS[text[0]])[0])
    source = "[0-9]+".join(map(re.escape, pieces := re.split("[0-9]+", text)))
    if len(pieces) == 1:
        return Literal(text)
    return TokenClass("".join(takewhile(str.isalpha, text)) or "number", read_regex(source)[0])
