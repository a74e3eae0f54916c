"""The automaton that users get. It needs neither numba nor numpy."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evogram.errors import EvogramError, InputError
from evogram.files import PathLike, read_text, source_name, write_atomically

if TYPE_CHECKING:
    from evogram.grammar import Grammar

FORMAT = "evogram-automaton"
VERSION = 1
FORMATS = ("json", "dot", "svg", "regex", "complete", "complete-dot")
"""Its own. It also exports to each format of its grammar."""
STOP_WEIGHT = 0.5
"""Of ending a generated string at an accepting state, where each transition has weight 1."""


@dataclass(frozen=True)
class Automaton:
    """A deterministic automaton. State 0 is the start, and a missing transition rejects."""

    alphabet: tuple[str, ...]
    transitions: tuple[Mapping[str, int], ...]
    """For each state, the state that each symbol leads to."""
    accepting: frozenset[int]
    words: bool = True
    """Whether a text's symbols are its words, or its characters."""

    def accepts(self, symbols: Iterable[str]) -> bool:
        """Takes a sequence of symbols; a `str` is the sequence of its characters."""
        state, transitions = 0, self.transitions
        try:
            for symbol in symbols:
                state = transitions[state][symbol]
        except KeyError:
            return False
        return state in self.accepting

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
            if state in self.accepting:
                rules.append(Rule(names[state], (), STOP_WEIGHT))
            for symbol, to in row.items():
                body = Item(Literal(symbol)), Item(Nonterminal(names[to]))
                rules.append(Rule(names[state], body))
        return Grammar(tuple(rules), self.words)

    def sample(self, count: int, seed: int = 0, max_length: int | None = None) -> list[str]:
        """Accepted texts, from random walks."""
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
        """One state a line, so that two files can be compared."""
        head = {"format": FORMAT, "version": VERSION, "words": self.words}
        fields = head | {"alphabet": self.alphabet, "accepting": sorted(self.accepting)}
        lines = "".join(f' "{key}": {json.dumps(value)},\n' for key, value in fields.items())
        rows = ",\n  ".join(map(json.dumps, self.transitions))
        return f'{{\n{lines} "transitions": [\n  {rows}\n ]\n}}\n'

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Automaton:
        return cls.from_json(read_text(path), source_name(path))

    @classmethod
    def from_json(cls, text: str, source: str = "automaton") -> Automaton:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None)
            raise InputError(source, line, "not a whole JSON file") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(source, None, "not an automaton saved by evogram")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            cause = f"an automaton in format {data['version']}, from a newer evogram"
            raise InputError(source, None, f"{cause}; upgrade to read it")
        if damage := _damage(data):
            raise InputError(source, None, f"a damaged automaton: {damage}")
        rows, accepting = tuple(data["transitions"]), frozenset(data["accepting"])
        return cls(tuple(data["alphabet"]), rows, accepting, data["words"])


def _damage(data: dict[str, Any]) -> str | None:
    kinds = {
        "version": int,
        "words": bool,
        "alphabet": list,
        "accepting": list,
        "transitions": list,
    }
    for key, kind in kinds.items():
        if type(data.get(key)) is not kind:
            return f"'{key}' is missing or of the wrong type"
    rows, alphabet = data["transitions"], data["alphabet"]
    if not all(_is_symbol(symbol, data["words"]) for symbol in alphabet):
        return f"a symbol is not one {'word' if data['words'] else 'character'}"
    symbols = set(alphabet)
    if not rows or not all(isinstance(row, dict) and row.keys() <= symbols for row in rows):
        return "each state's transitions must map symbols of the alphabet to states"
    named = [*data["accepting"], *(to for row in rows for to in row.values())]
    if not all(type(state) is int and 0 <= state < len(rows) for state in named):
        return "it names a state that it does not have"
    return None


def _is_symbol(symbol: object, words: bool) -> bool:
    if not isinstance(symbol, str) or any("\ud800" <= char <= "\udfff" for char in symbol):
        return False
    return symbol.split() == [symbol] if words else len(symbol) == 1
