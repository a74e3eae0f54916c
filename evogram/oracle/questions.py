"""The shortest texts that put each part of a grammar to the test, and that reach beyond it."""

import string
from collections import defaultdict
from collections.abc import Iterator

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL
from evogram.oracle.derivations import Context, Derivations, Tokens
from evogram.oracle.survey.nesting import Nesting
from evogram.oracle.writer import SPELLINGS, Writer

Guess = tuple[Context, Tokens, float]
"""What to put where, and a factor on how unlikely its new neighbours make it."""

OPERATORS = [
    *"!%&*+-/<=>?@^|~",
    *(2 * sign for sign in "&*+-/<>?|"),
    *(sign + "=" for sign in "!%&*+-/<=>^|"),
    "<>",
]
CHARACTERS = [*string.punctuation, " "]
ESCAPES = ["\\" + sign for sign in string.punctuation + string.ascii_letters]
LEAST_SIGNS = 3  # in one place, before others are tried there


def claims(grammar: Derivations, writer: Writer) -> Iterator[Tokens]:
    """What the grammar derives: each rule below each slot, each option and repeat, each class."""
    for rule, at, symbol in grammar.slots():
        before, after = grammar.around(rule, at, at + 1)
        for inside in grammar.variants(symbol):
            yield before + inside + after
        once = grammar.one(symbol)
        if FIRST_CLASS <= symbol < FIRST_LITERAL:
            yield from ((*before, text, *after) for text in writer.spellings(symbol)[:SPELLINGS])
        if rule.body[at][2]:
            for inside in grammar.variants(symbol, 0):
                yield from (before + inside + once + after, before + once + inside + after)
        if rule.body[at][1]:
            before, after = grammar.around(rule, at, at + 1, full=True)
            yield from (before + after, before + once + after)


def edits(grammar: Derivations) -> Iterator[Guess]:
    """Part of a rule dropped or doubled."""
    for rule, start, _ in grammar.slots():
        for end in range(start + 1, min(start + 4, len(rule.body)) + 1):
            context = grammar.around(rule, start, end)
            yield context, (), float(end > start + 1)
            twice = 2 * grammar.of(rule.body[start:end], full=True)
            yield context, twice, 1 if end > start + 1 else 0.2


def transplants(grammar: Derivations) -> Iterator[Guess]:
    """Each rule's yield in each other nonterminal's context."""
    yields = dict.fromkeys(y for head in grammar.contexts for y in grammar.variants(head, 0))
    for context in grammar.contexts.values():
        for inside in yields:
            yield context, inside, 1


def swaps(grammar: Derivations) -> Iterator[Guess]:
    """Part of a rule for a nonterminal's shortest yield, and the other way round."""
    for rule, start, _ in grammar.slots():
        for end in {*range(start + 1, min(start + 3, len(rule.body)) + 1), len(rule.body)}:
            context = grammar.around(rule, start, end, full=True)
            parts = {grammar.of(rule.body[start:end], full): None for full in (False, True)}
            for head, place in grammar.contexts.items():
                yield context, grammar.yields[head], 0.3 if end == start + 1 else 1
                yield from ((place, part, 1) for part in parts)


def respellings(grammar: Derivations, writer: Writer, everywhere: bool = True) -> Iterator[Tokens]:
    """In place of a name, a number or a string, members of the classes that it has a part in."""
    lexicon = writer.lexicon
    places = [
        (symbol, grammar.around(rule, at, at + 1, full))
        for rule, at, symbol in grammar.slots()
        for full in (True, False)
    ]
    places.sort(key=lambda place: -sum(map(len, place[1])))
    for symbol, (before, after) in places if everywhere else dict(places).items():
        if (
            symbol < FIRST_CLASS
            or (word := writer.words((symbol,))[0]) in lexicon.findings.keywords
        ):
            continue
        mask = lexicon.matcher.whole(word)
        for member in lexicon.members(symbol)[:8] if symbol < FIRST_LITERAL else ():
            mask |= lexicon.matcher.whole(member)
        yield from ((*before, text, *after) for text in lexicon.specimens(mask))


def fillings(grammar: Derivations, writer: Writer, nesting: Nesting) -> Iterator[Tokens]:
    """In each pair of brackets: nothing, what any pair holds, and its own twice, as a list."""
    brackets = nesting.brackets
    places: dict[tuple[Context, Tokens], None] = {}
    for rule, start, symbol in grammar.slots():
        if kind := brackets.get(symbol, (0, 0))[1]:
            closed = [brackets.get(slot[0], (0, 0))[0] for slot in rule.body]
            end = closed.index(kind, start + 1) if kind in closed[start + 1 :] else start + 1
            inside = rule.body[start + 1 : end]
            held = [grammar.of(inside), grammar.of(inside, full=True)]
            held += grammar.variants(inside[0][0], 0) if len(inside) == 1 else ()
            places |= {(grammar.around(rule, start + 1, end), one): None for one in held}
    separators = [(mark,) for mark in ",;" if mark in writer.lexicon.frequency]
    for (before, after), own in places:
        lists = (own + separator + own for separator in separators)
        for filling in ((), *lists, *(other for _, other in places)):
            yield before + filling + after


def signs(grammar: Derivations, writer: Writer) -> Iterator[Tokens]:
    """A sign before each number and, where several signs may stand, those that no example has."""
    for rule, at, symbol in grammar.slots() if writer.lexicon.lexer else ():
        if FIRST_CLASS <= symbol < FIRST_LITERAL and writer.words((symbol,))[0].isdecimal():
            before, after = grammar.around(rule, at, at + 1)
            yield from ((*before, sign, symbol, *after) for sign in "-+")
    families = [OPERATORS] if writer.lexicon.gaps else [CHARACTERS, ESCAPES]
    for family in families if writer.lexicon.lexer else ():
        places: dict[Context, set[str]] = defaultdict(set)
        for rule, at, symbol in grammar.slots():
            if symbol >= FIRST_LITERAL and (sign := writer.words((symbol,))[0]) in family:
                places[grammar.around(rule, at, at + 1)].add(sign)
        for (before, after), known in places.items():
            if len(known) >= LEAST_SIGNS:
                yield from ((*before, sign, *after) for sign in family)
