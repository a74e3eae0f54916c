import base64
import shutil
import subprocess
from pathlib import Path

import pytest

from evogram.grammar import Grammar

JARS = ["antlr4", "antlr4-runtime", "antlr3-runtime", "stringtemplate4", "treelayout"]
needs_antlr = pytest.mark.skipif(
    not (shutil.which("javac") and Path("/usr/share/java/antlr4.jar").exists()),
    reason="needs Debian's antlr4 and a JDK",
)


def verdicts_of_antlr(cases, folder):
    paths = []
    for number, (grammar, texts, _) in enumerate(cases):
        path = folder / str(number) / "Learned.g4"
        path.parent.mkdir()
        path.write_text(grammar.export("antlr"))
        lines = [base64.b64encode(text.encode()) + b"\n" for text in texts]
        path.with_suffix(".g4.texts").write_bytes(b"".join(lines))
        paths.append(path)
    jars = ":".join(f"/usr/share/java/{name}.jar" for name in JARS)
    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        jars,
        Path(__file__).with_name("Judge.java"),
    ]
    ran = subprocess.run([*command, *paths], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return [[digit == "1" for digit in line] for line in ran.stdout.splitlines()]


@needs_antlr
def test_antlr_loads_the_export_without_a_warning_and_gives_the_same_verdicts(cases, tmp_path):
    found = [*cases(30), (Grammar((), True), ["", "a"], [False, False])]
    assert verdicts_of_antlr(found, tmp_path) == [verdicts for _, _, verdicts in found]


def test_classes_are_lexer_rules_where_the_longest_match_is_right(json_grammar):
    exported = json_grammar.export("antlr")
    assert "'true'" in exported
    assert "\nSTRING : " in exported


def test_a_keyword_is_also_a_name(lark_grammar):
    exported = lark_grammar('start: "if" NAME\nNAME: /[a-z]+/', words=True).export("antlr")
    assert "any_name : NAME | 'if' ;" in exported


def test_a_generator_gets_one_plain_space_between_words(lark_grammar):
    rules = lark_grammar('start: "the" "dog"', words=True).export("antlr")
    assert "' '? 'the' ' ' 'dog' ' '? ;" in rules
