import random
import re
import sys
from itertools import product

import pytest

from evogram.grammar.matching import Matcher
from evogram.grammar.patterns import (
    SPACE,
    Repeat,
    chars,
    chars_of,
    check_size,
    ending_with,
    exactly,
    partition,
    starting_with,
)
from evogram.grammar.regex import regex
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.sampling import spell

SOURCES = ["a", "(ab|a)*b?", "(a?b?){2,3}", "(a*|b)+c", "[^a]{2,}", "(a|bc){0,2}", r"(?i:A)\w"]
TEXTS = ["".join(letters) for size in range(1, 6) for letters in product("abc", repeat=size)]


def test_sets_of_characters_behave_as_sets():
    one, other = chars("a-f0-3_-"), chars_of("defxyz")
    assert set(one) == set("abcdef0123_-")
    assert set(one | other) == set(one) | set(other)
    assert set(one - other) == set(one) - set(other)
    assert set(one & other) == set("def")
    assert (len(one), "c" in one, "g" in one, "g" in ~one) == (12, True, False, True)
    assert {"".join(part) for part in partition([one, other])} == {"-0123_abc", "def", "xyz"}


def test_space_is_where_python_splits():
    assert list(SPACE) == list(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))


def test_the_matcher_finds_every_match_of_every_pattern():
    matcher = Matcher([read_regex(source)[0] for source in SOURCES])
    for text in TEXTS:
        masks = [
            (end, sum(1 << i for i, one in enumerate(SOURCES) if re.fullmatch(one, text[1:end])))
            for end in range(2, len(text) + 1)
        ]
        assert matcher.matches(text, 1) == [(end, mask) for end, mask in masks if mask]


@pytest.mark.parametrize("source", SOURCES)
def test_a_pattern_can_be_cut_down_by_its_first_and_last_character(source):
    pattern = ending_with(starting_with(read_regex(source)[0], chars("ab")), chars("ac"))
    expected = [t for t in TEXTS if re.fullmatch(source, t) and t[0] in "ab" and t[-1] in "ac"]
    assert [text for text in TEXTS if re.fullmatch(regex(pattern), text)] == expected


@pytest.mark.parametrize("source", [*SOURCES, '[^"]*'])
def test_spelling_gives_short_strings_of_the_pattern_mostly_in_ascii(source):
    rng, pattern = random.Random(0), read_regex(source)[0]
    texts = [spell(pattern, rng) for _ in range(500)]
    assert all(text and re.fullmatch(source, text) for text in texts)
    assert len("".join(texts).encode()) < 5000  # encoding fails on a surrogate
    assert sum(text.isascii() and text.isprintable() for text in texts) > 400


def test_a_pattern_that_is_huge_when_written_out_is_refused():
    with pytest.raises(ValueError, match="limit"):
        check_size(Repeat(Repeat(exactly("ab"), 1000, 1000), 1000, 1000))
