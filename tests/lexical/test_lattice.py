import random

import numpy as np
import pytest

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, pack
from evogram.chart.scoring import parses
from evogram.lexical.invariants import balanced_stretches
from evogram.lexical.lattice import LatticeBuilder
from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar


@pytest.mark.parametrize("lexer", [Lexer(), Lexer(free=" ", whole_words=True)])
@pytest.mark.parametrize("seed", range(10))
def test_the_chart_and_the_grammar_mean_the_same_language(lexer, seed):
    rng, lexicon = random.Random(seed), Lexicon(["ab + 10", "a b+1"], lexer)
    symbols = [lexicon.literal(text) for text in ("ab", "a", "+", "1")]
    symbols += [START, *rng.sample(range(FIRST_CLASS, FIRST_CLASS + len(lexicon.classes)), 3)]
    bodies = [rng.choices(symbols, k=rng.randint(1, 3)) for _ in range(4)] + [symbols[:1]]
    rules = tuple(
        PlainRule(START, tuple((symbol, 0, 0.5 * (rng.random() < 0.3)) for symbol in body))
        for body in bodies
    )
    grammar, builder = to_grammar(rules, lexicon), LatticeBuilder(lexicon)
    texts = ["".join(rng.choices("aab+10 ", k=rng.randint(1, 5))) for _ in range(300)]
    texts += grammar.sample(30, seed, max_length=6)
    exact, natural = (
        np.array([builder.add(text, valid) for text in texts]) for valid in (False, True)
    )
    accepted = np.array([grammar.accepts(text) for text in texts])
    assert (parses(pack(rules), builder.lattice(), exact) == accepted).all()
    assert not (parses(pack(rules), builder.lattice(), natural) & ~accepted).any()


def test_stretches_keep_the_count_that_every_sentence_keeps():
    sentences = [
        list(text) for text in ("abba", "aabb", "babaab", "bbaaab", "ab", "ba", "abab", "baba")
    ]
    found = {"".join(sentences[n][start:end]) for n, start, end in balanced_stretches(sentences)}
    assert {"ab", "ba", "bbaa"} <= found
    assert all(text.count("a") == text.count("b") for text in found)
    assert not list(balanced_stretches([*sentences, list("aab")]))
