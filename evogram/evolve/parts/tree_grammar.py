"""A grammar of trees: nonterminals that are sets of productions, over the files' constructs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from operator import or_

from evogram.evolve.parts.forest import Forest
from evogram.evolve.parts.treebank import ROOT

Production = tuple[int, ...]
"""A construct, and a nonterminal for each of its slots."""
Cell = tuple[int, int]
"""A nonterminal, and the number of one of its productions."""
Place = tuple[int, int]
"""A construct, and one of its slots."""
Snapshot = tuple[list[int], set[Cell]]
START = 0


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (low := mask & -mask).bit_length() - 1
        mask ^= low


class TreeGrammar:
    """Sets of productions are masks. A slot takes those of its nonterminal that it may hold."""

    def __init__(self, forest: Forest, prefers_wide: bool = True) -> None:
        self.forest, self._leaning = forest, 1 if prefers_wide else -1
        self.top: Place = forest.number(ROOT), -1
        self.productions: list[Production] = []
        self.members = [0]
        """By nonterminal."""
        self.of_construct: defaultdict[int, int] = defaultdict(int)
        self.odd: set[Cell] = set()
        """What some file needs, and what is invalid in too many other places."""
        self.volatile: set[int] = set()
        """Constructs that are odd wherever they stand."""
        self.may_hold = cache(self._may_hold)
        self._numbers: dict[Production, int] = {}
        self._forget()
        self.recount()

    @property
    def live(self) -> int:
        return reduce(or_, self.members)

    def nonterminal(self) -> int:
        self.members.append(0)
        return len(self.members) - 1

    def production(self, production: Production) -> int:
        if (number := self._numbers.get(production)) is None:
            number = self._numbers[production] = len(self.productions)
            self.productions.append(production)
        self.of_construct[production[0]] |= 1 << number
        self._forget()
        return number

    def cells(self) -> Iterator[Cell]:
        return ((head, p) for head, own in enumerate(self.members) for p in bits(own))

    def has(self, head: int, production: int) -> bool:
        return bool(self.members[head] >> production & 1)

    def add(self, head: int, production: int) -> None:
        self.members[head] |= 1 << production
        self._forget()

    def remove(self, head: int, production: int) -> None:
        self.members[head] &= ~(1 << production)
        self._forget()

    def taken(self, head: int, place: Place) -> list[int]:
        return [p for p in bits(self.members[head]) if self.may_hold(place, self.productions[p][0])]

    def sampled(self, head: int, place: Place) -> list[int]:
        """Those that are taken, and not odd."""
        taken = self.taken(head, place)
        return [p for p in taken if p in self.examples and not self.is_odd(head, p)]

    def is_odd(self, head: int, production: int) -> bool:
        return (head, production) in self.odd or self.productions[production][0] in self.volatile

    def derivers(self, tree: int) -> int:
        """The productions that derive a tree, whichever nonterminals have them."""
        known, takers, nodes = self._derivers, self._takers, self.forest.nodes
        if tree not in known:
            for one in self.forest.below(tree, known):
                node = nodes[one]
                found = self.of_construct[node[0]]
                for place in range(1, len(node)):
                    if (key := (node[0], place, known[node[place]])) not in takers:
                        takers[key] = self._taking(*key)
                    found &= takers[key]
                known[one] = found
        return known[tree]

    def derives(self, head: int, tree: int) -> bool:
        return bool(self.members[head] & self.derivers(tree))

    def unused_cell(self, head: int, tree: int) -> Cell | None:
        """One that no file uses, in the likeliest derivation of a tree."""
        todo = [(head, tree)] if self.derives(head, tree) else []
        for head, tree in todo:
            cells = ((head, p) for p in bits(self.members[head] & self.derivers(tree)))
            if not self.uses[cell := max(cells, key=self.uses.__getitem__)]:
                return cell
            todo += zip(self.productions[cell[1]][1:], self.forest.nodes[tree][1:], strict=True)
        return None

    def recount(self) -> None:
        """Parse the files, taking the widest or narrowest production wherever there is a choice."""
        forest, choices = self.forest, dict[tuple[int, int], int]()
        self.uses: Counter[Cell] = Counter()
        self.uses_in: defaultdict[tuple[int, Place], Counter[int]] = defaultdict(Counter)
        """By a nonterminal and one of its places."""
        self.width: Counter[int] = Counter()
        """By production, the distinct subtrees of the files that it derives."""
        self.plainest: dict[Cell, int] = {}
        """The smallest tree of each cell that is used."""
        parsed = Counter(file for file in forest.files if self.derives(START, file))
        for derivers, count in Counter(map(self.derivers, forest.smallest_last)).items():
            self.width.update(dict.fromkeys(bits(derivers), count))
        reached: defaultdict[int, dict[tuple[int, Place], int]] = defaultdict(dict)
        reached |= {file: {(START, self.top): count} for file, count in parsed.items()}
        for tree in forest.smallest_last:
            for (head, place), count in reached.pop(tree, {}).items():
                if (key := (head, self._derivers[tree])) not in choices:
                    choices[key] = self._preferred(*key)
                self.uses[cell := (head, choices[key])] += count
                self.uses_in[head, place][cell[1]] += count
                self.plainest[cell] = tree
                construct, *slots = self.productions[cell[1]]
                for at, child in enumerate(forest.nodes[tree][1:]):
                    where = slots[at], (construct, at)
                    reached[child][where] = reached[child].get(where, 0) + count
        self._sum_up()

    def settle(self) -> None:
        """Recount, and take the productions that no file uses out of every nonterminal."""
        self.recount()
        used = sum(1 << production for production in self.production_uses)
        self._set([own & used * (n in self.head_uses) for n, own in enumerate(self.members)])

    def keep_used_cells(self) -> None:
        members = [0] * len(self.members)
        for head, production in self.uses:
            members[head] |= 1 << production
        self._set(members)

    def pool(self, heads: Sequence[int], witnesses: Sequence[tuple[int, int]]) -> bool:
        """Give some nonterminals each other's productions, unless a witness is then derived."""
        before, union = list(self.members), reduce(or_, (self.members[head] for head in heads))
        for head in heads:
            self.members[head] = union
        self._forget()
        if any(self.derives(*witness) for witness in witnesses):
            self._set(before)
            return False
        odd = {p for n, p in self.odd if n in heads}
        odd -= {p for n in heads for p in bits(before[n]) if (n, p) not in self.odd}
        self.odd.update((head, production) for head in heads for production in odd)
        return True

    def rename(self, heads: Mapping[int, int]) -> dict[int, int]:
        """Put others in place of some nonterminals. Returns what each production has become."""
        renamed = {}
        for number in bits(self.live):
            construct, *slots = self.productions[number]
            renamed[number] = self.production((construct, *(heads.get(n, n) for n in slots)))
        self.odd = {(head, renamed[p]) for head, p in self.odd if p in renamed}
        self._set([sum({1 << renamed[p] for p in bits(own)}) for own in self.members])
        return renamed

    def snapshot(self) -> Snapshot:
        return list(self.members), set(self.odd)

    def restore(self, snapshot: Snapshot) -> None:
        members, self.odd = snapshot
        self._set(members + [0] * (len(self.members) - len(members)))
        self.recount()

    def _sum_up(self) -> None:
        self.head_uses: Counter[int] = Counter()
        self.production_uses: Counter[int] = Counter()
        self.examples: dict[int, int] = {}
        """The smallest tree of each production that is used, and not only where it is odd."""
        self.odd_examples: dict[int, int] = {}
        sizes = self.forest.sizes
        for (head, production), tree in sorted(self.plainest.items(), key=lambda x: sizes[x[1]]):
            self.head_uses[head] += self.uses[head, production]
            self.production_uses[production] += self.uses[head, production]
            is_odd = self.is_odd(head, production)
            (self.odd_examples if is_odd else self.examples).setdefault(production, tree)

    def _preferred(self, head: int, derivers: int) -> int:
        options = bits(self.members[head] & derivers)
        return max(
            options, key=lambda p: ((head, p) not in self.odd, self._leaning * self.width[p], p)
        )

    def _taking(self, construct: int, place: int, derivers: int) -> int:
        """The productions whose slot takes one of those."""
        members, productions = self.members, self.productions
        own = bits(self.of_construct[construct])
        return sum(1 << p for p in own if members[productions[p][place]] & derivers)

    def _may_hold(self, place: Place, construct: int) -> bool:
        constructs = self.forest.constructs
        if place == self.top:
            return construct == place[0]
        return constructs[place[0]].may_hold(place[1], constructs[construct])

    def _set(self, members: list[int]) -> None:
        self.members, self.of_construct = members, defaultdict(int)
        for production in bits(self.live):
            self.of_construct[self.productions[production][0]] |= 1 << production
        self._forget()

    def _forget(self) -> None:
        self._derivers: dict[int, int] = {}
        self._takers: dict[tuple[int, int, int], int] = {}
