"""A tree grammar from the files alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evogram.chart.packed import NONE
from evogram.evolve.parts.forest import Forest, Kinds
from evogram.evolve.parts.guessing.chance import Chance
from evogram.evolve.parts.guessing.merging import SlotClass, merge, single_slots
from evogram.evolve.parts.guessing.splitting import split
from evogram.evolve.parts.tree_grammar import START, Cell, TreeGrammar
from evogram.evolve.parts.treebank import ROOT, Construct, Treebank
from evogram.evolve.parts.variants import Slot, Variants
from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import BROKEN, LINE_END

TERMINATORS = {";", "}", ",", LINE_END}
RARE_HERE, OF_ITS_HOME = 0.2, 0.3  # shares: of a slot's uses, and of a construct's in its best slot
SEVERAL, MOST = 3, 0.7  # of a slot's constructs, that a wider one must have too
DONORS = 3
MOST_CELLS = 3000  # a grammar with more has found no structure to widen


def ends_lines(trees: Treebank, files: Sequence[Kinds]) -> bool:
    """Whether line breaks are all that parts most of the operands which they stand between."""
    joints = [k for k, one in enumerate(trees.constructs) if (one.gap or 0) >= BROKEN]
    lefts = [left for k in joints for left in trees.children[trees.construct == k, 0].tolist()]
    endings = (files[trees.file[left]][trees.end[left] - 1] for left in lefts)
    return 2 * sum(kind in TERMINATORS for kind in endings) < len(lefts)


class Guess:
    """Its stages may be left at any step."""

    def __init__(self, trees: Treebank) -> None:
        # Which element may hold which is a matter of schema, and not of syntax.
        self._kin: defaultdict[Construct, list[Construct]] = defaultdict(list)
        for construct in trees.constructs:
            self._kin[_nameless(construct)].append(construct)
        forms = {form: number for number, form in enumerate(self._kin)}
        numbers = np.array([forms[_nameless(construct)] for construct in trees.constructs])
        trees = replace(trees, constructs=list(forms), construct=numbers[trees.construct])
        self._variants, self._classes = Variants(trees), list[SlotClass]()

    def split(self) -> Iterator[None]:
        return split(self._variants, Chance(self._variants).conflict)

    def merge(self) -> Iterator[None]:
        self._classes = single_slots(self._variants)
        return merge(self._classes, Chance(self._variants).admits)

    def grammar(self, forest: Forest) -> TreeGrammar:
        # Nothing bears a wide production out, so it gets only the uses that need it.
        variants, grammar = self._variants, TreeGrammar(forest, prefers_wide=False)
        heads: dict[frozenset[int], int] = {}
        slots: dict[Slot, int] = {}
        for one in self._classes:
            for slot in one.slots:
                seen = variants.of[variants.fillers(*slot)].tolist()
                taken = frozenset(v for v in {*one.counts, *seen} if variants.may_hold(slot, v))
                slots[slot] = heads[taken] = heads.get(taken) or grammar.nonterminal()
        productions = [
            [
                grammar.production(
                    (forest.number(construct), *(slots[v, at] for at in range(variants.arity(v))))
                )
                for construct in self._kin[form]
            ]
            for v, form in enumerate(variants.constructs)
        ]
        heads[frozenset([variants.constructs.index(ROOT)])] = START
        for taken, head in heads.items():
            for production in (one for variant in taken for one in productions[variant]):
                grammar.add(head, production)
        grammar.recount()
        likely = list(_likely(grammar)) if len(grammar.uses) <= MOST_CELLS else []
        for cell in likely:
            grammar.add(*cell)
        grammar.odd.update(_strays(grammar), likely)
        return grammar


def _nameless(construct: Construct) -> Construct:
    """The same for all elements, whose closing tag repeats the name of the opening one."""
    own = construct.own
    if len(own) > 2 and is_keyword(own[1]) and own.count(own[1]) == 2:
        return construct._replace(own=tuple(kind for kind in own if kind != own[1]), number=NONE)
    return construct


def _likely(grammar: TreeGrammar) -> Iterator[Cell]:
    """A slot that has shown several of a wider one's constructs is likely to take the rest."""
    used: defaultdict[int, list[int]] = defaultdict(list)
    for head, production in grammar.uses:
        used[head].append(production)
    seen = {head: {grammar.productions[p][0] for p in own} for head, own in used.items()}
    widest_first = sorted(seen, key=lambda n: (-len(seen[n]), -grammar.head_uses[n]))
    for head, own in seen.items():
        kin = [n for n in widest_first if len(own & seen[n]) >= max(SEVERAL, MOST * len(own))]
        yield from ((head, p) for n in kin[:DONORS] for p in used[n] if p not in used[head])


def _strays(grammar: TreeGrammar) -> Iterator[Cell]:
    """What is rare in a slot and at home elsewhere is more likely there by a wrong merge."""
    most, others = Counter[int](), Counter[int]()
    for (head, production), uses in grammar.uses.items():
        construct = grammar.productions[production][0]
        most[construct] = max(most[construct], uses)
        others[head] += uses * (not _goes_on(grammar, production))
    for (head, production), uses in grammar.uses.items():
        if uses < min(
            RARE_HERE * others[head], OF_ITS_HOME * most[grammar.productions[production][0]]
        ):
            yield head, production


def _goes_on(grammar: TreeGrammar, production: int) -> bool:
    """Whether it is a list, whose uses say how long that is and not what belongs."""
    construct, *slots = grammar.productions[production]
    return bool(slots and grammar.members[slots[0]] & grammar.of_construct[construct])
