"""Cuts sentences into phrases, taking a sentence's own edges as the model of a phrase's."""

from collections import Counter
from collections.abc import Iterable, Sequence

Phrase = tuple[int, ...]
Sentences = Sequence[Phrase]

LONGEST, LEAST_USES, MOST_PHRASES = 5, 8, 200
BEGINS, ENDS = 0.6, 1.5  # how often a phrase does so to a sentence, against any one word
SECOND = 2.0  # how often a pivot follows the first phrase, against any word


def find_phrases(sentences: Sentences) -> frozenset[Phrase]:
    """Runs of words that hold together, and that can both begin and end a sentence."""
    sizes = range(1, LONGEST + 1)
    uses = Counter(s[at : at + n] for s in sentences for n in sizes for at in range(len(s) - n + 1))
    first = Counter(s[:n] for s in sentences for n in sizes[: len(s)])
    last = Counter(s[-n:] for s in sentences for n in sizes[: len(s)])
    words = sum(map(len, sentences))

    def is_phrase(run: Phrase) -> bool:
        chance = uses[run] * len(sentences) / words
        apart = (uses[run[:cut]] * uses[run[cut:]] / words for cut in range(1, len(run)))
        return (
            uses[run] >= max(LEAST_USES, *apart)
            and first[run] >= BEGINS * chance
            and last[run] >= ENDS * chance
        )

    found = [run for run, _ in uses.most_common() if len(run) > 1 and is_phrase(run)]
    return frozenset(found[:MOST_PHRASES])


def cut(sentences: Iterable[Phrase], phrases: frozenset[Phrase]) -> dict[Phrase, list[Phrase]]:
    """Each sentence as the longest phrase at each place, or else the word."""
    openings = {phrase[:2] for phrase in phrases}

    def parts_of(sentence: Phrase) -> list[Phrase]:
        parts, at = [], 0
        while at < len(sentence):
            size = LONGEST if sentence[at : at + 2] in openings else 1
            while size > 1 and sentence[at : at + size] not in phrases:
                size -= 1
            parts.append(sentence[at : at + size])
            at += size
        return parts

    return {one: parts_of(one) if phrases else list(zip(one)) for one in set(sentences)}


def find_pivots(sentences: Sequence[Sequence[Phrase]]) -> frozenset[int]:
    """Words that tend to come second, as finite verbs do. All before one acts as one phrase."""
    anywhere = Counter(part[0] for parts in sentences for part in parts)
    second = Counter(parts[1][0] for parts in sentences if len(parts) > 1)
    rate = second.total() / anywhere.total()
    return frozenset(
        word
        for word, times in second.items()
        if times >= max(LEAST_USES, SECOND * rate * anywhere[word])
    )
