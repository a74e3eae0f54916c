"""NLTK's notation, for `CFG.fromstring` and `PCFG.fromstring`.

There are no empty rules, which NLTK's probabilistic parsers ignore, except for the empty text.
"""

from collections.abc import Sequence

from evogram.grammar.analysis.pruning import terminals_of
from evogram.grammar.exports.bnf import Bnf, over_characters
from evogram.grammar.exports.spelling import split_into_characters
from evogram.grammar.rules import BETWEEN_WORDS, Gaps, Literal, Nonterminal, Rule

_WORDS = "# Tokens are words: parse text.split()"
_CHARACTERS = r"# Tokens are characters: parse [{'\n': r'\n', '\r': r'\r'}.get(c, c) for c in text]"


def write(
    rules: Sequence[Rule], gaps: Gaps | None, wanted: str, probabilities: bool = False
) -> str:
    quotable = all(
        isinstance(terminal, Literal) and not {"'", '"'} <= set(terminal.text)
        for terminal in terminals_of(rules)
    )
    lines = [_WORDS]
    if gaps != BETWEEN_WORDS or not quotable:
        rules, lines = split_into_characters(over_characters(rules, gaps, wanted)), [_CHARACTERS]
    for head, bodies in Bnf(rules).without_empty_rules().items():
        for body, probability in bodies.items():
            odds = [f"[{_decimal(probability)}]"] if probabilities else []
            lines.append(" ".join([head, "->", *map(_symbol, body), *odds]))
    return "\n".join(lines) + "\n"


def write_with_probabilities(rules: Sequence[Rule], gaps: Gaps | None, wanted: str) -> str:
    return write(rules, gaps, wanted, probabilities=True)


def _symbol(symbol: Nonterminal | Literal) -> str:
    if isinstance(symbol, Nonterminal):
        return symbol.name
    quote = "'" if '"' in symbol.text else '"'
    return quote + symbol.text.replace("\n", r"\n").replace("\r", r"\r") + quote


def _decimal(probability: float) -> str:
    """NLTK reads no exponent."""
    return f"{max(probability, 1e-12):.12f}".rstrip("0").rstrip(".")
