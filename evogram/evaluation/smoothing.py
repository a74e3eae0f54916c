"""Gives sentences outside a grammar's language some probability, for scoring only.

The smoothed model mixes three distributions: the grammar; the grammar with stray words put
in at random; and single words in any order. None of them knows more of word order than the grammar.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, log2

from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rule

UNKNOWN = "\0"
"""Stands for every word that the training sentences lack."""
STRAY = "_stray word"
STRAY_CHANCE = 0.05
LONGEST_TOLERATED = 40


class Smoothing:
    def __init__(self, grammar: Grammar, train: Sequence[Sequence[str]]) -> None:
        counts = Counter(word for words in train for word in words)
        counts[UNKNOWN] += 1
        total = counts.total()
        self._chances = {word: count / total for word, count in counts.items()}
        self._ending = (len(train) + 1) / (len(train) + 1 + total)
        self._grammar = grammar
        self.tolerant = replace(grammar, rules=tuple(self._tolerant_rules()))

    def bits(self, words: Sequence[str]) -> tuple[float, float, float]:
        """The sentence's bits under each of the three distributions.

        Parsing with stray words is slow, so it is left out for long sentences and for those that
        the grammar accepts. That drops probability, and so never flatters the grammar.
        """
        known = [word if word in self._chances else UNKNOWN for word in words]
        exact = self._grammar.bits(" ".join(words))
        worth_parsing = exact == inf and len(words) <= LONGEST_TOLERATED
        tolerant = self.tolerant.bits(" ".join(known)) if worth_parsing else inf
        each = (log2((1 - self._ending) * self._chances[word]) for word in known)
        return exact, tolerant, -log2(self._ending) - sum(each)

    def _tolerant_rules(self) -> Iterator[Rule]:
        strays = Item(Nonterminal(STRAY), skip=1 - STRAY_CHANCE, repeat=STRAY_CHANCE)
        for rule in self._grammar.rules[:1]:
            yield Rule("_tolerant sentence", (strays, Item(Nonterminal(rule.head))))
        wrapped: dict[object, Nonterminal] = {}
        for rule in self._grammar.rules:
            body = []
            for item in rule.body:
                symbol = item.symbol
                if not isinstance(symbol, Nonterminal):
                    if symbol not in wrapped:
                        wrapped[symbol] = Nonterminal(f"_tolerant {len(wrapped)}")
                        yield Rule(wrapped[symbol].name, (Item(symbol), strays))
                    symbol = wrapped[symbol]
                body.append(replace(item, symbol=symbol))
            yield replace(rule, body=tuple(body))
        for word, chance in self._chances.items():
            yield Rule(STRAY, (Item(Literal(word)),), chance)
