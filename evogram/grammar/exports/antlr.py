"""ANTLR 4, as one combined grammar.

ANTLR's lexer takes the longest match, whatever the parser expects. Where that provably finds the
right tokens, terminals are lexer rules. Otherwise each token is one character. Gaps are in the
parser's rules either way, so that a fuzzer writes them.
"""

from collections.abc import Sequence

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import replaced, terminals_of
from evogram.grammar.exports.gapless import ONE_SPACE, Spacing, gapless
from evogram.grammar.exports.greedy import following_chars
from evogram.grammar.exports.spelling import members_of, spelled_out, split_into_characters
from evogram.grammar.exports.top_down import top_down
from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.notation import Layout, Names, Notation, identifier
from evogram.grammar.patterns import Chars, Choice, Concat, Pattern, Repeat, chars_of, partition
from evogram.grammar.regex import bracketed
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
    pattern_of,
)

_HEADER = "// Save as Learned.g4. The entry rule is `start`.\ngrammar Learned;\n"
_RESERVED_TOKENS = (
    "SPACE SPACES UNEXPECTED EOF HIDDEN SKIP MORE DEFAULT_MODE DEFAULT_TOKEN_CHANNEL VOCABULARY"
)
_NAMED = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}

Readings = dict[TokenClass, list[Terminal]]
"""For a class, the tokens that the lexer can make of its strings."""


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return f"{_HEADER}\ntokens {{ NOTHING }}\nstart : NOTHING EOF ;\nUNEXPECTED : . ;\n"
    rules = gapless(top_down(rules), gaps, Spacing.PADDED)
    if (readings := _whole_tokens(rules)) is None:
        rules = split_into_characters(spelled_out(rules))
        readings = _single_characters(rules)
    rules = _with_readings(top_down(rules), readings)
    layout, names = Layout(rules), Names(["start", *_RESERVED_TOKENS.split()])
    written: dict[Symbol, str] = {}
    for head in layout.shown:
        stem = "whole_text" if head == "start" else identifier(head)
        name = names.like(stem)  # a single word might be a keyword of the target language
        written[Nonterminal(head)] = name if "_" in name else f"{name}_"
    lexer = []
    for terminal in terminals_of(rules):
        if isinstance(terminal, Literal):
            written[terminal] = _string(terminal.text)
        else:
            written[terminal] = names.like(terminal.name or "chars", str.upper)
            lexer.append(f"{written[terminal]} : {_lexical(terminal.pattern)} ;")
    if gaps and gaps == BETWEEN_WORDS and ONE_SPACE in written:
        # A generator writes the one space; a parser takes any whitespace for it.
        lexer += ["SPACE : ' ' ;", f"SPACES : {_lexical(gaps.filler)}+ -> type(SPACE) ;"]
    start = f"start : {written[Nonterminal(rules[0].head)]} EOF ;"
    parser = Notation(written.__getitem__, " : ", ending=" ;").definitions(layout)
    return "\n".join([_HEADER, start, *parser, "", *lexer, "UNEXPECTED : . ;\n"])


def _whole_tokens(rules: Sequence[Rule]) -> Readings | None:
    """None if two classes overlap, or a token and what follows it can begin a longer token."""
    following = following_chars(Plain(rules))
    terminals = list(following)
    matcher = Matcher([pattern_of(terminal) for terminal in terminals])
    readings: Readings = {t: [t] for t in terminals if isinstance(t, TokenClass)}
    if (states := matcher.states()) is None:
        return None
    for state in states:
        matched = [terminals[index] for index in bits_of(state.mask)]
        classes = [terminal for terminal in matched if isinstance(terminal, TokenClass)]
        longer = matcher.positions.readable_at(state.candidates)
        if len(classes) > 1 or any(longer & following[terminal] for terminal in matched):
            return None
        for token in classes:  # ANTLR prefers a literal to a class that also matches it
            readings[token] += [terminal for terminal in matched if terminal != token]
    return readings


def _single_characters(rules: Sequence[Rule]) -> Readings:
    terminals = terminals_of(rules)
    sets = [chars_of(t.text) if isinstance(t, Literal) else members_of(t) for t in terminals]
    tokens: dict[str, Terminal] = {
        next(iter(kind)): Literal(*kind) if len(kind) == 1 else TokenClass("", kind)
        for kind in partition(sets)
    }
    return {
        terminal: [token for char, token in tokens.items() if char in members]
        for terminal, members in zip(terminals, sets, strict=True)
        if isinstance(terminal, TokenClass)
    }


def _with_readings(rules: Sequence[Rule], readings: Readings) -> list[Rule]:
    names, added = Names(rule.head for rule in rules), []
    changes: dict[Symbol, Symbol | None] = {}
    for token, options in readings.items():
        if options != [token]:
            name = names.fresh(f"any_{token.name or 'char'}")
            changes[token] = Nonterminal(name)
            added += [Rule(name, (Item(option),)) for option in options]
    return [*replaced(rules, changes), *added]


def _lexical(pattern: Pattern) -> str:
    match pattern:
        case Chars():
            return _string(*pattern) if len(pattern) == 1 else bracketed(pattern, _member, "~[")
        case Concat(parts):
            return " ".join(map(_lexical, parts))
        case Choice(options):
            return f"({' | '.join(map(_lexical, options))})"
        case Repeat(part, least, most):
            one = _lexical(part) if isinstance(part, Chars | Choice) else f"({_lexical(part)})"
            if most is None:
                return " ".join([one] * (least - 1) + [one + ("+" if least else "*")])
            return " ".join([one] * least + [f"{one}?"] * (most - least))


def _string(text: str) -> str:
    return "'" + "".join(_escaped(char, "\\'") for char in text) + "'"


def _member(char: str) -> str:
    return _escaped(char, "\\]-")


def _escaped(char: str, special: str) -> str:
    if " " <= char <= "~":
        return "\\" + char if char in special else char
    code = ord(char)
    return _NAMED.get(char) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\u{{{code:X}}}")
