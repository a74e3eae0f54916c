"""What each compiled mutation does. Capitals are nonterminals, and S is the start."""

from dataclasses import replace
from functools import reduce
from math import factorial, log2
from operator import and_

import numpy as np
import pytest

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, START, PlainRule
from evogram.corpus import Corpus, Example
from evogram.evolve.annealing.climb import KICK
from evogram.evolve.annealing.mutation import KIND, KINDS
from evogram.evolve.annealing.repair import AMENDING, IN_PLACE
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import TrainingSet
from evogram.grammar.matching import bits_of
from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar

EDITS = {
    "align_siblings": ("S: a b d | a c d", "S: a A d; A: b | c"),
    "align_contexts": ("S: a b | A A; A: d a c", "S: a B | A A; A: d a B; B: b | c"),
    "merge_any": ("S: A A d B; A: a | b; B: c | e", "S: A A d A; A: a | b | c | e"),
    "make_list": ("S: a b a", "S: a A*; A: b a"),
    "loosen": ("S: a b", "S: a b+"),
    "recurse": ("S: a c b", "S: a S b | c"),
    "widen": ("S: A A | d a; A: a | b", "S: A A | d A; A: a | b"),
    "name_repeat": ("S: a b c | d a b", "S: A c | d A; A: a b"),
    "reuse": ("S: A A | d a b; A: a b", "S: A A | d A; A: a b"),
    "lift": ("S: ( a ) | d ( b c )", "S: ( A ) | d ( A ); A: a | b c"),
    "absorb": ("S: A d | e A d; A: a | b", "S: A | e A; A: a d | b d"),
    "expel": ("S: A c | e A; A: a d | b d", "S: A d c | e A d; A: a | b"),
    "move_rule": ("S: A A | d; A: a | b | c", "S: A A | d | c; A: a | b"),
    "stratify": ("S: S f S | a | b", "S: S f A | A; A: a | b"),
    "swap_levels": (
        "S: A B*; B: b A; A: D C?; C: c D; D: d | e",
        "S: A C?; C: c A; A: D B*; B: b D; D: d | e",
    ),
    "delete_rule": ("S: a | b | c", "S: a | c"),
    "delete_span": ("S: a b c d", "S: a d"),
    "change_symbol": ("S: A A | d e f; A: a | b", "S: A A | d A; A: a | b"),
    "tighten": ("S: a b?", "S: a | a b"),
    "unfold": ("S: A d A; A: a | b", "S: a d a | b d b"),
    "narrow": ("S: A d A; A: a | b", "S: a d A; A: a | b"),
    "split": ("S: A d A; A: a | b", "S: A d B; A: a | b; B: a | b"),
    "split_deeply": (
        "S: A d A; A: B f | e; B: a | b",
        "S: A d C; A: B f | e; B: a | b; C: D f | e; D: a | b",
    ),
    "single_out": ("S: A d; A: a | b", "S: A d | a d; A: a | b"),
    "rank_operator": (
        "S: d A; A: A B a | a; B: b | c | f",
        "S: d A C*; A: A B a | a; B: b | c; C: f A",
    ),
}
LEXICAL = {"classify", "reclassify", "make_keyword", "enumerate_class"}


def climber_for(texts, written, lexer=None, noise=0):
    lexicon = Lexicon(texts, lexer)
    training = TrainingSet(Corpus("", "words", tuple(map(Example, texts))), lexicon, noise, 0)
    rules = read(written, lexicon)
    return Climber(training.batch(), rules, 0, np.zeros(1, np.int64)), lexicon


def read(written, lexicon):
    """`<7>` is the first token class that has 7."""

    def slot(word):
        name = word.rstrip("?+*")
        if name.isupper():
            symbol = START + "SABCD".index(name)
        elif name.startswith("<"):
            classes = lexicon.matcher.whole(name[1:-1])
            symbol = FIRST_CLASS + (classes & -classes).bit_length() - 1
        else:
            symbol = lexicon.literal(name)
        return symbol, 0.5 * (word[-1] in "?*"), 0.5 * (word[-1] in "+*")

    return tuple(
        PlainRule(slot(head)[0], tuple(map(slot, body.split())))
        for head, bodies in (part.split(": ") for part in written.split("; "))
        for body in bodies.split(" | ")
    )


def unnamed(rules, symbol=START, depth=4):
    """The same for grammars that differ only in their names, and in the order of their rules."""
    if symbol >= FIRST_CLASS or not depth:
        return symbol if symbol >= FIRST_CLASS else None
    bodies = (rule.body for rule in rules if rule.head == symbol)
    return frozenset(
        tuple((unnamed(rules, s, depth - 1), skip > 0, again > 0) for s, skip, again in body)
        for body in bodies
    )


def form(rules):
    used = {START} | {symbol for rule in rules for symbol, _, _ in rule.body}
    return unnamed(rules), len({rule.head for rule in rules} & used)


def only(climber, name):
    climber.favour(np.eye(KINDS)[getattr(KIND, name)])


def test_every_mutation_has_a_test():
    assert {*EDITS, *LEXICAL, "rescue"} == set(KIND._fields)


@pytest.mark.parametrize("name", EDITS)
def test_a_mutation_makes_its_edit(name):
    before, after = EDITS[name]
    climber, lexicon = climber_for(["( a b c d e f )"], before)
    start, wanted = climber.rules, form(read(after, lexicon))
    only(climber, name)

    def mutant():
        climber.rules = start
        climber.disturb(KICK, 1)
        return form(climber.rules)

    assert form(start) != wanted
    assert any(mutant() == wanted for _ in range(1000))


@pytest.mark.parametrize(
    ("rare", "after"),
    [
        ("a b c x y d e f", "S: a b c A? d e f; A: x y"),
        ("a b x d e f", "S: a b A d e f; A: c | x"),
        ("a b c d e y f", "S: a b c d e y? f"),
    ],
)
def test_a_repair_amends_the_rule_that_nearly_fits(rare, after):
    climber, lexicon = climber_for(["a b c d e f"] * 5 + [rare], "S: a b c d e f")
    climber.rules = (climber.rules[0]._replace(uses=5),)
    climber.admit([IN_PLACE | AMENDING])
    assert form(climber.rules) == form(read(after, lexicon))
    assert [rule.uses for rule in climber.rules if rule.head == START] == [6]


def test_a_repair_does_not_amend_the_users_rule():
    climber, _ = climber_for(["a b c d e f", "a b c x d e f"], "S: a b c d e f")
    (given,) = climber.rules = (climber.rules[0]._replace(uses=5, pinned=True),)
    climber.admit([IN_PLACE | AMENDING])
    assert given.body in [rule.body for rule in climber.rules] and len(climber.rules) > 1


def improved_by(name, texts, written, lexer=None):
    climber, lexicon = climber_for(texts, written, lexer)
    climber.admit([IN_PLACE])
    before = to_grammar(climber.rules, lexicon)
    only(climber, name)
    climber.climb(300_000, 0.1)
    return before, to_grammar(climber.rules, lexicon), climber.rules


def test_classify_swaps_rare_literals_for_their_class():
    numbers = [str(n) for n in range(101, 999, 37)]
    before, after, _ = improved_by("classify", numbers, f"S: {' | '.join(numbers)}", Lexer())
    assert after.accepts("555") and not before.accepts("555")


def test_reclassify_swaps_a_class_for_one_that_fits_better():
    numbers = [str(n) for n in range(101, 999, 7)]
    climber, lexicon = climber_for(numbers, "S: <101>", Lexer())
    only(climber, "reclassify")

    def outcome(index):
        climber.rules = (PlainRule(START, ((FIRST_CLASS + index, 0.0, 0.0),)),)
        climber.show(climber.batch.valid, 1.0)
        climber.admit([IN_PLACE])
        before = climber.bits
        climber.climb(300_000, 0.1)
        return before, climber.bits

    fitting = reduce(and_, map(lexicon.matcher.whole, numbers))
    worst, after = max(map(outcome, bits_of(fitting)))
    assert after < worst - 10


@pytest.mark.parametrize("name", ["make_keyword", "enumerate_class"])
def test_a_class_gives_way_to_the_few_words_that_it_matches(name):
    _, after, rules = improved_by(name, ["left", "right"] * 30, "S: <left>", Lexer())
    assert after.accepts("left") and after.accepts("right")
    assert any(symbol >= FIRST_LITERAL for rule in rules for symbol, _, _ in rule.body)


def test_rescue_repairs_the_grammar_for_sentences_that_were_set_aside():
    climber, lexicon = climber_for(["a b"] * 50 + ["a c"] * 20, "S: a b", noise=0.4)
    climber.show(climber.batch.valid, 1.0, excuse=True)
    climber.admit([IN_PLACE])
    assert not to_grammar(climber.rules, lexicon).accepts("a c")
    only(climber, "rescue")
    climber.climb(300_000, 0.1)
    assert to_grammar(climber.rules, lexicon).accepts("a c")


def test_the_description_length_of_a_worked_example():
    """Three of `a b`, and `a a c b`, by `S: a+ A; A: b | c b`."""
    climber, _ = climber_for(["a b"] * 3 + ["a a c b"], "S: a+ A; A: b | c b")
    climber = Climber(replace(climber.batch, prior_weight=0.5), climber.rules, 0, np.zeros(1, int))
    climber.admit([IN_PLACE])
    rules, heads, first_uses, plus = 3 * 4.5, 2 * 4, 3 * 2, 3.5
    reference, second_b = log2(2 + 1) + 2, log2(3 + 1) + 4
    spelling = 3 * log2(3 + 1)
    grammar = 0.5 * (rules + heads + first_uses + plus + reference + second_b) + spelling
    # Laplace's rule: A takes its rules 3 and 1 times, and `a+` stops 4 times and goes on once.
    choices = log2(factorial(5) / factorial(3)) + log2(factorial(6) / factorial(4))
    assert climber.bits == pytest.approx(grammar + choices)


def test_a_list_of_random_sentences_is_longer_than_a_rule_for_any_words():
    rng, words = np.random.default_rng(0), "abcdefghijklmnopqrst"
    texts = [" ".join(rng.choice(list(words), 40)) for _ in range(30)]

    def bits(written):
        climber, _ = climber_for(texts, written)
        climber = Climber(
            replace(climber.batch, prior_weight=0.75), climber.rules, 0, np.zeros(1, int)
        )
        climber.admit([IN_PLACE])
        return climber.bits

    assert bits(f"S: {' | '.join(texts)}") > bits(f"S: A+; A: {' | '.join(words)}")
