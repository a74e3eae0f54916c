"""Where tied operators stand between operands, tries the usual ones and the files' others."""

from collections import defaultdict
from collections.abc import Iterator

from evogram.evolve.parts.asking.sites import Sites
from evogram.evolve.parts.precedence import INFIX
from evogram.evolve.parts.tree_grammar import bits
from evogram.evolve.parts.treebank import Construct
from evogram.evolve.parts.tying import UNTIED
from evogram.lexical.documents.units import SLOT

USUAL_OPERATORS = (
    "+ - * / % < > <= >= == != & | ^ << >> && || ** // += -= *= /= %= &= |= ^= <<= >>="
)


def add_operators(sites: Sites, comments: tuple[str, ...]) -> Iterator[None]:
    grammar, forest = sites.grammar, sites.grammar.forest
    signs = {sign for sign in USUAL_OPERATORS.split() if not sign.startswith(comments)}
    signs.update(c.own[0] for c in forest.constructs if c.role == INFIX and len(c.own) == 1)
    for (choice, leader), trials in _trials(sites).items():
        own = (forest.constructs[grammar.productions[p][0]] for p in bits(grammar.members[choice]))
        for sign in sorted(signs - UNTIED - {construct.own[0] for construct in own}):
            yield
            token = forest.tree((construct := forest.number(Construct((sign,), tied=leader)),))
            if all(sites.takes(head, forest.with_child(tree, 1, token)) for head, tree in trials):
                grammar.add(choice, grammar.production((construct,)))


def _trials(sites: Sites) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """By choice of operators, valid trees with each kind of operand, and their nonterminals."""
    grammar, forest = sites.grammar, sites.grammar.forest
    found = defaultdict[tuple[int, int], list[tuple[int, int]]](list)
    for (head, production), tree in grammar.plainest.items():
        number, *slots = grammar.productions[production]
        if (construct := forest.constructs[number]).own == (SLOT,) and construct.role == INFIX:
            trials = found[slots[1], construct.number]
            for place in () if trials else (2, 0):
                operands = grammar.sampled(slots[place], (number, place))
                trials += (
                    (head, forest.with_child(tree, place, grammar.examples[p])) for p in operands
                )
            trials.append((head, tree))
    valid = {key: [one for one in trials if sites.takes(*one)] for key, trials in found.items()}
    return {key: trials for key, trials in valid.items() if trials}
