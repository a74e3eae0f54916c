"""The terminal for each kind of token, and the gaps between tokens.

A class is as wide as its convention allows and the oracle bears out. Its `usual` pattern, which
samples are drawn from, is a plain part of it with strings about as long as those in the files.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from random import Random
from statistics import fmean

from evogram.grammar.indentation import FAULT, NEWLINE
from evogram.grammar.patterns import Pattern, chars, chars_of, choice, concat, exactly, repeat
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.rules import Gaps, Literal, Terminal, TokenClass, joint
from evogram.grammar.sampling import spell
from evogram.lexical.classes import QUOTE_NAMES, word_letters
from evogram.lexical.documents.fitting import Check, spread
from evogram.lexical.documents.keywords import Documents, is_keyword, replaced
from evogram.lexical.documents.regions import Region
from evogram.lexical.documents.scanner import (
    LINE_END,
    NUMBER,
    SPACED,
    TAIL,
    TEXT,
    TOUCHING,
    WORD,
    Scanner,
    Token,
)

Place = tuple[str, int, int]
"""A file, and the bounds of a gap."""
LAST_COMMENT = "a last comment"
"""As a gap, a comment includes its line end, which the last line may lack."""
USUAL_ESCAPES = "\\\"'/bfnrt"
CODES = {"x": "x[0-9A-Fa-f]{2}", "u": "u[0-9A-Fa-f]{4}"}
LONGEST_USUAL = 40
MANY_SUFFIXES = 8
SOMETIMES = 0.05


def _pattern(regex: str) -> Pattern:
    return read_regex(regex)[0]


class Terminals:
    def __init__(self, documents: Documents, scanner: Scanner, check: Check | None) -> None:
        self._scanner, self._check, self._documents = scanner, check, documents
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._places: defaultdict[str, list[tuple[str, Token]]] = defaultdict(list)
        for text, tokens in documents:
            for token in {token.kind: token for token in tokens}.values():
                self._places[token.kind].append((text, token))
            for token in tokens:
                self._spellings[token.kind][token.text] += 1
        self._letters = word_letters(w.lstrip("-_") or "a" for w in self._spellings.get(WORD, ()))

    def by_kind(self, folds_case: bool) -> dict[str, Terminal]:
        found = {kind: self._terminal(kind, folds_case) for kind in (*self._spellings, LINE_END)}
        if self._line_comments and not self._scanner.indented:
            found[LAST_COMMENT] = TokenClass("last_comment", _pattern(self._line_comments))
        return found

    @property
    def _line_comments(self) -> str:
        return "|".join(one.regex() for one in self._scanner.comments if not one.closer)

    def _terminal(self, kind: str, folds_case: bool) -> Terminal:
        scanner, spellings = self._scanner, self._spellings.get(kind, Counter())
        named = {WORD: self._name, NUMBER: self._number, TEXT: self._text, TAIL: self._tail}
        if kind in named:
            return named[kind]()
        if kind == LINE_END:
            return TokenClass("newline", _pattern(f"(?:{self._line_comments})?\n"), exactly("\n"))
        for quote in scanner.quotes:
            if kind == f"a {quote.opener}":
                return self._string(kind, quote)
        if notations := [one for one in scanner.notations if kind == f"a {one.name}"]:
            name, forms = notations[0].name, [form for one in notations for form in one.forms]
            forms.append("|".join(one.forms[-1] for one in notations))  # digests of several widths
            form = next(f for f in forms if all(re.fullmatch(f, one) for one in spellings))
            return TokenClass(name, _pattern(form), _pattern(_USUAL_FORMS.get(name, form)))
        usual = spellings.most_common(1)[0][0]
        if folds_case and is_keyword(kind):
            cases = (choice(map(exactly, {c, c.lower()})) for c in kind)
            return TokenClass(kind, choice([concat(cases), *_odd(spellings)]), exactly(usual))
        if len(spellings) == 1:
            return Literal(usual)
        name = "open" if kind.startswith(tuple(o for o, _ in scanner.tags)) else "close"
        return TokenClass(name, choice(map(exactly, sorted(spellings))), exactly(usual))

    def _allows(self, kind: str, spelling: str) -> bool:
        """Whether the oracle takes this spelling wherever it is tried."""
        places = self._places[kind][:3]
        check = self._check
        return bool(check and all(check(replaced(t, [(old, spelling)])) for t, old in places))

    def _lengths(self, kind: str, marks: int = 0, least: int = 1) -> str:
        """A repeat whose mean is that of the kind's tokens, less their marks."""
        spellings = self._spellings[kind]
        mean = fmean(map(len, spellings), list(spellings.values())) - marks
        least = max(least, round(min(mean, LONGEST_USUAL)) - 1)
        return f"{{{least},{least + 4}}}"

    def _name(self) -> TokenClass:
        seen = "".join(self._spellings[WORD])
        first = self._letters | chars("_") | chars_of(c for c in seen if c > "\x7f")
        rest = first | chars("0-9-" if self._scanner.hyphens else "0-9")
        lead = repeat(exactly("-"), 0, 2 * any(w[0] == "-" for w in self._spellings[WORD]))
        case = "A-Z" if seen.isupper() else "a-z"
        usual = _pattern(f"[{case}]{self._lengths(WORD, least=5)}")
        return TokenClass("name", concat([lead, first, repeat(rest, 0, None)]), usual)

    def _number(self) -> TokenClass:
        seen = [one.removeprefix("-") for one in self._spellings[NUMBER]]

        def has(form: str, example: str) -> bool:
            return any(re.match(form, one) for one in seen) or self._allows(NUMBER, example)

        whole = "[0-9]+" if has("0[0-9]", "009") else "(?:0|[1-9][0-9]*)"
        whole += "(?:_[0-9]+)*" * has("[0-9]+_[0-9]", "1_000")
        digits = "[0-9]*" if has(r"[0-9]+\.(?![0-9])", "1.") else "[0-9]+"
        decimal = rf"{whole}(?:\.{digits})?" + (r"|\.[0-9]+" if has(r"\.", ".5") else "")
        exponent = "(?:[eE][+-]?[0-9]+)?" if has(r"[0-9.]+[eE][+-]?[0-9]", "1e5") else ""
        forms = [f"(?:{decimal}){exponent}"]
        if has("0[xX]", "0x1F"):
            binary = r"(?:\.[0-9A-Fa-f]*)?(?:[pP][+-]?[0-9]+)?"
            forms.append("0[xX][0-9A-Fa-f]+" + binary * has(r"0[xX].*[.pP]", "0x1.8p1"))
        plain = re.compile("|".join(forms[::-1]))
        endings = {one[found.end() :] for one in seen if (found := plain.match(one))} - {""}
        units = sorted(ending for ending in endings if re.fullmatch("[A-Za-z]+|%", ending))
        if len(units) >= MANY_SUFFIXES or (units and self._allows(NUMBER, "1qz")):
            units = ["[A-Za-z]+", *["%"] * ("%" in units)]
        elif letters := sorted({unit[0] for unit in units if unit.isalpha()}):
            # Suffixes combine, as in `1ULL`.
            combined = {a + b * k for a in letters for b in letters for k in range(3)}
            trials = sorted({*combined, *map(str.swapcase, combined)} - {*units})
            units += (one for one in trials if self._allows(NUMBER, f"1{one}"))
        number = f"(?:{'|'.join(forms)})" + (f"(?:{'|'.join(units)})?" if units else "")
        others = {
            re.sub("[0-9]+", "[0-9]+", re.escape(s)) for s in seen if not re.fullmatch(number, s)
        }
        signed = self._scanner.signs and (
            any(one[0] == "-" for one in self._spellings[NUMBER]) or self._allows(NUMBER, "-1")
        )
        pattern = _pattern(f"{'-?' * signed}(?:{'|'.join([number, *sorted(others)])})")
        return TokenClass("number", pattern, _pattern("[1-9][0-9]?"))

    def _barred(self, kind: str, opener: str = "", closer: str = "") -> str:
        """The signs that a kind's tokens never hold, and that the oracle refuses in them."""
        if not self._check or not self._allows(kind, f"{opener}a{closer}"):
            return ""
        seen = "".join(one[len(opener) : len(one) - len(closer)] for one in self._spellings[kind])
        unseen = [c for c in string.punctuation + "\t" if c not in seen + closer + "\\"]
        return "".join(c for c in unseen if not self._allows(kind, f"{opener}a{c}a{closer}"))

    def _string(self, kind: str, quote: Region) -> TokenClass:
        seen = {c for one in self._spellings[kind] for c in re.findall(r"(?s)\\(.)", one)}
        escape = r"[\s\S]"
        if self._check and not self._allows(kind, rf"{quote.opener}\q{quote.closer}"):
            trials = {c: c for c in USUAL_ESCAPES + "av0\n"} | {"x": "x41", "u": "u0041"}
            known = seen | {
                c
                for c, trial in trials.items()
                if self._allows(kind, f"{quote.opener}\\{trial}{quote.closer}")
            }
            escape = "|".join(CODES.get(c, re.escape(c)) for c in sorted(known))
            if not all(re.fullmatch(quote.regex(escape), one) for one in self._spellings[kind]):
                escape = "|".join(map(re.escape, sorted(known)))
        if self._allows(kind, f"{quote.opener}a\na{quote.closer}"):
            quote = quote._replace(multiline=True)
        pattern = _pattern(quote.regex(escape, self._barred(kind, quote.opener, quote.closer)))
        marks = len(quote.opener + quote.closer)
        inside = _pattern(f"[a-z]{self._lengths(kind, marks)}")
        if quote.opener == "'" and self._check and not self._allows(kind, "'abc'"):
            inside = chars("a-z")
        usual = concat([exactly(quote.opener), inside, exactly(quote.closer)])
        name = "pattern" if quote.after else QUOTE_NAMES.get(quote.opener[0], "string")
        return TokenClass(f"long_{name}" if marks > 2 else name, pattern, usual)

    def _text(self) -> TokenClass:
        """It holds no opener: the first sign of one must have some other character behind it."""
        scanner = self._scanner
        openers = [opener for opener, _ in scanner.tags] + [one.opener for one in scanner.comments]
        leads = re.escape("".join(sorted({opener[0] for opener in openers})))
        seconds = re.escape("".join(sorted({opener[1:2] for opener in openers})))
        others = leads + re.escape(self._barred(TEXT))
        lone = "" if min(map(len, openers)) == 1 else f"|[{leads}][^{seconds}{others}]"
        pattern = _pattern(rf"(?:[^\s{others}]{lone})(?:[^{others}]{lone})*")
        return TokenClass("text", pattern, _pattern(f"[a-z]{self._lengths(TEXT)}"))

    def _tail(self) -> TokenClass:
        pattern = _pattern(rf"[^\s{NEWLINE}-{FAULT}](?:[^\n{NEWLINE}-{FAULT}]|\\\r?\n)*")
        return TokenClass("rest_of_line", pattern, _pattern(f"[a-z]{self._lengths(TAIL)}"))

    def gaps(self, terminals: dict[str, Terminal]) -> Gaps:
        scanner = self._scanner
        fillers = [one.regex() + "\n" * (not one.closer) for one in scanner.comments]
        continued = any("\\\n" in text or "\\\r\n" in text for text, _ in self._documents)
        fillers += [r"\\\r?\n"] * (continued and not scanner.tags)
        blanks = chars(" \t\r\n" + "\f" * any("\f" in text for text, _ in self._documents))
        word_chars = self._letters | chars("0-9_")
        edges = {kind: usual_text(terminal, Random(0)) for kind, terminal in terminals.items()}
        lefts, rights = ({edge[side] for edge in edges.values()} for side in (-1, 0))
        joints = {
            joint(left, right) for left in lefts for right in rights if "\n" not in left + right
        }
        spaced = frozenset(joints.difference(self._touching(edges)))
        return Gaps(choice([blanks, *map(_pattern, fillers)]), word_chars, spaced)

    def _touching(self, edges: dict[str, str]) -> Iterator[str]:
        """The joints that mostly have no gap, and those at which a gap may do harm."""
        totals: Counter[str] = Counter()
        places: defaultdict[tuple[str, bool], list[Place]] = defaultdict(list)
        between = cache(lambda left, right: joint(edges[left], edges[right]))
        for text, tokens in self._documents:
            for left, right in pairwise(tokens):
                where = between(left.kind, right.kind)
                totals[where] += 1
                if right.gap <= SPACED:
                    place = text, left.start + len(left.text), right.start
                    places[where, right.gap == TOUCHING].append(place)
        for where, total in totals.items():
            touching, spaced = places[where, True], places[where, False]
            if 2 * len(touching) > total or (
                not self._may_have(" ", touching) and self._may_have("", spaced)
                if self._check
                else len(touching) > SOMETIMES * total
            ):
                yield where

    def _may_have(self, gap: str, places: list[Place]) -> bool:
        assert self._check
        changed = (text[:start] + gap + text[end:] for text, start, end in spread(places))
        return all(map(self._check, changed))


_USUAL_FORMS = {"colour": "#[0-9a-f]{6}"}


def usual_text(terminal: Terminal, rng: Random) -> str:
    if isinstance(terminal, Literal):
        return terminal.text
    return spell(terminal.usual or terminal.pattern, rng)


def _odd(spellings: Counter[str]) -> Iterator[Pattern]:
    return (exactly(one) for one in sorted(spellings) if not one.isascii())
