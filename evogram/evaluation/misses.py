"""Near misses: invalid texts that are one edit from a valid one."""

import random
from collections.abc import Callable, Sequence

WANTED = 200
TRIES = 2000


def near_misses(
    valid: Sequence[str], words: bool, is_valid: Callable[[str], bool], rng: random.Random
) -> list[str]:
    """Drop, replace, insert or double one word or character, and keep what is then invalid."""
    originals = [text.split() if words else list(text) for text in valid if text.strip()]
    alphabet = sorted({unit for units in originals for unit in units})
    misses: list[str] = []
    tried = set(valid)
    for _ in range(TRIES if originals else 0):
        text = (" " if words else "").join(_edit(rng.choice(originals), alphabet, rng))
        if text not in tried and text.strip() and not is_valid(text):
            misses.append(text)
            if len(misses) == WANTED:
                break
        tried.add(text)
    return misses


def _edit(units: list[str], alphabet: list[str], rng: random.Random) -> list[str]:
    at, other = rng.randrange(len(units)), rng.choice(alphabet)
    replacements = ((), (other,), (other, units[at]), (units[at], units[at]))
    return [*units[:at], *rng.choice(replacements), *units[at + 1 :]]
