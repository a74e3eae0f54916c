import pytest

from evogram.corpus import Corpus, Example
from evogram.evolve.search import Evolution
from evogram.evolve.settings import Settings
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
