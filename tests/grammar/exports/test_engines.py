"""GBNF and fuzzingbook's JSON, in the tools that users give them to."""

import json
import sys
from unittest.mock import MagicMock

import llguidance
import pytest
from fuzzingbook.GrammarFuzzer import GrammarFuzzer
from fuzzingbook.Parser import EarleyParser

import evogram
from evogram.corpus import bundled_corpora


@pytest.fixture(scope="module")
def xgrammar():
    """Its engine needs neither torch nor transformers, which its package imports."""
    import tvm_ffi  # noqa: F401 - before the stand-ins, which it would try to use

    with pytest.MonkeyPatch.context() as patch:
        for name in ("torch", "transformers"):
            patch.setitem(sys.modules, name, MagicMock())
        import xgrammar
    return xgrammar


@pytest.fixture
def gbnf_cases(cases, lark_grammar):
    english = bundled_corpora()["english"]
    texts = [e.text for e in evogram.read_corpus(english.test).examples[:20]]
    escapes = lark_grammar(r'start: "(" start ")" | /[-a-z]/ "\\bf" /[^"]/')
    more = [
        (evogram.read_lark(english.reference, words=True), [*texts, "the dog", "thedog runs"]),
        (lark_grammar(r'start: "\x85a\u0600\u2028" /[\s\S]/'), ["\x85a\u0600\u2028\0", "a"]),
        (escapes, ["(-\\bf😀)", "a\\bfé", ".\\bfa", 'a\\bf"']),
    ]
    return cases(60, plain=True) + [(g, own, list(map(g.accepts, own))) for g, own in more]


def test_xgrammar_loads_gbnf_and_agrees(xgrammar, gbnf_cases):
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1)

    def accepts(compiled, text):
        matcher = xgrammar.GrammarMatcher(compiled, terminate_without_stop_token=True)
        return matcher.accept_string(text) and matcher.is_terminated()

    for grammar, texts, verdicts in gbnf_cases:
        compiled = compiler.compile_grammar(exported := grammar.export("gbnf"))
        assert [accepts(compiled, text) for text in texts] == verdicts, exported


def test_llguidance_loads_gbnf_and_agrees(gbnf_cases):
    tokenizer = llguidance.LLTokenizer("byte")

    def accepts(matcher, text):
        matcher = matcher.deep_copy()
        return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()

    for grammar, texts, verdicts in gbnf_cases:
        exported = grammar.export("gbnf")
        matcher = llguidance.LLMatcher(
            tokenizer, llguidance.grammar_from("gbnf", exported), log_level=0
        )
        assert not matcher.is_error(), matcher.get_error()
        assert [accepts(matcher, text) for text in texts] == verdicts, exported


def test_fuzzingbook_fuzzes_valid_texts(json_grammar, awkward):
    for grammar in [json_grammar, *awkward]:
        fuzzer = GrammarFuzzer(json.loads(grammar.export("fuzzingbook")))
        for text in (fuzzer.fuzz() for _ in range(10)):
            assert grammar.accepts(text)
            assert not grammar.words or text == " ".join(text.split())


def test_fuzzingbook_parses_any_text_of_a_large_script(lark_grammar):
    exported = lark_grammar('start: /[一-鿿]+/ "。"').export("fuzzingbook")
    assert next(EarleyParser(json.loads(exported)).parse("鸟。"))
