"""What was added to a grammar, as lines of a diff."""

import re

from evogram.grammar.value import Grammar


def changes(before: Grammar, after: Grammar) -> list[str]:
    """Each printed definition that differs: `-` as it was, and `+` as it is."""
    old, new = _definitions(before), _definitions(after)
    return [
        f"{sign} {line}"
        for name in {**new, **old}
        if old.get(name) != new.get(name)
        for sign, own in (("-", old), ("+", new))
        for line in own.get(name, "").splitlines()
    ]


def _definitions(grammar: Grammar) -> dict[str, str]:
    blocks = re.split(r"\n+(?=\S)", str(grammar))
    return {block.split()[0]: block for block in blocks if block}
