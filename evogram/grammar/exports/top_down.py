"""Rules fit for top-down parsers: no left recursion, and no loop over what can match nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evogram.grammar.analysis.empty_rules import EVEN, Body, by_first_item, non_empty, without_empty
from evogram.grammar.analysis.graphs import cycles, reachable
from evogram.grammar.analysis.pruning import by_head, items_of, names_in, nullable_names, pruned
from evogram.grammar.notation import Names
from evogram.grammar.rules import Item, Nonterminal, Rule
from evogram.grammar.tidy import compacted


def top_down(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """The same language; the probabilities are lost. The rules must be pruned."""
    nullable = nullable_names(rules)
    if not _skips_nullable(rules, nullable) and not _left_recursive(rules, nullable):
        return tuple(rules)
    names = Names(rule.head for rule in rules)
    rules = pruned(_without_empty(rules, nullable, names) if nullable else rules)
    grouped = by_head(rules)
    for heads in _left_recursive(rules, set()):
        grouped |= by_head(_by_left_corner({head: grouped[head] for head in heads}, names))
    return compacted(pruned([rule for own in grouped.values() for rule in own]))


def _skips_nullable(rules: Sequence[Rule], nullable: set[str]) -> bool:
    """Whether what can match nothing is under a mark. An empty rule is written as `(others)?`."""
    vanishing = Counter(
        rule.head
        for rule in rules
        if all(item.skip or not nullable.isdisjoint(names_in([item])) for item in rule.body)
    )
    marked = names_in(item for item in items_of(rules) if item.skip or item.repeat)
    return not nullable.isdisjoint(marked) or any(
        vanishing[r.head] > 1 for r in rules if not r.body
    )


def _left_recursive(rules: Sequence[Rule], nullable: set[str]) -> list[list[str]]:
    corners: dict[str, list[str]] = {rule.head: [] for rule in rules}
    for rule in rules:
        for item in rule.body:
            name = names_in([item])
            corners[rule.head] += name
            if not item.skip and nullable.isdisjoint(name):
                break
    return cycles(corners)


def _without_empty(rules: Sequence[Rule], nullable: set[str], names: Names) -> list[Rule]:
    """Only a new start can match nothing; whoever used a nullable symbol now may skip it."""
    start = Item(Nonterminal(rules[0].head), EVEN)
    whole = [Rule(names.fresh("whole"), (start,))] if rules[0].head in nullable else []
    return whole + without_empty(rules, nullable)


def _by_left_corner(cycle: dict[str, list[Rule]], names: Names) -> Iterator[Rule]:
    """Each head begins with a rule that leaves the cycle, then climbs from there to itself."""
    exits: list[Rule] = []
    climbs: dict[str, list[tuple[Body, str]]] = defaultdict(list)
    units: dict[str, list[str]] = defaultdict(list)
    for head, own in cycle.items():
        for first, *others in (body for rule in own for body in by_first_item(rule.body)):
            if not isinstance(first.symbol, Nonterminal) or first.symbol.name not in cycle:
                exits.append(Rule(head, (first, *others)))
                continue
            rest = (*[Item(first.symbol, EVEN, EVEN)] * bool(first.repeat), *others)
            climbs[first.symbol.name] += [(body, head) for body in non_empty(rest)]
            if all(item.skip for item in rest):
                units[first.symbol.name].append(head)
    for goal in cycle:
        after = {head: Nonterminal(names.fresh(f"_{goal}_after_{head}")) for head in cycle}
        onward = {head: Nonterminal(names.fresh(f"_{goal}_from_{head}")) for head in cycle}
        yield from (Rule(goal, (*rule.body, Item(after[rule.head]))) for rule in exits)
        for head in cycle:
            reached = reachable([head], units.__getitem__)
            yield from (Rule(after[head].name, (Item(onward[other]),)) for other in reached)
            yield from [Rule(after[head].name, ())] if goal in reached else []
            for body, parent in climbs[head]:
                yield Rule(onward[head].name, (*body, Item(after[parent])))
