"""A picture that needs no Graphviz: states in columns, by their distance from the start."""

from collections import defaultdict
from html import escape

from evogram.dfa.automaton import Automaton
from evogram.dfa.exports.labels import grouped_labels, percentages
from evogram.dfa.smoothing import END
from evogram.errors import EvogramError

MOST_STATES = 2000
RADIUS, ROW, MARGIN, CHARACTER = 18, 96, 90, 7
LONGEST_LABEL = 28
STYLE = (
    "circle{fill:#fff;stroke:#222}path{fill:none;stroke:#789;marker-end:url(#tip)}"
    "text{font:12px sans-serif;text-anchor:middle;dominant-baseline:central;"
    "paint-order:stroke;stroke:#fff;stroke-width:4px}g:hover path{stroke:#c30;stroke-width:2}"
)
TIP = (
    '<marker id="tip" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9" '
    'markerUnits="userSpaceOnUse" orient="auto">'
    '<polygon points="0,1 10,5 0,9" fill="#456"/></marker>'
)


def can_draw(automaton: Automaton) -> bool:
    return len(automaton) <= MOST_STATES


def write(automaton: Automaton) -> str:
    """Points are complex numbers."""
    if not can_draw(automaton):
        raise EvogramError(f"a picture holds up to {MOST_STATES:,} states; export to dot instead")
    shares = [percentages(automaton, state) for state in range(len(automaton))]
    rows = list(map(grouped_labels, automaton.transitions, shares, strict=True))
    longest = max((len(label) for row in rows for label in row.values()), default=0)
    column = 110 + CHARACTER * min(longest, LONGEST_LABEL)
    places = _places(automaton, column)
    parts = [f'<path d="M{_at(places[0] - 3 * RADIUS)} L{_at(places[0] - RADIUS)}"/>']
    for state, row in enumerate(rows):
        parts += [_edge(places[state], places[to], label, column) for to, label in row.items()]
    for state, place in enumerate(places):
        for radius in (RADIUS, RADIUS - 4) if state in automaton.accepting else (RADIUS,):
            parts.append(f'<circle cx="{place.real:.0f}" cy="{place.imag:.0f}" r="{radius}"/>')
        parts.append(_text(place, str(state)))
        if END in shares[state]:
            parts.append(_text(place + 1.6j * RADIUS, f"ends {shares[state][END]}"))
    width = max(place.real for place in places) + MARGIN + column / 4
    height = max(place.imag for place in places) + MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}"><style>{STYLE}</style>{TIP}',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _places(automaton: Automaton, column: float) -> list[complex]:
    columns: dict[int, list[int]] = defaultdict(list)
    for state, depth in enumerate(automaton.depths()):
        columns[depth].append(state)
    tallest, places = max(map(len, columns.values())), [0j] * len(automaton)
    for depth, states in columns.items():
        for at, state in enumerate(states):
            row = at + (tallest - len(states)) / 2
            places[state] = complex(MARGIN + depth * column, MARGIN + row * ROW)
    return places


def _edge(start: complex, end: complex, label: str, column: float) -> str:
    if start == end:
        corners = [RADIUS * point for point in (-0.5 - 0.87j, -1.6 - 3j, 1.6 - 3j, 0.5 - 0.87j)]
        first, *rest = (_at(start + corner) for corner in corners)
        path, middle = f"M{first} C{' '.join(rest)}", start - 3j * RADIUS
    else:  # bent to the left, so that it clears the way back and the states in between
        length = abs(end - start)
        bend = 24 if end.real - start.real == column else min(50 + length / 5, 1.6 * MARGIN)
        control = (start + end) / 2 - 1j * bend * (end - start) / length
        start, end = (p + RADIUS * (control - p) / abs(control - p) for p in (start, end))
        path, middle = f"M{_at(start)} Q{_at(control)} {_at(end)}", (start + end + 2 * control) / 4
    shown = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
    return f'<g><title>{escape(label)}</title><path d="{path}"/>{_text(middle, shown)}</g>'


def _text(place: complex, text: str) -> str:
    return f'<text x="{place.real:.0f}" y="{place.imag:.0f}">{escape(text)}</text>'


def _at(point: complex) -> str:
    return f"{point.real:.0f},{point.imag:.0f}"
