"""The distinct subtrees of the files, and any others that are made of the same constructs."""

from collections.abc import Container, Iterator

from evogram.chart.packed import NONE
from evogram.evolve.parts.treebank import Construct, Treebank
from evogram.lexical.documents.units import SLOT

Kinds = tuple[str, ...]
"""Of some tokens."""
REMEMBERED = 200  # tokens of a tree


class Forest:
    """A tree is a number, which is higher than those of its subtrees."""

    def __init__(self) -> None:
        self.constructs: list[Construct] = []
        self.nodes: list[tuple[int, ...]] = []
        """By tree, its construct and then its children."""
        self.sizes: list[int] = []
        self.files: list[int] = []
        self.smallest_last: list[int] = []
        """The files' subtrees."""
        self._constructs: dict[Construct, int] = {}
        self._numbers: dict[tuple[int, ...], int] = {}
        self._kinds: dict[int, Kinds] = {}

    def number(self, construct: Construct) -> int:
        if construct not in self._constructs:
            self._constructs[construct] = len(self.constructs)
            self.constructs.append(construct)
        return self._constructs[construct]

    def tree(self, node: tuple[int, ...]) -> int:
        if (tree := self._numbers.get(node)) is None:
            tree = self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self.sizes.append(1 + sum(self.sizes[child] for child in node[1:]))
        return tree

    def add(self, trees: Treebank) -> None:
        own = [self.number(construct) for construct in trees.constructs]
        made = [0] * len(trees.parent)
        rows = zip(trees.construct.tolist(), trees.children.tolist(), strict=True)
        for node, (construct, children) in reversed(list(enumerate(rows))):
            made[node] = self.tree((own[construct], *(made[c] for c in children if c != NONE)))
        self.files += (made[node] for node in (trees.parent == NONE).nonzero()[0])
        subtrees = {*self.smallest_last, *made}
        self.smallest_last = sorted(subtrees, key=lambda tree: (-self.sizes[tree], tree))

    def below(self, tree: int, known: Container[int]) -> list[int]:
        """The tree and its subtrees, short of those that are known; the lowest first."""
        found, todo = {tree}, [tree]
        for one in todo:
            for child in self.nodes[one][1:]:
                if child not in found and child not in known:
                    found.add(child)
                    todo.append(child)
        return sorted(found)

    def kinds(self, tree: int) -> Kinds:
        if tree in self._kinds:
            return self._kinds[tree]
        kinds: list[str] = []
        todo: list[str | int] = [tree]
        while todo:
            if isinstance(part := todo.pop(), str):
                kinds.append(part)
            elif part in self._kinds:
                kinds += self._kinds[part]
            else:
                todo += reversed(list(self._parts(part)))
        if len(kinds) <= REMEMBERED:
            self._kinds[tree] = tuple(kinds)
        return tuple(kinds)

    def around(self, tree: int, place: int) -> tuple[Kinds, Kinds]:
        """The tokens before and behind one of a tree's children."""
        sides: tuple[list[str], list[str]] = [], []
        passed = 0
        for part in self._parts(tree):
            if isinstance(part, str):
                sides[passed > place].append(part)
            else:
                sides[passed > place].extend(self.kinds(part) if passed != place else ())
                passed += 1
        return tuple(sides[0]), tuple(sides[1])

    def with_child(self, tree: int, place: int, child: int) -> int:
        node = self.nodes[tree]
        return self.tree((*node[: place + 1], child, *node[place + 2 :]))

    def _parts(self, tree: int) -> Iterator[str | int]:
        construct, *children = self.nodes[tree]
        rest = iter(children)
        return (next(rest) if kind == SLOT else kind for kind in self.constructs[construct].body)
