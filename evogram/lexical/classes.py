"""The token classes that a search may choose from, fitted to the tokens of a corpus."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import fsum

from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.patterns import (
    ANY,
    EMPTY,
    SURROGATES,
    Chars,
    Pattern,
    chars,
    chars_of,
    choice,
    concat,
    exactly,
    repeat,
)
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.rules import TokenClass
from evogram.lexical.lexer import Lexer, Quote

DIGIT, HEX = chars("0-9"), chars("0-9A-Fa-f")
LOWER, UPPER, UNDERSCORE = chars("a-z"), chars("A-Z"), chars("_")
TEXT = ANY - SURROGATES
IN_LINE = TEXT - chars("\r\n")
VISIBLE = TEXT - chars("\x00-\x1f\x7f")
DIGITS = repeat(DIGIT, 1, None)
NATURAL = choice([exactly("0"), concat([chars("1-9"), repeat(DIGIT, 0, None)])])
LINE_END = concat([repeat(exactly("\r"), 0, 1), exactly("\n")])
CODE_ESCAPES = {"x": 2, "u": 4}  # the hexadecimal digits that follow
QUANTITY = re.compile(r"[0-9]+([A-Za-z]{1,5})")
MOST_UNITS = 20
SMALL_ALPHABET, USES_A_CHARACTER = 8, 20  # in the distinct tokens
QUOTE_NAMES = {'"': "string", "'": "quoted", "`": "backquoted"}


def _some(part: Pattern) -> Pattern:
    return repeat(part, 1, None)


def _any(part: Pattern) -> Pattern:
    return repeat(part, 0, None)


def _maybe(part: Pattern) -> Pattern:
    return repeat(part, 0, 1)


def word_letters(tokens: Iterable[str]) -> Chars:
    """The ASCII letters, and all letters of each Unicode block that the words draw on."""
    blocks = {ord(c) >> 8 for t in set(tokens) if t[0].isalnum() for c in t if c > "\x7f"}
    if blocks & set(range(0x4E, 0xA0)):  # one Chinese character speaks for all
        blocks |= set(range(0x4E, 0xA0))
    others = (chr(code) for block in blocks for code in range(block << 8, block + 1 << 8))
    return LOWER | UPPER | chars_of(filter(str.isalpha, others))


def comment_patterns(lexer: Lexer) -> tuple[list[Pattern], list[Pattern]]:
    """The line comment with its line end, and the block comment: each one pattern or none."""
    line = [concat([_line_comment(lexer), LINE_END])] if lexer.line_comment else []
    if not lexer.block_comment:
        return line, []
    opener, closer = lexer.block_comment
    lead, last = chars_of(closer[0]), chars_of(closer[-1])
    if len(closer) == 2:
        text = choice([TEXT - lead, concat([_some(lead), TEXT - lead - last])])
        return line, [concat([exactly(opener), _any(text), _some(lead), last])]
    text = concat([_maybe(lead), TEXT - lead])
    return line, [concat([exactly(opener), _any(text), exactly(closer)])]


def _line_comment(lexer: Lexer) -> Pattern:
    return concat([exactly(lexer.line_comment), _any(IN_LINE)])


def candidate_classes(
    lexer: Lexer, tokens: Collection[str], text: str, escapes: Mapping[str, str], edition: int
) -> Iterator[TokenClass]:
    """Classes that might fit, the most needed first. `escapes` are known to work, by quote."""
    for quote in lexer.quotes:
        strings = [token for token in tokens if token.startswith(quote.mark) and len(token) > 1]
        if edition > 1:
            strings = [string for string in strings if lexer.quote_of(string) == quote]
        yield from _strings(quote, strings, text, escapes.get(quote.mark, ""))
    for opener, closer in lexer.free_texts:
        seen = chars_of(c for token in tokens if token[0] == opener for c in token)
        inside = (VISIBLE | seen) - chars_of(closer)
        for count in (_some, _any):
            yield TokenClass("text", concat([exactly(opener), count(inside)]))
    line, block = comment_patterns(lexer)
    if line:
        yield TokenClass("comment", _line_comment(lexer))
    if "\n" not in lexer.free and (line or "\r\n" in text):
        comment = _maybe(_line_comment(lexer)) if line else EMPTY
        yield TokenClass("end_of_line", concat([comment, LINE_END]))
    if block and not lexer.free:
        yield TokenClass("block_comment", block[0])
    for name, forms, _ in lexer.notations:
        fitting = (form for form in forms if any(re.fullmatch(form, token) for token in tokens))
        yield from (TokenClass(name, read_regex(form)[0]) for form in fitting)
    yield from _words(word_letters(tokens), text)
    yield from _small_alphabets(tokens)
    yield from _numbers(tokens, text, bool(lexer.free))


def most_useful(
    classes: Sequence[TokenClass], room: int, texts: Iterable[str], lexer: Lexer
) -> list[TokenClass]:
    """Each is chosen for the texts that it matches, less so if others do. They keep their order."""
    matcher = Matcher([one.pattern for one in classes])
    matched: list[set[str]] = [set() for _ in classes]
    for text in texts:
        ends = {end: start for start, end in lexer.spans(text)}
        for start in ends.values():
            for end, mask in matcher.matches(text, start):
                for index in bits_of(mask if end in ends else 0):
                    matched[index].add(text[start:end])
    chosen: list[int] = []
    cover: Counter[str] = Counter()

    def worth(index: int) -> tuple[bool, float]:
        is_new = all(matched[index] != matched[other] for other in chosen)
        return is_new, fsum(0.5 ** cover[piece] for piece in matched[index])

    for _ in range(min(room, len(classes))):
        chosen.append(max((k for k in range(len(classes)) if k not in chosen), key=worth))
        cover.update(matched[chosen[-1]])
    return [classes[index] for index in sorted(chosen)]


def _strings(quote: Quote, strings: list[str], text: str, known: str) -> Iterator[TokenClass]:
    mark, name = exactly(quote.mark), QUOTE_NAMES[quote.mark[0]]
    own = chars_of(quote.mark)
    seen = {found for string in strings for found in re.findall(r"(?s)\\(.)", string)} | set(known)
    plain = (VISIBLE | chars_of(c for string in strings for c in string)) - own
    pieces: list[Pattern] = [plain - chars("\\") if quote.escapes else plain]
    if quote.escapes and seen:
        codes = [
            concat([exactly(c), repeat(HEX, n, n)]) for c, n in CODE_ESCAPES.items() if c in seen
        ]
        pieces.append(concat([exactly("\\"), choice([chars_of(seen - set(CODE_ESCAPES)), *codes])]))
    if len(quote.mark) > 1:
        line = concat([repeat(own, 0, 2), choice([*pieces, exactly("\n")])])
        yield TokenClass(f"long_{name}", concat([mark, _any(line), mark]))
        return
    if re.search(rf"\w{quote.mark * 2}\w", text):
        yield TokenClass(name, concat([mark, _any(choice([*pieces, concat([own, own])])), mark]))
    yield TokenClass(name, concat([mark, _any(choice(pieces)), mark]))
    if not known:  # else an oracle has shown that these are ordinary strings
        yield TokenClass(name, concat([mark, _some(choice(pieces)), mark]))
    if "\\" in "".join(strings) and quote.escapes and not known:
        yield TokenClass(name, concat([mark, _any(plain), mark]))
    for inside in (LOWER, LOWER | UPPER, LOWER | UPPER | DIGIT, LOWER | UPPER | DIGIT | UNDERSCORE):
        if 2 * sum(all(c in inside for c in string[1:-1]) for string in strings) > len(strings):
            yield TokenClass(name, concat([mark, _some(inside), mark]))


def _words(letter: Chars, text: str) -> Iterator[TokenClass]:
    cased = [] if len(letter) > 2000 else list(letter)
    lower = LOWER | chars_of(filter(str.islower, cased))
    upper = UPPER | chars_of(filter(str.isupper, cased))
    shapes: list[tuple[str, Chars, Chars | None]] = [
        ("lower", lower, None),
        ("upper", upper, None),
        ("letter", letter, None),
        ("word", lower, lower),
        ("capitals", upper, upper),
        ("letters", letter, letter),
        ("name", lower, lower | DIGIT),
        ("name", letter, letter | DIGIT),
        ("identifier", letter | UNDERSCORE, letter | DIGIT | UNDERSCORE),
        ("alphanumeric", letter | DIGIT, letter | DIGIT),
    ]
    if "_" in text:
        shapes.append(("identifier", lower | UNDERSCORE, lower | DIGIT | UNDERSCORE))
        shapes.append(("constant", upper, upper | DIGIT | UNDERSCORE))
        shapes.append(("key", letter | DIGIT | UNDERSCORE, letter | DIGIT | UNDERSCORE))
    if re.search(r"[^\W\d]{2}-[^\W\d]{2}", text):
        shapes.append(("slug", lower, lower | chars("0-9-")))
        shapes.append(("slug", letter | UNDERSCORE, letter | chars("0-9_-")))
    for name, first, rest in shapes:
        tail = EMPTY if rest is None else _any(rest)
        yield TokenClass(name, _some(first) if first == rest else concat([first, tail]))
    yield TokenClass("capitalised", concat([upper, _some(lower)]))
    yield TokenClass("capitalised", concat([upper, _any(lower)]))


def _small_alphabets(tokens: Collection[str]) -> Iterator[TokenClass]:
    """Runs of only a few letters, as in DNA, or of only a few digits."""
    for name, is_run in (("letters", str.isalpha), ("digits", str.isdecimal)):
        spelled = "".join(filter(is_run, tokens))
        if 0 < len(set(spelled)) <= min(SMALL_ALPHABET, len(spelled) / USES_A_CHARACTER):
            yield TokenClass(name, _some(chars_of(spelled)))


def _numbers(tokens: Collection[str], text: str, gaps_are_free: bool) -> Iterator[TokenClass]:
    yield TokenClass("digit", DIGIT)
    yield TokenClass("integer", NATURAL)
    yield TokenClass("digits", DIGITS)
    yield TokenClass("positive", concat([chars("1-9"), _any(DIGIT)]))
    for width in (2, 3, 4):
        if re.search(rf"(?<!\d)(0\d{{{width - 1}}}|\d{{4}}[-/]\d)(?!\d)", text):
            yield TokenClass("digits", repeat(DIGIT, width, width))
    for prefix, inside in (("0x", HEX), ("0o", chars("0-7")), ("0b", chars("01"))):
        if prefix in text:
            yield TokenClass("based", concat([exactly(prefix), _some(inside)]))
    if re.search(r"\b(?=\w*\d[a-fA-F])[0-9a-fA-F]{4,}\b", text):
        yield TokenClass("hex", _some(chars("0-9a-f")))
        yield TokenClass("hex", _some(HEX))
        if re.search(r"#[0-9a-fA-F]{6}\b", text):
            yield TokenClass("colour", concat([exactly("#"), repeat(repeat(HEX, 3, 3), 1, 2)]))
    if gaps_are_free:  # else the grammar itself can put these together
        yield from _compound_numbers(text)
        yield from _quantities(tokens)


def _compound_numbers(text: str) -> Iterator[TokenClass]:
    fraction = concat([exactly("."), DIGITS])
    exponent = concat([chars("eE"), _maybe(chars("+-")), DIGITS])
    signs: list[Pattern] = [EMPTY]
    # After an operand, a sign is an operator.
    signs += [_maybe(exactly("-"))] if re.search(r"(?m)(?:^|[^\w)\] ]) *-\d", text) else []
    signs += [_maybe(chars("+-"))] if re.search(r"[^\w)\] ] ?\+\d", text) else []
    tails: list[Pattern] = [EMPTY]
    tails += [fraction, _maybe(fraction)] if re.search(r"\d\.\d", text) else []
    if re.search(r"\d[eE][+-]?\d", text):
        tails.append(concat([_maybe(fraction), _maybe(exponent)]))
    if re.search(r"\d_\d", text):
        yield TokenClass("grouped", concat([NATURAL, _some(concat([UNDERSCORE, DIGITS]))]))
    for tail in tails:
        for sign in signs:
            for whole in (NATURAL, DIGITS) if (sign, tail) != (EMPTY, EMPTY) else ():
                yield TokenClass("number", concat([sign, whole, tail]))


def _quantities(tokens: Collection[str]) -> Iterator[TokenClass]:
    """A number with a unit that other numbers have too, such as `12px`."""
    endings = Counter(found[1] for found in map(QUANTITY.fullmatch, tokens) if found)
    units = sorted(ending for ending, numbers in endings.items() if numbers > 1)
    if 0 < len(units) <= MOST_UNITS:
        unit = choice(list(map(exactly, units)))
        yield TokenClass("quantity", concat([NATURAL, unit]))
        yield TokenClass(
            "quantity", concat([NATURAL, _maybe(concat([exactly("."), DIGITS])), unit])
        )
