"""Finds the brackets of a format from terminal counts, and folds each file by them.

A closer belongs to those openers whose counts add up to its own in every sentence. Signs come
first, then tags and keywords, among which `end` may close `if`, `for` and `function` alike.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from evogram.grammar.indentation import DEDENT, INDENT, NEWLINE
from evogram.lexical.documents.angles import CLOSE, OPEN
from evogram.lexical.documents.headers import Headers
from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import (
    BROKEN,
    DIRECTIVE,
    LINE_END,
    SPACED,
    TEXT,
    WORD,
    Scanner,
    Token,
)
from evogram.lexical.documents.units import SLOT, Section, Symbol, Unit, sections_of

Pairs = Mapping[Symbol, set[Symbol]]
"""For each closer, its openers."""

BALANCED_SHARE = 0.9
BLOCK_SIGN = ":"


class Nesting:
    """The brackets of some files, whose folded forms are `files`."""

    def __init__(self, documents: Sequence[list[Token]], scanner: Scanner) -> None:
        self._signs = _sign_pairs(documents, scanner)
        self._openers = (*(opener for opener, _ in scanner.tags), DIRECTIVE)
        self.files = [self._by_signs(tokens) for tokens in documents]
        self._named = _named_tags(self.files, documents, self._openers)
        sentences = [
            s for pair in zip(self.files, documents, strict=True) for s in self._headed(*pair)
        ]
        self._words = _word_pairs([section.units for section in sentences])
        self._by_words(sentences)
        self._headers = Headers([one.units for file in self.files for one in sections_of(file)])
        for file in self.files:
            self._with_headers(file)

    def fold(self, tokens: list[Token]) -> Section:
        """A word that heads a paired tag becomes a keyword, in `tokens`."""
        file = self._by_signs(tokens)
        self._by_words(self._headed(file, tokens))
        self._with_headers(file)
        return file

    def _by_signs(self, tokens: list[Token]) -> Section:
        return Section(_folded(_units(tokens), self._signs), 0, len(tokens))

    def _headed(self, file: Section, tokens: list[Token]) -> list[Section]:
        for section in sections_of(file) if self._named else ():
            section.units[:] = [
                _headed(u, tokens, self._openers, self._named) for u in section.units
            ]
        return list(sections_of(file))

    def _by_words(self, sentences: list[Section]) -> None:
        for section in sentences if self._words else ():
            section.units[:] = _folded(section.units, self._words)

    def _with_headers(self, file: Section) -> None:
        for section in sections_of(file):
            section.units[:] = self._headers.joined(section.units)


def _units(tokens: list[Token]) -> list[Unit]:
    units: list[Unit] = []
    symbols: dict[str, Symbol] = {}
    for at, (kind, _, _, gap) in enumerate(tokens):
        if kind == INDENT and units:
            # The sign that announces a block is part of its opener.
            begun = 2 if len(units) > 1 and units[-2].symbol == (BLOCK_SIGN,) else 1
            symbol = (*(unit.symbol[0] for unit in units[-begun:]), INDENT)
            units[-begun:] = [Unit(symbol, units[-begun].gap, at - begun, at + 1)]
        else:
            if kind == DEDENT or (units and units[-1].symbol[-1] in (NEWLINE, INDENT, DEDENT)):
                gap = BROKEN
            elif kind == "{" and at and _may_head(tokens[at - 1].kind):
                gap = min(gap, SPACED)
            units.append(Unit(symbols.setdefault(kind, (kind,)), gap, at, at + 1))
    return units


def _may_head(kind: str) -> bool:
    """Whether a brace belongs to this token, even from the next line."""
    return kind in (WORD, ")", CLOSE) or is_keyword(kind)


def _sign_pairs(documents: Sequence[list[Token]], scanner: Scanner) -> Pairs:
    counts = [Counter(token.kind for token in tokens) for tokens in documents]
    pairs: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
    for opener, closer in ("()", "[]", "{}", "<>"):
        balanced = [c[opener] == c[closer] for c in counts if c[opener] or c[closer]]
        if balanced and sum(balanced) >= BALANCED_SHARE * len(balanced):
            pairs[closer,].add((opener,))
    kinds = set[str]().union(*counts)
    for opener, closer in scanner.tags:
        for kind in (kind for kind in kinds if kind.endswith(closer) and kind != TEXT):
            pairs[kind,].update((other,) for other in kinds if other.startswith(opener))
    pairs[CLOSE,].add((OPEN,))
    pairs[LINE_END,].add((DIRECTIVE,))
    pairs[DEDENT,].update([(NEWLINE, INDENT), (BLOCK_SIGN, NEWLINE, INDENT)])
    return dict(pairs)


def _folded(units: list[Unit], pairs: Pairs) -> list[Unit]:
    """A bracket that has no partner stays a unit of its own."""
    openers = set[Symbol]().union(*pairs.values())
    folded: list[Unit] = []
    opened: list[int] = []
    for unit in units:
        wanted = pairs.get(unit.symbol)
        if wanted and any(folded[at].symbol in wanted for at in opened[-3:]):
            while folded[(at := opened.pop())].symbol not in wanted:
                pass
            first, inside = folded[at], Section(folded[at + 1 :], folded[at].end, unit.start)
            symbol = (*first.symbol, SLOT, *unit.symbol)
            sections = (*first.sections, inside, *unit.sections)
            folded[at:] = [Unit(symbol, first.gap, first.start, unit.end, sections)]
            continue
        if unit.symbol in openers:
            opened.append(len(folded))
        folded.append(unit)
    return folded


def _head(unit: Unit, tokens: list[Token], openers: tuple[str, ...]) -> Token | None:
    """The word that a tag begins with."""
    inside = unit.sections[0].units if unit.sections and unit.symbol[0].startswith(openers) else []
    first = tokens[inside[0].start] if inside else None
    return first if first and (first.kind == WORD or is_keyword(first.kind)) else None


def _named_tags(
    files: list[Section], documents: Sequence[list[Token]], openers: tuple[str, ...]
) -> set[Symbol]:
    """The forms of tag whose first word matters: another tag repeats it, or it is a keyword."""
    heads: defaultdict[Symbol, Counter[str]] = defaultdict(Counter)
    keywords: Counter[Symbol] = Counter()
    for file, tokens in zip(files, documents, strict=True):
        for unit in (unit for section in sections_of(file) for unit in section.units):
            if head := _head(unit, tokens, openers):
                heads[unit.symbol][head.text] += 1
                keywords[unit.symbol] += head.kind != WORD
    return {
        form
        for form, words in heads.items()
        if form[0] == DIRECTIVE
        or keywords[form] > 0.5 * words.total()
        or any(
            (words & theirs).total() > BALANCED_SHARE * max(words.total(), theirs.total())
            for other, theirs in heads.items()
            if other != form
        )
    }


def _headed(unit: Unit, tokens: list[Token], openers: tuple[str, ...], named: set[Symbol]) -> Unit:
    head, is_named = _head(unit, tokens, openers), unit.symbol in named
    # Any tag of markup begins with a name, even where it does not matter which.
    if not head or not (is_named or "<" in openers):
        return unit
    units, start, end = unit.sections[0]
    kind = head.text if head.kind == WORD and is_named else head.kind
    tokens[start] = head._replace(kind=kind)
    symbol = (unit.symbol[0], kind, *unit.symbol[1:])
    return unit._replace(symbol=symbol, sections=(Section(units[1:], start + 1, end),))


def _word(symbol: Symbol) -> str:
    """The keyword that a symbol is, or that its tag begins with."""
    word = symbol[0] if len(symbol) == 1 else symbol[1]
    return word if is_keyword(word) else ""


def _stem(closer: Symbol) -> str:
    return _word(closer).lower().removeprefix("end").lstrip("_")


def _word_pairs(sentences: list[list[Unit]]) -> Pairs:
    from scipy.optimize import nnls

    places: defaultdict[Symbol, Counter[int]] = defaultdict(Counter)
    leading: Counter[Symbol] = Counter()
    for number, units in enumerate(sentences):
        for at, unit in enumerate(units):
            if _word(unit.symbol):
                places[unit.symbol][number] += 1
                leading[unit.symbol] += at == 0 or unit.gap >= BROKEN
    pairs: dict[Symbol, set[Symbol]] = {}
    free = sorted(places, key=lambda symbol: (-places[symbol].total(), symbol))
    for closer in list(free):
        own, is_tag = places[closer], len(closer) > 1
        if closer not in free or not (is_tag or leading[closer] > 0.5 * own.total() > 1):
            continue
        candidates = [
            other
            for other in free
            if other != closer
            and (len(other) > 1) == is_tag
            and _precedes(other, closer, places, sentences)
        ]
        namesakes = [other for other in candidates if _stem(closer) == _word(other).lower()]
        candidates.sort(key=lambda other: -leading[other] / places[other].total())
        # The fewest candidates that will do, with those that begin lines first.
        for some in (namesakes, *(candidates[:k] for k in range(1, len(candidates) + 1))):
            if sum(places[other].total() for other in some) < BALANCED_SHARE * own.total():
                continue
            counts = np.array([[places[other][s] for other in some] for s in own], float)
            wanted = np.array(list(own.values()), float)
            is_sum = np.array_equal(counts.sum(1), wanted)
            weights = np.ones(len(some)) if is_sum else nnls(counts, wanted)[0].round().clip(0, 1)
            if np.abs(counts @ weights - wanted).sum() <= 0.01 * own.total():
                chosen = {other for other, weight in zip(some, weights, strict=True) if weight}
                if some is namesakes or _encloses(chosen, closer, own, sentences):
                    pairs[closer] = chosen
                    free = [other for other in free if other != closer and other not in chosen]
                break
    return pairs


def _precedes(
    opener: Symbol,
    closer: Symbol,
    places: Mapping[Symbol, Counter[int]],
    sentences: list[list[Unit]],
) -> bool:
    """Whether nearly each use of the one has a use of the other behind it."""
    tolerated = 0.02 * places[opener].total()
    if (places[opener] - places[closer]).total() > tolerated:
        return False
    unclosed = 0
    for s in places[opener]:
        depth = 0
        for unit in sentences[s]:
            depth = max(depth + (unit.symbol == opener) - (unit.symbol == closer), 0)
        unclosed += depth
    return unclosed <= tolerated


def _encloses(
    openers: set[Symbol], closer: Symbol, own: Counter[int], sentences: list[list[Unit]]
) -> bool:
    """Keywords that merely take turns are no brackets: these must nest, or be tags."""
    for s in own:
        depth = 0
        for unit in sentences[s]:
            depth += (unit.symbol in openers) - (unit.symbol == closer)
            if depth > 1:
                return True
    return len(closer) > 1 and own.total() > 2
