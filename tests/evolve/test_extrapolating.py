import pytest

from evogram.chart.packed import FIRST_CLASS, START, PlainRule
from evogram.corpus.classes import NATURAL
from evogram.corpus.lexer import Lexer
from evogram.corpus.lexicon import Lexicon
from evogram.corpus.numbering import to_grammar
from evogram.evolve.extrapolating import extrapolate

FEW, MANY = 4, 400


def extrapolated(uses, *rules):
    """A rule is its head and its slots: `#` is an integer, `T` the second head, `+` repeats."""
    lexicon = Lexicon(["1.5"], Lexer())
    integer = FIRST_CLASS + [one.pattern for one in lexicon.classes].index(NATURAL)
    symbols = {"#": integer, "T": START + 1}

    def slot(text):
        symbol = symbols.get(text[0]) or lexicon.literal(text[0])
        return symbol, 0.5 * ("?" in text), 0.5 * ("+" in text)

    plain = (PlainRule(head, tuple(map(slot, body.split())), uses) for head, body in rules)
    return to_grammar(extrapolate(tuple(plain), lexicon), lexicon)


@pytest.mark.parametrize("uses", [FEW, MANY])
@pytest.mark.parametrize(
    ("rules", "unseen"),
    [
        ([(START, "< a k? > < a >"), (START, "< b k > < b >")], "<b><b>"),
        ([(START, "< a k+ > < a >"), (START, "< b k > < b >")], "<bkk><b>"),
        ([(START, "[ x T+ ]"), (START + 1, ", x")], "[x]"),
        ([(START, "[ T+ x ]"), (START + 1, "x ,")], "[x]"),
        ([(START, "# . #")], "1.05"),
    ],
)
def test_only_a_gap_that_chance_explains_is_filled(rules, unseen, uses):
    assert extrapolated(uses, *rules).accepts(unseen) == (uses == FEW)


def test_a_list_without_separators_stays_non_empty():
    assert not extrapolated(FEW, (START, "[ T+ ]"), (START + 1, "x ;")).accepts("[]")
