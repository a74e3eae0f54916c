"""From rules to the grammar that is handed out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from evogram.grammar import Gaps, Grammar, Item, Literal, Nonterminal, Rule, Terminal
from evogram.grammar.indentation import Indentation
from evogram.lexical.documents.lexing import Document
from evogram.lexical.documents.terminals import LAST_COMMENT

LENGTHS = 20  # quantiles of the files' lengths, for the sampler


def as_grammar(
    rules: tuple[Rule, ...],
    documents: Sequence[Document],
    terminals: Mapping[str, Terminal],
    gaps: Gaps,
    indentation: Indentation | None,
) -> Grammar:
    if last := terminals.get(LAST_COMMENT):
        rules = (Rule("whole", (Item(Nonterminal(rules[0].head)), Item(last, skip=1.0))), *rules)
    sizes = [len(document.tokens) for document in documents]
    lengths = np.quantile(sizes, (np.arange(LENGTHS) + 0.5) / LENGTHS).round().clip(1)
    return Grammar(rules, False, gaps, indentation, tuple(map(int, lengths)))


def with_texts(grammar: Grammar, texts: Iterable[str]) -> Grammar:
    """Files whose tokens the classes do not cover are listed whole, and never sampled."""
    if indentation := grammar.indentation:
        texts = [indentation.marked(text).text for text in texts]
    listed = (Rule(grammar.rules[0].head, (Item(Literal(text)),), 0.0) for text in texts if text)
    return replace(grammar, rules=(*grammar.rules, *listed))
