"""Which terminals match all that others do, as a class of names does a keyword."""

from collections.abc import Mapping

from evogram.grammar.matching import Matcher
from evogram.grammar.rules import Literal, Terminal, TokenClass


def wider_classes(terminals: Mapping[int, Terminal]) -> dict[int, list[int]]:
    """For each terminal, the other token classes that match all that it does."""
    classes = {s: t.pattern for s, t in terminals.items() if isinstance(t, TokenClass)}
    if not classes:
        return {}
    matcher, symbols = Matcher(list(classes.values())), list(classes)
    masks = {state.mask for state in matcher.states() or ()}
    wider = {}
    for symbol, terminal in terminals.items():
        if isinstance(terminal, Literal):
            common = matcher.whole(terminal.text)
        else:
            own = 1 << symbols.index(symbol)
            common = -1 if masks else own
            for mask in masks:
                common &= mask if mask & own else -1
        wider[symbol] = [s for i, s in enumerate(symbols) if common >> i & 1 and s != symbol]
    return wider
