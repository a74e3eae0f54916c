from lark import Lark

from evogram.grammar.notation import WIDTH


def test_a_grammar_prints_as_it_was_written(lark_grammar):
    text = 'start: "(" (NAME ("," NAME)*)? ")" ("+" | "-")\n\nNAME: /[a-z]+/\n%ignore / /'
    assert str(lark_grammar(text)) == text


def test_long_lines_are_wrapped_and_still_read_back(lark_grammar):
    words = [f'"word{n}"' for n in range(60)]
    grammar = lark_grammar(f"start: x | {' '.join(words)}\nx: {' | '.join(words)}")
    lines = str(grammar).split("\n")
    assert max(map(len, lines)) <= WIDTH
    assert len(lines) < 20
    assert lark_grammar(str(grammar)) == grammar


def test_control_characters_are_printed_as_text(awkward):
    assert all(line.isprintable() for line in str(awkward[-1]).split("\n"))


def test_what_is_printed_reads_back_as_the_same_language(random_cases, awkward, lark_grammar):
    for grammar, texts in [*random_cases(60), *((g, g.cover()) for g in awkward)]:
        back = lark_grammar(str(grammar))
        assert [back.accepts(t) for t in texts] == [grammar.accepts(t) for t in texts], str(grammar)


def test_printed_words_are_words_to_us_and_load_in_lark(lark_grammar):
    text = str(lark_grammar('start: "turn" ("left" | "right")', words=True))
    assert Lark(text).parse("turn left")
    back = lark_grammar(text)
    assert back.words and back.accepts("turn left") and not back.accepts("turnleft")
