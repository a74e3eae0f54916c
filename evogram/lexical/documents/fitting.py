"""Finds the scanner for some files. Candidates compete, and an oracle may veto any."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, pairwise

from evogram.lexical.documents.regions import COMMENTS, LONG_QUOTES, QUOTES, TAGS, Region
from evogram.lexical.documents.scanner import (
    BROKEN,
    INDENTED,
    TAIL,
    TOUCHING,
    WORD,
    Scanner,
    Token,
    is_class,
)
from evogram.lexical.notations import COLOUR, fit_notations

Check = Callable[[str], bool]
Scanned = list[tuple[str, list[Token]]]

JUNK = " ) } qz zq ( ( ? "  # no syntax allows it, so where it is valid the text is free
TRIALS = 6
PROSE = re.compile(r"[^\W\d_]{2,} [^\W\d_]{2,}")
BRACKETS = "()[]{}"
DOUBLED = "++", "--", "..", "::", "<<", "**", "&&", "||"
ANGLED = "<?", "?>", "<>", "<?>"


class Unanswered(Exception):
    """The oracle's time or budget is spent."""


def fit_scanner(texts: Sequence[str], check: Check | None) -> Scanner:
    joined = "\n".join(texts)
    quotes = tuple(quote for quote in QUOTES if quote.opener in joined)
    scanner = Scanner(quotes=quotes, tags=_tags(texts, check))
    scanner = _with_free_text(scanner, texts, check)
    for quote in quotes:
        scanner = _with_quote(scanner, quote, texts)
    scanner = _with_words(scanner, _scanned(scanner, texts), check)
    scanned = _scanned(scanner, texts)
    scanner = replace(scanner, operators=_operators(scanned, check))
    if scanner.tags:
        return scanner
    scanner = replace(
        scanner, tails=tuple(_tails(_scanned(scanner, texts), check)) if check else ()
    )
    scanned = _scanned(scanner, texts)
    directive = _directive(scanned, check)
    # Where most files have free text, other than in directives, the format goes by lines.
    tailed = sum(any(token.kind == TAIL for token in tokens) for _, tokens in scanned)
    if _is_indented(scanned, check) or (2 * tailed > len(texts) and not directive):
        return replace(scanner, indented=True)
    return replace(scanner, directive=directive)


def _scanned(scanner: Scanner, texts: Iterable[str]) -> Scanned:
    return [(text, scanner.scan(text)) for text in texts]


def spread[T](items: Sequence[T]) -> Sequence[T]:
    return items[:: len(items) // TRIALS + 1]


def mostly(check: Check, trials: Iterable[str]) -> bool:
    answers = [check(trial) for trial in islice(trials, TRIALS)]
    return 3 * sum(answers) > 2 * len(answers)


def culprits[T](suspects: Sequence[T], is_fine: Callable[[Sequence[T]], bool]) -> Iterator[T]:
    """Those that are refused by themselves, found by halving."""
    todo = [suspects] if suspects else []
    while todo:
        if not is_fine(some := todo.pop()):
            if len(some) == 1:
                yield some[0]
            else:
                todo += some[: len(some) // 2], some[len(some) // 2 :]


def _tags(texts: Sequence[str], check: Check | None) -> tuple[tuple[str, str], ...]:
    """Pairs that take turns in the files. In most files, one of them holds all that is code."""
    if sum(text.lstrip("\ufeff \t\r\n").startswith("<") for text in texts) > 0.8 * len(texts):
        return TAGS[-1:]
    found, users = [], set[str]()
    for opener, closer in TAGS[:-1]:
        having = [text for text in texts if opener in text]
        paired = [text for text in having if text.count(opener) == text.count(closer)]
        if len(paired) > 0.7 * len(having):
            found.append((opener, closer))
            users.update(paired)
    if len(users) < 0.6 * len(texts):
        return ()
    trials = (text + JUNK for text in spread([text for text in texts if text in users]))
    return tuple(found) if not check or mostly(check, trials) else ()


def _with_free_text(scanner: Scanner, texts: Sequence[str], check: Check | None) -> Scanner:
    """Take the comment or long string that accounts for most prose, until none is left."""
    openers = tuple(opener[0] for opener, _ in scanner.tags)
    waiting = [
        one
        for one in (*COMMENTS, *LONG_QUOTES)
        if not scanner.tags or (one.closer and one.opener.startswith(openers))
    ]
    while True:
        found = {one: _instances(scanner, one, texts) for one in waiting}
        waiting = [one for one in waiting if found[one]]
        if not (fitting := [one for one in waiting if _is_free(one, found[one], check)]):
            break
        best = max(fitting, key=lambda one: sum(len(PROSE.findall(m[0])) for m in found[one]))
        scanner = _adding(scanner, best)
        waiting.remove(best)
    if check and not scanner.tags:
        for one in COMMENTS[::-1]:
            known = any(one.opener.startswith(c.opener) and not c.closer for c in scanner.comments)
            if not known and one not in scanner.comments and _may_frame(one, texts, check):
                scanner = _adding(scanner, one)
    return scanner


def _may_frame(region: Region, texts: Sequence[str], check: Check) -> bool:
    """Whether such a comment may stand behind a file and, if it is a line, before it."""
    comment = f"{region.opener}{JUNK}{region.closer}\n"
    return all(check(f"{comment * (not region.closer)}{text}\n{comment}") for text in spread(texts))


def _adding(scanner: Scanner, region: Region) -> Scanner:
    if region in LONG_QUOTES:
        return replace(scanner, quotes=(region, *scanner.quotes))
    comments = (one for one in COMMENTS if one == region or one in scanner.comments)
    return replace(scanner, comments=tuple(comments))


def _instances(scanner: Scanner, region: Region, texts: Sequence[str]) -> list[re.Match[str]]:
    """Where the region would be found, if the scanner had it too."""
    trial = _adding(scanner, region)
    others = [*trial.comments, *(trial.outer_quotes if trial.tags else trial.quotes)]
    options = [f"({one.scanned()})" if one == region else one.scanned() for one in others]
    pattern = re.compile("|".join([*options, *(re.escape(opener) for opener, _ in trial.tags)]))
    having = (text for text in texts if region.opener in text)
    return [found for text in having for found in pattern.finditer(text) if found.lastindex]


def _is_free(region: Region, found: list[re.Match[str]], check: Check | None) -> bool:
    if check:
        stop = len(region.closer)
        trials = (
            f"{m.string[: m.start()]}{region.opener}{JUNK}{m.string[m.end() - stop :]}"
            for m in spread(found)
        )
        # Within free text anything passes for the start of a comment.
        texts = [m.string for m in found]
        return mostly(check, trials) and (region in LONG_QUOTES or _may_frame(region, texts, check))
    if region.after:
        return False
    insides = [m[0][len(region.opener) : len(m[0]) - len(region.closer)] for m in found]
    worded = sum(bool(PROSE.search(inside)) for inside in insides)
    if region in LONG_QUOTES:  # `[[1], [2]]` is no string
        worded = sum(bool(PROSE.search(re.sub(r'".*?"', "", inside))) for inside in insides)
    spaced = [not inside.lstrip(region.opener + "!-")[:1].strip() for inside in insides]
    if region.closer:  # `(*p)` begins no comment
        return min(worded, sum(spaced) if "(" in region.opener else worded) >= 0.2 * len(found)
    before = [m.string[m.string.rfind("\n", 0, m.start()) + 1 : m.start()] for m in found]
    leading = sum(not line.strip() for line in before)
    apart = sum(after and not line[-1:].strip() for line, after in zip(before, spaced, strict=True))
    wordy = sum(len(PROSE.findall(inside)) > 1 for inside in insides)
    is_prose = min(worded, leading) >= 0.25 * len(found) or wordy >= 0.7 * len(found)
    return is_prose and apart >= 0.6 * len(found)


def _with_quote(scanner: Scanner, quote: Region, texts: Sequence[str]) -> Scanner:
    """The manner of the quote that leaves fewest of its marks unpaired; none if many remain."""
    having = [text for text in texts if quote.opener in text]
    manners = [quote, quote._replace(escapes=False)]
    manners += [one._replace(multiline=True) for one in manners if not one.multiline]
    trials: list[tuple[int, int, Region, list[Token]]] = []
    for manner in manners:
        trial = replace(scanner, quotes=tuple(manner if q == quote else q for q in scanner.quotes))
        tokens = [token for text in having for token in trial.scan(text)]
        strays = sum(token.kind == quote.opener[0] for token in tokens)
        trials.append((strays, len(trials), manner, tokens))
        if not strays:
            break
    strays, _, manner, tokens = min(trials)
    kind = f"a {quote.opener}"
    before = [(left, right) for left, right in pairwise(tokens) if right.kind == kind]
    prefixes = {
        left.text
        for left, right in before
        if left.kind == WORD and len(left.text) <= 2 and right.gap == TOUCHING
    }
    manner = manner._replace(prefixes=tuple(sorted(prefixes)))
    kept = [manner] if strays < 0.1 * sum(token.kind == kind for token in tokens) else []
    quotes = (one for q in scanner.quotes for one in (kept if q == quote else [q]))
    return replace(scanner, quotes=tuple(quotes))


def _with_words(scanner: Scanner, scanned: Scanned, check: Check | None) -> Scanner:
    """Which marks belong to the names and numbers that they touch."""
    code = "".join(
        " " * (token.gap > TOUCHING or not token.start)
        + (token.text if token.text[0].isalnum() else token.kind)
        for _, tokens in scanned
        for token in tokens
    )
    hyphens = len(re.findall(r"[A-Za-z]{2}-[A-Za-z]{2}", code)) > 3 * code.count(" - ") + 2
    if hyphens and check:
        parted = (
            f"{text[: minus.start]} - {text[after.start :]}"
            for text, tokens in scanned
            for before, minus, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if (before.kind, minus.kind, after.kind, minus.gap) == (WORD, "-", WORD, TOUCHING)
        )
        hyphens = not all(map(check, islice(parted, 4 * TRIALS)))
    colours = len(set(re.findall(r"#(?=[a-fA-F]*[0-9])[0-9a-fA-F]{6}\b", code))) > 1
    notations = [one for one in fit_notations(code) if re.search(one.token, code)]
    return replace(
        scanner,
        hyphens=hyphens,
        signs=hyphens or not re.search(r"-(?![0-9])|[\w)\]]-", code),
        percents=len(re.findall(r"[0-9]%[ ;,)]", code)) > 2 + code.count(" % "),
        notations=(*notations, *[COLOUR] * colours),
    )


def _is_sign(token: Token) -> bool:
    return not is_class(token.kind) and len(token.text) == 1 and token.text not in BRACKETS + ",;"


def _operators(scanned: Scanned, check: Check | None) -> tuple[str, ...]:
    """Runs of signs that may not be parted or, with no oracle, that never are."""
    places: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    apart: Counter[str] = Counter()
    for text, tokens in scanned:
        for _, group in groupby(tokens, _is_sign):
            run = list(group)
            begun = 0
            for at in range(1, len(run) if _is_sign(run[0]) else 0):
                if run[at].gap > TOUCHING:
                    apart["".join(token.text for token in run[begun : at + 1])] += 1
                    begun = at
                if 0 < at - begun < 3:
                    whole = "".join(token.text for token in run[begun : at + 1])
                    places[whole].append((text, run[at].start))

    def holds(signs: str) -> bool:
        joined = 20 * apart[signs] < len(places[signs])
        if (
            joined
            and signs not in ANGLED
            and any(text[at + 1 : at + 2] == " " for text, at in places[signs])
        ):
            return True
        if check:
            parted = (f"{text[:at]} {text[at:]}" for text, at in places[signs][:TRIALS])
            return not all(map(check, parted))
        return joined and (signs[-1] in "=>" or signs[-2:] in DOUBLED)

    pairs = [signs for signs in sorted(places) if len(signs) == 2 and holds(signs)]
    triples = [s for s in sorted(places) if len(s) == 3 and s[:2] in pairs and holds(s)]
    return (*pairs, *triples)


def _lines(tokens: list[Token]) -> Iterator[list[Token]]:
    starts = [at for at, token in enumerate(tokens) if at == 0 or token.gap >= BROKEN]
    return (tokens[start:end] for start, end in pairwise([*starts, len(tokens)]))


def _depth(tokens: Iterable[Token]) -> int:
    return sum((t.kind in "([{") - (t.kind in ")]}") for t in tokens if len(t.kind) == 1)


def _is_indented(scanned: Scanned, check: Check | None) -> bool:
    """Whether lines are indented outside brackets, and need to be."""
    before: Counter[str] = Counter()
    indented: dict[str, None] = {}
    for text, tokens in scanned:
        depth = 0
        for line, following in pairwise(_lines(tokens)):
            depth += _depth(line)
            if depth == 0 and following[0].gap == INDENTED:
                before[line[-1].kind] += 1
                indented[text] = None
    if len(indented) < 0.2 * len(scanned):
        return False
    if check:
        flat = [re.sub(r"(?m)^[ \t]+", "", text) for text in spread(list(indented))]
        return 2 * sum(map(check, flat)) <= len(flat)
    return before[":"] > 0.7 * before.total()


def _directive(scanned: Scanned, check: Check | None) -> str:
    """A sign that only ever begins lines, each of which is whole in itself."""
    begun: defaultdict[str, list[bool]] = defaultdict(list)
    for _, tokens in scanned:
        for line in _lines(tokens):
            for at, token in enumerate(line):
                if _is_sign(token) and (at == 0 or token.kind != line[0].kind):
                    whole = len(line) > 1 and line[1].kind == WORD and line[-1].kind not in ",;{"
                    begun[token.kind].append(at == 0 and whole and _depth(line) == 0)
    fitting = [sign for sign, uses in begun.items() if sum(uses) >= max(0.9 * len(uses), TRIALS)]
    sign = max(fitting, key=lambda sign: len(begun[sign]), default="")
    joined = (
        f"{text[: line[-1].start]}{line[-1].text} {text[following[0].start :]}"
        for text, tokens in scanned
        for line, following in pairwise(_lines(tokens))
        if line[0].kind == sign
    )
    return "" if check and mostly(check, joined) else sign


def _tails(scanned: Scanned, check: Check) -> Iterator[tuple[str, int]]:
    """Tokens behind which, or behind whose neighbour, a line may go on in any way."""
    places: defaultdict[tuple[str, int], dict[str, tuple[int, int, int]]] = defaultdict(dict)
    for text, tokens in scanned:
        for line in _lines(tokens):
            for at, token in enumerate(line[:4]):
                for skipped, last in enumerate(line[at : at + 2]):
                    if last is not line[-1]:
                        cut = last.start + len(last.text), line[-1].start + len(line[-1].text)
                        places[token.text, skipped].setdefault(text, (line[0].start, *cut))
    freed: set[tuple[str, int]] = set()
    common = sorted(
        places, key=lambda one: (-len(places[one]) * (1 if one[0].isalnum() else TRIALS), one[1])
    )
    for marker in common[: 50 * TRIALS]:
        cuts = [(t, *cut) for t, cut in places[marker].items() if (t, cut[2]) not in freed]
        trials = (
            text[:start] + tail + text[end:]
            for tail in (JUNK, " qz")
            for text, _, start, end in cuts[: 2 * TRIALS]
        )
        # A word of prose shows itself by the junk that may stand before its line too.
        before = (text[:at] + JUNK + text[at:] for text, at, _, _ in cuts)
        is_free = len(cuts) > max(2, len(places[marker]) / 2) and all(map(check, trials))
        if is_free and not (marker[0].isalnum() and mostly(check, before)):
            freed.update((text, end) for text, _, _, end in cuts)
            yield marker
