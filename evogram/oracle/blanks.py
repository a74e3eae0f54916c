"""Where whitespace is not free, asks place by place whether a grammar may have a blank."""

from collections.abc import Iterable, Iterator
from itertools import islice

from evogram.chart.packed import FIRST_CLASS, PlainRule, Rules
from evogram.oracle.derivations import Context, Derivations
from evogram.oracle.probing import Ask
from evogram.oracle.writer import Writer

WITHOUT, ANOTHER = 0.8, 0.1  # the chances of no blank in a sample, and of one more
TRIALS = 8  # at one place


def with_blanks(rules: Rules, writer: Writer, ask: Ask) -> Rules:
    """Allows blanks before each item where they spoil no text that is valid without them.

    Where only some of a nonterminal's rules may follow a blank, those rules begin with one.
    """
    grammar, blank = Derivations(rules), writer.lexicon.literal(" ")

    def allows(joints: Iterable[Context], gap: str) -> bool:
        found = False
        for before, after in islice(dict.fromkeys(joints), TRIALS):
            if ask([writer.text((*before, gap, *after))])[0]:
                found = True
            elif ask([writer.text(before + after)])[0] is not False:
                return False
        return found

    places = {
        (rule, at): list(_joints(grammar, rule, at))
        for rule, at, symbol in grammar.slots()
        if (at or rule.body[at][2]) and blank not in (symbol, rule.body[max(at - 1, 0)][0])
    }
    refused = {rule.body[at][0] for (rule, at), cuts in places.items() if not allows(cuts, " ")}
    for rule in grammar.rules:
        if rule.head in refused:
            places.setdefault((rule, 0), list(_openings(grammar, rule)))
    names = iter(range(max((rule.head for rule in rules), default=0) + 1, FIRST_CLASS))
    spaced: dict[tuple[int, float], PlainRule] = {}

    def symbol_at(rule: PlainRule, at: int) -> int:
        symbol, cuts = rule.body[at][0], places.get((rule, at), ())
        if rule.pinned or not allows(cuts, " "):
            return symbol
        key = symbol, ANOTHER * allows(cuts, "  ")
        if key not in spaced and (name := next(names, None)):
            spaced[key] = PlainRule(name, ((blank, WITHOUT, key[1]), (symbol, 0, 0)))
        return spaced[key].head if key in spaced else symbol

    changed = [
        r._replace(body=tuple((symbol_at(r, at), *slot[1:]) for at, slot in enumerate(r.body)))
        for r in rules
    ]
    return (*changed, *spaced.values())


def _joints(grammar: Derivations, rule: PlainRule, at: int) -> Iterator[Context]:
    """Texts cut before an item: with and without the rule's options, then for its variants."""
    symbol, _, again = rule.body[at]
    once = grammar.one(symbol)
    for full in (False, True):
        before, after = grammar.around(rule, at, at + 1, full)
        yield before, once + after
        if again:
            yield before + once, once + after
    yield from ((before, inside + after) for inside in grammar.variants(symbol))


def _openings(grammar: Derivations, rule: PlainRule) -> Iterator[Context]:
    """Texts cut before the rule, wherever its head is used."""
    for user, at, symbol in grammar.slots():
        if symbol == rule.head:
            before, after = grammar.around(user, at, at + 1)
            yield before, grammar.of(rule.body, full=True) + after
