"""Railroad diagrams, one under another in one SVG picture."""

from collections.abc import Sequence
from html import escape as escape_markup
from typing import Any

import railroad

from evogram.grammar.exports.spelling import spelled_out
from evogram.grammar.notation import Layout
from evogram.grammar.regex import escape, regex
from evogram.grammar.rules import BETWEEN_WORDS, Gaps, Item, Literal, Nonterminal, Rule

MOST_DIAGRAMS = 200
MOST_ALTERNATIVES = 60
TALLEST_WORD_LIST = 8
WIDEST_ROW = 900
LONGEST_LABEL = 60
TITLE_HEIGHT = 22
_STYLE = """
path { stroke: #444; stroke-width: 1.5; fill: none }
rect { stroke: #444; stroke-width: 1.5; fill: #fff }
.terminal rect { fill: #e3f1e3 }
.non-terminal rect { fill: #e6ecfa }
.characters rect { fill: #fbf0d9 }
text { font: 14px monospace; text-anchor: middle; white-space: pre }
text.comment { font: italic 12px monospace }
text.title { font-weight: bold; text-anchor: start }
text.note { font: italic 12px monospace; text-anchor: start }
"""


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    layout = Layout(spelled_out(rules))
    parts: list[str] = []
    width = height = 0.0
    for name in layout.shown[:MOST_DIAGRAMS]:
        diagram = railroad.Diagram(_choice(layout.grouped[name], layout)).format(10, 20)
        height += TITLE_HEIGHT
        parts.append(_caption(_label(name), "title", height))
        diagram.attrs["y"] = height
        diagram.writeSvg(parts.append)
        width = max(width, float(diagram.attrs["width"]), railroad.CHAR_WIDTH * LONGEST_LABEL)
        height += float(diagram.attrs["height"])
    for note in _notes(layout, gaps):
        height += TITLE_HEIGHT
        parts.append(_caption(note, "note", height))
        width = max(width, railroad.CHAR_WIDTH * len(note) + 40)
    body = "".join(parts).replace("]]>", "]]&gt;")  # not allowed in XML, and railroad lets it by
    size = f'width="{width:.0f}" height="{height + TITLE_HEIGHT:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>\n<style>{_STYLE}</style>\n'
        f'<rect {size} style="stroke: none"/>\n{body}\n</svg>\n'
    )


def _notes(layout: Layout, gaps: Gaps | None) -> list[str]:
    notes = [] if layout.shown else ["This grammar accepts no text."]
    if len(layout.shown) > MOST_DIAGRAMS:
        notes.append(f"{len(layout.shown) - MOST_DIAGRAMS:,} more rules are not drawn.")
    if gaps == BETWEEN_WORDS:
        notes.append("Whitespace separates the words.")
    elif gaps:
        notes.append(f"Between tokens, any number of: {_label(regex(gaps.filler))}")
    return notes


def _caption(text: str, kind: str, y: float) -> str:
    return f'\n<text class="{kind}" x="20" y="{y:.0f}">{escape_markup(text)}</text>\n'


def _label(text: str) -> str:
    visible = "".join(map(escape, text))
    return visible if len(visible) <= LONGEST_LABEL else visible[: LONGEST_LABEL - 1] + "…"


def _choice(rules: list[Rule], layout: Layout) -> Any:
    options = [_sequence(rule.body, layout) for rule in rules[:MOST_ALTERNATIVES]]
    if len(rules) > MOST_ALTERNATIVES:
        options.append(railroad.Comment(f"{len(rules) - MOST_ALTERNATIVES:,} more"))
    if len(options) > TALLEST_WORD_LIST and all(len(rule.body) == 1 for rule in rules):
        tops = range(0, len(options), TALLEST_WORD_LIST)
        columns = (_alternatives(options[top : top + TALLEST_WORD_LIST]) for top in tops)
        return railroad.HorizontalChoice(*columns)
    return _alternatives(options) if len(options) > 1 else options[0]


def _alternatives(options: list[Any], straight: int = 0) -> Any:
    """The library leaves the last option's further rows out of a choice's size."""
    drawn = railroad.Choice(straight, *options)
    drawn.down += options[-1].height
    return drawn


def _sequence(body: tuple[Item, ...], layout: Layout) -> Any:
    rows: list[list[Any]] = [[]]
    for item in body:
        drawn = _item(item, layout)
        if rows[-1] and sum(part.width + 20 for part in [*rows[-1], drawn]) > WIDEST_ROW:
            rows.append([])
        rows[-1].append(drawn)
    lines = [railroad.Sequence(*row) if row else railroad.Skip() for row in rows]
    return railroad.Stack(*lines) if len(lines) > 1 else lines[0]


def _item(item: Item, layout: Layout) -> Any:
    if group := layout.group(item):
        drawn = _choice(group, layout)
    elif isinstance(item.symbol, Nonterminal):
        drawn = railroad.NonTerminal(_label(item.symbol.name))
    elif isinstance(item.symbol, Literal):
        drawn = railroad.Terminal(_label(item.symbol.text).replace(" ", "␣"))
    else:
        drawn = railroad.Terminal(_label(regex(item.symbol.pattern)), cls="characters")
    drawn = railroad.OneOrMore(drawn) if item.repeat else drawn
    return _alternatives([railroad.Skip(), drawn], 1) if item.skip else drawn
