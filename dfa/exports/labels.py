"""The labels of edges, as people see them."""

from collections.abc import Mapping

from evogram.dfa.automaton import Automaton
from evogram.dfa.mealy import MealyMachine
from evogram.grammar.regex import quoted


def grouped_labels(row: Mapping[str, int], shares: Mapping[str, str] = {}) -> dict[int, str]:
    """For each destination, its symbols. Those that could be misread are quoted."""
    symbols: dict[int, list[str]] = {}
    for symbol, to in row.items():
        plain = symbol.isalnum() or (symbol.isprintable() and not set(symbol) & set(' ,;"\\'))
        shown = symbol if plain else quoted(symbol)
        symbols.setdefault(to, []).append(f"{shown} {shares[symbol]}" if shares else shown)
    return {to: ", ".join(group) for to, group in symbols.items()}


def percentages(automaton: Automaton, state: int) -> dict[str, str]:
    """The probability of each of a state's choices; none if the automaton has no counts.

    Nor for a Mealy machine, whose inputs are chosen by whoever drives it.
    """
    shown = automaton.counts and not isinstance(automaton, MealyMachine)
    choices = automaton.choices(state) if shown else {}
    total = sum(choices.values())
    return {choice: _percentage(100 * weight / total) for choice, weight in choices.items()}


def _percentage(value: float) -> str:
    return f"{value:.0f}%" if value >= 10 else f"{value:.2g}%"
