"""Allows what a few examples happen to lack, but formats nearly always have.

A climb cannot: it drops every option that no example takes. So this is the very last step.
"""

from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, NONE, PlainRule, Rules
from evogram.evolve.chance import Trials, may_go_untaken
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.slots import Slot, item_beside, only_body, places, with_slots
from evogram.lexical.classes import DIGITS, NATURAL
from evogram.lexical.lexicon import Lexicon

LEADING_ZERO = 0.1  # the share of fractions that begin with one
MOST_RULES = 1000  # a grammar with more lists its examples
SEPARATORS = {",", ";"}
MOST_AGAIN = 0.5  # the chance of one more item, in a list that never had three


def extrapolate(rules: Rules, training: TrainingSet) -> Rules:
    if len(rules) > MOST_RULES:
        return rules
    lexicon, trials = training.lexicon, Trials(training)
    rules = _with_short_lists(_levelled(rules))
    for r, at in places(rules):
        slots = _longer_list(rules, r, at, lexicon) or _wider_sorts(rules, r, at)
        wider = (with_slots(rules, r, at, at + 1, slot) for slot in slots)
        rules = next(filter(partial(trials.may_go_unseen, rules), wider), rules)
    classes = {one.pattern: FIRST_CLASS + k for k, one in enumerate(lexicon.classes)}
    if "." in lexicon.frequency and NATURAL in classes and DIGITS in classes:
        symbols = lexicon.literal("."), classes[NATURAL], classes[DIGITS]
        rules = tuple(rule if rule.pinned else _with_any_fraction(rule, *symbols) for rule in rules)
    return rules


def _longer_list(rules: Rules, r: int, at: int, lexicon: Lexicon) -> list[Slot]:
    """What commas or semicolons separate is a list, not a pair: `x (, x)?` becomes `x (, x)*`."""
    symbol, skip, again = rules[r].body[at]
    if again or not skip or item_beside(rules, r, at) is None:
        return []
    marks = (
        lexicon.literals[s - FIRST_LITERAL] for s in only_body(rules, symbol) if s >= FIRST_LITERAL
    )
    return [(symbol, skip, min(1 - skip, MOST_AGAIN))] if SEPARATORS.intersection(marks) else []


def _wider_sorts(rules: Rules, r: int, at: int) -> list[Slot]:
    """Between two literals, a choice may give way to one that includes it. The widest is first."""
    body = rules[r].body
    symbol, skip, again = body[at]
    fences = [
        s for s, skipped, _ in body[max(at - 1, 0) : at + 2] if s >= FIRST_LITERAL and not skipped
    ]
    if symbol >= FIRST_CLASS or len(fences) < 2 or only_body(rules, symbol):
        return []
    sorts = [symbol]
    for inner in sorts:
        for rule in rules:
            needed = [s for s, skipped, _ in rule.body if not skipped]
            if needed == [inner] and rule.head not in sorts:
                sorts.append(rule.head)
    return [(sort, skip, again) for sort in reversed(sorts[1:])]


def _levelled(rules: Rules) -> Rules:
    """Rules that differ only in a literal that recurs, like a tag, get each other's `?` and `+`."""
    families = defaultdict(list)
    for r, rule in enumerate(rules):
        symbols = [symbol for symbol, _, _ in rule.body]
        for literal, times in Counter(symbols).items():
            if times > 1 and literal >= FIRST_LITERAL and not rule.pinned:
                families[rule.head, *(NONE if s == literal else s for s in symbols)].append(r)
    levelled = list(rules)
    for family in families.values():
        columns = list(zip(*(rules[r].body for r in family), strict=True))
        for r in family:
            slots = zip(levelled[r].body, columns, strict=True)
            body = tuple(_like_others(slot, others, rules[r].uses) for slot, others in slots)
            if not all(skip for _, skip, _ in body):
                levelled[r] = rules[r]._replace(body=body)
    return tuple(levelled)


def _like_others(slot: Slot, others: tuple[Slot, ...], uses: float) -> Slot:
    symbol, skip, again = slot
    skips, agains = (sum(other[k] for other in others) / len(others) for k in (1, 2))
    return (
        symbol,
        skip or skips * may_go_untaken(uses, skips),
        again or agains * may_go_untaken(uses, agains),
    )


def _with_short_lists(rules: Rules) -> Rules:
    """A list with separators may have a single item: `x (, x)+` becomes `x (, x)*`."""
    for r, at in places(rules):
        (symbol, skip, again), uses = rules[r].body[at], rules[r].uses
        is_lacking = again and not skip and may_go_untaken(uses, 1 - again)
        item = item_beside(rules, r, at) if is_lacking else None
        if item is not None and not rules[r].body[item][1]:
            rules = with_slots(rules, r, at, at + 1, (symbol, 1 / (uses + 2), again))
    return rules


def _with_any_fraction(rule: PlainRule, point: int, natural: int, digits: int) -> PlainRule:
    """After a point, digits may begin with a zero."""
    body = list(rule.body)
    for at, (before, (symbol, skip, again)) in enumerate(pairwise(rule.body), 1):
        if (before[0], symbol) == (point, natural) and may_go_untaken(rule.uses, LEADING_ZERO):
            body[at] = digits, skip, again
    return rule._replace(body=tuple(body))
