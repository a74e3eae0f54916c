"""A deterministic pushdown automaton for a grammar, by the subset construction.

A state holds every reading of the tokens so far. Where a token begins a nonterminal in all of them,
the automaton calls a state that knows only those nonterminals, and gets back the set that fitted:
a *result*. That needs the next token to tell where the call ends. If it does not, the nonterminals
are opened within the caller's readings instead. Stacks are bounded, so a text may be lost, but
none is gained.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from operator import or_

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.exports.deterministic.stacks import Reading, Stack, Stacks, widest
from evogram.grammar.matching import bits_of

COMPARISONS_A_READING = 50  # take as long

Result = frozenset[int]
Waiting = frozenset[tuple[int, int, Stack]]
"""Nonterminals, each with the reading that follows it."""


class TooLarge(Exception):
    pass


class Budget:
    def __init__(self, work: int) -> None:
        self.left = work

    def __call__(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooLarge


@dataclass(eq=False)
class State:
    readings: frozenset[Reading]
    expected: int
    """The tokens that it goes on with."""
    ending: Result
    shifts: dict[int, State] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    openings: list[State] = field(default_factory=list)
    """These stand in for it at some tokens."""
    results: dict[Result, int] = field(default_factory=dict)
    """What it can come to return, and the tokens that it would then rather go on with."""
    sources: list[State] = field(default_factory=list)
    callers: list[Call] = field(default_factory=list)

    def neighbours(self) -> list[State]:
        called = (state for call in self.calls for state in (call.inner, *call.returns.values()))
        return [*self.shifts.values(), *self.openings, *called]


@dataclass(eq=False)
class Call:
    caller: State
    waiting: Waiting
    inner: State
    returns: dict[Result, State] = field(default_factory=dict)


class Automaton:
    """`wider` has, for a keyword that may also be read as a name, the classes that have it."""

    def __init__(
        self, plain: Plain, stacks: Stacks, wider: Mapping[int, Sequence[int]], spend: Budget
    ) -> None:
        self._plain, self._stacks, self._wider, self._spend = plain, stacks, wider, spend
        self._states: dict[tuple[frozenset[Reading], int], State] = {}
        self._news: list[tuple[State, Result, int]] = []
        start = plain.start
        empty: list[Stack] = [()] if start in plain.vanishing else []
        self.first = self._state((start, stack) for stack in self._stacks.begun(start) + empty)
        explored: set[State] = set()
        # A call that is given up may leave states that nothing leads to.
        while fresh := [state for state in self.states() if state not in explored]:
            explored.update(fresh)
            for state in fresh:
                self._explore(state)
            while self._news:
                self._learn(*self._news.pop())

    def states(self) -> list[State]:
        return reachable([self.first], State.neighbours)

    def rivals(self) -> set[int]:
        """The masks of the tokens that can stand in one place."""
        follow = self._plain.follow
        return {
            reduce(or_, map(follow.__getitem__, state.ending), state.expected)
            for state in self.states()
        }

    def _begun(self, goals: Iterable[int], tokens: int) -> State:
        return self._state(((g, s) for g in goals for s in self._stacks.begun(g)), tokens)

    def _state(self, readings: Iterable[Reading], tokens: int = -1) -> State:
        kept, expected = widest(given := set(readings)), 0
        for _, stack in kept:
            for symbol, _ in self._stacks.awaited(stack):
                expected |= self._plain.first[symbol] & tokens
        self._spend(1 + len(kept) + len(given) * len(kept) // COMPARISONS_A_READING)
        if (kept, expected) not in self._states:
            ending = frozenset(goal for goal, stack in kept if all(done for _, done in stack))
            state = self._states[kept, expected] = State(kept, expected, ending)
            self._news += [(state, ending, expected)] if ending else []
        return self._states[kept, expected]

    def _explore(self, state: State) -> None:
        first, stacks = self._plain.first, self._stacks
        awaited = [
            (s, goal, after) for goal, stack in state.readings for s, after in stacks.awaited(stack)
        ]
        groups: defaultdict[Waiting, int] = defaultdict(int)
        for token in bits_of(state.expected):
            waiting = frozenset(one for one in awaited if first[one[0]] >> token & 1)
            if any(symbol == token for symbol, _, _ in waiting):
                kinds = product(state.readings, (token, *self._wider.get(token, ())))
                after = ((g, s) for (g, stack), kind in kinds for s in stacks.shifted(stack, kind))
                state.shifts[token] = self._linked(state, self._state(after))
            else:
                groups[waiting] |= 1 << token
        for waiting, tokens in groups.items():
            call = Call(state, waiting, self._begun({one[0] for one in waiting}, tokens))
            state.calls.append(call)
            call.inner.callers.append(call)
            for result in call.inner.results:
                self._return(call, result)

    def _linked(self, source: State, target: State) -> State:
        target.sources.append(source)
        self._news += [(source, *result) for result in target.results.items()]
        return target

    def _learn(self, state: State, result: Result, onward: int) -> None:
        if result not in state.results or onward & ~state.results[result]:
            onward = state.results[result] = state.results.get(result, 0) | onward
            self._news += [(source, result, onward) for source in state.sources]
            for call in state.callers:
                self._return(call, result)

    def _return(self, call: Call, result: Result) -> None:
        if call not in (state := call.caller).calls:
            return
        onward = call.inner.results[result]
        target = self._state((g, stack) for symbol, g, stack in call.waiting if symbol in result)
        if onward & target.expected:
            state.calls.remove(call)
            opened = (
                (goal, stack)
                for symbol, goal, below in call.waiting
                for stack in self._stacks.begun(symbol, below)
            )
            state.openings.append(self._linked(state, self._state(opened, call.inner.expected)))
            return
        if result not in call.returns:
            call.returns[result] = self._linked(state, target)
        self._news += [(state, target.ending, onward)] if target.ending else []
