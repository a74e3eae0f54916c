"""Graphviz's DOT language."""

from evogram.dfa.automaton import Automaton
from evogram.dfa.exports.labels import grouped_labels, percentages
from evogram.dfa.smoothing import END

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
"""Graphviz reads entities in quoted labels too."""


def write(automaton: Automaton) -> str:
    lines = ["rankdir=LR", "node [shape=circle]", "start [shape=point]", "start -> 0"]
    lines += [f"{state} [shape=doublecircle]" for state in sorted(automaton.accepting)]
    for state, row in enumerate(automaton.transitions):
        shares = percentages(automaton, state)
        if END in shares:
            lines.append(f'{state} [xlabel="ends {shares[END]}"]')
        for to, label in grouped_labels(row, shares).items():
            lines.append(f'{state} -> {to} [label="{label.translate(ESCAPES)}"]')
    return "digraph automaton {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
