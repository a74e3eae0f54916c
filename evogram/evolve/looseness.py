"""Tells when a corpus has no small, exact grammar, from what evolution has made of it."""

import random
from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np

from evogram.chart.packed import Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.dataset import TrainingSet
from evogram.lexical.lattice import LatticeBuilder

LEAST_WORDS = 1000
LOOSE, JUMBLES, SHORTEST, LONGEST = 0.6, 100, 4, 20  # a share of so many texts, of such lengths
BLOATED = 200  # rules of several symbols
ORDERLY = 0.03  # of a word's bits, saved by knowing the word before it
PRIOR = 16  # uses of a word, after which what followed it weighs as much as all words do


def needs_chain(rules: Rules, training: TrainingSet) -> bool:
    """Word order matters, yet the best grammar ignores it or only lists what it has seen."""
    sentences = [training.builder.tokens[s] for s in training.valid]
    if sum(map(len, sentences)) < LEAST_WORDS or not _is_orderly(sentences):
        return False
    return sum(len(rule.body) > 1 for rule in rules) > BLOATED or is_loose(rules, training)


def is_loose(rules: Rules, training: TrainingSet) -> bool:
    """Whether most jumbles of words pass. Shuffled sentences would pass a language that counts."""
    rng, builder = random.Random(0), LatticeBuilder(training.lexicon)
    joiner = "" if training.lexicon.lexer else " "
    texts = [
        training.texts[s].split() if joiner else training.builder.tokens[s] for s in training.valid
    ]
    words = [word for text in texts for word in text]
    for text in rng.choices(texts, k=JUMBLES):
        length = min(max(len(text), SHORTEST), LONGEST)
        builder.add(joiner.join(rng.choices(words, k=length)), valid=False)
    return bool(parses(pack(rules), builder.lattice(), np.arange(JUMBLES)).mean() > LOOSE)


def _is_orderly(sentences: list[list[str]]) -> bool:
    """Codes each word by the counts so far: of all words, and of those after the same word."""
    pairs = [pair for words in sentences for pair in pairwise(["", *words, ""])]
    random.Random(0).shuffle(pairs)
    vocabulary, alone, after = len(dict(pairs)), 0.0, 0.0
    words: Counter[str] = Counter()
    firsts: Counter[str] = Counter()
    seen: Counter[tuple[str, str]] = Counter()
    for count, (first, word) in enumerate(pairs):
        chance = (words[word] + 1) / (count + vocabulary)
        alone -= log2(chance)
        after -= log2((seen[first, word] + PRIOR * chance) / (firsts[first] + PRIOR))
        words[word] += 1
        firsts[first] += 1
        seen[first, word] += 1
    return after < (1 - ORDERLY) * alone
