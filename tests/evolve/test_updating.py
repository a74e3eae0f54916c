import threading
from pathlib import Path

import evogram

LISTS = 'start: value\nvalue: N | "[" value ("," value)* "]"\nN: /[0-9]+/\n%ignore /[ \\n]/\n'


def raw(*texts):
    return evogram.Corpus("added", "text", tuple(map(evogram.Example, texts)))


def test_a_whole_grammar_is_widened_and_the_changes_are_shown(command):
    Path("old.lark").write_text(LISTS)
    Path("new.txt").write_text("[1, null]\n[2]\n")
    arguments = ["learn", "new.txt", "--tokens", "text", "--no-track", "--out", "out"]
    ran = command(*arguments, "--start-from", "old.lark")
    assert '+ value: N | "[" value ("," value)* "]" | "null"' in ran.err
    again = command(*arguments, "--start-from", "out/grammar.json")
    assert "needed no change" in again.err and again.out == ran.out


def test_a_stopped_update_says_what_it_left_unread(tmp_path):
    (tmp_path / "old.lark").write_text(LISTS)
    (stop := threading.Event()).set()
    result = evogram.learn(raw("null"), start_from=tmp_path / "old.lark", stop=stop, track=False)
    assert (result.method, result.verdict.word) == ("widening", "uncertain")
    assert "1 others" in result.verdict.reason


def test_declared_comments_and_terminals_are_used_in_what_is_learned(tmp_path):
    declared = 'start: "set" value\nDAY: /\\d\\d-\\d\\d/\n%ignore /![^\\n]*/\n%ignore " "\n'
    (tmp_path / "half.lark").write_text(declared)
    texts = [f"set 0{n}-1{n} {end}" for n in range(9) for end in ("on ! see (this", "off")]
    result = evogram.learn(
        raw(*texts), start_from=tmp_path / "half.lark", generations=2, track=False
    )
    assert all(map(result.grammar.accepts, [*texts, "set 99-99 off ! any"]))
    assert '"see"' not in str(result.grammar)
