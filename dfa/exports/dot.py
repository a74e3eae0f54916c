"""Graphviz's DOT language."""

from __future__ import annotations

from evogram.dfa.automaton import Automaton
from evogram.dfa.exports.labels import grouped_labels

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
"""Graphviz reads entities in quoted labels too."""


def write(automaton: Automaton) -> str:
    lines = ["rankdir=LR", "node [shape=circle]", "start [shape=point]", "start -> 0"]
    lines += [f"{state} [shape=doublecircle]" for state in sorted(automaton.accepting)]
    for state, row in enumerate(automaton.transitions):
        for to, label in grouped_labels(row).items():
            lines.append(f'{state} -> {to} [label="{label.translate(ESCAPES)}"]')
    return "digraph automaton {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
