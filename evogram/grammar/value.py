"""The `Grammar` value. What its methods need is built on first use and kept."""

import random
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import inf
from typing import TYPE_CHECKING

from evogram.errors import EvogramError
from evogram.files import PathLike, read_text, source_name, write_atomically
from evogram.grammar import exports, storage
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import alphabet_of, pruned
from evogram.grammar.coverage import cover
from evogram.grammar.exports import indented
from evogram.grammar.indentation import MARKS, Indentation, Marked
from evogram.grammar.matching import bits_of
from evogram.grammar.mutation import Mutator, Texts
from evogram.grammar.notation import printed
from evogram.grammar.parsing.chart import Chart
from evogram.grammar.parsing.reading import Reader, Watched, reader_for
from evogram.grammar.parsing.rejection import Rejection
from evogram.grammar.parsing.tokens import Lexicon
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.parsing.weights import Weights
from evogram.grammar.patterns import SURROGATES
from evogram.grammar.regex import quoted
from evogram.grammar.renaming import renamed
from evogram.grammar.rules import Gaps, Literal, Rule, Terminal
from evogram.grammar.sampling import USUAL_LIMIT, Sampler
from evogram.grammar.tidy import tidied
from evogram.limits import MAX_INPUT_LENGTH
from evogram.memory import collector_paused

if TYPE_CHECKING:
    from lark import Token, Tree


@dataclass(frozen=True)
class Grammar:
    """A probabilistic context-free grammar. The first rule's head is the start symbol.

    With `words`, a text is split at whitespace and each terminal matches one word. Otherwise
    terminals match characters, with nothing between them unless there are `gaps`.
    """

    rules: tuple[Rule, ...]
    words: bool
    gaps: Gaps | None = None
    indentation: Indentation | None = None
    lengths: tuple[int, ...] = ()
    """Numbers of tokens. If there are any, each sample is about as long as one of them."""
    characters: str = ""
    """Those of its examples beyond ASCII. An export that must cut a huge class keeps them."""

    def accepts(self, text: str) -> bool:
        return self._reader.read(self._marked(text).text) is None

    def accepts_in_time(self, text: str, is_over: Callable[[], bool]) -> bool | None:
        """None if that comes first, as it may: an ambiguous grammar takes cubic time."""
        watched = Watched(self._marked(text).text)
        watched.is_over = is_over
        try:
            return self._reader.read(watched) is None
        except TimeoutError:
            return None

    def rejection(self, text: str) -> Rejection | None:
        """Where parsing stops and what was expected there; None if the text is accepted."""
        marked = self._marked(text)
        if (stop := self._reader.read(marked.text)) is None:
            return None
        plain = self._trie.plain
        terminals = [plain.terminals[i] for i in bits_of(stop.expected & ~plain.end)]
        expected = sorted({self._shown(terminal) for terminal in terminals})
        ending = ["end of input"] if stop.expected & plain.end else []
        return Rejection(text, min(marked.original(stop.offset), len(text)), (*ending, *expected))

    @collector_paused()
    def parse(self, text: str, partial: bool = False) -> Tree[Token]:
        """The most probable derivation, with one leaf for each token.

        A text that is not accepted raises `Rejection` or, with `partial`, gives the fewest
        fragments that cover it, under a root named `fragments`.
        """
        from evogram.grammar.parsing.trees import (  # imports Lark, which is slow
            best_tree,
            cover_tree,
            unmarked,
        )

        rejection = self.rejection(text)
        if rejection and not partial:
            raise rejection
        marked = self._marked(text)
        tree = (cover_tree if rejection else best_tree)(
            self._best, self._lexicon.lattice(marked.text)
        )
        return unmarked(tree, marked, text) if self.indentation else tree

    def bits(self, text: str) -> float:
        """Minus log2 of the text's probability, summed over its derivations; inf if rejected.

        Gaps are free. In a token class, the characters allowed at each point are equally likely.
        """
        if not self.accepts(text):
            return inf
        return Chart(self._total, self._lexicon.lattice(self._marked(text).text)).whole()[0]

    def sample(self, count: int = 1, seed: int = 0, max_length: int | None = None) -> list[str]:
        """Texts drawn by the rules' probabilities, each of at most `max_length` tokens."""
        return list(islice(self.samples(seed, max_length), count))

    def samples(self, seed: int = 0, max_length: int | None = None) -> Iterator[str]:
        """The same texts, without end."""
        if max_length is None and self.lengths:
            max_length = max(2 * max(self.lengths), USUAL_LIMIT)
        rng, slack = random.Random(seed), self._sampler.slack(max_length)
        while True:
            yield self._sampler.draw(rng, slack, rng.choice(self.lengths) if self.lengths else 0)

    def mutate(
        self, texts: Texts, count: int = 1, seed: int = 0, near_valid: bool = False
    ) -> list[str]:
        """Valid variants of the texts or, with `near_valid`, ones that are broken in one place.

        A text that does not parse is logged and skipped; if none does, that is an error.
        """
        return list(islice(self.mutants(texts, seed, near_valid), count))

    def mutants(self, texts: Texts, seed: int = 0, near_valid: bool = False) -> Iterator[str]:
        """The same variants, without end."""
        return self._mutator.mutants(texts, seed, near_valid)

    def cover(self, seed: int = 0, max_length: int | None = None) -> list[str]:
        """A few texts that between them use every rule that fits in `max_length` tokens."""
        return cover(self._sampler, random.Random(seed), max_length)

    def renamed(self, names: Mapping[str, str]) -> Grammar:
        """With new names for some rules and classes, which are given by their printed names."""
        return replace(self, rules=renamed(self.rules, names))

    @collector_paused()
    def export(self, format: str = "lark") -> str:
        """The grammar in one of `FORMATS`."""
        return exports.export(
            format, self.rules, self.words, self.gaps, self.indentation, self.characters
        )

    @collector_paused()
    def to_json(self) -> str:
        return storage.dumps(*self._fields)

    @classmethod
    @collector_paused()
    def from_json(cls, text: str, source: str = "the grammar") -> Grammar:
        return cls(*storage.loads(text, source))

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Grammar:
        return cls.from_json(read_text(path), source_name(path))

    @collector_paused()
    def __str__(self) -> str:
        if self.indentation and self.gaps:
            return indented.listed(self.rules, self.gaps, self.indentation)
        return printed(self.rules, self.words, self.gaps)

    def __reduce__(self) -> tuple[type[Grammar], tuple[object, ...]]:
        return Grammar, self._fields

    @property
    def _fields(self) -> storage.Fields:
        return self.rules, self.words, self.gaps, self.indentation, self.lengths, self.characters

    def _marked(self, text: str) -> Marked:
        text = _checked(text)
        return self.indentation.marked(text) if self.indentation else Marked(text, [])

    def _shown(self, terminal: Terminal) -> str:
        if not isinstance(terminal, Literal):
            return terminal.name
        return (self.indentation and MARKS.get(terminal.text)) or quoted(terminal.text)

    @cached_property
    @collector_paused()
    def _trie(self) -> Trie:
        return Trie(Plain(pruned(self.rules, alphabet_of(self.words))))

    @cached_property
    def _reader(self) -> Reader:
        return reader_for(self._trie, self.words, self.gaps)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._trie.plain.terminals, self.words, self.gaps)

    @cached_property
    def _mutator(self) -> Mutator:
        return Mutator(self._sampler, self.words, self.gaps, self.indentation, self.rejection)

    @cached_property
    def _best(self) -> Weights:
        return Weights(self._trie, summing=False)

    @cached_property
    def _total(self) -> Weights:
        return Weights(self._trie, summing=True)

    @cached_property
    @collector_paused()
    def _sampler(self) -> Sampler:
        rules = pruned(self.rules, alphabet_of(self.words) - SURROGATES)
        return Sampler(Plain(rules), self.words, self.gaps, bool(self.indentation))


@collector_paused()
def readable(
    grammar: Grammar, keep_names: Set[str] = frozenset(), keep_trees: bool = False
) -> Grammar:
    """The same language as a person would write it, with names that depend on content alone.

    Rules named in `keep_names` stay, under their names. With `keep_trees`, the live rules are only
    named and put in order, so parse trees and probabilities stay as they are. A grammar with
    `lengths` keeps the rules that others derive, as dropping them would change the mix in samples.
    """
    rules = pruned(grammar.rules, alphabet_of(grammar.words))
    touching = not grammar.words and grammar.gaps is None
    return replace(
        grammar, rules=tidied(rules, keep_names, keep_trees, touching, bool(grammar.lengths))
    )


def _checked(text: str) -> str:
    if len(text) > MAX_INPUT_LENGTH:
        raise EvogramError(
            f"an input of {len(text):,} characters is over the limit of {MAX_INPUT_LENGTH:,}"
        )
    return text
