"""Tells keywords from names. A word may be the one in some places and the other elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from evogram.lexical.documents.fitting import TRIALS, Check, culprits, mostly
from evogram.lexical.documents.scanner import BROKEN, WORD, Token, is_class

Context = tuple[str, str]
Documents = Sequence[tuple[str, list[Token]]]
"""Each file's text, which the offsets refer to, and its tokens."""

COMMON_WORDS = 60  # so many are tried as reserved, even if any name could stand in their place
OPEN_SHARES = 0.02, 0.15, 0.45
"""Of a context's words, those that must be names. Among words, rare keywords look like them,
and where a word leads others, so do types."""
ROUNDS = 6
FEW_WORDS = 8  # a format with no more has no names
CLOSED_SHARE = 0.5  # of a keyword's uses, that are in contexts with no names


@dataclass
class Keywords:
    folds_case: bool = False
    words: set[str] = field(default_factory=set)
    as_names: set[tuple[str, Context]] = field(default_factory=set)
    """Where one of the words is a name after all."""

    def key(self, word: str) -> str:
        return word.upper() if self.folds_case else word

    def marked(self, tokens: list[Token]) -> list[Token]:
        """The tokens, with each keyword as a kind of its own."""
        marked = list(tokens)
        for at, word, context in self.uses(tokens, self.words):
            if (word, context) not in self.as_names:
                marked[at] = tokens[at]._replace(kind=word)
        return marked

    def uses(
        self, tokens: list[Token], words: set[str] | None = None
    ) -> Iterator[tuple[int, str, Context]]:
        keys = [self.key(token.text) if token.kind == WORD else "" for token in tokens]
        kinds = [k if k in self.words else t.kind for k, t in zip(keys, tokens, strict=True)]
        behind, opened = {}, []
        for at, kind in enumerate(kinds[:-1]):
            if kind == "(":
                opened.append(at)
            elif kind == ")" and opened:
                behind[opened.pop()] = kinds[at + 1]
        for at, key in enumerate(keys):
            if key and (words is None or key in words):
                begins = at == 0 or tokens[at].gap >= BROKEN
                ends = at + 1 == len(tokens) or tokens[at + 1].gap >= BROKEN
                after = "" if ends else kinds[at + 1]
                if after == "(":  # `if (a) b` is no call
                    after = f"{tokens[at + 1].gap}({behind.get(at + 1) in (';', ',', ')', '.')}"
                yield at, key, ("" if begins else kinds[at - 1], after)


def find_keywords(documents: Documents, check: Check | None) -> Keywords:
    return _asked(documents, check) if check else _guessed(documents)


def _guessed(documents: Documents) -> Keywords:
    """Keywords are the common words that stand where rare words do not."""
    found = _by_context(documents, Keywords())
    words = {t.text for _, tokens in documents for t in tokens if t.kind == WORD and t.text[1:]}
    if len(words) <= FEW_WORDS:
        return Keywords(words=words)
    capitals = {word for word in words if word.isupper()}
    if 2 * len(capitals & found.words) > len(found.words) and 3 * len(capitals) < len(words):
        # Where keywords are shouted and names are not, even the rare ones show.
        folds_case = sum(word.lower() in words for word in capitals & found.words) > 1
        return Keywords(folds_case, capitals)
    return found


def _by_context(documents: Documents, found: Keywords) -> Keywords:
    files = _files_with(documents, found)
    found.words = {word for word, count in files.items() if count >= 2 + len(documents) // 100}
    common = found.words
    for turn in range(ROUNDS):
        uses = Counter(
            use for _, tokens in documents for use in {one[1:] for one in found.uses(tokens)}
        )
        totals, names, kinds = Counter[Context](), Counter[Context](), Counter[Context]()
        for (word, context), count in uses.items():
            totals[context] += count
            names[context] += count * (word not in found.words)
            kinds[context] += word not in (common if _is_between_words(context) else found.words)
        open_to_names = {
            c
            for c in totals
            if kinds[c] > 1
            and names[c] >= totals[c] * OPEN_SHARES[_is_between_words(c) + _leads(c)]
        }
        closed, opened = Counter[str](), Counter[str]()
        for (word, context), count in uses.items():
            closed[word] += count * (context not in open_to_names and totals[context] > 2)
            opened[word] += count * (context in open_to_names)
        # A word whose neighbours are still in doubt waits for them, until the last rounds.
        found.words = {
            word
            for word in common
            if closed[word] >= CLOSED_SHARE * (closed[word] + opened[word])
            and (turn < ROUNDS // 2 or closed[word] >= CLOSED_SHARE * files[word])
        }
    return found


def _is_between_words(context: Sequence[str]) -> bool:
    return any(kind == WORD or (is_keyword(kind) and "(" not in kind) for kind in context)


def _leads(context: Context) -> bool:
    return _is_between_words(context[1:]) and (not context[0] or _is_between_words(context[:1]))


def _files_with(documents: Documents, found: Keywords) -> Counter[str]:
    return Counter(
        word
        for _, tokens in documents
        for word in dict.fromkeys(found.key(t.text) for t in tokens if t.kind == WORD)
    )


def _asked(documents: Documents, check: Check) -> Keywords:
    found = Keywords()
    _add_unnamed(documents, found, check)
    swapped = (
        replaced(text, [(t, t.text.swapcase()) for t in tokens if t.text in found.words])
        for text, tokens in documents
        if any(t.text in found.words for t in tokens)
    )
    if found.words and mostly(check, swapped):
        found = Keywords(True, {word.upper() for word in found.words})
    reserved = _reserved(documents, found, check)
    doubtful, found.words = found.words - reserved, found.words | reserved
    # A closer, such as `endmacro`, may be renamed as long as its opener is too.
    _add_unnamed(documents, found, check)
    needed: set[tuple[str, Context]] = set()
    for text, tokens in documents:
        uses = defaultdict(list)
        for at, word, context in found.uses(tokens, doubtful):
            uses[word, context].append(tokens[at])
        suspects = [use for use in uses if use not in needed]
        needed.update(culprits(suspects, partial(_may_replace, check, text, uses)))
        found.as_names.update(suspects)
    found.as_names -= needed
    return found


def _add_unnamed(documents: Documents, found: Keywords, check: Check) -> None:
    """Rename all the new words of a file at once, and halve the set where that is refused."""
    names = set[str]()
    for text, tokens in documents:
        uses = defaultdict(list)
        for token in tokens:
            if token.kind == WORD and found.key(token.text) not in found.words:
                uses[found.key(token.text)].append(token)
        if uses.keys() - names:
            found.words.update(culprits(sorted(uses), partial(_may_replace, check, text, uses)))
            names.update(uses)


def _may_replace[T](
    check: Check, text: str, uses: Mapping[T, list[Token]], some: Sequence[T]
) -> bool:
    """With a stranger for each of these groups of tokens."""
    changes = [(t, _stranger(t.text, k)) for k, key in enumerate(some) for t in uses[key]]
    return check(replaced(text, sorted(changes, key=lambda change: change[0].start)))


def _reserved(documents: Documents, found: Keywords, check: Check) -> set[str]:
    """The words that are refused in one of the commonest places for names."""
    places: defaultdict[Context, list[tuple[str, list[Token], Token]]] = defaultdict(list)
    for text, tokens in documents:
        for at, word, context in found.uses(tokens):
            if word not in found.words:
                places[context].append((text, tokens, tokens[at]))

    def fits(word: str, text: str, tokens: list[Token], place: Token) -> bool:
        """Its other uses are renamed, lest it be refused only for standing twice."""
        others = [] if word in found.words else [t for t in tokens if t.text == word]
        changes = {token: _stranger(word, 0) for token in others} | {place: word}
        return check(replaced(text, sorted(changes.items(), key=lambda change: change[0].start)))

    common = [one[0] for one in sorted(places.values(), key=len, reverse=True)[:TRIALS]]
    if not (common := [place for place in common if fits("qzq", *place)]):
        return set(found.words)
    words = [word for word, _ in _files_with(documents, found).most_common(COMMON_WORDS)]
    return {w for w in sorted({*words, *found.words}) if not all(fits(w, *p) for p in common)}


def _stranger(word: str, number: int) -> str:
    """A name that begins as the word does, in upper case, lower case or with a sign."""
    lead = "Q" if word[0].isupper() else "q" if word[0].isalpha() else word[0] * 2 + "q"
    name = lead + "z" + "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return name.upper() if word.isupper() else name


def replaced(text: str, changes: Iterable[tuple[Token, str]]) -> str:
    pieces, done = list[str](), 0
    for token, new in changes:
        pieces += text[done : token.start], new
        done = token.start + len(token.text)
    return "".join([*pieces, text[done:]])


def is_keyword(kind: str) -> bool:
    return not is_class(kind) and kind[-1:].isalnum()
