import pytest

from evogram.chart.packed import FIRST_CLASS, START, PlainRule
from evogram.corpus import Corpus, Example
from evogram.evolve import default
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.search import Evolution
from evogram.evolve.settings import Settings
from evogram.lexical.classes import DIGITS, NATURAL
from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar
from evogram.oracle.cache import CachedOracle


@pytest.fixture(scope="session")
def evolution():
    """Builds a search on texts, or on a corpus."""

    def build(
        texts,
        invalid=(),
        tokens="words",
        oracle=None,
        start=None,
        stop=None,
        checkpoint=None,
        **settings,
    ):
        if not isinstance(texts, Corpus):
            labelled = [(text, True) for text in texts] + [(text, False) for text in invalid]
            examples = (Example(*pair, "test", line) for line, pair in enumerate(labelled, 1))
            texts = Corpus("test", tokens, tuple(examples))
        cached = oracle and CachedOracle(oracle)
        return Evolution(
            texts,
            Settings(**settings),
            oracle=cached,
            start=start,
            stop=stop,
            checkpoint=checkpoint,
        )

    return build


@pytest.fixture(scope="session")
def evolve(evolution):
    """Runs a search to its end, and gives the outcome."""

    def run(*arguments, **keywords):
        search = evolution(*arguments, **keywords)
        list(search)
        return search.outcome()

    return run


@pytest.fixture
def small(monkeypatch):
    """A corpus on which a population forms at once, and climbs so short that its members differ."""
    monkeypatch.setattr(default, "BUDGET", 60_000)
    monkeypatch.setattr(default, "FULL_LENGTH_FROM", 0)
    texts = ["c", "d e", "a c b", "a d e b", "c f c", "a a c b b", "e f d e"]
    return Corpus("small", "words", tuple(map(Example, texts * 4)))


@pytest.fixture(scope="session")
def finish():
    """Applies a finishing step to rules for raw texts, and gives the grammar.

    A rule is its head and its slots. `#` is an integer, `%` any digits and `@` a letter; `S`, `T`
    and `U` are the heads; `?` and `+` may follow.
    """

    def apply(step, texts, *rules, uses=9):
        lexicon = Lexicon(texts, Lexer())
        training = TrainingSet(Corpus("", "text", tuple(map(Example, texts))), lexicon, 0, 0)
        patterns = [one.pattern for one in lexicon.classes]

        def symbol(character):
            if character in "STU":
                return START + "STU".index(character)
            if character in "#%":
                return FIRST_CLASS + patterns.index(NATURAL if character == "#" else DIGITS)
            return lexicon.symbol("a") if character == "@" else lexicon.literal(character)

        def rule(head, _, *body):
            slots = ((symbol(s[0]), 0.5 * ("?" in s), 0.5 * ("+" in s[1:])) for s in body)
            return PlainRule(symbol(head), tuple(slots), uses)

        return to_grammar(step(tuple(rule(*text.split()) for text in rules), training), lexicon)

    return apply
