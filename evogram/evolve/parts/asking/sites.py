"""What the oracle has said of trees in places."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from evogram.evolve.parts.asking.questions import Questions
from evogram.evolve.parts.forest import Kinds
from evogram.evolve.parts.tree_grammar import START, Cell, Place, TreeGrammar

Context = tuple[Kinds, Kinds]
"""The tokens before and behind a hole."""

WITNESSES_TRIED = 8  # that told against a production elsewhere
OTHER_SITES = 2


@dataclass(eq=False)
class Site:
    """A tree fits it if it is valid in all of its contexts."""

    place: Place
    contexts: tuple[Context, ...]
    answers: dict[int, bool] = field(default_factory=dict)
    misfits: set[int] = field(default_factory=set)
    """The trees that it has refused, or that a site has which was merged into it."""


class Sites:
    """The site of each nonterminal, and the witnesses: trees that it must not derive."""

    def __init__(self, grammar: TreeGrammar, questions: Questions) -> None:
        self.grammar, self._forest, self._questions = grammar, grammar.forest, questions
        self.own = {START: Site(grammar.top, (((), ()),))}
        self._others: defaultdict[int, dict[Place, Site]] = defaultdict(dict)
        self._witnesses: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        self._by_construct: defaultdict[int, dict[int, None]] = defaultdict(dict)
        self.telling: Counter[int] = Counter()
        """By tree, how often it has told two sites apart."""
        self.refuted: set[Cell] = set()
        self.withdrawn: set[Cell] = set()
        """Cells that no file needed, and that had a part in a fault."""

    @property
    def heads(self) -> list[int]:
        """The nonterminals that the files use, and that can be asked about."""
        return sorted(self.grammar.head_uses.keys() & self.own.keys() - {START})

    def nonterminal(self, site: Site) -> int:
        self.own[head := self.grammar.nonterminal()] = site
        return head

    def site(self, head: int, tree: int) -> Site | None:
        """Its own, or else one that was merged into it, that may hold the tree."""
        if (own := self.own.get(head)) is None or self._may_hold(own, tree):
            return own
        return next((s for s in self._others[head].values() if self._may_hold(s, tree)), None)

    def within(self, head: int, tree: int, place: int) -> Site:
        """That of a child of a tree which stands in a nonterminal's site."""
        before, behind = self._forest.around(tree, place)
        outer = self.site(head, tree) or self.own[head]
        contexts = tuple((left + before, behind + right) for left, right in outer.contexts)
        return Site((self._forest.nodes[tree][0], place), contexts)

    def fits(self, site: Site, tree: int) -> bool:
        if (answer := site.answers.get(tree)) is None:
            if not self._may_hold(site, tree):
                return False
            answer = all(map(self._questions.is_valid, self._placed(site, tree)))
            site.answers[tree] = answer
            if not answer:
                site.misfits.add(tree)
        return answer

    def is_barred(self, head: int, tree: int) -> bool:
        """Whether a nonterminal is known not to take a tree."""
        site = self.site(head, tree)
        return (
            not site
            or site.answers.get(tree) is False
            or tree in self.witnesses(head, self._forest.nodes[tree][0])
        )

    def takes(self, head: int, tree: int) -> bool:
        site = self.site(head, tree)
        return bool(site and not self.is_barred(head, tree) and self.fits(site, tree))

    def ahead[T](self, items: Iterable[T], asks: Callable[[T], tuple[int, int]]) -> Iterator[T]:
        """For items that each ask first whether some nonterminal takes some tree."""

        def about(item: T) -> Iterable[Kinds]:
            head, tree = asks(item)
            site = self.site(head, tree)
            return self._placed(site, tree) if site and tree not in site.answers else ()

        return self._questions.ahead(items, about)

    def takes_everywhere(self, head: int, tree: int) -> bool:
        """In some of the sites that were merged into its own, too."""
        others = [site for site in self._others[head].values() if self._may_hold(site, tree)]
        if any(site.answers.get(tree) is False for site in others):
            return False
        return self.takes(head, tree) and all(self.fits(s, tree) for s in others[:OTHER_SITES])

    def has_valid_children(self, production: int, tree: int) -> bool:
        slots, children = self.grammar.productions[production][1:], self._forest.nodes[tree][1:]
        return all(self.takes(head, child) for head, child in zip(slots, children, strict=True))

    def witnesses(self, head: int, construct: int) -> list[int]:
        return self._witnesses.get((head, construct), [])

    def all_witnesses(self) -> Iterator[tuple[int, int]]:
        for (head, _), trees in self._witnesses.items():
            if head in self.grammar.head_uses:
                yield from ((head, tree) for tree in trees)

    def note(self, head: int, witness: int) -> None:
        construct = self._forest.nodes[witness][0]
        self.telling[witness] += 1
        self._by_construct[construct][witness] = None
        if witness not in self._witnesses[head, construct]:
            self._witnesses[head, construct].append(witness)

    def is_sound(self, head: int, production: int) -> bool:
        """Whether a nonterminal may have a production, as far as the known witnesses tell."""
        grammar, construct = self.grammar, self.grammar.productions[production][0]

        def is_derived(tree: int) -> bool:
            return bool(grammar.derivers(tree) >> production & 1)

        if (head, production) in self.refuted:
            return False
        if any(map(is_derived, self.witnesses(head, construct))):
            return False
        known = sorted(self._by_construct[construct], key=lambda tree: -self.telling[tree])
        for tree in list(filter(is_derived, known))[:WITNESSES_TRIED]:
            if not self.takes(head, tree) and self.has_valid_children(production, tree):
                self.note(head, tree)
                self.refuted.add((head, production))
                return False
        return True

    def merge(self, head: int, into: int) -> None:
        site, kept = self.own[head], self.own[into]
        kept.misfits |= {tree for tree in site.misfits if not kept.answers.get(tree)}
        others = {site.place: site} | self._others[head] | self._others[into]
        self._others[into] = dict(sorted(others.items(), key=lambda one: one[0] == kept.place))
        for (owner, construct), trees in list(self._witnesses.items()):
            if owner == head:
                known = self._witnesses[into, construct]
                known += [tree for tree in trees if tree not in known]

    def rename(self, heads: Mapping[int, int]) -> None:
        """Put others in place of the nonterminals that were merged."""
        renamed = self.grammar.rename(heads)
        self.refuted |= {(n, renamed[p]) for n, p in self.refuted if p in renamed}
        self.withdrawn |= {(heads.get(n, n), renamed[p]) for n, p in self.withdrawn if p in renamed}

    def _placed(self, site: Site, tree: int) -> Iterator[Kinds]:
        kinds = self._forest.kinds(tree)
        return (left + kinds + right for left, right in site.contexts)

    def _may_hold(self, site: Site, tree: int) -> bool:
        return self.grammar.may_hold(site.place, self._forest.nodes[tree][0])
