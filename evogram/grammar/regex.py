"""Patterns written as Python regular expressions, safe between the slashes of a Lark file."""

from collections.abc import Callable

from evogram.grammar.patterns import ANY, SPACE, Chars, Choice, Concat, Pattern, Repeat, first_chars
from evogram.grammar.regex_reader import read_regex

MANY_RANGES = 30
_NAMED = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}
_SHORTHANDS = {SPACE: r"\s", ~SPACE: r"\S", ANY: r"[\s\S]", ~ANY: r"[^\s\S]"}


def regex(pattern: Pattern) -> str:
    match pattern:
        case Chars():
            if len(pattern) == 1:
                return _escaped(next(iter(pattern)), r"\.^$*+?{}[]()|/")
            return _SHORTHANDS.get(pattern) or _as_set(pattern)
        case Concat(parts):
            return "".join(_grouped(p) if isinstance(p, Choice) else regex(p) for p in parts)
        case Choice(options):
            return "|".join(map(regex, options))
        case Repeat(part, least, most):
            marks = {(0, 1): "?", (0, None): "*", (1, None): "+", (least, least): f"{{{least}}}"}
            mark = marks.get((least, most), f"{{{least},{'' if most is None else most}}}")
            return (regex(part) if isinstance(part, Chars) else _grouped(part)) + mark


def _as_set(members: Chars) -> str:
    """With `\\w` or `\\d` if that spares a list of all scripts."""
    for shorthand in (r"\w", r"\d") if len(members.ranges) > MANY_RANGES else ():
        category = first_chars(read_regex(shorthand)[0])
        for own, opening in ((members, "["), (~members, "[^")):
            rest = own - category
            if not category - own and len(rest.ranges) <= MANY_RANGES and len(rest) < len(~rest):
                listed = bracketed(rest, _in_brackets)[1:]
                return opening + shorthand + listed if rest or own != members else shorthand
    return bracketed(members, _in_brackets)


def bracketed(members: Chars, write: Callable[[str], str], negation: str = "[^") -> str:
    """As `[a-z_]`, or negated if it holds most characters."""
    negated = 0 < len(~members) < len(members)
    spans = []
    for low, high in (~members if negated else members).ranges:
        joiner = "-" if high > low + 1 else ""
        spans.append(write(chr(low)) + (joiner + write(chr(high)) if high > low else ""))
    return (negation if negated else "[") + "".join(spans) + "]"


def escape(char: str) -> str:
    """The character itself if it is visible, else as in a Python string."""
    if char.isprintable():
        return char
    code = ord(char)
    if code < 0x100:
        return _NAMED.get(char, f"\\x{code:02x}")
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def quoted(text: str) -> str:
    return '"' + "".join("\\" + c if c in '"\\' else escape(c) for c in text) + '"'


def _grouped(pattern: Pattern) -> str:
    return f"(?:{regex(pattern)})"


def _in_brackets(char: str) -> str:
    return _escaped(char, r"\^-[]/&~|")


def _escaped(char: str, special: str) -> str:
    return "\\" + char if char in special else escape(char)
