"""Finds which constructs fit in which slots of others, without asking about every pair.

Slots that have taken the same constructs so far form a group, and one of them answers for all.
"""

from collections.abc import Sequence

from evogram.oracle.survey.constructs import WHOLE, Construct, Judge

Slot = tuple[Construct, int]
Fits = dict[Slot, frozenset[Construct]]

POLLED = 6  # slots of a group, when a construct fits as none before it did


def find_fits(constructs: Sequence[Construct], judge: Judge) -> Fits:
    fits: Fits = {}
    for sort in dict.fromkeys(construct.sort for construct in constructs):
        slots = [(c, at) for c in constructs for at, s in enumerate(c.body) if s == sort]
        if slots:
            fillers = [construct for construct in constructs if construct.sort == sort]
            fits |= _Table(slots, judge).filled(fillers)
    return fits


class _Table:
    def __init__(self, slots: list[Slot], judge: Judge) -> None:
        self._slots, self._judge = slots, judge
        self._groups = [slots]
        self._columns: set[frozenset[Slot]] = set()

    def filled(self, fillers: Sequence[Construct]) -> Fits:
        homes = {filler: self._column(filler, turn) for turn, filler in enumerate(fillers)}
        return {s: frozenset(f for f in fillers if s in homes[f]) for s in self._slots}

    def _column(self, filler: Construct, turn: int) -> frozenset[Slot]:
        """The slots that it fits. Unless one from each group shows a known column, ask more."""
        answers = {(c, at): True for c, at in self._slots if (at, filler) in c.parts}
        outermost = [slot for slot in self._slots if slot[0].sort == WHOLE][:1]
        self._ask(filler, answers, outermost + [slot for slot in self._slots if slot[0] is filler])
        self._poll(filler, answers, turn, 1)
        said, fitting = set(answers), {slot for slot in answers if answers[slot]}
        alike = [column for column in self._columns if column & said == fitting]
        if alike:
            return alike[0]
        self._poll(filler, answers, turn, POLLED if turn else len(self._slots))
        groups, column = [], set()
        for group in self._groups:
            verdicts = {answers[slot] for slot in group if slot in answers}
            if len(verdicts) > 1:
                self._ask(filler, answers, group)
            fitted = [slot for slot in group if answers.get(slot, True in verdicts)]
            groups += [fitted, [slot for slot in group if slot not in fitted]]
            column.update(fitted)
        self._groups = [group for group in groups if group]
        self._columns.add(frozenset(column))
        return frozenset(column)

    def _poll(self, filler: Construct, answers: dict[Slot, bool], turn: int, count: int) -> None:
        """Each turn asks other slots, so that one which is in the wrong group is found in time."""
        chosen = [
            group[(turn + k * len(group) // count) % len(group)]
            for group in self._groups
            for k in range(count)
        ]
        self._ask(filler, answers, chosen)

    def _ask(self, filler: Construct, answers: dict[Slot, bool], slots: list[Slot]) -> None:
        slots = [slot for slot in slots if slot not in answers]
        texts = [construct.holding(at, filler.body) for construct, at in slots]
        answers.update(zip(slots, self._judge(texts), strict=True))
