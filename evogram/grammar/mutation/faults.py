"""Edits that are likely to break a text in one place, to reach the error paths of a parser."""

import string

from evogram.grammar.mutation.edits import Edit, Editor
from evogram.grammar.mutation.seeds import Seed

STRAYS = (*string.punctuation, *"0aeux \t\n\r\x00\x7f\xe9", "\\u", "\\x", "\\\n")


def fault(editor: Editor, seed: Seed) -> Edit:
    """A token is lost, doubled, replaced, added or damaged, or the text is cut short."""
    rng, text, terminals = editor.rng, seed.text, editor.plain.start
    other = editor.token(rng.randrange(terminals)) if terminals else rng.choice(STRAYS)
    if not seed.tokens:
        return Edit(0, 0, [other])
    part = editor.any_token(seed)
    start, end, stray = part.start, part.end, rng.choice(STRAYS)
    token, at = text[start:end], rng.randrange(end - start)
    spoilt: tuple[list[str], ...] = (
        [],
        [token, token],
        [other],
        [other, token],
        [token + stray],
        [token[:at] + stray + token[at:]],
        [token[:at] + stray + token[at + 1 :]],
        [token[:at] + token[at + 1 :]],
    )
    edits = [*(Edit(start, end, pieces) for pieces in spoilt), Edit(start, len(text), [token[:at]])]
    return rng.choice(edits)
