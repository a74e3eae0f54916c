import random
from collections import Counter

import pytest

from evogram import dfa
from evogram.dfa.engine.encoding import encode


@pytest.mark.parametrize("symbols", ["a", "01", "b\né😀 ", ["a", "a\x01", "ab", "é😀", "b" * 40]])
def test_strings_come_out_sorted_and_distinct_with_their_counts(symbols):
    rng = random.Random(0)
    stems = [[], rng.choices(symbols, k=70), rng.choices(symbols, k=200)]
    drawn = [(*rng.choice(stems), *rng.choices(symbols, k=rng.randint(0, 4))) for _ in range(400)]
    given = ["".join(string) for string in drawn] if isinstance(symbols, str) else drawn
    strings, alphabet = encode(dfa.sample_of(given[:150], given[150:]))
    decoded = [tuple(alphabet[s] for s in strings.spelt(i)) for i in range(strings.size)]
    assert decoded == sorted(set(drawn))
    assert strings.accepted.tolist() == [Counter(drawn[:150])[string] for string in decoded]
    assert strings.rejected.tolist() == [Counter(drawn[150:])[string] for string in decoded]
