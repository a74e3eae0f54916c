"""Finding where a grammar nests. An *inside* is what follows an opening token, up to its closer."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from evogram.grammar.analysis.graphs import cycles
from evogram.grammar.analysis.pruning import by_head, items_of, names_in
from evogram.grammar.notation import Names
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Symbol

_OPENERS = {Item(Literal(closer)): Item(Literal(opener)) for opener, closer in ("()", "[]", "{}")}


class Insides:
    """The same grammar, with a rule of its own for each inside."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        uses = {head: names_in(items_of(own)) for head, own in by_head(rules).items()}
        rings = {head: ring for ring in map(frozenset, cycles(uses)) for head in ring}
        self._names, self._heads = Names(uses), dict[tuple[Item, ...], str]()
        self.delimiters: set[Symbol] = set()
        """The tokens, other than brackets, that open or close one."""
        bracketed = [(rule.head, self._with_brackets(rule)) for rule in rules]
        self._bracketed = set(self._heads.values())
        self.rules = [
            Rule(head, tuple(self._with_keywords(body, rings.get(head, ()))))
            for head, body in bracketed
        ]
        self.rules += [Rule(head, body) for body, head in self._heads.items()]
        self.names = set(self._heads.values())

    def _with_brackets(self, rule: Rule) -> list[Item]:
        body: list[Item] = []
        opened: list[int] = []
        for item in rule.body:
            body.append(item)
            if item in _OPENERS.values():
                opened.append(len(body))
            elif opened and _OPENERS.get(item) == body[opened[-1] - 1]:
                start = opened.pop()
                body[start:] = [self._inside(body[start:])]
        return body

    def _with_keywords(self, body: list[Item], ring: Container[str]) -> Iterator[Item]:
        """A recursion between two tokens nests too. Its closer is all the tokens behind it."""
        fixed = [at for at, item in enumerate(body) if self._is_fixed(item)]
        done = 0
        for before, after in pairwise(fixed):
            if any(name in ring for name in names_in(body[before + 1 : after])):
                while after + 1 in fixed and body[after + 1] not in _OPENERS.values():
                    after += 1
                if body[after] not in _OPENERS.values():
                    self.delimiters |= {body[before].symbol, body[after].symbol}
                    yield from body[done : before + 1]
                    yield self._inside(body[before + 1 : (done := after + 1)])
        yield from body[done:]

    def _is_fixed(self, item: Item) -> bool:
        is_token = all(name in self._bracketed for name in names_in([item]))
        return is_token and not item.skip and not item.repeat

    def _inside(self, body: list[Item]) -> Item:
        if (key := tuple(body)) not in self._heads:
            self._heads[key] = self._names.fresh("_inside")
        return Item(Nonterminal(self._heads[key]))
