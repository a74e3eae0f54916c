"""Decides what the files leave open: by the oracle while that answers, and else by chance."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from evogram.evolve.parts.chance import Chance
from evogram.evolve.parts.inquiry import MOST_TRIALS, Inquiry, varied
from evogram.evolve.parts.merging import SlotClass
from evogram.evolve.parts.refuting import Refuter
from evogram.evolve.parts.splicing import Splicer
from evogram.evolve.parts.splitting import Conflict, Crossing, Variants
from evogram.evolve.parts.treebank import Span
from evogram.grammar.rules import Terminal
from evogram.lexical.documents.fitting import Unanswered
from evogram.lexical.documents.nesting import SLOT
from evogram.lexical.documents.scanner import BROKEN, LINE_END, Scanner
from evogram.lexical.documents.terminals import usual_text

TERMINATORS = {";", "}", ",", LINE_END}
USUAL_OPERATORS = (
    "+ - * / % < > <= >= == != & | ^ << >> && || ** // += -= *= /= %= &= |= ^= <<= >>="
)


class Referee:
    def __init__(
        self, splicer: Splicer, check: Callable[[str], bool] | None, scanner: Scanner
    ) -> None:
        self._splicer, self._oracle, self._scanner = splicer, check, scanner
        self._is_answering = check is not None
        self.forget()

    @property
    def has_oracle(self) -> bool:
        """Whether the last question was answered."""
        return self._is_answering

    def forget(self) -> None:
        """For when the variants are numbered anew."""
        self._chance, self._inquiry = Chance(), Inquiry(self._swap, self._splicer.files)

    def conflict(self, variants: Variants, crossing: Crossing) -> Conflict | None:
        with suppress(Unanswered):
            return self._asked.conflict(variants, crossing)
        return self._chance.conflict(variants, crossing)

    def admits(
        self, variants: Variants, taker: SlotClass, giver: SlotClass, offered: Sequence[int]
    ) -> bool:
        with suppress(Unanswered):
            return self._asked.admits(variants, taker, giver, offered)
        return self._chance.admits(variants, taker, giver, offered)

    def likeness(self, variants: Variants, common: int, rare: int) -> float:
        with suppress(Unanswered):
            return self._asked.likeness(variants, common, rare)
        return self._chance.likeness(variants, common, rare)

    def is_volatile(self, variants: Variants, variant: int) -> bool:
        with suppress(Unanswered):
            return self._asked.is_volatile(variants, variant)
        return False

    def needs_line_end(self, variants: Variants, variant: int) -> bool:
        """Of a joint across lines. Without an oracle it does, unless a sign ends the first line."""
        if (variants.constructs[variant].gap or 0) < BROKEN or self._scanner.indented:
            return False
        trees, nodes = variants.trees, variants.members[variant]
        endings = [self._splicer.last_kind(trees.span(n)) for n in trees.children[nodes, 0]]
        if self._scanner.tags or LINE_END in endings:
            return False
        with suppress(Unanswered):
            rights = trees.children[varied(variants, nodes), 1]
            return not all(self._check(self._splicer.on_one_line(trees.span(n))) for n in rights)
        return 2 * sum(kind in TERMINATORS for kind in endings) < len(endings)

    def operators(self, variants: Variants) -> dict[int, list[str]]:
        """For the first of some tied signs, the usual ones that no file has but would do too."""
        found: dict[int, list[str]] = {}
        seen = {one.own[0] for one in variants.constructs if one.own and not one.role}
        trees = variants.trees
        for variant, construct in enumerate(variants.constructs):
            leader = variants.constructs[variants.of[trees.parent[variants.members[variant][0]]]]
            if (
                construct.role
                or construct.number != leader.number
                or not (leader.has_left and leader.has_right)
            ):
                continue
            hosts = varied(variants, trees.parent[variants.members[variant]])[: 2 * MOST_TRIALS]
            with suppress(Unanswered):
                found[variant] = [
                    sign
                    for sign in USUAL_OPERATORS.split()
                    if sign not in seen
                    and all(self._swap(variants.own_tokens(n), [f" {sign} "]) for n in hosts)
                ]
        return found

    def refute(
        self, variants: Variants, classes: Sequence[SlotClass], terminals: Mapping[str, Terminal]
    ) -> Iterator[None]:
        @cache
        def kinds(variant: int) -> Sequence[str]:
            is_broken = self.needs_line_end(variants, variant)
            return (SLOT, LINE_END, SLOT) if is_broken else variants.constructs[variant].body

        def spelling(variant: int, rng: random.Random) -> list[str]:
            return [kind and usual_text(terminals[kind], rng) for kind in kinds(variant)]

        def text_of(node: int) -> str:
            return self._splicer.text_of(variants.trees.span(node))

        with suppress(Unanswered):
            yield from Refuter(variants, classes, self._swap, text_of, spelling).refute()

    @property
    def _asked(self) -> Inquiry:
        if not self._oracle:
            raise Unanswered
        return self._inquiry

    def _check(self, text: str) -> bool:
        if not self._oracle:
            raise Unanswered
        self._is_answering = False
        answer = self._oracle(text)
        self._is_answering = True
        return answer

    def _swap(self, host: Span, donor: Span | list[str]) -> bool:
        return self._check(self._splicer.swapped(host, donor))
