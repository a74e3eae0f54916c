"""Takes back freedom that no example needs, which the shortest description can get for nothing."""

from collections.abc import Callable

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, Array, PlainRule, Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.slots import item_beside, places, with_slots

LEAST_USES = 4  # of a class, to tell what it matches

Fits = Callable[[Rules], bool]


def narrow(rules: Rules, training: TrainingSet) -> Rules:
    batch = training.batch()
    lattice, valid = batch.lattice, batch.valid
    valid = valid[parses(pack(rules), lattice, valid)]

    def fits(trial: Rules) -> bool:
        return bool(parses(pack(trial), lattice, valid).all())

    rules = _with_separators_between(rules, fits)
    return _with_keywords(rules, fits, lattice.terminals["classes"])


def _with_separators_between(rules: Rules, fits: Fits) -> Rules:
    """`x? (, x)*` becomes `(x (, x)*)?`."""
    for r, at in reversed(places(rules)):
        rule = rules[r]
        item = item_beside(rules, r, at) if at < len(rule.body) and rule.body[at][1] else None
        if item is None or not rule.body[item][1] or not (name := _new_name(rules)):
            continue
        symbol, skip, again = rule.body[item]
        inside = ((symbol, 0.0, again), rule.body[at])[:: 1 if item < at else -1]
        trial = with_slots(rules, r, min(at, item), max(at, item) + 1, (name, skip, 0.0))
        trial += (PlainRule(name, inside, rule.uses * (1 - skip)),)
        if fits(trial):
            rules = trial
    return rules


def _with_keywords(rules: Rules, fits: Fits, classes: Array) -> Rules:
    """A class that only ever matches the grammar's own literals stands for those alone."""
    literals = sorted({s for rule in rules for s, _, _ in rule.body if s >= FIRST_LITERAL})
    for r, at in places(rules):
        (symbol, skip, again), uses = rules[r].body[at], rules[r].uses
        if not _is_class(symbol) or uses * (1 - skip) < LEAST_USES:
            continue
        words = [word for word in literals if classes[word] >> (symbol - FIRST_CLASS) & 1]
        if words and (name := _new_name(rules)):
            trial = with_slots(rules, r, at, at + 1, (name, skip, again))
            trial += tuple(PlainRule(name, ((word, 0.0, 0.0),)) for word in words)
            if fits(trial):
                rules = trial
    return rules


def _is_class(symbol: int) -> bool:
    return FIRST_CLASS <= symbol < FIRST_LITERAL


def _new_name(rules: Rules) -> int | None:
    name = max(rule.head for rule in rules) + 1
    return name if name < FIRST_CLASS else None
