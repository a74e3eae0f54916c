import io
import json
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evogram.corpus import FORMATS, read_corpus
from evogram.errors import EvogramError, InputError


@pytest.fixture
def read(tmp_path):
    def read(content, name="my corpus.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / name, **options)

    return read


def pairs(corpus):
    return [(example.text, example.valid) for example in corpus.examples]


def word(number, form, tag="X"):
    return f"{number}\t{form}\t_\t{tag}\t_\t_\t0\tdep\t_\t_\n"


LABELLED = [("a é", True), ("b", False), ("", True)]
PLAIN = [("a é", True), ("b", True)]
FILES = [
    ("a.txt", "a é\nb\n", PLAIN),
    ("a.txt", " a \t é\nb", PLAIN),
    ("a.txt", "3 3\n1 2 a é\n0 1 b\n1 0\n", LABELLED),
    ("a.txt", "3 3:0\n1\t2\ta\té\n0 1 b\n1 0 \n", LABELLED),
    ("a.txt", "1 2 a é\n0 1 b\n1 0\n", LABELLED),
    ("a.txt", "My strings\nby me\n3 3\nYES 2 a é\nno 1 b\nTrue 0\n", LABELLED),
    ("a.txt", "label length symbols\n+ 2 a é\n- 1 b\n+ 0\n", LABELLED),
    ("a.txt", "+ a é\n- b\n+\n", LABELLED),
    ("a.txt", "My strings\n+ a é\n- b\n+\n", LABELLED),
    ("a.txt", "2 3\n1 2 a é\n1 1 b\n", PLAIN),
    ("a.csv", "text,label\na é,1\nb,0\n,1\n", LABELLED),
    ("a.CSV", 'Results, May\n;;\nLabel;Text;\nYes;"a é";\nNO;b;\nyes;;\n', LABELLED),
    ("a.csv", "a é,+\nb,-\n,+\n", LABELLED),
    ("a.csv", "a é,valid\nb,invalid\n,valid\n", LABELLED),
    ("a.csv", "utterance,valid\na é,TRUE\nb,FALSE\n,TRUE\n", LABELLED),
    ("a.csv", "id,sentence,ok\n1,a é,1\n2,b,0\n3,,1\n", LABELLED),
    ("a.csv", ",text\n0,a é\n1,b\n", PLAIN),
    ("a.csv", "a é\nb\n", PLAIN),
    ("a.tsv", "good\twords\n1\ta é\n0\tb\n1\t\n", LABELLED),
    ("a.csv", "My title\nwords;ok\na é;1\nb;0\n;1\n", LABELLED),
    ("a.csv", "text|label\na é|1\nb|0\n|1\n", LABELLED),
    ("a.csv", "label, text\n1, a é\n0, b\n1, \n", LABELLED),
    ("a.txt", "text\tlabel\na é\tyes\nb\tno\n\tyes\n", LABELLED),
    ("a.txt", "1\ta é\n0\tb\n1\t\n", LABELLED),
    ("test.c", "2 3\n1 2 a é\n1 1 b\n", PLAIN),
    ("a.txt", "1 2 a é\n1 1 b\n", PLAIN),
    ("a.txt", "2 3\n2 a é\n1 b\n", PLAIN),
    ("a.txt", "3:d/t 3\n1 2:0.5 a:1.0 é/x\n0 1:2 b\n1 0\n", LABELLED),
    ("a.txt", "3 3\n1 2 a/x é/y\n-1 1 b/x\n1 0\n", LABELLED),
    ("a.txt", "text,label\na é,accept\nb,reject\n,accept\n", LABELLED),
    ("a.csv", "a é,pass\nb,fail\n,pass\n", LABELLED),
    ("a.csv", "a é,Y\nb,N\n,Y\n", LABELLED),
    ("a.csv", "words,y\na é,1\nb,0\n,1\n", LABELLED),
    ("a.csv", "isValid,Input,note\nT,a é,x\nF,b\nT,,y\n", LABELLED),
    ("a.csv", "expression,outcome\na é,OK\nb,error\n,OK\n", LABELLED),
    ("a.csv", "Case ID;Activity;Time\n7;é;2\n8;b;1\n7;a;1\n", PLAIN),
    ("a.jsonl", '["a", "é"]\n{"symbols": ["b"], "label": "no"}\n[]\n', LABELLED),
    ("a.conllu", f"# c\n{word('1-2', 'aé')}{word(1, 'a')}{word(2, 'é')}\n{word(1, 'b')}", PLAIN),
    ("a.trees", "( (S (-NONE- *) (X a)\n (Y é)) )\n(S (X b))\n", PLAIN),
]
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "content", "expected"), FILES)
def test_a_file_reads_the_same_however_it_was_saved(read, name, content, expected, saved):
    corpus = read(SAVED[saved](content), name)
    assert (corpus.tokens, pairs(corpus)) == ("words", expected)


@pytest.mark.parametrize(
    "lines",
    [
        ["# a", "{ }", "# b"],
        ["x", "+ x x", "- x + x x"],
        ["+ x x", "+ x + x x"],
        ["1 0", "0 1 1", "1 0 1 1", "0 0"],
        ["1 2 +", "0 3 4 * + 7 -", "1 1 -"],
        ["12 3", "4 5"],
        ["<a > text </a>", "<a />", "<b > <a /> </b>", "<b > text </b>", "<a > <b /> </a>"],
        ["id := n", "id == ' n"],
        ["open_file read_file", "open_file close_file"],
        ["Hello, world!", "It's a well-known fact (really).", '"Why?" she asked at 9:30.'],
    ],
)
def test_sentences_are_not_mistaken_for_labels_comments_or_raw_text(read, lines):
    corpus = read("\n".join(lines))
    assert (corpus.tokens, pairs(corpus)) == ("words", [(line, True) for line in lines])


@pytest.mark.parametrize(
    "lines",
    [
        ["1+2*(x-3)", " 4/y ", "7"],
        ['{"a": 1, "b": [true]}', '{"c": "e\u0301\u2028"}'],
        ["(()())", "((()))", "()"],
        ["SELECT name, age FROM users WHERE age > 30 ORDER BY name", "SELECT id FROM orders"],
        ["git commit -m fix", "git status", "make all", "cat notes.txt | grep todo"],
        ["09:14:02 INFO user ann logged in from the start page", "09:15:40 WARN the disk is full"],
        ["(12 + 3) * 4 - 7 / 2", "1 + 2 + 3 + 4", "5"],
    ],
)
def test_raw_lines_are_recognised_and_kept_exactly(read, lines):
    corpus = read("\r\n".join(lines))
    assert (corpus.tokens, pairs(corpus)) == ("text", [(line, True) for line in lines])


def test_options_override_what_is_detected(read):
    assert read("1+2\n3*4", tokens="words").tokens == "words"
    assert pairs(read("+ a\n- b", format="lines")) == [("+ a", True), ("- b", True)]
    assert pairs(read("1 1 a\n1 1 b", format="labelled")) == [("a", True), ("b", True)]
    assert pairs(read("yes a\nNO b", format="labelled")) == [("a", True), ("b", False)]
    assert pairs(read("a, b\nc; d", format="tsv")) == [("a, b", True), ("c; d", True)]
    assert pairs(read('"a"', format="jsonl")) == [("a", True)]
    assert pairs(read("é".encode("utf-16"), encoding="utf-16")) == [("é", True)]


def test_an_unknown_encoding_is_named(read):
    with pytest.raises(EvogramError, match="'utf-9' is not a known"):
        read("a", encoding="utf-9")


def test_unknown_labels_are_none(read):
    assert pairs(read("2 2\n-1 1 a\n? 0")) == [("a", None), ("", None)]


def test_jsonl_is_raw_text(read):
    texts = ["e\u0301 \r\n", "\u2028\x85", "", "\0"]
    corpus = read("\n".join(json.dumps({"text": t}, ensure_ascii=False) for t in texts), "a.jsonl")
    assert (corpus.tokens, pairs(corpus)) == ("text", [(text, True) for text in texts])


def test_a_folder_gives_its_visible_files_exactly(tmp_path):
    for name in ("a", "deep/b", ".DS_Store", ".git/HEAD", "Thumbs.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(f"{name} \r\n".encode())
    corpus = read_corpus(tmp_path)
    assert (corpus.tokens, pairs(corpus)) == ("text", [("a \r\n", True), ("deep/b \r\n", True)])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a b\n")))
    assert read_corpus("-").examples[0].place == "standard input, line 1"


def test_treebanks_give_tags_and_spans(read):
    assert pairs(read(word(1, "a", "DET") + word(2, "b"), "a.conllu", tags=True))[0][0] == "DET X"
    (tree,) = read("\n(S (NP (D a) (N b)) (V c))", "a.trees", tags=True).examples
    assert (tree.text, tree.line, tree.spans) == ("D N V", 2, {(0, 2), (0, 3)})


def test_unnumbered_conll_has_a_word_and_its_tag_on_each_line(read):
    content = "-DOCSTART- X\n\na D O\nb N O\n\nc N O\n"
    assert pairs(read(content, "a.conll", tags=True)) == [("D N", True), ("N", True)]


def test_deep_trees_need_no_recursion(read):
    assert pairs(read("(S " * 5000 + "a" + ")" * 5000, "a.trees")) == [("a", True)]


def test_a_conflict_is_for_the_learner_to_refuse(read, tmp_path):
    (tmp_path / "bad.txt").write_text("c\nd\na  b\n")
    corpus = read("b\na b\n", invalid=tmp_path / "bad.txt")
    assert [example.valid for example in corpus.examples] == [True, True, False, False, False]
    with pytest.raises(InputError, match=r"corpus.txt, line 2: 'a b' .*bad.txt, line 3"):
        corpus.check_labels()


def test_the_digest_follows_the_examples_but_not_their_order(read):
    files = ["+ a\n- b", "- b\n+ a", "- a\n+ b", "+ a\n+ a\n- b"]
    first, reordered, *others = (read(content).digest for content in files)
    assert first == reordered
    assert first not in others


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("5 2\n1 1 a\n0 1 b", "says 5 strings, but 2"),
        ("3 2\n1 1 a\n0 0\n-1 1 b", "unknown, not invalid"),
        ("ab\naabb", "--tokens chars"),
    ],
)
def test_a_doubtful_reading_is_noted(read, content, note):
    assert note in " ".join(read(content).notes)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "empty"),
        ("a.txt", "a\n犬が走る\n".encode("sjis"), "line 2: .*--encoding"),
        ("a.txt", b"a\0b", "binary"),
        ("a.txt", "1 1 a\n0 3 b a\n1 2 a a", "line 2: the length field says 3, but 2"),
        ("a.txt", "1 3 a\n0 2 b a\n1 2 a a", "line 1: the length field"),
        ("a.txt", "2 2\n1 2 0\n0 2 1", "line 2: the length field"),
        ("a.txt", "1 1 a\n0 1 b\n2 1 c", "line 3: '2' is no label"),
        ("a.txt", "+ a\n- b\n" * 9 + "+a", "line 19: expected a lone"),
        ("a.txt", "a\n" + "b" * 1_000_001, "line 2: longer than the limit"),
        ("a.txt", "\n" * 5_000_001, "limit of 5,000,000 lines"),
        ("a.csv", "text,label\na,maybe", "line 2: 'maybe' is no label"),
        ("a.csv", "text\na,b", "line 2: 2 cells"),
        ("a.csv", 'text\na\n"b\nc', "line 3: the quotes"),
        ("a.csv", "1,0\n0,1", "which column"),
        ("a.csv", "id,valid\n7,1\n8,0", "which column"),
        ("a.csv", "text,label\n,1\n,0", "column, 'text', is empty"),
        ("a.csv", "label\n1\n0", "which column"),
        ("a.jsonl", '"a"\n{', "line 2: not JSON"),
        ("a.jsonl", '{"id": 1}', "which column"),
        ("a.jsonl", '"\\ud800"', "surrogate"),
        ("a.jsonl", '["a b"]', "has spaces"),
        ("a.jsonl", "[" * 500_000, "too deep"),
        ("a.conllu", "1\ta", "line 1: expected"),
        ("a.conllu", word(1, "a") + word(3, "b"), "line 2: word 3 is out of order"),
        ("a.trees", "(S (X a))\n(S (X a)", "line 2: .*never closed"),
        ("a.trees", "(S (X a)))", "outside any tree"),
        ("a.trees", "(" * 10_001, "nested deeper"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_file_gets_its_place_and_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


def test_too_many_distinct_words_are_refused(read):
    with pytest.raises(InputError, match="200,000 distinct words"):
        read("\n".join(" ".join(f"{row}{n}" for n in range(70_000)) for row in "abc"))


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'english'"):
        read_corpus("englsh")


PIECES = [*'01+-?,;\t\n\r "()[]{}#_aé²٣\x1c\u2028', "text", "label", "1 1 a\n", word(1, "a")]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([None, *FORMATS]))
def test_any_file_gives_a_corpus_or_a_clear_error(read, pieces, format):
    try:
        corpus = read("".join(pieces), format=format)
    except EvogramError as error:
        assert "my corpus.txt" in str(error)
    else:
        assert corpus.examples
        if corpus.tokens == "words":
            assert all(text == " ".join(text.split()) for text, _ in pairs(corpus))


def test_reading_imports_nothing_heavy():
    program = "import sys, evogram.corpus; print({'numpy', 'numba', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
