import json
import re

import pytest

import evogram
from evogram.corpus import Corpus, Example
from evogram.errors import EvogramError
from evogram.evolve.search import Evolution
from evogram.evolve.settings import Settings
from evogram.lexical.brackets import real_brackets
from evogram.lexical.lexer import Lexer
from evogram.lexical.lexicon import Lexicon
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import probe_quotes, probe_tokens, probe_whitespace
from evogram.oracle.shrinking import Shrinker


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def is_sum(text):
    text = re.sub(r"[0-9]+", "n", text)
    while (shorter := text.replace("(n)", "n").replace("n+n", "n")) != text:
        text = shorter
    return text == "n"


def raw(*texts):
    return Corpus(
        "seeds", "text", tuple(Example(t, True, "seeds", n) for n, t in enumerate(texts, 1))
    )


def ask(texts):
    return list(map(is_json, texts))


def test_it_reaches_beyond_the_seeds_and_no_further():
    result = evogram.learn(raw("1+2", "(34)", "5"), oracle=is_sum, track=False, generations=25)
    assert result.grammar.accepts("((1+20)+(3))+400+5")
    assert all(map(is_sum, result.grammar.sample(200)))
    assert result.metrics["oracle_precision"] == 1


def test_the_budget_is_kept():
    asked = []

    def counting(text):
        asked.append(text)
        return is_sum(text)

    evogram.learn(raw("1+2", "(3)"), oracle=counting, oracle_budget=30, track=False, generations=6)
    assert len(asked) == 30


def test_a_resumed_search_asks_nothing_twice_and_ends_alike():
    def search(checkpoint=None):
        oracle, settings = CachedOracle(is_sum), Settings(generations=6)
        return Evolution(
            raw("1+2", "(34+(5+6))+7+8"), settings, oracle=oracle, checkpoint=checkpoint
        )

    whole = search()
    checkpoints = [json.dumps(whole.checkpoint()) for _ in whole]
    resumed = search(json.loads(checkpoints[2]))
    list(resumed)
    first, second = whole.outcome(), resumed.outcome()
    assert (first.grammar, first.metrics) == (second.grammar, second.metrics)


@pytest.mark.parametrize(
    ("oracle", "message"),
    [(is_sum, r"seeds, line 2: the oracle rejects '1\+'"), (lambda _: True, "accepts every text")],
)
def test_an_oracle_that_cannot_be_right_is_refused(oracle, message):
    with pytest.raises(EvogramError, match=message):
        evogram.learn(raw("1", "1+"), oracle=oracle, track=False)


def test_probes_find_free_whitespace_keywords_and_escapes():
    texts, lexer = ['{"a": [true, 1]}', "[null]"], evogram.lexical.lexer.fit_lexer(['"a"'])
    assert probe_whitespace(lexer, texts, ask) == " \t\r\n"
    assert probe_whitespace(Lexer(), ["1+(2)"], lambda texts: list(map(is_sum, texts))) == ""
    findings = probe_tokens(lexer, texts, ask)
    assert findings.keywords == {"true", "null"}
    assert set(findings.escapes['"']) == set('\\"/bfnrtu')


def test_quotes_that_hold_no_free_text_are_no_strings():
    lexer = evogram.lexical.lexer.fit_lexer(['"1+2"'])
    assert probe_quotes(lexer, ['"1+2"'], ask).quotes
    assert not probe_quotes(lexer, ['"1+2"'], lambda texts: ["+" in t for t in texts]).quotes


def test_long_seeds_shrink_to_short_valid_texts():
    seeds = ["1", "((1+2)+(3+(4+5)))+6+(7)"]
    shrinker = Shrinker(Lexicon(seeds, Lexer()), seeds, real_brackets(seeds))
    questions = shrinker.questions()
    with pytest.raises(StopIteration):
        text = next(questions)
        while True:
            text = questions.send(is_sum(text))
    assert shrinker.found
    assert all(is_sum(text) and len(text) <= 9 for text in shrinker.found)


def test_a_format_whose_shortest_text_is_long_is_learned():
    def is_record(text):
        return bool(re.fullmatch(r"(?:[0-9],){25}[0-9]", text))

    seeds = raw(*(",".join(str((k * n) % 10) for n in range(26)) for k in range(1, 6)))
    grammar = evogram.learn(seeds, oracle=is_record, track=False, generations=7).grammar
    assert all(grammar.accepts(example.text) for example in seeds.examples)


def test_a_name_that_may_not_recur_does_not_shorten_lists():
    def is_set(text):
        names = text.split(",")
        return all(re.fullmatch("[a-z]", name) for name in names) and len(set(names)) == len(names)

    seeds = raw("a", "b,c", "d,e,f", "g,h", "i,j,k", "l,m,n,o", "p")
    grammar = evogram.learn(seeds, oracle=is_set, track=False, generations=25).grammar
    assert grammar.accepts(",".join("zyxwvutsrq"))
