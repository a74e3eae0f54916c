"""A regular expression for Python's `re.fullmatch`, by eliminating states, the cheapest first."""

import heapq
from typing import NamedTuple

from evogram.dfa.automaton import Automaton
from evogram.errors import EvogramError
from evogram.grammar.patterns import exactly
from evogram.grammar.regex import regex
from evogram.limits import MAX_REGEX_LENGTH

CHOICE, SEQUENCE, ATOM = range(3)
START, END = -1, -2
MOST_NESTING = 200
"""Python's own parser of regular expressions recurses."""


class Expression(NamedTuple):
    text: str = ""
    binding: int = SEQUENCE
    nesting: int = 0

    def binding_as(self, least: int) -> Expression:
        if self.binding >= least:
            return self
        return Expression(f"(?:{self.text})", ATOM, self.nesting + 1)

    def marked(self, mark: str) -> Expression:
        atom = self.binding_as(ATOM)
        return Expression(atom.text + mark, SEQUENCE, atom.nesting)


def write(automaton: Automaton) -> str:
    """Over words, it matches them joined by single spaces."""
    leaving: dict[int, dict[int, Expression]] = {s: {} for s in range(END, len(automaton))}
    entering: dict[int, set[int]] = {state: set() for state in leaving}
    size = 0

    def add(source: int, part: Expression, to: int) -> None:
        nonlocal size
        old = leaving[source].get(to)
        leaving[source][to] = new = part if old is None else _either(old, part)
        entering[to].add(source)
        size += len(new.text) - len(old.text if old else "")
        if size > MAX_REGEX_LENGTH or new.nesting > MOST_NESTING:
            raise EvogramError(
                f"the regular expression would pass the limit of {MAX_REGEX_LENGTH:,} characters "
                f"or {MOST_NESTING} nested groups; export to another format"
            )

    def growth(state: int) -> tuple[int, int, int]:
        inward = [len(leaving[source][state].text) + 1 for source in entering[state] - {state}]
        outward = [len(part.text) + 1 for to, part in leaving[state].items() if to != state]
        kept = sum(inward) + sum(outward)
        return sum(inward) * len(outward) + sum(outward) * len(inward) - kept, kept, state

    add(START, Expression(), 0)
    for state in sorted(automaton.accepting):
        add(state, Expression(), END)
    ending = "(?: |$)" if automaton.words else ""
    for state, row in enumerate(automaton.transitions):
        for to in dict.fromkeys(row.values()):
            add(state, _symbols([s for s in row if row[s] == to], ending), to)
    queue = sorted(map(growth, range(len(automaton))))
    while queue:
        state = (entry := heapq.heappop(queue))[2]
        if (now := growth(state)) > entry:
            heapq.heappush(queue, now)
            continue
        outward = leaving.pop(state)
        size -= sum(len(part.text) for part in outward.values())
        loop = outward.pop(state).marked("*") if state in outward else Expression()
        for to in outward:
            entering[to].remove(state)
        for source in sorted(entering.pop(state) - {state}):
            before = leaving[source].pop(state)
            size -= len(before.text)
            for to, after in outward.items():
                add(source, _joined(before, loop, after), to)
    whole = leaving[START].get(END, Expression("(?!)"))
    return _joined(whole, Expression("(?<! )" if automaton.words else "")).text or "(?:)"


def _symbols(symbols: list[str], ending: str) -> Expression:
    text = "|".join(regex(exactly(symbol)) for symbol in symbols)
    binding = CHOICE if len(symbols) > 1 else ATOM if len(symbols[0]) == 1 else SEQUENCE
    return _joined(Expression(text, binding), Expression(ending))


def _joined(*parts: Expression) -> Expression:
    present = [part for part in parts if part.text]
    if len(present) < 2:
        return present[0] if present else Expression()
    bound = [part.binding_as(SEQUENCE) for part in present]
    return Expression("".join(part.text for part in bound), SEQUENCE, max(p.nesting for p in bound))


def _either(one: Expression, other: Expression) -> Expression:
    if not one.text or not other.text:
        return (one if one.text else other).marked("?")
    return Expression(f"{one.text}|{other.text}", CHOICE, max(one.nesting, other.nesting))
