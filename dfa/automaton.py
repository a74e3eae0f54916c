"""The automaton that users get. It needs neither numba nor numpy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from evogram.dfa import storage
from evogram.dfa.smoothing import END, Choices, Smoothed
from evogram.errors import EvogramError
from evogram.files import PathLike, read_text, source_name, write_atomically

if TYPE_CHECKING:
    from evogram.grammar import Grammar

FORMATS = ("json", "dot", "svg", "regex", "complete", "complete-dot")
"""Its own. It also exports to each format of its grammar."""
STOP_WEIGHT = 0.5
"""Without counts: of ending at an accepting state, where each transition has weight 1."""
UNUSED_WEIGHT = 0.5
"""Stands in for a count of 0, since the choice is in the language all the same."""


@dataclass(frozen=True)
class Automaton:
    """A deterministic automaton. State 0 is the start, and a missing transition rejects.

    Two are equal whatever their counts.
    """

    alphabet: tuple[str, ...]
    transitions: tuple[Mapping[str, int], ...]
    """For each state, the state that each symbol leads to."""
    accepting: frozenset[int]
    words: bool = True
    """Whether a text's symbols are its words, or its characters."""
    counts: tuple[Mapping[str, int], ...] = field(default=(), compare=False, repr=False)
    stops: tuple[int, ...] = field(default=(), compare=False, repr=False)
    """For each state, how often valid training strings took each transition, and ended there."""

    def symbols(self, text: str) -> Sequence[str]:
        return text.split() if self.words else text

    def accepts(self, symbols: Iterable[str]) -> bool:
        """Takes a sequence of symbols; a `str` is the sequence of its characters."""
        state, transitions = 0, self.transitions
        try:
            for symbol in symbols:
                state = transitions[state][symbol]
        except KeyError:
            return False
        return state in self.accepting

    def rejects_at(self, symbols: Sequence[str]) -> int | None:
        """The index of the first symbol without a transition, or the length if it may not end."""
        state = 0
        for at, symbol in enumerate(symbols):
            if symbol not in self.transitions[state]:
                return at
            state = self.transitions[state][symbol]
        return None if state in self.accepting else len(symbols)

    def surprise(self, symbols: Iterable[str]) -> float:
        """Minus log2 of the string's probability. That is smoothed, so this is always finite."""
        return sum(self._smoothed.steps(symbols))

    def surprises(self, symbols: Iterable[str]) -> list[float]:
        """The parts of `surprise`: one for each symbol, and last, one for ending."""
        return self._smoothed.steps(symbols)

    def perplexity(self, strings: Iterable[Iterable[str]]) -> float:
        """Two to the mean bits of a step, where ending is a step too."""
        bits, steps = 0.0, 0
        for parts in map(self.surprises, strings):
            bits, steps = bits + sum(parts), steps + len(parts)
        if not steps:
            raise EvogramError("perplexity needs at least one string")
        return float(2 ** (bits / steps))

    def choices(self, state: int) -> Choices:
        """The weight of each of a state's symbols and, if it accepts, of `END`."""
        counts = self.counts[state] if self.counts else dict.fromkeys(self.transitions[state], 1)
        stops = self.stops[state] if self.counts else STOP_WEIGHT
        ending = {END: stops} if state in self.accepting else {}
        return {choice: count or UNUSED_WEIGHT for choice, count in {**ending, **counts}.items()}

    @cached_property
    def _smoothed(self) -> Smoothed:
        return Smoothed(self.transitions, [self.choices(state) for state in range(len(self))])

    def __len__(self) -> int:
        """The number of states. A learned automaton has no rejecting sink."""
        return len(self.transitions)

    def __hash__(self) -> int:
        return hash((self.alphabet, len(self), self.accepting))

    def __str__(self) -> str:
        """A line for each state; a star marks those that accept."""
        from evogram.dfa.exports.labels import grouped_labels

        return "\n".join(
            f"{'*' if state in self.accepting else ' '}{state}: "
            + "; ".join(f"{label} -> {to}" for to, label in grouped_labels(row).items())
            for state, row in enumerate(self.transitions)
        )

    def edges(self) -> Iterator[tuple[int, str, int]]:
        for state, row in enumerate(self.transitions):
            for symbol, to in row.items():
                yield state, symbol, to

    def depths(self) -> list[int]:
        """The length of the shortest string that leads to each state; 0 if there is none."""
        depths, order = {0: 0}, [0]
        for state in order:
            for to in self.transitions[state].values():
                if to not in depths:
                    depths[to] = depths[state] + 1
                    order.append(to)
        return [depths.get(state, 0) for state in range(len(self))]

    def minimal(self) -> Automaton:
        """The smallest automaton of the same language. States that become one add their counts."""
        from evogram.dfa.engine.conversion import minimal

        return minimal(self)

    def complete(self) -> Automaton:
        """The same language with every transition present, by a last, rejecting state if needed."""
        if all(len(row) == len(self.alphabet) for row in self.transitions):
            return self
        rows = self.transitions if self.accepting else ()
        missing = dict.fromkeys(self.alphabet, len(rows))
        filled = tuple({**missing, **row} for row in (*rows, missing))
        return Automaton(self.alphabet, filled, self.accepting, self.words)

    def to_grammar(self) -> Grammar:
        """A right-linear grammar, with a rule name for each state."""
        from evogram.grammar import Grammar
        from evogram.grammar.rules import Item, Literal, Nonterminal, Rule

        names = ["start", *(f"q{state}" for state in range(1, len(self)))]
        rules = []
        for state, row in enumerate(self.transitions if self.accepting else ()):
            for choice, weight in self.choices(state).items():
                body: tuple[Item, ...] = ()
                if choice != END:
                    body = Item(Literal(choice)), Item(Nonterminal(names[row[choice]]))
                rules.append(Rule(names[state], body, float(weight)))
        return Grammar(tuple(rules), self.words)

    def sample(self, count: int, seed: int = 0, max_length: int | None = None) -> list[str]:
        """Accepted texts, from random walks that follow the counts."""
        return self.to_grammar().sample(count, seed, max_length)

    def export(self, format: str = "dot") -> str:
        from evogram import grammar
        from evogram.dfa.exports import dot, regex, svg

        match format.lower():
            case "json":
                return self.to_json()
            case "dot":
                return dot.write(self)
            case "svg":
                return svg.write(self)
            case "regex":
                return regex.write(self)
            case "complete":
                return self.complete().to_json()
            case "complete-dot":
                return dot.write(self.complete())
            case name if name in grammar.FORMATS:
                return self.to_grammar().export(name)
        known = ", ".join(dict.fromkeys(FORMATS + grammar.FORMATS))
        raise EvogramError(f"'{format}' is not an automaton format; choose from {known}")

    def to_json(self) -> str:
        return storage.dumps(self._stored())

    def _stored(self) -> dict[str, object]:
        head = {"words": self.words, "alphabet": self.alphabet, "accepting": sorted(self.accepting)}
        counted = {"stops": self.stops, "counts": self.counts} if self.counts else {}
        return {**head, "transitions": self.transitions, **counted}

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Automaton:
        return cls.from_json(read_text(path), source_name(path))

    @classmethod
    def from_json(cls, text: str, source: str = "automaton") -> Automaton:
        from evogram.dfa.mealy import MealyMachine

        data = storage.loads(text, source)
        rows, accepting = tuple(data["transitions"]), frozenset(data["accepting"])
        counts, stops = tuple(data.get("counts", ())), tuple(data.get("stops", ()))
        kind = MealyMachine if data.get("mealy") else Automaton
        return kind(tuple(data["alphabet"]), rows, accepting, data["words"], counts, stops)
