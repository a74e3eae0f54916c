"""An input and its parse tree as one line of JSON, for `evogram parse --json`."""

import json
from functools import lru_cache, partial
from json.encoder import encode_basestring_ascii as string

from evogram.corpus import Example
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.grammar.analysis.pruning import terminals_of
from evogram.grammar.parsing.outlines import Entry, Outline, Outliner, flattened
from evogram.grammar.parsing.rejection import Rejection

DEEPEST_TEXT = 40  # below this depth only tokens have their text, or the size would be quadratic


class Recorder:
    def __init__(self, grammar: Grammar, with_fragments: bool) -> None:
        self._fragments = partial(grammar.parse, partial=True) if with_fragments else None
        self._outliner = Outliner(
            grammar.parse, terminals_of(grammar.rules), not grammar.indentation
        )
        self.failures = 0

    def record(self, example: Example) -> str:
        text, error = example.text, ""
        outline: Outline | None
        try:
            outline = self._outliner.outline(text)
        except EvogramError as cause:
            offset = cause.offset if isinstance(cause, Rejection) else None
            error = ', "error": ' + json.dumps({"message": str(cause), "offset": offset})
            self.failures += 1
            outline = flattened(self._fragments(text)) if self._fragments else None
        tree = "null"
        if outline:
            nodes = zip(_frames(outline.entries), outline.spans, strict=True)
            tree = "".join(
                [
                    f'{opening}{start}, "end": {end}, "text": '
                    f"{string(text[start:end]) if has_text else 'null'}{closing}"
                    for (opening, has_text, closing), (start, end) in nodes
                ]
            )
        place = f'"source": {string(example.source)}, "line": {example.line or "null"}'
        return f'{{{place}, "tree": {tree}{error}}}'


@lru_cache(1024)
def _frames(entries: tuple[Entry, ...]) -> list[tuple[str, bool, str]]:
    """The JSON before and after each node's position and text. `json.dumps` fails on deep trees."""
    frames = []
    depths = [*(entry.depth for entry in entries[1:]), 0]
    for (name, depth, is_token), following in zip(entries, depths, strict=True):
        closing = ', "children": ['
        if following <= depth:
            closing = ("}" if is_token else closing + "]}") + "]}" * (depth - following)
            closing += ", " * bool(following)
        has_text = is_token or depth <= DEEPEST_TEXT
        frames.append((f'{{"name": {string(name)}, "start": ', has_text, closing))
    return frames
