"""The paper's genome: a tree in which each inner node is a rule, from its label to its children's.

A leaf is a terminal or refers to a nonterminal. A nonterminal with several rules gets a choice
node above them, so that a subtree carries a rule together with the rules that it needs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from deap import base, gp

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, Rules

LEAF, DONOR_LEAF = 0, FIRST_CLASS
"""As `ret`, these keep DEAP from swapping leaves. They are numbers because it draws from a set,
whose order would otherwise depend on addresses."""


class Node(NamedTuple):
    symbol: int
    arity: int = 0
    choice: bool = False
    """Its children are the rules of its symbol."""
    skip: float = 0.0
    again: float = 0.0
    uses: float = 1.0
    pinned: bool = False
    ret: object = object
    """DEAP swaps only subtrees of the same `ret`: any, unless the genome was made from rules."""


class Fitness(base.Fitness):  # type: ignore[misc]
    weights = (-1.0,)


class Ancestor(NamedTuple):
    generation: int
    operator: str
    fitness: float


class Genome(gp.PrimitiveTree):  # type: ignore[misc]
    """Nodes in prefix order. Do not change one after reading its rules; change a copy."""

    terminals: Mapping[int, str] = MappingProxyType({})
    """For plug-ins: the text of each literal, and the name of each token class."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        super().__init__(nodes)
        self.fitness = Fitness()
        self.maxparse = 0.0
        """The paper's fitness, before any repair."""
        self.bits, self.kicks = inf, 0
        """The description length, once repaired; the mutations that are still to be made."""
        self.operator, self.parent = "restart", cast(Genome | None, None)
        """How an offspring was made, and from what, until it has been judged."""
        self.ancestry: tuple[Ancestor, ...] = ()

    def __deepcopy__(self, memo: Any) -> Genome:
        twin = Genome(self)
        twin.fitness.wvalues, twin.maxparse = self.fitness.wvalues, self.maxparse
        twin.bits, twin.ancestry = self.bits, self.ancestry
        return twin

    def made_by(self, operator: str, parent: Genome | None) -> Genome:
        self.operator, self.parent = operator, parent
        return self

    @property
    def cost(self) -> float:
        return float(self.fitness.values[0])

    @cached_property
    def rules(self) -> Rules:
        found: list[PlainRule] = []
        stack: list[tuple[int, float, float]] = []
        for node in reversed(self):
            body = tuple(stack.pop() for _ in range(node.arity))
            if body and not node.choice:
                found.append(PlainRule(node.symbol, body, node.uses, node.pinned))
            stack.append((node.symbol, node.skip, node.again))
        return tuple(reversed(found))


def terminal_counts(genome: Sequence[Node]) -> Counter[int]:
    """The paper's vector: a base vector for each terminal, summed up the tree."""
    return Counter(node.symbol for node in genome if node.symbol >= FIRST_CLASS)


def from_rules(rules: Rules, bits: float | None = None, leaf: int = LEAF) -> Genome:
    """Each nonterminal's rules hang below its shallowest use. Unreachable rules are left out."""
    by_head = defaultdict(list)
    for rule in rules:
        by_head[rule.head].append(rule)
    homes = {START: (0, 0, 0)}
    for head in (queue := [START]):
        for r, rule in enumerate(by_head[head]):
            for at, (symbol, _, _) in enumerate(rule.body):
                if symbol < FIRST_CLASS and symbol not in homes:
                    homes[symbol] = head, r, at
                    queue.append(symbol)

    nodes: list[Node] = []
    todo: list[tuple[Node, int]] = [(Node(START, len(by_head[START]), True, ret=START), 0)]
    while todo:
        node, r = todo.pop()
        nodes.append(node)
        head, below = node.symbol, []
        if node.choice:
            for k, rule in enumerate(by_head[head]):
                below.append(
                    (Node(head, len(rule.body), uses=rule.uses, pinned=rule.pinned, ret=-head), k)
                )
        elif node.arity:
            for at, item in enumerate(by_head[head][r].body):
                is_home = homes.get(item[0]) == (head, r, at)
                below.append((_child(item, len(by_head[item[0]]) * is_home, leaf), 0))
        todo += reversed(below)
    genome = Genome(nodes)
    if bits is not None:
        genome.bits, genome.fitness.values = bits, (bits,)
    return genome


def _child(item: tuple[int, float, float], rules_below: int, leaf: int) -> Node:
    symbol, skip, again = item
    return Node(
        symbol, rules_below, rules_below > 0, skip, again, ret=symbol if rules_below else leaf
    )


def rules_from_json(stored: Iterable[Any]) -> Rules:
    return tuple(
        PlainRule(
            int(head),
            tuple((int(s), float(a), float(b)) for s, a, b in body),
            float(uses),
            bool(pinned),
        )
        for head, body, uses, pinned in stored
    )


def genome_to_json(genome: Genome) -> dict[str, Any]:
    from_a_rule_set = genome[0].choice
    shape: dict[str, Any] = (
        {"rules": genome.rules} if from_a_rule_set else {"tree": [node[:2] for node in genome]}
    )
    worth = {"cost": genome.cost, "maxparse": genome.maxparse, "ancestry": genome.ancestry}
    return shape | worth | ({"bits": genome.bits} if genome.bits < inf else {})


def genome_from_json(stored: dict[str, Any]) -> Genome:
    if "rules" in stored:
        genome = from_rules(rules_from_json(stored["rules"]), stored.get("bits", stored["cost"]))
    else:
        genome = Genome(Node(int(symbol), int(arity)) for symbol, arity in stored["tree"])
    genome.fitness.values, genome.maxparse = (stored["cost"],), stored["maxparse"]
    genome.ancestry = tuple(Ancestor(*one) for one in stored.get("ancestry", ()))
    return genome
