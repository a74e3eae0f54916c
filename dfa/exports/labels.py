"""The labels of edges, as people see them."""

from __future__ import annotations

from collections.abc import Mapping

from evogram.grammar.regex import quoted


def grouped_labels(row: Mapping[str, int]) -> dict[int, str]:
    """For each destination, its symbols. Those that could be misread are quoted."""
    symbols: dict[int, list[str]] = {}
    for symbol, to in row.items():
        plain = symbol.isalnum() or (symbol.isprintable() and not set(symbol) & set(' ,;"\\'))
        symbols.setdefault(to, []).append(symbol if plain else quoted(symbol))
    return {to: ", ".join(group) for to, group in symbols.items()}
