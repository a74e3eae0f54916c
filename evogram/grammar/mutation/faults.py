"""Edits that are likely to break a text in one place.

They reach a parser's error paths, and the constructs that it has and the examples never showed.
"""

import random
import string

from evogram.grammar.mutation.edits import Edit, Editor
from evogram.grammar.mutation.seeds import Part

STRAYS = (*string.punctuation, *"0aeux \t\n\r\x00\x7f\xe9")
ESCAPES = (*(f"\\{char}" for char in "\n 0qux"), "\\ud800", "\\U0001f600", "\\U00110000")
BRACKETS = tuple(zip("([{<\"'", ")]}>\"'", strict=True))
VALUES = (
    *("-1", "+1", "01", "1.", ".5", "1.5e-3", "1_000", "0x1f", "0o7", "0b1", "inf", "nan"),
    *(
        "2000-02-29",
        "2001-02-29",
        "23:59:59",
        "2000-01-01T00:00:00Z",
        "2000-01-01T00:00:00.5+01:00",
    ),
)
"""Notations that formats commonly have."""
LONGEST_PHRASE = 60  # characters


def fault(editor: Editor) -> tuple[str, Edit]:
    """One of the texts, and how to break it."""
    rng = editor.rng
    if not (located := next(editor.tokens, None)):
        return next(editor.parts)[0], Edit(0, 0, [rng.choice(STRAYS)])
    text, token = located
    if rng.random() < 0.05:
        return text, Edit(rng.randrange(token.start, token.end), len(text), [])
    spoil = rng.choice((_damaged, _rearranged, _extended))
    part = token if spoil is _damaged else _phrase_around(token, rng)
    return text, Edit(part.start, part.end, spoil(editor, text[part.start : part.end]))


def _phrase_around(part: Part, rng: random.Random) -> Part:
    while (above := part.parent) and above.end - above.start <= LONGEST_PHRASE:
        if (above.start, above.end) != (part.start, part.end) and rng.random() < 0.7:
            break
        part = above
    return part


def _damaged(editor: Editor, token: str) -> list[str]:
    """A character is added, replaced or lost, or the first and the last come three times."""
    rng = editor.rng
    at, stray = rng.randrange(len(token)), rng.choice(rng.choice((STRAYS, STRAYS, ESCAPES)))
    added = token[:at] + stray + token[at:]
    forms = (
        added,
        token + stray,
        token[:at] + stray + token[at + 1 :],
        token[:at] + token[at + 1 :],
        token[0] * 2 + rng.choice((token, added)) + token[-1] * 2,
    )
    return list(filter(None, [rng.choice(forms)]))


def _rearranged(editor: Editor, phrase: str) -> list[str]:
    """It is lost or doubled, or something of the grammar's stands beside it or in its place."""
    rng, (text, token) = editor.rng, next(editor.tokens)
    donor = _phrase_around(token, rng)
    other = rng.choice(
        (editor.token(rng.randrange(editor.plain.start)), text[donor.start : donor.end])
    )
    return rng.choice(
        ([], [phrase, phrase], [other], [other, phrase], [phrase, other], [phrase, other, phrase])
    )


def _extended(editor: Editor, phrase: str) -> list[str]:
    """As another language would have it: with an operator, in brackets, or as another value."""
    rng = editor.rng
    sign, (opener, closer) = rng.choice(string.punctuation), rng.choice(BRACKETS)
    sign *= rng.choice((1, 1, 2))
    inside = rng.choice(([], [phrase], [sign], [phrase, sign, phrase]))
    forms = (
        [sign, phrase],
        [phrase, sign, phrase],
        [opener, *inside, closer],
        [phrase, opener, *inside, closer],
        [rng.choice(VALUES)],
    )
    return rng.choice(forms)
