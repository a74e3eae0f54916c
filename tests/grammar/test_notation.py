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
