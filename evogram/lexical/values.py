"""Tells the tokens that are data, such as dates and user names, from those that are syntax.

The shortest description lists a value as soon as it repeats, though the next file has others.
So each value is given its class before the search, which then spells it for nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from evogram.grammar.matching import Matcher
from evogram.grammar.patterns import Pattern, chars, concat, repeat
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.rules import TokenClass
from evogram.lexical.classes import LOWER, word_letters
from evogram.lexical.lexer import Lexer
from evogram.lexical.notations import MOMENTS, NUMBERS, Notation, fit_customs

Values = dict[str, TokenClass]
Sentences = Sequence[list[str]]

FEWEST_VALUES, MOST_USES = 4, 3  # so many values, with so few uses each, seldom repeat
FEWEST_RECORDS = 8  # of one outline, to judge its fields
FEWEST_NUMBERS, MOST_SYMBOLS = 8, 32  # among words: fewer may be keywords, more are no alphabet
STUDIED = 5000  # texts


def with_customs(lexer: Lexer, texts: Sequence[str]) -> Lexer:
    """Only in records: elsewhere, what looks like a version may have a grammar of its own."""
    wider = replace(lexer, notations=(*lexer.notations, *fit_customs("\n".join(texts))))
    sentences = list(map(wider.tokens, texts if wider != lexer else ()))
    values = _in_notations(set().union(*sentences), wider.notations)
    return wider if _is_log(sentences, values) or _are_records(sentences, values) else lexer


def values_among_words(texts: Sequence[str]) -> Values:
    """Dates and times, and numbers unless they are few or are all the symbols that there are."""
    counts = Counter(word for text in texts for word in text.split())
    numbers = Counter({word: n for word, n in counts.items() if NUMBERS.fits(word)})
    varied = len(numbers) > MOST_SYMBOLS or (
        len(numbers) >= FEWEST_NUMBERS and _seldom_repeat(numbers)
    )
    return _in_notations(counts, (*MOMENTS, *[NUMBERS] * (varied and len(numbers) < len(counts))))


def values_in_text(lexer: Lexer, texts: Sequence[str], guess: bool) -> Values:
    """All that has a notation. With `guess`, also what fills the fields of records."""
    if lexer.single:
        return {}
    sentences = list(map(replace(lexer, fused=()).tokens, texts))
    tokens = {token for sentence in sentences for token in sentence}
    values = _in_notations(tokens, lexer.notations)
    if not guess:
        return values
    studied = sentences[:: len(sentences) // STUDIED + 1]
    is_log = _is_log(studied, values)
    fields = _fields(studied, values, is_log) if is_log or _are_records(studied, values) else ()
    filling = {token for field in fields if _is_open(field, is_log) for token in field}
    # A log's numbers count up or are drawn anew, even those that stay the same for a day.
    numbers = _in_notations((tokens if is_log else filling) - values.keys(), [NUMBERS])
    names = set(filter(str.isidentifier, filling))
    return _in_class("name", names, _name_patterns(names)) | numbers | values


def _is_log(sentences: Sentences, values: Values) -> bool:
    names = {notation.name for notation in MOMENTS}
    moments = {token for token, its_class in values.items() if its_class.name in names}
    return 2 * sum(not moments.isdisjoint(sentence) for sentence in sentences) > len(sentences)


def _are_records(sentences: Sentences, values: Values) -> bool:
    """Most have one outline, and nothing in it is said twice, as a tag's name is."""
    outlines = Counter(_outline(sentence, values) for sentence in sentences)
    words = ([token for token in sentence if token.isalpha()] for sentence in sentences)
    echoes = sum(len(set(own)) < len(own) for own in words)
    return 2 * max(outlines.values(), default=0) > len(sentences) > 2 * echoes


def _outline(sentence: list[str], values: Values) -> str:
    return "".join("a" if t.isidentifier() else t[0] for t in _sorts(sentence, values))


def _sorts(sentence: list[str], values: Values) -> list[str]:
    return [values[t].name if t in values else "0" if t[0].isdigit() else t for t in sentence]


def _fields(sentences: Sentences, values: Values, is_log: bool) -> Iterator[Counter[str]]:
    """What stands at one place in records of one outline or, in a log, between the same words."""
    places: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        sorts, outline = _sorts(sentence, values), _outline(sentence, values)
        words = [at for at, sort in enumerate(sorts) if sort[0].isalnum()]
        for before, at, after in zip([0, *words], words, [*words[1:], len(sorts)], strict=False):
            if sentence[at] not in values:
                between = *sorts[before:at], None, *sorts[at + 1 : after + 1]
                for place in ((outline, at), between)[: 1 + is_log]:
                    places[place][sentence[at]] += 1
    return (field for field in places.values() if is_log or field.total() >= FEWEST_RECORDS)


def _is_open(field: Counter[str], is_log: bool) -> bool:
    """A log shows the few users of one day many times over. Its levels are in capitals."""
    many = len(field) >= FEWEST_VALUES
    return many and (not all(map(str.isupper, field)) if is_log else _seldom_repeat(field))


def _seldom_repeat(counts: Counter[str]) -> bool:
    return counts.total() <= MOST_USES * len(counts)


def _name_patterns(names: Collection[str]) -> Iterator[Pattern]:
    for first in (LOWER, word_letters(names) | chars("_")):
        yield concat([first, repeat(first | chars("0-9_"), 0, None)])


def _in_notations(tokens: Collection[str], notations: Sequence[Notation]) -> Values:
    values: Values = {}
    for notation in notations:
        own = [
            t for t in filter(re.compile(notation.forms[-1]).fullmatch, tokens) if t not in values
        ]
        values |= _in_class(notation.name, own, (read_regex(form)[0] for form in notation.forms))
    return values


def _in_class(name: str, tokens: Collection[str], patterns: Iterable[Pattern]) -> Values:
    """Gives them the first of the patterns that fits them all."""
    for pattern in patterns if tokens else ():
        if all(map(Matcher([pattern]).whole, tokens)):
            return dict.fromkeys(sorted(tokens), TokenClass(name, pattern))
    return {}
