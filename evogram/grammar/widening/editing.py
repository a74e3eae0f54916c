"""Adding to a grammar's rules. Each step keeps all that they derived before."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase, digits

from evogram.grammar.analysis.pruning import by_head, undefined_names
from evogram.grammar.matching import Matcher
from evogram.grammar.notation import Names
from evogram.grammar.patterns import chars_of, repeat
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Terminal, TokenClass
from evogram.grammar.widening.phrases import Body
from evogram.grammar.widening.places import Spot

RARE = 0.001
"""The probability of what is added."""
MOST_LISTED = 3
"""With more new words than this, a rule takes any that is spelled like them."""
_WORD = re.compile(r"[^\W\d]\w*")


class Editor:
    """`touching` says that nothing can stand between two tokens."""

    def __init__(self, rules: Sequence[Rule], touching: bool) -> None:
        self._heads, self._touching = by_head(rules), touching
        self._names = Names([*self._heads, *undefined_names(rules)])
        self._added: dict[tuple[str, Body], list[str]] = {}
        """Each new alternative, and the heads that could have had it: its own, and those below."""

    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for own in self._heads.values() for rule in own)

    def copy(self) -> Editor:
        other = Editor(self.rules(), self._touching)
        other._added = dict(self._added)
        return other

    def add(self, heads: list[str], body: Body) -> None:
        """To the first head, which widens least. What recurs moves down to a head for both."""
        for head, old in list(self._added):
            if old == body and (both := [h for h in self._added[head, old] if h in heads]):
                self._remove(head, old)
                heads = both
        head = heads[0]
        self._append(head, body)
        self._added[head, body] = heads
        self._generalise(head)

    def _generalise(self, head: str) -> None:
        """New alternatives that differ in one word join, if they are many or one has a class."""
        alike: defaultdict[tuple[Body, Body], dict[Body, Terminal]] = defaultdict(dict)
        for body in (body for own, body in self._added if own == head):
            for before, field, after in _fields(body, self._touching):
                alike[before, after][body] = field
        for (before, after), fields in alike.items():
            words = {body: one.text for body, one in fields.items() if isinstance(one, Literal)}
            classes = [one.pattern for one in fields.values() if isinstance(one, TokenClass)]
            covered = [body for body, word in words.items() if Matcher(classes).whole(word)]
            if not covered and len(words) > MOST_LISTED:
                covered, wider = list(words), (*before, Item(_class_of(words.values())), *after)
                self._append(head, wider)
                self._added[head, wider] = [head]
            for body in covered:
                self._remove(head, body)

    def list_whole(self, body: Body) -> None:
        start = next(iter(self._heads))
        self._heads[start].append(Rule(start, body, 0.0))

    def change(self, edits: Iterable[tuple[Spot, Body]]) -> None:
        """Several edits to one use of a rule belong together, and so make a rule of their own."""
        by_use = defaultdict(list)
        for spot, body in edits:
            by_use[spot.use].append((spot, body))
        alone: defaultdict[Rule, dict[tuple[int, bool], dict[Body, None]]] = defaultdict(dict)
        for own in by_use.values():
            (spot, body), *others = own
            if others:
                self._append(spot.rule.head, self._with_all(spot.rule, own))
            else:
                alone[spot.rule].setdefault((spot.number, not spot.before), {})[body] = None
        for rule, changes in alone.items():
            items = list(rule.body)
            for (at, is_item), bodies in sorted(changes.items(), reverse=True):
                if is_item:
                    items[at] = self._either(rule.head, items[at], list(bodies))
                else:
                    items.insert(at, replace(self._group(rule.head, list(bodies)), skip=1 - RARE))
            rules = self._heads[rule.head]
            rules[:] = [replace(rule, body=tuple(items)) if one == rule else one for one in rules]
            self._added.pop((rule.head, rule.body), None)

    def _with_all(self, rule: Rule, edits: Sequence[tuple[Spot, Body]]) -> Body:
        pieces = [[item] for item in rule.body]
        gaps: list[list[Item]] = [[] for _ in range(len(pieces) + 1)]
        for (_, _, at, before), body in edits:
            if before:
                gaps[at] += body
            elif rule.body[at].repeat:
                pieces[at] = [self._either(rule.head, pieces[at][0], [body])]
            else:
                pieces[at] = list(body)
        return tuple(i for gap, own in zip(gaps, [*pieces, []], strict=True) for i in gap + own)

    def _either(self, head: str, item: Item, bodies: list[Body]) -> Item:
        if bodies == [()]:
            return replace(item, skip=item.skip or RARE)
        name = self._names.fresh(f"_{head.lstrip('_')}_part")
        self._heads[name] = [Rule(name, (Item(item.symbol),))]
        for body in bodies:
            self.add([name], body)
        return replace(item, symbol=Nonterminal(name))

    def _group(self, head: str, bodies: list[Body]) -> Item:
        if len(bodies) == len(bodies[0]) == 1:
            return bodies[0][0]
        name = self._names.fresh(f"_{head.lstrip('_')}_part")
        self._heads[name] = [Rule(name, body) for body in bodies]
        return Item(Nonterminal(name))

    def _append(self, head: str, body: Body) -> None:
        own = self._heads.setdefault(head, [])
        if all(rule.body != body for rule in own):
            own.append(Rule(head, body, RARE * sum(rule.weight for rule in own) or 1.0))

    def _remove(self, head: str, body: Body) -> None:
        self._added.pop((head, body), None)
        self._heads[head] = [rule for rule in self._heads[head] if rule.body != body]


def _fields(body: Body, touching: bool) -> Iterator[tuple[Body, Terminal, Body]]:
    """Each class and each word, with what stands before and after it."""
    for at, symbol in enumerate(item.symbol for item in body):
        if isinstance(symbol, TokenClass):
            yield body[:at], symbol, body[at + 1 :]
        elif isinstance(symbol, Literal):
            for word in _WORD.finditer(text := symbol.text):
                left, right = _spelled(text[: word.start()]), _spelled(text[word.end() :])
                if touching or not left + right:
                    yield body[:at] + left, Literal(word[0]), right + body[at + 1 :]


def _spelled(text: str) -> Body:
    return (Item(Literal(text)),) if text else ()


def _class_of(words: Iterable[str]) -> TokenClass:
    seen = set("".join(words))
    for kind in (ascii_lowercase, ascii_uppercase, digits):
        seen.update(kind if seen.intersection(kind) else ())
    return TokenClass("word", repeat(chars_of(seen), 1, None))
