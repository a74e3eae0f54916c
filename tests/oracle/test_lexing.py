"""What an oracle settles about single tokens and the space between them."""

import configparser
import re
import tomllib

from evogram.chart.packed import START, PlainRule
from evogram.lexical.lexer import FreeText, Lexer, fit_lexer
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar
from evogram.oracle import questions
from evogram.oracle.blanks import with_blanks
from evogram.oracle.derivations import Derivations
from evogram.oracle.probing import probe_free_text, probe_tokens
from evogram.oracle.writer import Writer


def asking(parse):
    def is_valid(text):
        try:
            parse(text)
        except configparser.Error, ValueError:
            return False
        return True

    return lambda texts: list(map(is_valid, texts))


def rule(head, *symbols):
    return PlainRule(head, tuple(s if isinstance(s, tuple) else (s, 0, 0) for s in symbols))


def test_free_text_runs_to_a_delimiter_or_the_end_of_the_line():
    texts = ["[main]\na = 1\npath = /usr/bin\n", "[db]\nhost = x/y/z/w/v\n"]
    ask = asking(lambda text: configparser.ConfigParser().read_string(text))
    lexer = probe_free_text(fit_lexer(texts), texts, ask)
    assert set(lexer.free_texts) == {FreeText("="), FreeText("[", "]")}
    assert lexer.tokens("[a b]\nb= hello, world!") == ["[a b", "]", "\n", "b", "= hello, world!"]
    assert Lexicon(texts, lexer).matcher.whole("= hello, world!")


def test_a_value_with_a_grammar_is_no_free_text():
    texts = ["[t]\na = 1\n"]
    assert not probe_free_text(fit_lexer(texts), texts, asking(tomllib.loads)).free_texts


def test_each_kind_of_quote_is_asked_about_its_own_escapes():
    texts = ['a = """one\ntwo"""', "b = 'x'"]
    escapes = probe_tokens(fit_lexer(texts), texts, asking(tomllib.loads)).escapes
    assert set(escapes['"""']) == set('\\"bfnrtu')


def test_the_oracle_is_asked_about_a_sign_before_a_number():
    lexicon = Lexicon(["a=1", "b=20", "c=3"], Lexer())
    rules = (rule(START, *map(lexicon.symbol, ("a", "=", "1"))),)
    writer = Writer(lexicon)
    assert "a=-1" in map(writer.text, questions.signs(Derivations(rules), writer))


def test_blanks_are_allowed_place_by_place():
    texts = ["foo[a,b]==1.0", "bar"]
    valid = re.compile(r"[a-z]+( *\[ *[a-z]+( *, *[a-z]+)* *])?( *== *\d+\.\d+)?").fullmatch

    def ask(texts):
        return [bool(valid(text)) for text in texts]

    assert probe_tokens(Lexer(), texts, ask).takes_blanks
    lexicon = Lexicon(texts, Lexer())
    name, digit, mark = lexicon.symbol("foo"), lexicon.symbol("1"), lexicon.literal
    rules = (
        rule(START, name, (2, 0.5, 0), (4, 0.5, 0)),
        rule(2, mark("["), name, (3, 0.5, 0.5), mark("]")),
        rule(3, mark(","), name),
        rule(4, mark("="), mark("="), digit, mark("."), digit),
    )
    grammar = to_grammar(with_blanks(rules, Writer(lexicon), ask), lexicon)
    assert all(map(grammar.accepts, ["foo == 1.0", "foo[a, b]", "foo [ a  , b ]==1.0"]))
    assert not any(map(grammar.accepts, ["foo= =1.0", "foo==1 .0", "f oo"]))
