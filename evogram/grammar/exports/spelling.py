"""Token classes written as rules over single characters."""

from collections.abc import Collection, Sequence

from evogram.grammar.analysis.pruning import replaced, terminals_of
from evogram.grammar.notation import Names, identifier
from evogram.grammar.patterns import Chars, Choice, Concat, Pattern, Repeat
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Symbol, Terminal, TokenClass
from evogram.grammar.sampling import ONE_MORE


def spelled_out(rules: Sequence[Rule], kept: Collection[Terminal] = ()) -> tuple[Rule, ...]:
    """Every token class that is left, unless `kept`, is one `Chars`. The rules must be pruned."""
    speller = _Speller(Names(rule.head for rule in rules))
    changes: dict[Symbol, Symbol | None] = {
        terminal: speller.define(terminal)
        for terminal in terminals_of(rules)
        if isinstance(terminal, TokenClass) and terminal not in kept
    }
    return (*replaced(rules, changes), *speller.named, *speller.groups)


class _Speller:
    def __init__(self, names: Names) -> None:
        self._names, self._stem = names, ""
        self.named: list[Rule] = []
        self.groups: list[Rule] = []

    def define(self, token: TokenClass) -> Nonterminal:
        self._stem = self._names.like(identifier(token.name) or "token")
        self.named += [Rule(self._stem, body) for body in self._bodies(token.pattern)]
        return Nonterminal(self._stem)

    def _bodies(self, pattern: Pattern) -> list[tuple[Item, ...]]:
        options = pattern.options if isinstance(pattern, Choice) else (pattern,)
        return [self._items(option) for option in options]

    def _items(self, pattern: Pattern) -> tuple[Item, ...]:
        match pattern:
            case Concat(parts):
                return _with_runs_joined([item for part in parts for item in self._items(part)])
            case Repeat(part, least, None):
                symbol = self._symbol(part)
                last = Item(symbol, 0.0 if least else 1 - ONE_MORE, ONE_MORE)
                return (*[Item(symbol)] * (least - 1), last)
            case Repeat(part, least, int(most)):
                symbol = self._symbol(part)
                rest: tuple[Item, ...] = ()
                for _ in range(most - least):  # nested, as `x? x?` would be ambiguous
                    inner = self._group([(Item(symbol), *rest)]) if rest else symbol
                    rest = (Item(inner, skip=1 - ONE_MORE),)
                return (*[Item(symbol)] * least, *rest)
        return (Item(self._symbol(pattern)),)

    def _symbol(self, pattern: Pattern) -> Symbol:
        if isinstance(pattern, Chars):
            return Literal(*pattern) if len(pattern) == 1 else TokenClass("", pattern)
        return self._group(self._bodies(pattern))

    def _group(self, bodies: list[tuple[Item, ...]]) -> Nonterminal:
        name = self._names.fresh(f"_{self._stem}_part")
        self.groups += [Rule(name, body) for body in bodies]
        return Nonterminal(name)


def _with_runs_joined(items: list[Item]) -> tuple[Item, ...]:
    joined: list[Item] = []
    for item in items:
        before = _fixed_text(joined[-1]) if joined else ""
        if before and _fixed_text(item):
            joined[-1] = Item(Literal(before + _fixed_text(item)))
        else:
            joined.append(item)
    return tuple(joined)


def _fixed_text(item: Item) -> str:
    fixed = not item.skip and not item.repeat
    return item.symbol.text if fixed and isinstance(item.symbol, Literal) else ""


def members_of(token: TokenClass) -> Chars:
    """The characters of a class that `spelled_out` has left."""
    assert isinstance(token.pattern, Chars)
    return token.pattern


def split_into_characters(
    rules: Sequence[Rule], only: Collection[Terminal] | None = None
) -> tuple[Rule, ...]:
    """Every literal that is left is one character long, unless `only` others are split."""
    names, added = Names(rule.head for rule in rules), []

    def split(item: Item) -> tuple[Item, ...]:
        if not isinstance(item.symbol, Literal) or len(item.symbol.text) == 1:
            return (item,)
        if only is not None and item.symbol not in only:
            return (item,)
        letters = tuple(Item(Literal(char)) for char in item.symbol.text)
        if _fixed_text(item):
            return letters
        added.append(Rule(names.fresh("_text"), letters))
        return (Item(Nonterminal(added[-1].head), item.skip, item.repeat),)

    kept = [Rule(r.head, tuple(i for item in r.body for i in split(item)), r.weight) for r in rules]
    return (*kept, *added)
