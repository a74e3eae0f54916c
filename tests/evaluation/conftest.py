import pytest

from evogram.grammar import read_lark


@pytest.fixture
def grammar_of(tmp_path):
    def grammar_of(text):
        (tmp_path / "grammar.lark").write_text(text + "\n")
        return read_lark(tmp_path / "grammar.lark", words=True)

    return grammar_of
