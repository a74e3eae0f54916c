"""Selection, crossover and mutation as a preset calls them: its own, or the user's, checked."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

from deap import tools

from evogram.chart.packed import FIRST_CLASS, START
from evogram.evolve.genome import Genome, Node
from evogram.evolve.plugins import Misbehaviour
from evogram.evolve.settings import Settings
from evogram.lexical.lattice import FRAGMENT_MARK
from evogram.lexical.lexicon import Lexicon

MOST_KICKS = 4

Variation = Callable[..., Sequence[Genome]]
"""Takes trees, which it may change, and returns as many."""


def kick(genome: Genome) -> tuple[Genome]:
    """The default's mutation: a few blind steps of the compiled kinds, taken before the climb."""
    genome.kicks = random.randint(1, MOST_KICKS)
    return (genome,)


class Operators:
    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        self._settings, self._lexicon = settings, lexicon
        self._tournament = partial(tools.selTournament, tournsize=settings.used()["tournament"])

    def select(self, population: list[Genome], count: int) -> list[Genome]:
        if not (plugin := self._settings.select):
            return list(self._tournament(population, count))
        with plugin.answering_for("select"):
            chosen, members = list(plugin.target(list(population), count)), set(map(id, population))
            if not chosen or not members.issuperset(map(id, chosen)):
                raise Misbehaviour("should return some of the individuals that it was given")
        # DEAP's selBest returns too few from a small population.
        return [chosen[k % len(chosen)] for k in range(count)]

    def vary(self, operator: str, own: Variation, *parents: Genome) -> list[Genome]:
        """New trees by "crossover" or "mutation": the plug-in's, or else the preset's own."""
        role = "mate" if operator == "crossover" else "mutate"
        copies = [Genome(parent) for parent in parents]
        if not (plugin := getattr(self._settings, role)):
            return list(own(*copies))
        terminals = self._terminals()
        for copy in copies:
            copy.terminals = terminals
        with plugin.answering_for(role):
            answer = plugin.target(*copies)
            is_tuple = isinstance(answer, tuple | list) and len(answer) == len(parents)
            if not is_tuple or not all(isinstance(tree, list) for tree in answer):
                raise Misbehaviour(f"should return a tuple of {len(parents)}, like DEAP's own")
            return [_checked(tree, terminals) for tree in answer]

    def _terminals(self) -> dict[int, str]:
        lexicon = self._lexicon
        classes = {symbol: one.name for symbol, one in enumerate(lexicon.classes, FIRST_CLASS)}
        texts = (text for text in lexicon.literals if not text.startswith(FRAGMENT_MARK))
        return classes | {lexicon.literal(text): text for text in texts}


def _checked(tree: list[Any], terminals: Mapping[int, str]) -> Genome:
    """Kernels do not check their indices, so no invalid tree may reach them."""
    lacking = 1
    for position, node in enumerate(tree):
        fault = _fault(node, terminals) if lacking else "comes after the tree's end"
        if fault:
            raise Misbehaviour(f"returned an invalid tree: node {position} {fault}")
        lacking += node.arity - 1
    if lacking:
        raise Misbehaviour("returned an invalid tree: a node has fewer children than its arity")
    genome = Genome(tree)
    genome.kicks = getattr(tree, "kicks", 0)
    if any(all(skip for _, skip, _ in rule.body) for rule in genome.rules):
        raise Misbehaviour("returned an invalid tree: a rule may derive nothing")
    return genome


def _fault(node: Any, terminals: Mapping[int, str]) -> str | None:
    if not isinstance(node, Node):
        return "is not a Node"
    if not (isinstance(node.symbol, int) and isinstance(node.arity, int) and node.arity >= 0):
        return "needs whole numbers for its symbol and arity"
    if node.symbol in terminals and node.arity:
        return "is a terminal with children"
    if node.symbol not in terminals and not START <= node.symbol < FIRST_CLASS:
        return f"has the unknown symbol {node.symbol}"
    if not (0 <= node.skip < 1 and 0 <= node.again < 1 and 0 <= node.uses < inf):
        return "has a skip, again or uses that is out of range"
    return None
