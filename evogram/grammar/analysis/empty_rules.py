"""Rules that never derive the empty text: whoever used a nullable symbol may skip it instead."""

from collections.abc import Iterator, Sequence

from evogram.grammar.analysis.pruning import names_in
from evogram.grammar.rules import Item, Rule

EVEN = 0.5

Body = tuple[Item, ...]


def without_empty(rules: Sequence[Rule], nullable: set[str]) -> list[Rule]:
    """Each nonterminal derives what it did, less the empty text. The rules' weights are lost."""

    def skippable(item: Item) -> Item:
        is_nullable = not nullable.isdisjoint(names_in([item]))
        return Item(item.symbol, item.skip or EVEN, item.repeat) if is_nullable else item

    bodies = ((rule.head, tuple(map(skippable, rule.body))) for rule in rules)
    return [Rule(head, kept) for head, body in bodies for kept in non_empty(body)]


def non_empty(body: Body) -> Iterator[Body]:
    return by_first_item(body) if all(item.skip for item in body) else iter([body])


def by_first_item(body: Body) -> Iterator[Body]:
    """The body once for each item that can be the first to occur."""
    for at, item in enumerate(body):
        yield (Item(item.symbol, repeat=item.repeat), *body[at + 1 :])
        if not item.skip:
            return
