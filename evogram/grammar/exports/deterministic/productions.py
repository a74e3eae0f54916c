"""The automaton as rules without an LALR conflict: a nonterminal is a state and its result."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from evogram.grammar.analysis.graphs import cheapest, reachable
from evogram.grammar.exports.deterministic.automaton import Automaton, Result, State

Key = tuple[State, Result]
Productions = dict[int, list[tuple[int, ...]]]
"""The start first. A terminal is the complement of its number."""


def productions_of(
    automaton: Automaton, names: Mapping[int, str]
) -> tuple[Productions, dict[int, str]]:
    """With the name, among `names`, of what each call reads."""
    numbers: dict[Key, int] = {}

    def number(part: int | Key) -> int:
        return ~part if isinstance(part, int) else numbers.setdefault(part, len(numbers))

    found: Productions = {}
    labels: dict[int, str] = {}
    for state in automaton.states():
        for result in sorted(state.results, key=sorted):
            head = number((state, result))
            found[head] = [tuple(map(number, body)) for body in _bodies(state, result)]
            if state.callers and (named := names.keys() & result):
                labels[head] = names[min(named)]
    return _inlined(_with_token_classes(_merged(_pruned(found), labels)), labels), labels


def _bodies(state: State, result: Result) -> Iterator[tuple[int | Key, ...]]:
    if state.ending == result:
        yield ()
    for token, target in state.shifts.items():
        yield token, (target, result)
    for call in state.calls:
        for got in sorted(call.returns, key=sorted):
            yield (call.inner, got), (call.returns[got], result)
    for opened in state.openings:
        yield ((opened, result),)


def _pruned(found: Productions) -> Productions:
    needs = [(head, [s for s in body if s >= 0], 0) for head in found for body in found[head]]
    alive = cheapest(needs)
    kept = {h: [b for b in found[h] if all(s < 0 or s in alive for s in b)] for h in found}
    order = reachable([0], lambda head: (s for body in kept[head] for s in body if s >= 0))
    return {head: kept[head] for head in order}


def _merged(found: Productions, labels: Mapping[int, str]) -> Productions:
    """Nonterminals with the same rules become the first of them."""
    first, count = dict.fromkeys(found, 0), 0

    def renamed(head: int) -> list[tuple[int, ...]]:
        return [tuple([first.get(s, s) for s in body]) for body in found[head]]

    while True:
        kinds: dict[object, int] = {}
        first = {
            head: kinds.setdefault((first[head], labels.get(head), frozenset(renamed(head))), head)
            for head in found
        }
        if count == (count := len(kinds)):
            return {head: renamed(head) for head in kinds.values()}


def _with_token_classes(found: Productions) -> Productions:
    """Tokens that always do the same, such as operators, share their rules. Each begins one."""
    places, classes = defaultdict(set), defaultdict(list)
    for head, bodies in found.items():
        for body in bodies:
            if body and body[0] < 0:
                places[body[0]].add((head, body[1:]))
    for token, own in places.items():
        classes[frozenset(own)].append(token)
    shared = (tokens for own, tokens in classes.items() if len(own) > 2 and len(tokens) > 1)
    added = dict(enumerate(shared, max(found) + 1))
    heads = {token: head for head, tokens in added.items() for token in tokens}
    return {
        head: list(dict.fromkeys(tuple([heads.get(s, s) for s in body]) for body in bodies))
        for head, bodies in found.items()
    } | {head: [(token,) for token in tokens] for head, tokens in added.items()}


def _inlined(found: Productions, labels: Mapping[int, str]) -> Productions:
    """Writes out a single rule that is short or used once. That adds no conflict."""
    uses = Counter(s for own in found.values() for body in own for s in body)
    single = {
        head: own[0]
        for head, own in found.items()
        if head and head not in labels and len(own) == 1 and (len(own[0]) < 2 or uses[head] == 1)
    }

    def written(body: tuple[int, ...]) -> Iterator[int]:
        stack = list(body[::-1])
        while stack:
            if (symbol := stack.pop()) in single:
                stack += single[symbol][::-1]
            else:
                yield symbol

    return {h: [tuple(written(body)) for body in found[h]] for h in found if h not in single}
