"""How often rules are used and how long texts are, on average: what rewriting has to keep."""

from math import inf

from evogram.grammar.analysis.graphs import cheapest
from evogram.grammar.analysis.plain import RAREST
from evogram.grammar.tidy.draft import (
    SKIP,
    START,
    Chances,
    Draft,
    Odds,
    Shape,
    gathered,
    mean_count,
)

MOST_HEADS = 500
LARGEST_GRAMMAR = 20_000
TOLERANCE = 0.005
STEEPEST_TILT = 4.0
"""In bits a token."""
BISECTIONS = 24
STEP = 0.5
"""Using a rule counts as this many tokens, so that rules which add none are tilted too."""
LONGEST_TILTED = 20
"""Tokens beyond this many add nothing to a tilt, so that no weight vanishes or overflows."""


def visits(draft: Draft) -> dict[int, float] | None:
    """How often a derivation expands each head; None if unbounded, or if there are too many."""
    if len(draft.heads) > MOST_HEADS:
        return None
    import numpy as np  # slow to import, and exports do without it

    rows = {head: row for row, head in enumerate(draft.heads)}
    balance = np.eye(len(rows))
    for head, own in draft.heads.items():
        for shape, (weight, chances) in own.items():
            for code, odds in zip(shape, chances, strict=True):
                if code >= 0:
                    balance[rows[code >> 2], rows[head]] -= weight * mean_count(odds)
    try:
        counts = np.linalg.solve(balance, np.eye(len(rows))[rows[START]])
    except np.linalg.LinAlgError:
        return None
    if not -1e-9 < counts.min() <= counts.max() < 1e9:
        return None
    return {head: max(float(counts[row]), RAREST) for head, row in rows.items()}


def mean_length(draft: Draft) -> float:
    """In tokens; infinite if `visits` has no answer."""
    if (counts := visits(draft)) is None:
        return inf
    return sum(
        counts[head] * weight * mean_count(odds)
        for head, own in draft.heads.items()
        for shape, (weight, chances) in own.items()
        for code, odds in zip(shape, chances, strict=True)
        if code < 0
    )


def restore_length(draft: Draft, wanted: float) -> None:
    """Favours longer or shorter choices, all alike, until texts have the wanted mean length.

    Most rewrites keep it exactly. Dropping a derivable rule does not, and could otherwise tip a
    grammar into one whose samples never end.
    """
    if wanted == inf or draft.size() > LARGEST_GRAMMAR or len(draft.heads) > MOST_HEADS:
        return
    if abs(mean_length(draft) - wanted) <= TOLERANCE * wanted:
        return
    original, least = draft.heads, _least_lengths(draft)

    def tilt(bits: float) -> None:
        draft.heads = {
            head: gathered(_tilted_rule(*rule, least[head], least, bits) for rule in own.items())
            for head, own in original.items()
        }

    low, high = -STEEPEST_TILT, STEEPEST_TILT
    for _ in range(BISECTIONS):
        tilt(middle := (low + high) / 2)
        low, high = (middle, high) if mean_length(draft) <= wanted else (low, middle)
    tilt(low)


def _least_lengths(draft: Draft) -> dict[int, float]:
    rules: list[tuple[int, list[int], float]] = [(symbol, [], 1.0) for symbol in draft.terminals]
    for head, own in draft.heads.items():
        rules += [(head, [code >> 2 for code in shape if not code & SKIP], STEP) for shape in own]
    return {symbol: length for symbol, (length, _) in cheapest(rules).items()}


def _tilted_rule(
    shape: Shape, odds: Odds, shortest: float, least: dict[int, float], bits: float
) -> tuple[Shape, Odds]:
    def factor(tokens: float) -> float:
        return float(2 ** (bits * min(tokens, LONGEST_TILTED)))

    growth = sum(least[code >> 2] for code in shape if not code & SKIP) + STEP - shortest
    factors = (factor(max(least[code >> 2], 1)) for code in shape)
    return shape, Odds(
        odds.weight * factor(growth), tuple(map(_tilted, odds.chances, factors, strict=True))
    )


def _tilted(chances: Chances, factor: float) -> Chances:
    def scaled(chance: float, by: float) -> float:
        return chance and min(max(chance * by / (chance * by + 1 - chance), RAREST), 1 - RAREST)

    return scaled(chances[0], 1 / factor), scaled(chances[1], factor)
