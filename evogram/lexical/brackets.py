"""Tokens that pair up in every example: brackets, and keywords such as `if`, `then`, `else`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

Sentences = Sequence[Sequence[str]]
Brackets = dict[str, tuple[int, int]]
"""For a token, the kind of section that it closes and the kind that it opens; 0 for none."""

PAIRS = ("()", "[]", "{}", "<>")
LEAST_USES = 4  # of keywords, to believe that they pair up


def real_brackets(sentences: Sentences, tolerated: int = 0) -> Brackets:
    """The pairs that balance and nest in all sentences but a tolerated few."""
    found: Brackets = {}
    used = set[str]().union(*sentences)
    for pair in (pair for pair in PAIRS if used.intersection(pair)):
        found = _extended(found, pair, sentences, tolerated)
    return found


def with_keywords(real: Brackets, sentences: Sentences) -> Brackets:
    """Add each run of tokens that occur equally often in every sentence, and nest."""
    uses: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, tokens in enumerate(sentences):
        for token, times in Counter(tokens).items():
            uses[token].append((number, times))
    companions = defaultdict(list)
    for token, where in uses.items():
        repeats = any(times > 1 for _, times in where)
        if token not in real and repeats and sum(times for _, times in where) >= LEAST_USES:
            companions[tuple(where)].append(token)
    for chain in companions.values():  # in the order of their first use
        if len(chain) > 1:
            real = _extended(real, chain, sentences, 0)
    return real


def _extended(
    found: Brackets, chain: Sequence[str], sentences: Sentences, tolerated: int
) -> Brackets:
    fresh = count(max((opens for _, opens in found.values()), default=0) + 1)
    kinds = [0, *(next(fresh) for _ in chain[1:]), 0]
    trial = found | {token: (kinds[k], kinds[k + 1]) for k, token in enumerate(chain)}
    concerned = [tokens for tokens in sentences if any(token in tokens for token in chain)]
    broken = sum(groups(tokens, trial) is None for tokens in concerned)
    return trial if concerned and broken <= min(tolerated, len(concerned) // 4) else found


def groups[Token](
    tokens: Sequence[Token], brackets: Mapping[Token, tuple[int, int]]
) -> list[int] | None:
    """For each position, where its section begins. None if the brackets do not balance."""
    opened, found = [(0, 0)], [0]
    for at, token in enumerate(tokens, 1):
        closes, opens = brackets.get(token, (0, 0))
        if closes and opened.pop()[1] != closes:
            return None
        if opens:
            opened.append((at, opens))
        found.append(opened[-1][0])
    return found if len(opened) == 1 else None


def sections(tokens: Sequence[str], brackets: Brackets) -> Iterator[tuple[int, int, int]]:
    """The kind, start and end of what stands in each pair, and of each outermost line (kind 0)."""
    opened: list[int] = []
    line = 0
    for at, token in enumerate(tokens):
        closes, opens = brackets.get(token, (0, 0))
        if closes and opened:
            yield closes, opened.pop(), at
        if opens:
            opened.append(at + 1)
        elif token.endswith("\n") and not opened:
            yield 0, line, at + 1
            line = at + 1
