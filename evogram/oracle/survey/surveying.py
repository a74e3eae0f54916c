"""From texts to constructs, to the slots that they fit, to a sketch and its evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator

from evogram.chart.packed import FIRST_LITERAL, Rules
from evogram.corpus.examples import by_length
from evogram.oracle.probing import Ask
from evogram.oracle.survey.constructs import Construct, Sentences, Symbols
from evogram.oracle.survey.fitting import Fits, Slot, find_fits
from evogram.oracle.survey.nesting import Nesting
from evogram.oracle.survey.reducing import Reducer
from evogram.oracle.survey.sketch import sketch
from evogram.oracle.writer import Writer

LONGEST, MOST_TOKENS = 40, 4000  # of one text, and of all that are studied at once


class Unanswered(Exception):
    """Time is up, or the budget of questions is spent."""


class Survey:
    def __init__(self, writer: Writer, ask: Ask, nesting: Nesting, texts: Iterable[str]) -> None:
        self._writer, self._lexicon, self._ask = writer, writer.lexicon, ask
        self._valid: set[Symbols] = set()
        sentences = self._sentences(texts)
        operands = [one for one in nesting.operands(sentences) if self._is_sound(one, sentences)]
        lexicon = self._lexicon
        touching = lexicon.lexer is not None and lexicon.gaps is None
        self._reducer = Reducer(operands, nesting, self._judge, touching)
        self._study(sentences)

    def extend(self, texts: Iterable[str]) -> None:
        self._study(self._sentences(texts))

    def _study(self, sentences: Sentences) -> None:
        constructs = self._reducer.constructs(sentences)
        self._fits: Fits = find_fits(constructs, self._reducer.judge)
        self.constructs: list[Construct] = constructs
        self.sketch: Rules = sketch(self.constructs, self._fits)

    def examples(self) -> list[str]:
        """Valid texts that the sketch rests on, so that the search keeps to it."""
        return [self._writer.text(one) for one in dict.fromkeys(self._shown())]

    def _shown(self) -> Iterator[Symbols]:
        """Each construct, then enough to show each slot and each kind of fit."""
        spelled, fits = self._reducer.spelled, self._fits
        own = (spelled(one.context.around(one.body)) for one in self.constructs)
        yield from filter(self._valid.__contains__, own)
        shown: Counter[Slot | Construct | tuple[frozenset[Construct], frozenset[Slot]]] = Counter()
        for filler in self.constructs:
            column = [slot for slot in fits if filler in fits[slot]]
            for slot in column:
                sentence, kind = (
                    spelled(slot[0].holding(slot[1], filler.body)),
                    (fits[slot], frozenset(column)),
                )
                if sentence in self._valid and (
                    not (shown[slot] and shown[filler] and shown[kind])
                ):
                    shown.update([slot, filler, kind])
                    yield sentence

    def _is_sound(self, operand: int, sentences: Sentences) -> bool:
        """A sign would stand for operators, and a keyword that can be left out for any clause."""
        if operand < FIRST_LITERAL:
            return True
        shortest = next(one for one in sentences if operand in one)
        at, word = shortest.index(operand), self._writer.words((operand,))[0]
        return word.strip().isalnum() and not self._judge([shortest[:at] + shortest[at + 1 :]])[0]

    def _sentences(self, texts: Iterable[str]) -> list[Symbols]:
        sentences, tokens = set(), 0
        for words in sorted(map(self._lexicon.tokens, texts), key=by_length):
            tokens += len(words)
            if 0 < len(words) <= LONGEST and tokens <= MOST_TOKENS:
                sentences.add(self._abstracted(words))
        return sorted(sentences, key=by_length)

    def _abstracted(self, words: list[str]) -> Symbols:
        """With a class for each token that others of its class can replace."""
        wanted = tuple(map(self._lexicon.symbol, words))
        if self._judge([wanted])[0]:
            return wanted
        symbols = tuple(map(self._lexicon.literal, words))
        for at, symbol in enumerate(wanted):
            trial = (*symbols[:at], symbol, *symbols[at + 1 :])
            if trial != symbols and self._judge([trial])[0]:
                symbols = trial
        return symbols

    def _judge(self, sentences: Sentences) -> list[bool]:
        """Tokens that would run together in writing are no sentence."""
        texts = {one: self._writer.text(one) for one in sentences}
        asked = [one for one, text in texts.items() if len(self._lexicon.tokens(text)) >= len(one)]
        answers = self._ask([texts[one] for one in asked])
        if None in answers:
            raise Unanswered
        self._valid.update(one for one, valid in zip(asked, answers, strict=True) if valid)
        return [one in self._valid for one in sentences]
