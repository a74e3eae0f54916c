"""Widening a grammar so that it accepts further texts, and as little else as will do."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from evogram.errors import EvogramError
from evogram.grammar.matching import Matcher
from evogram.grammar.patterns import chars_of, choice
from evogram.grammar.rules import Item, Literal
from evogram.grammar.value import Grammar
from evogram.grammar.widening.editing import Editor
from evogram.grammar.widening.mending import Mender

MOST_CHANGES = 12
"""Sentences that need more are better served by a search."""
LONGEST_RULE = 30
"""A longer one only spells its text out."""


class Widener:
    """Rules that the start does not use are used where they fit, and undefined ones are filled."""

    def __init__(self, grammar: Grammar, is_over: Callable[[], bool] = bool) -> None:
        self.grammar, self._is_over, self.changes = grammar, is_over, 0
        self._editor = Editor(grammar.rules, touching=not grammar.words and not grammar.gaps)

    def take_in(self, text: str) -> bool:
        """False if the text had to be spelled out, for want of a rule or of time."""
        self._allow_blanks(text)
        if self.grammar.accepts(text):
            return True
        self.changes += 1
        marked = self.grammar.indentation.marked(text).text if self.grammar.indentation else text
        old = set(self.grammar.rules)
        with suppress(EvogramError):  # it has too many readings
            for editor in self._attempts(marked):
                if (grammar := replace(self.grammar, rules=editor.rules())).accepts(text):
                    self._editor, self.grammar = editor, grammar
                    return all(len(rule.body) <= LONGEST_RULE for rule in set(grammar.rules) - old)
        pieces = marked.split() if self.grammar.words else filter(None, [marked])
        self._editor.list_whole(tuple(Item(Literal(piece)) for piece in pieces))
        self.grammar = replace(self.grammar, rules=self._editor.rules())
        return False

    def _attempts(self, text: str) -> Iterator[Editor]:
        """The cheapest first. The last makes one rule for the whole text."""
        rules = self._editor.rules()
        mender = Mender(Grammar(rules, self.grammar.words, self.grammar.gaps), self._is_over)
        yield from mender.mend(text, self._editor)
        if not self._is_over():
            (editor := self._editor.copy()).add([rules[0].head], mender.phraser.phrase(text))
            yield editor

    def _allow_blanks(self, text: str) -> None:
        """Where spaces are free, so is a new kind of them, such as a tab."""
        while (gaps := self.grammar.gaps) and (rejection := self.grammar.rejection(text)):
            char, is_filler = text[rejection.offset :][:1], Matcher([gaps.filler]).whole
            if not char.isspace() or char == "\n" or is_filler(char) or not is_filler(" "):
                break
            gaps = replace(gaps, filler=choice([gaps.filler, chars_of(char)]))
            self.grammar = replace(self.grammar, gaps=gaps)
