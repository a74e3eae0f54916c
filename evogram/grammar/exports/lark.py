"""Lark, for plain `Lark(text)`: Earley, with terminals that give only their greedy match.

A token class is one regular expression where that is exact, and rules over characters elsewhere.
Gaps are `%ignore`d if every class is such an expression, and written into the rules otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from evogram.grammar.exports.gapless import gapless
from evogram.grammar.exports.greedy import following_chars, is_exact
from evogram.grammar.exports.spelling import spelled_out
from evogram.grammar.notation import Layout, Names, Notation, identifier
from evogram.grammar.patterns import (
    ANY,
    NOTHING,
    Chars,
    Choice,
    Pattern,
    Repeat,
    first_chars,
    last_chars,
    starting_with,
    union,
    within,
)
from evogram.grammar.plain import Plain
from evogram.grammar.pruning import terminals_of
from evogram.grammar.regex import quoted, regex
from evogram.grammar.rules import (
    BETWEEN_WORDS,
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    Terminal,
    TokenClass,
    is_group,
    pattern_of,
)

MOST_OPTIONS = 4
"""Lark writes out every combination of a rule's optional items."""


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return "start: /[^\\s\\S]/\n"
    if gaps and (text := _with_ignore(rules, gaps)):
        return text
    rules = gapless(rules, gaps)
    following = following_chars(Plain(rules))
    exact = {
        t
        for t, after in following.items()
        if isinstance(t, TokenClass) and is_exact(t.pattern, after)
    }
    return _text(spelled_out(rules, kept=exact), {}, [])


def _with_ignore(rules: Sequence[Rule], gaps: Gaps) -> str | None:
    """None where `%ignore` would not be exact."""
    following, word_chars = following_chars(Plain(rules)), gaps.word_chars
    fillers = _fillers(gaps.filler)
    gap_starts = union(map(first_chars, fillers))
    token_starts = union(first_chars(pattern_of(terminal)) for terminal in following)
    if gap_starts & word_chars or not all(is_exact(f, token_starts | gap_starts) for f in fillers):
        return None
    boundaries = {}
    for terminal, after in following.items():
        pattern = pattern_of(terminal)
        if isinstance(terminal, TokenClass) and not is_exact(
            pattern, after | gap_starts, word_chars
        ):
            return None
        last = last_chars(pattern)
        if gaps == BETWEEN_WORDS or (last & word_chars and after & word_chars):
            behind = f"(?<={regex(word_chars)})" if last - word_chars else ""
            boundaries[terminal] = f"(?!{behind}{regex(word_chars)})"
    runs = [isinstance(filler, Chars) and not filler & token_starts for filler in fillers]
    ignored = [regex(filler) + "+" * run for filler, run in zip(fillers, runs, strict=True)]
    return _text(rules, boundaries, ignored)


def _fillers(filler: Pattern) -> list[Pattern]:
    filler = starting_with(within(filler, ANY), ANY)
    options = filler.options if isinstance(filler, Choice) else (filler,)
    single = [o.part if isinstance(o, Repeat) and o.least == 1 else o for o in options]
    return [option for option in single if option != NOTHING]


def _text(rules: Sequence[Rule], boundaries: Mapping[Terminal, str], ignored: list[str]) -> str:
    rules = _with_few_options(rules)
    names = Names(["start"])
    if rules[0].head != "start":
        rules = [Rule("", (Item(Nonterminal(rules[0].head)),)), *rules]
    heads = dict.fromkeys(rule.head for rule in rules)
    written: dict[Symbol, str] = {
        Nonterminal(head): "_" * is_group(head) + names.like(head) if at else "start"
        for at, head in enumerate(heads)
    }
    lexical = []
    for terminal in terminals_of(rules):
        label = identifier(terminal.text if isinstance(terminal, Literal) else terminal.name)
        if isinstance(terminal, Literal) and terminal not in boundaries:
            written[terminal] = quoted(terminal.text)
        elif label:
            written[terminal] = names.like(label, str.upper)
            lexical.append(f"{written[terminal]}: {_slashed(terminal, boundaries)}")
        else:
            written[terminal] = _slashed(terminal, boundaries)
    lines = Notation(written.__getitem__, continuation=" \\").definitions(Layout(rules))
    lexical += [f"%ignore {_between_slashes(source)}" for source in ignored]
    return "\n".join([*lines, "", *lexical]).rstrip() + "\n"


def _slashed(terminal: Terminal, boundaries: Mapping[Terminal, str]) -> str:
    pattern, boundary = pattern_of(terminal), boundaries.get(terminal, "")
    source = regex(pattern)
    grouped = f"(?:{source})" if boundary and isinstance(pattern, Choice) else source
    return _between_slashes(grouped + boundary)


def _between_slashes(source: str) -> str:
    """Lark would take an escaped backslash before a quote for an escaped quote."""
    return "/" + re.sub(r'(?<=\\)"', r"\\x22", source) + "/"


def _with_few_options(rules: Sequence[Rule]) -> list[Rule]:
    names, kept = Names(rule.head for rule in rules), []
    hoisted: dict[Item, str] = {}

    def apart(item: Item) -> Item:
        if item not in hoisted:
            hoisted[item] = names.fresh("optional")
        return Item(Nonterminal(hoisted[item]))

    for rule in rules:
        if sum(bool(item.skip) for item in rule.body) > MOST_OPTIONS:
            rule = Rule(rule.head, tuple(apart(i) if i.skip else i for i in rule.body))
        kept.append(rule)
    return kept + [Rule(name, (item,)) for item, name in hoisted.items()]
