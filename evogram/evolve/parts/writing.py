"""From a tree grammar to rules. A nonterminal that includes another refers to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Set
from functools import cache
from itertools import combinations
from typing import Any

from evogram.evolve.parts.tree_grammar import START, Place, TreeGrammar
from evogram.grammar.analysis.graphs import cheapest, reachable
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Terminal
from evogram.lexical.documents.units import SLOT

Body = tuple[str | int, ...]
"""Kinds of token, and numbers of nonterminals."""
Heads = dict[int, Counter[Body]]

UNSEEN = 0.05  # the uses of a rule that no file has, if the oracle has borne it out
ODD: Any = 1e-4  # those of a rule that samples are better without
MOST_COMPARED = 700  # nonterminals, each with each
OUTWEIGHS = 10
LEAST_SHARED = 8  # symbols that a new nonterminal must save


def rules_of(
    grammar: TreeGrammar,
    terminals: Mapping[str, Terminal],
    is_checked: bool,
    is_over: Callable[[], bool],
) -> tuple[Rule, ...]:
    heads, start = _minimal(*_drafted(grammar))
    if len(heads) <= MOST_COMPARED and not is_over():
        heads, start = _minimal(_without_subsumed(heads, start), start)
    _let_end(heads)
    _share(heads, is_over)
    _list_operators(heads)
    unseen = UNSEEN if is_checked else ODD

    def item(symbol: str | int) -> Item:
        if isinstance(symbol, int):
            return Item(Nonterminal(f"n{symbol}"))
        return Item(terminals.get(symbol) or Literal(symbol))

    return tuple(
        Rule(
            f"n{head}",
            tuple(map(item, body)),
            count or unseen * min(heads[head].total() / 20 or 1, 1),
        )
        for head in sorted(heads, key=lambda head: head != start)
        for body, count in heads[head].items()
    )


def _drafted(grammar: TreeGrammar) -> tuple[Heads, int]:
    """A nonterminal for each set of productions that some slot takes."""
    numbers: dict[tuple[int, tuple[int, ...]], int] = {}
    waiting: list[tuple[int, tuple[int, ...]]] = []
    uses: defaultdict[tuple[int, tuple[int, ...]], Counter[int]] = defaultdict(Counter)

    @cache
    def number(head: int, place: Place) -> int:
        if (key := (head, tuple(grammar.taken(head, place)))) not in numbers:
            numbers[key] = len(numbers)
            waiting.append(key)
        uses[key].update(grammar.uses_in[head, place])
        return numbers[key]

    def body(production: int) -> Body:
        construct, *own = grammar.productions[production]
        slots = (number(head, (construct, place)) for place, head in enumerate(own))
        kinds = grammar.forest.constructs[construct].body
        return tuple(next(slots) if kind == SLOT else kind for kind in kinds)

    start, heads = number(START, grammar.top), Heads()
    bodies = {p: body(p) for _, productions in waiting for p in productions}
    for (head, productions), name in numbers.items():
        own = heads[name] = Counter()
        for p in productions:
            own[bodies[p]] += ODD if grammar.is_odd(head, p) else uses[head, productions][p]
    return heads, start


def _let_end(heads: Heads) -> None:
    """Where only odd rules end a derivation, they get their uses back."""
    usual = [
        (head, [symbol for symbol in body if isinstance(symbol, int)], 1.0)
        for head, own in heads.items()
        for body, uses in own.items()
        if uses >= 1
    ]
    for head in heads.keys() - cheapest(usual).keys():
        heads[head].update({b: round(uses / ODD) for b, uses in heads[head].items() if uses < 1})


def _form(body: Body) -> Body:
    return tuple(symbol if isinstance(symbol, str) else 0 for symbol in body)


def _is_odd(uses: float) -> bool:
    return 0 < uses < 1


def _renamed(body: Body, names: Mapping[int, int]) -> Body:
    return tuple(names[s] if isinstance(s, int) else s for s in body)


def _minimal(heads: Heads, start: int) -> tuple[Heads, int]:
    """Nonterminals that no derivation tells apart are one, as in minimising an automaton.

    Those that differ in what is odd stay apart, or samples of both would have it.
    """
    names, count = dict.fromkeys(heads, 0), 0
    while len(set(names.values())) > count:
        count, blocks = len(set(names.values())), dict[object, int]()
        names = {
            head: blocks.setdefault(
                (names[head], frozenset((_renamed(b, names), _is_odd(n)) for b, n in own.items())),
                len(blocks),
            )
            for head, own in heads.items()
        }
    merged: Heads = {name: Counter() for name in names.values()}
    for head, own in heads.items():
        for body, uses in own.items():
            merged[names[head]][_renamed(body, names)] += uses
    return merged, names[start]


def _without_subsumed(heads: Heads, start: int) -> Heads:
    """A rule goes if a sibling has the same tokens and, in each slot, derives all that it does."""
    forms: dict[int, defaultdict[Body, list[Body]]] = {head: defaultdict(list) for head in heads}
    for head, own in heads.items():
        for body in own:
            forms[head][_form(body)].append(body)
    within = {(a, b) for a in heads for b in heads if forms[a].keys() <= forms[b].keys()}

    def covers(wide: Body, narrow: Body) -> bool:
        return all(a == b or (a, b) in within for a, b in zip(narrow, wide, strict=True))

    while failing := {
        (a, b)
        for a, b in within
        if not all(
            any(covers(wide, body) for wide in forms[b][shape])
            for shape, bodies in forms[a].items()
            for body in bodies
        )
    }:
        within -= failing
    for head, own in heads.items():
        for bodies in forms[head].values():
            for body in sorted(bodies, key=own.__getitem__):
                wider = [b for b in bodies if b != body and b in own and covers(b, body)]
                # Samples have tried a rule only as far as it is used.
                wider = [b for b in wider if own[b] >= OUTWEIGHS * own[body]]
                if wider:
                    own[max(wider, key=own.__getitem__)] += own.pop(body)
    used = reachable(
        [start], lambda head: [s for b in heads[head] for s in b if isinstance(s, int)]
    )
    return {head: heads[head] for head in used}


def _size(bodies: Set[tuple[Body, bool]]) -> int:
    return sum(len(body) + 1 for body, _ in bodies)


def _refer(heads: Heads, head: int, other: int, bodies: Set[tuple[Body, bool]]) -> None:
    for body, _ in sorted(bodies, key=repr):
        uses = heads[head].pop(body)
        heads[other][body] += uses
        heads[head][other,] += uses


def _share(heads: Heads, is_over: Callable[[], bool]) -> None:
    """Write once the rules that several nonterminals have, the largest saving first."""
    while not is_over():
        sets = {head: {(b, _is_odd(n)) for b, n in own.items() if b} for head, own in heads.items()}
        having = defaultdict(list)
        for head, own in sets.items():
            for body in own:
                having[body].append(head)
        pairs = {pair for users in having.values() for pair in combinations(users, 2)}
        offers = []
        for common in dict.fromkeys(frozenset(sets[a] & sets[b]) for a, b in sorted(pairs)):
            rarest = min(common, key=lambda body: len(having[body]))
            users = [head for head in having[rarest] if common <= sets[head]]
            owner = next((head for head in users if len(heads[head]) == len(common)), None)
            saving = (_size(common) - 2) * (len(users) - 1) - LEAST_SHARED * (owner is None)
            offers.append((saving, users, owner, common))
        changed: set[int] = set()
        offers.sort(key=lambda offer: -offer[0])
        for saving, users, owner, common in offers:
            if saving > max(offers[0][0] // 2, 0) and changed.isdisjoint(users):
                changed.update(users)
                owner = max(heads) + 1 if owner is None else owner
                heads.setdefault(owner, Counter())
                for head in (head for head in users if head != owner):
                    _refer(heads, head, owner, common)
        if not changed:
            return


def _list_operators(heads: Heads) -> None:
    """Rules that differ in one token become one rule, with a choice of tokens."""
    for own in list(heads.values()):
        groups = defaultdict(list)
        for body in own:
            tokens = [at for at, symbol in enumerate(body) if isinstance(symbol, str)]
            if len(tokens) == 1 and len(body) > 1:
                groups[body[: tokens[0]], body[tokens[0] + 1 :]].append(body)
        for (before, after), bodies in groups.items():
            if len(bodies) > 1:
                uses = Counter({(body[len(before)],): own.pop(body) for body in bodies})
                heads[choice := max(heads) + 1] = Counter[Body](dict(uses.items()))
                own[(*before, choice, *after)] += uses.total()
