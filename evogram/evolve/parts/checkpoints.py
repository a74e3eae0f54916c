"""A genome as a checkpoint has it: by name, so that it outlives a change in the tokens."""

from typing import Any

from evogram.evolve.parts.corpus import Parts
from evogram.evolve.parts.fitness import first_rules
from evogram.evolve.parts.genome import ANYWHERE, Genome, Rule

ROLE_NAMES = ("atom", "prefix", "postfix", "infix")


def described(genome: Genome, parts: Parts) -> list[dict[str, Any]]:
    inside = list(parts.parts)
    return [
        {
            "symbol": symbol,
            "inside": None if part == ANYWHERE else inside[part],
            "role": ROLE_NAMES[role],
            "rank": rank,
            "cost": cost,
        }
        for symbol, rules in zip(parts.symbols, genome.rules, strict=True)
        for part, role, rank, cost in rules
    ]


def restored(stored: list[dict[str, Any]], parts: Parts) -> Genome:
    """Without the rules for symbols and parts that are gone: the search repairs the holes."""
    found: dict[int, list[Rule]] = {}
    for one in stored:
        symbol, inside = parts.symbols.get(tuple(one["symbol"])), one["inside"]
        part = parts.parts.get((tuple(inside[0]), inside[1])) if inside else ANYWHERE
        if symbol is not None and part is not None:
            rule = Rule(part, ROLE_NAMES.index(one["role"]), one["rank"], one["cost"])
            found.setdefault(symbol, []).append(rule)
    first = first_rules(parts)
    return Genome.of([tuple(sorted(found.get(symbol, own))) for symbol, own in enumerate(first)])
