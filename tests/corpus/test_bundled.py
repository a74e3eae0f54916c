import pytest
from lark import Lark
from lark.exceptions import UnexpectedInput

from evogram.corpus import bundled_corpora, read_corpus


@pytest.mark.parametrize("name", bundled_corpora())
def test_a_bundled_corpus_agrees_with_its_reference(name):
    bundled, corpus = bundled_corpora()[name], read_corpus(name)
    parser = Lark(bundled.reference.read_text())

    def accepts(text):
        try:
            return bool(parser.parse(text))
        except UnexpectedInput:
            return False

    assert bundled.description
    assert (corpus.name, corpus.notes) == (name, ())
    assert len(corpus.test) >= 20
    assert not {e.text for e in corpus.test} & {e.text for e in corpus.examples}
    assert [e for e in {*corpus.examples, *corpus.test} if accepts(e.text) != e.valid] == []


def test_words_and_raw_text_are_told_apart():
    names = ("arithmetic", "types", "requirements")
    assert [read_corpus(name).tokens for name in names] == ["words", "words", "text"]


def test_a_file_comes_before_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english").write_text("my own\n")
    assert [example.text for example in read_corpus("english").examples] == ["my own"]
