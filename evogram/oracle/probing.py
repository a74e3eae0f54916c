"""First questions to an oracle: does it work, is whitespace free, and which words are keywords."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from evogram.corpus.examples import Corpus, by_length, excerpt
from evogram.errors import EvogramError, InputError
from evogram.grammar.rules import joint
from evogram.lexical.lexer import EDITION, FreeText, Lexer
from evogram.lexical.lexicon import OPERATOR, Findings
from evogram.lexical.spacing import BLANKS, LINE_ENDS
from evogram.oracle.cache import CachedOracle

Ask = Callable[[list[str]], list[bool | None]]

MOST_SEEDS_CHECKED = 200
JOINTS = 16  # kinds of joint at which whitespace is tried
QUOTED_TRIED = 6
MOST_WORDS = 400
OPENERS, CLOSERS = 10, 2  # marks behind which free text is tried, and marks that may end it
JUMBLE = "q) z!, \"(;'"  # only free text takes this
COMMON_ESCAPES = "\\\"'/bfnrtv0"


def check_oracle(corpus: Corpus, oracle: CachedOracle, ask: Ask, noise: float) -> None:
    """Make sure that the oracle accepts the examples and rejects something."""
    seeds = sorted({e.text for e in corpus.examples if e.valid}, key=by_length)
    seeds = seeds[:: len(seeds) // MOST_SEEDS_CHECKED + 1]
    refused = {text for text, valid in zip(seeds, ask(seeds), strict=True) if valid is False}
    wrong = [e for e in corpus.examples if e.valid and e.text in refused]
    if wrong and oracle.failures.get(wrong[0].text) != "hang":
        oracle.ask_again(wrong[0].text)
    if not oracle.is_sound():
        return
    if len(wrong) > noise * len(corpus.examples):
        why = f" ({oracle.first_error!r})" if oracle.first_error else ""
        how = {"crash": "crashes on", "hang": "hangs on"}.get(
            oracle.failures.get(wrong[0].text, ""), "rejects"
        )
        count = f"it refuses {len(refused)} of the examples"
        cause = f"the oracle {how} {excerpt(wrong[0].text)}{why}; {count}"
        raise InputError(wrong[0].source or corpus.name, wrong[0].line, cause)
    if all(ask([text])[0] for text in _spoilt(seeds)):
        raise EvogramError(
            "the oracle accepts every text that was tried; for an invalid one it must exit "
            "with a status other than 0, or return False"
        )


def _spoilt(seeds: Sequence[str]) -> Iterator[str]:
    for text in (seeds[0], seeds[len(seeds) // 2], seeds[-1]):
        middle = len(text) // 2
        yield from (
            f"){text}(",
            text[:middle],
            f'{text[:middle]}\x01"({text[middle:]}\\',
            text[::-1],
        )
        yield from (text[:at] + text[at + 1 :] for at in range(min(len(text), 10)))


def _mostly(answers: list[bool | None], share: float) -> bool:
    return bool(answers) and sum(map(bool, answers)) >= share * len(answers)


def probe_quotes(lexer: Lexer, texts: Sequence[str], ask: Ask) -> Lexer:
    """Drop a quote if no plain word or number may stand in it: what it holds has a grammar."""

    def holds_text(mark: str) -> bool:
        spans = ((text, *span) for text in texts if mark in text for span in lexer.spans(text))
        strings = (one for one in spans if one[0].startswith(mark, one[1]) and one[2] - one[1] > 1)
        trials = [
            f"{text[:start]}{mark}{inside}{mark}{text[end:]}"
            for text, start, end in islice(strings, QUOTED_TRIED)
            for inside in ("qz", "Q", "12")
        ]
        return not trials or any(ask([trial])[0] is not False for trial in trials)

    return replace(lexer, quotes=tuple(quote for quote in lexer.quotes if holds_text(quote.mark)))


def probe_free_text(lexer: Lexer, texts: Sequence[str], ask: Ask) -> Lexer:
    """Finds the marks behind which anything may stand, up to the line's end or another mark."""
    places = _marks(lexer, texts)
    for opener in sorted(places, key=lambda mark: -len(places[mark]))[:OPENERS]:
        own = _marks(lexer, texts)[opener]
        rests = [re.split("[\r\n]", text[at + 1 :], maxsplit=1)[0] for text, at in own]
        closers = [c for c in dict.fromkeys("".join(rests[:1])) if c in string.punctuation]
        closers = [c for c in closers if all(c in rest for rest in rests)][:CLOSERS]
        for closer in ("", *closers) if any(map(str.strip, rests)) else ():
            free = FreeText(opener, closer)
            filled = opener + JUMBLE.replace(closer or opener, "")
            trials = (
                text[:at] + filled + re.sub(free.token, "", text[at:], count=1)
                for text, at in own[:: len(own) // QUOTED_TRIED + 1]
            )
            if all(ask([trial])[0] for trial in trials):
                lexer = replace(lexer, free_texts=(*lexer.free_texts, free))
                break
    # A mark that was only found within another's text opens none.
    firsts = {token[0] for text in texts if lexer.free_texts for token in lexer.tokens(text)}
    return replace(lexer, free_texts=tuple(t for t in lexer.free_texts if t.opener in firsts))


def _marks(lexer: Lexer, texts: Sequence[str]) -> defaultdict[str, list[tuple[str, int]]]:
    places = defaultdict(list)
    for text in texts:
        for start, end in lexer.spans(text):
            if end == start + 1 and text[start] in string.punctuation:
                places[text[start]].append((text, start))
    return places


def _joints(lexer: Lexer, texts: Sequence[str]) -> tuple[list[tuple[str, int]], list[str]]:
    """A place for each of the commonest kinds of joint, and texts with a blank inside a word."""
    lexer = replace(lexer, free=BLANKS + LINE_ENDS, whole_words=True, fused=())
    places: dict[str, tuple[str, int]] = {}
    words: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        for (start, end), (following, last) in pairwise(lexer.spans(text)):
            kind = joint(text[start:end], text[following:last]) + text[end:following][:1]
            places.setdefault(kind, (text, end))
            counts[kind] += 1
            if end - start > 1 and text[start:end].isalpha():
                words.setdefault(kind, f"{text[: start + 1]} {text[start + 1 :]}")
    return [places[kind] for kind, _ in counts.most_common(JOINTS)], list(words.values())[:6]


def probe_whitespace(lexer: Lexer, texts: Sequence[str], ask: Ask) -> str:
    """The whitespace that may be put between most tokens, and is not itself content."""
    common, parted_words = _joints(lexer, texts)

    def fits(gap: str, tried: int, share: float) -> bool:
        return _mostly(ask([text[:at] + gap + text[at:] for text, at in common[:tried]]), share)

    if not fits(" ", JOINTS, 0.65):
        return ""
    seldom_spaced = 2 * sum(" " in text for text in texts) < len(texts)
    if seldom_spaced and _mostly(ask(parted_words), 0.8):
        return ""
    tab = "\t" if fits("\t", 3, 0.6) or any("\t" in text for text in texts) else ""
    if not fits("\n", JOINTS, 0.8):
        return " " + tab
    return " " + tab + (LINE_ENDS if fits("\r\n", 2, 0.5) else "\n")


def probe_operators(lexer: Lexer, texts: Sequence[str], ask: Ask) -> Lexer:
    """Where whitespace is free, fuse the signs that may not be parted by it, such as `<=`."""
    parted: dict[str, str] = {}
    for text in texts if lexer.free else ():
        for (start, end), (following, last) in pairwise(lexer.spans(text)):
            if end == following and last - start == 2 and OPERATOR.fullmatch(text, start, last):
                parted.setdefault(text[start:last], f"{text[:end]} {text[end:]}")
    answers = zip(parted, ask(list(parted.values())), strict=False)
    return replace(
        lexer, fused=(*lexer.fused, *(sign for sign, valid in answers if valid is False))
    )


def probe_tokens(lexer: Lexer, texts: Sequence[str], ask: Ask, edition: int = EDITION) -> Findings:
    """A word is a keyword if another of its shape will not do in its place."""
    questions: dict[str, dict[tuple[str, str], str]] = {}
    quoted: dict[str, tuple[str, str]] = {}
    known = {token for text in texts for token in lexer.tokens(text)}
    for text in texts:
        for start, end in lexer.spans(text):
            word, before, after = text[start:end], text[:start], text[end:]
            if re.fullmatch(r"[^\W\d]\w*", word) and not lexer.single:
                contexts = questions.setdefault(word, {})
                context = joint(before.rstrip() or " ", after.lstrip() or " ")
                if len(contexts) < 2:
                    contexts.setdefault(
                        (context[0], context[1]), before + _stranger(word, known) + after
                    )
            elif (quote := lexer.quote_of(word if edition > 1 else word[:2])) and quote.escapes:
                inside = start + len(quote.mark)
                quoted.setdefault(quote.mark, (text[:inside], text[inside:]))
    keywords, names, mixed = set(), set(), set()
    for word, contexts in islice(questions.items(), MOST_WORDS):
        answers = ask(list(contexts.values()))
        if all(answers):
            names.add(word)
        elif answers.count(False) == len(answers):
            keywords.add(word)
        elif False in answers:
            mixed.add(word)
    escapes = {mark: _escapes(before, after, ask) for mark, (before, after) in quoted.items()}
    reserved = _reserved(lexer, texts, sorted(keywords), names, ask)
    joints = [] if lexer.free or lexer.single else _joints(lexer, texts)[0]
    blanks = any(ask([f"{text[:at]} {text[at:]}"])[0] for text, at in joints)
    return Findings(
        True, frozenset(keywords), frozenset(names), frozenset(mixed), escapes, reserved, blanks
    )


def _reserved(
    lexer: Lexer, texts: Sequence[str], keywords: list[str], names: set[str], ask: Ask
) -> frozenset[str]:
    """The keywords that are refused in the first place where a name stands."""
    for text in texts if lexer.free else ():
        for start, end in lexer.spans(text):
            if text[start:end] in names:
                answers = ask([f"{text[:start]} {word} {text[end:]}" for word in keywords])
                return frozenset(w for w, ok in zip(keywords, answers, strict=True) if ok is False)
    return frozenset()


def _stranger(word: str, known: set[str]) -> str:
    """A word of the same length and case, if possible one that the examples lack."""
    for letters in ("qzxj", "zqjx", *string.ascii_lowercase[::-1]):
        other = "".join(
            c
            if not c.isalpha()
            else letters[k % len(letters)].upper()
            if c.isupper()
            else letters[k % len(letters)]
            for k, c in enumerate(word)
        )
        if other not in known:
            return other
    return other


def _escapes(before: str, after: str, ask: Ask) -> str:
    if not ask([f"{before}\\\\{after}"])[0]:
        return ""
    trials = {c: f"\\{c}" for c in COMMON_ESCAPES} | {"x": "\\x41", "u": "\\u0041"}
    answers = ask([before + escape + after for escape in trials.values()])
    return "".join(c for c, valid in zip(trials, answers, strict=True) if valid)
