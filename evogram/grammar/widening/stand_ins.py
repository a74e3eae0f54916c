"""What can take the place of a span: a rule, one token or nothing; and how well each suits it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import inf, log2

from evogram.grammar.analysis.graphs import reachable, spread
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import (
    by_head,
    items_of,
    names_in,
    pruned,
    terminals_of,
    undefined_names,
)
from evogram.grammar.matching import bits_of
from evogram.grammar.patterns import chars, first_chars
from evogram.grammar.rules import Item, Literal, Rule, Terminal, pattern_of
from evogram.grammar.sampling import plainest
from evogram.grammar.widening.phrases import Body, Token

FIRST_HOLE = 0x100000  # private use
# Costs, as symbols of a new rule.
NEW_OPTION, OTHER_TOKEN, OMISSION = 7.0, 2.0, 14.0
NEW_EDGE, ODD_EDGE, NEW_ROLE, TORN = 0.3, 2.0, 2.0, 12.0
PLACES = 0.6
"""For each doubling of the places where a rule is used, as all of them get what it gets."""
_LETTERS = chars("A-Za-z0-9\"'")


class StandIns:
    """A rule is stood for by a *hole*: a literal of its own, as one more alternative."""

    def __init__(self, rules: Sequence[Rule], free: Iterable[Terminal]) -> None:
        grouped = by_head(rules)
        self._undefined = sorted(undefined_names(rules))
        grouped |= {name: [Rule(name, ())] for name in self._undefined}
        holes = {head: Item(Literal(chr(FIRST_HOLE + n))) for n, head in enumerate(grouped)}
        added = (Rule(h, (holes[h],), sum(r.weight for r in own)) for h, own in grouped.items())
        self.rules = [*rules, *added]
        self.plain = plain = Plain(self.rules)
        self._heads = {plain.number(holes[name]): head for head, name in plain.names.items()}
        words = (n for n, t in enumerate(plain.terminals) if first_chars(pattern_of(t)) & _LETTERS)
        self._words = sum(1 << number for number in words)
        self._signs = plain.end - 1 & ~self._words & ~sum(1 << hole for hole in self._heads)
        units = defaultdict(list)
        for head, body, _ in plain.productions:
            if len(body) == 1:
                units[body[0]].append(head)
        masks = [(1 << s) * (s < plain.start) for s in range(plain.size)]
        self._alone = spread(masks, units)
        """The terminals that each symbol can be all by itself."""
        uses = Counter(s for _, body, _ in plain.productions if len(body) > 1 for s in body)
        self._places = [
            sum(uses[n] for n in reachable([s], units.__getitem__) if n >= plain.start)
            for s in range(plain.size)
        ]
        self._free = sum(1 << plain.number(Item(terminal)) for terminal in free)
        self._used = set(terminals_of(pruned(self.rules)))
        self._openers = _openers(rules)

    def length(self, body: Body) -> float:
        """A closer costs more without its opener, as the two could then come in any numbers."""
        torn = (self._openers[item].isdisjoint(body) for item in body if item in self._openers)
        return len(body) + TORN * sum(torn)

    def text(self, terminal: int | None) -> str:
        return "" if terminal is None else plainest(pattern_of(self.plain.terminals[terminal]))

    def cost(self, terminal: int | None, tokens: Sequence[Token], ahead: int) -> float:
        """For a span of these tokens, after which the terminals `ahead` would be expected."""
        if not tokens:
            return OMISSION
        plain, (first, last) = self.plain, (self._mask(tokens[at]) for at in (0, -1))
        if (
            ahead & self._free
            and last
            and not any(plain.follow[t] & self._free for t in bits_of(last))
        ):
            return inf  # free text would then hide any fault behind that token
        if terminal is None:
            return NEW_OPTION if first else OTHER_TOKEN
        symbol = self._heads.get(terminal, terminal)
        if plain.names.get(symbol) in self._undefined:
            return 0.0
        cost = PLACES * log2(self._places[symbol] or 1) + OTHER_TOKEN * (symbol == terminal)
        edges = (plain.first[symbol], first, tokens[0]), (plain.last[symbol], last, tokens[-1])
        for usual, known, (text, kinds) in edges:
            alike = self._words if text[0] in _LETTERS or text[0].isalnum() else self._signs
            # A known sign or keyword has its own role, unless it joins a list of its like.
            peers = self._alone[symbol] * (len(tokens) == 1) if known else usual
            if not usual & known:
                cost += NEW_EDGE if peers & alike else ODD_EDGE
                cost += NEW_ROLE * (Literal(text) in self._used or len(self._used & {*kinds}) > 1)
        return cost

    def _mask(self, token: Token) -> int:
        return sum(1 << self.plain.number(Item(kind)) for kind in token[1])


def _openers(rules: Sequence[Rule]) -> dict[Item, set[Item]]:
    """For each literal that only ever ends a nesting, those that stand before it there."""
    found: defaultdict[Item, set[Item]] = defaultdict(set)
    loose, uses = set(), defaultdict[str, list[str]](list)
    uses |= {head: names_in(items_of(own)) for head, own in by_head(rules).items()}
    for rule in rules:
        literals = [item for item in rule.body if isinstance(item.symbol, Literal)]
        encloses = len(literals) > 1 and literals[-1] == rule.body[-1]
        encloses = encloses and rule.head in reachable(names_in(rule.body), uses.__getitem__)
        if encloses:
            found[literals[-1]].update(literals[:-1])
        loose.update(literals[:-1] if encloses else literals)
    return {closer: openers for closer, openers in found.items() if closer not in loose}
