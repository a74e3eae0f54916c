"""The control module's decision tree as SVG. matplotlib would take a second for each run."""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from evogram.terminal import printable

DEPTH = 4
WIDTH, HEIGHT, ACROSS, DOWN, MARGIN = 190, 40, 230, 48, 30
TOP, LEAST_WIDTH = 70, 640  # room for the title and the key
LONGEST_NAME = 18
KEY = "Green: most such cases did well (positive). Orange: most did not. Deeper is surer."
GOOD, BAD = "#2e8b57", "#d2691e"


def draw_tree(classifier: Any, features: Sequence[str], subject: str = "offspring") -> str:
    """Draw the top of a fitted tree from left to right, green where most cases are positive."""
    tree = classifier.tree_
    shapes: list[str] = []
    rows = 0

    def place(node: int, depth: int) -> float:
        nonlocal rows
        x = MARGIN + depth * ACROSS
        splits = tree.children_left[node] >= 0
        if splits and depth < DEPTH:
            yes = place(tree.children_left[node], depth + 1)
            no = place(tree.children_right[node], depth + 1)
            y = (yes + no) / 2
            shapes.extend([_edge(x, y, yes, "yes"), _edge(x, y, no, "no")])
        else:
            y = TOP + rows * DOWN
            rows += 1
        share = sum(v for v, c in zip(tree.value[node][0], classifier.classes_, strict=True) if c)
        title = "positive" if share >= 0.5 else "negative"
        if splits:
            title = f"{features[tree.feature[node]][:LONGEST_NAME]} ≤ {tree.threshold[node]:.3g}"
        shapes.append(_box(x, y, title, share, tree.n_node_samples[node]))
        return y

    place(0, 0)
    width = max(2 * MARGIN + min(tree.max_depth, DEPTH) * ACROSS + WIDTH, LEAST_WIDTH)
    height = TOP + MARGIN + rows * DOWN
    title = f"The control module's {subject} tree, to a depth of {DEPTH}"
    shapes += [
        f'<text x="{MARGIN}" y="{y}" text-anchor="start" font-size="{size}">{escape(text)}</text>'
        for y, size, text in ((MARGIN, 16, title), (MARGIN + 22, 12, KEY))
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="12" text-anchor="middle">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _box(x: float, y: float, title: str, share: float, cases: int) -> str:
    middle = x + WIDTH / 2
    return (
        f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{HEIGHT}" rx="6" stroke="#555"'
        f' fill="{GOOD if share >= 0.5 else BAD}" fill-opacity="{abs(share - 0.5):.2f}"/>'
        f'<text x="{middle}" y="{y + 16}" font-weight="bold">{escape(printable(title))}</text>'
        f'<text x="{middle}" y="{y + 32}">{share:.0%} positive of {cases}</text>'
    )


def _edge(x: float, y: float, child: float, answer: str) -> str:
    start, end, turn = y + HEIGHT / 2, child + HEIGHT / 2, x + WIDTH + 10
    return (
        f'<path d="M{x + WIDTH} {start}H{turn}V{end}H{x + ACROSS}" fill="none" stroke="#555"/>'
        f'<text x="{turn + 15}" y="{end - 4}">{answer}</text>'
    )
