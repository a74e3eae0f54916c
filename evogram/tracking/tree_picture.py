"""A control module's decision tree as SVG, drawn by rich, which is far quicker than matplotlib."""

from collections.abc import Sequence
from io import StringIO
from typing import Any

from rich.console import Console
from rich.terminal_theme import DEFAULT_TERMINAL_THEME
from rich.text import Text
from rich.tree import Tree

from evogram.terminal import printable

DEPTH, COLUMNS = 4, 84
KEY = "Green: most such cases did well (positive). Red: most did not."
# rich's own frame would load a font from the web.
FRAME = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">
<style>text {{ font: {char_height}px monospace }} {styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{matrix}</g></svg>
"""


def draw_tree(classifier: Any, features: Sequence[str], subject: str = "offspring") -> str:
    """Draw the top of a fitted tree. Each node has the condition that leads to it."""
    tree = classifier.tree_

    def branch(node: int, condition: str, depth: int) -> Tree:
        share = tree.value[node][0] @ classifier.classes_
        label = f"{condition}: {share:.0%} positive of {tree.n_node_samples[node]}"
        drawn = Tree(Text(label, "green" if share >= 0.5 else "red"))
        if tree.children_left[node] >= 0 and depth < DEPTH:
            name, threshold = printable(features[tree.feature[node]]), tree.threshold[node]
            drawn.children = [
                branch(children[node], f"{name} {sign} {threshold:.3g}", depth + 1)
                for sign, children in (("≤", tree.children_left), (">", tree.children_right))
            ]
        return drawn

    console = Console(file=StringIO(), width=COLUMNS, record=True, force_jupyter=False)
    console.print(Text(KEY), branch(0, "all", 0))
    title = f"The control module's {subject} tree, to a depth of {DEPTH}"
    return console.export_svg(title=title, theme=DEFAULT_TERMINAL_THEME, code_format=FRAME)
