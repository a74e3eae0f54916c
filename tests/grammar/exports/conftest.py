import pytest

from evogram.grammar import Grammar

JSON_TEXTS = [
    '{"a" : [1.5e3,true , "\\"é"]}',
    " -0 ",
    "[1 2]",
    "01",
    "tru e",
    "[true1]",
    '"\n"',
    "",
]


@pytest.fixture
def cases(random_cases, awkward, json_grammar, lark_grammar):
    """Grammars, each with texts and the verdicts that an export has to give."""

    def made(count, plain=False):
        """With `plain`, words are parted by one space, as generators are to write them."""
        found = [*random_cases(count), (json_grammar, JSON_TEXTS)]
        found.append(
            (lark_grammar('start: "a"? "b"? "+"? "a"? "b"? "+"? "a"?'), ["", "b+a", "bbb"])
        )
        for grammar in awkward:
            texts = [text for text in grammar.cover() + grammar.sample(10) if len(text) < 30]
            found.append((grammar, texts + [text[:-1] + "x" for text in texts[:5]]))
        found = [
            (g, [" ".join(t.split()) if plain and g.words else t for t in own]) for g, own in found
        ]
        return [(g, texts, [g.accepts(t) for t in texts]) for g, texts in found if _has_texts(g)]

    return made


def _has_texts(grammar: Grammar):
    return bool(grammar.rejection("\0").expected)
