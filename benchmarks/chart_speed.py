"""Sentences a second: the compiled chart beside Lark's Earley parser, on the bundled corpora."""

import time

import numpy as np
from lark import Lark

from evogram import read_corpus
from evogram.chart.layout import new_chart
from evogram.chart.packed import pack
from evogram.chart.scoring import score
from evogram.corpus import bundled_corpora
from evogram.grammar import read_lark
from evogram.lexical.lattice import LatticeBuilder
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import Beginning

REPEATS = 200


def measure(name: str) -> tuple[float, float]:
    texts = [example.text for example in read_corpus(name).examples if example.valid]
    reference = read_lark(bundled_corpora()[name].reference, words=True)
    beginning = Beginning.of(reference)
    lexicon = Lexicon(texts, None, given=beginning.terminals)
    grammar, builder = pack(beginning.numbered(lexicon)), LatticeBuilder(lexicon)
    sentences = np.array([builder.add(text, True) for text in texts])
    lattice = builder.lattice()
    chart = new_chart(lattice, len(grammar.slots))
    assert score(grammar, lattice, sentences, chart=chart).fitness == 0
    began = time.perf_counter()
    for _ in range(REPEATS):
        score(grammar, lattice, sentences, chart=chart)
    ours = REPEATS * len(texts) / (time.perf_counter() - began)
    earley, began = Lark(reference.export("lark")), time.perf_counter()
    for text in texts:
        earley.parse(text)
    return ours, len(texts) / (time.perf_counter() - began)


if __name__ == "__main__":
    print(f"{'corpus':12}{'chart':>12}{'Lark':>8}{'ratio':>8}")
    for name in ("english", "arithmetic", "brackets", "logic", "types"):
        ours, theirs = measure(name)
        print(f"{name:12}{ours:12,.0f}{theirs:8,.0f}{ours / theirs:8,.0f}")
