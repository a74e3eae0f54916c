"""A search knows nothing of declared comments, so it is shown neither them nor their rule."""

from dataclasses import replace

from evogram.grammar.analysis.pruning import terminals_of
from evogram.grammar.line_comments import COMMENTED
from evogram.grammar.notation import Names
from evogram.grammar.patterns import NOTHING, SPACE, choice, first_chars
from evogram.grammar.rules import Gaps, Item, Nonterminal, Rule, pattern_of
from evogram.grammar.value import Grammar
from evogram.grammar.widening.phrases import Phraser


class Comments:
    def __init__(self, given: Grammar) -> None:
        self._outer = [rule for rule in given.rules[:1] if rule.head == COMMENTED]
        gaps = given.gaps or Gaps(NOTHING, NOTHING)
        gaps = replace(
            gaps, filler=choice([gaps.filler, *map(pattern_of, terminals_of(self._outer))])
        )
        self._phraser = first_chars(gaps.filler) - SPACE and Phraser(replace(given, gaps=gaps))
        self.inner = replace(given, rules=given.rules[len(self._outer) :])
        """Without the rule for a comment on the last line."""

    def removed(self, text: str) -> str:
        """A comment leaves its line ends or, if it parts two tokens, a space."""
        if not self._phraser:
            return text
        pieces, done = list[str](), 0
        for start, end in [*self._phraser.tokens(text + "\n"), (len(text), len(text))]:
            if (gap := text[done:start]).strip():
                gap = "\n" * gap.count("\n") or " " * (done > 0 and start < len(text))
            pieces += gap, text[start:end]
            done = end
        return "".join(pieces)

    def restored(self, grammar: Grammar) -> Grammar:
        head = Names(rule.head for rule in grammar.rules).fresh(COMMENTED)
        start = Item(Nonterminal(grammar.rules[0].head))
        outer = [Rule(head, (start, *rule.body[1:])) for rule in self._outer]
        return replace(grammar, rules=(*outer, *grammar.rules))
