import json
from pathlib import Path

import pytest

import evogram
from evogram.grammar.analysis.pruning import terminals_of
from evogram.grammar.parsing.outlines import Outliner, flattened

LOG = r"""
start: DATE " " (install | "kernel " NUMBER | NAME " " NAME)
install: "install " package " " VERSION
package: NAME (":" NAME)?
DATE: /[0-9]{4}-[0-9]{2}-[0-9]{2}/
VERSION: /[0-9]+(\.[0-9]+)+/
NAME: /[a-z][a-z0-9]*/
NUMBER: /[0-9]+/
"""
LINES = [
    "2026-01-02 install curl:amd64 8.5.0",
    "2026-11-12 install bzip:arm64 10.15.1",
    "2026-01-03 kernel 5",
    "2026-01-03 kernel panic",
    "2026-01-03 other panic",
]


@pytest.fixture
def model(tmp_path):
    (tmp_path / "log.lark").write_text(LOG)
    return tmp_path / "log.lark"


def nodes(tree):
    found = [tree]
    for node in found:
        found += node.get("children", ())
    return found


def test_a_log_becomes_records_with_whole_fields(command, model):
    Path("in.log").write_text("\n".join([*LINES, "26-01-03 kernel 5"]))
    ran = command("parse", model, "--file", "in.log", "--json")
    *records, last = map(json.loads, ran.out.splitlines())
    for line, record in zip(LINES, records, strict=True):
        assert all(n["text"] == line[n["start"] : n["end"]] for n in nodes(record["tree"]))
    fields = {node["name"].lower(): node["text"] for node in nodes(records[1]["tree"])}
    assert [fields[name] for name in ("date", "package", "version")] == [
        *("2026-11-12", "bzip:arm64", "10.15.1")
    ]
    assert (ran.status, last["line"], last["tree"], last["error"]["offset"]) == (1, 6, None, 0)


def test_texts_that_differ_only_in_values_are_parsed_once(model):
    grammar, parsed = evogram.load(model), []

    def parse(text):
        parsed.append(text)
        return grammar.parse(text)

    outliner = Outliner(parse, terminals_of(grammar.rules), share=True)
    for line in LINES:
        assert outliner.outline(line) == flattened(grammar.parse(line))
    assert parsed == [LINES[0], *LINES[2:]]


def test_a_deep_tree_is_written_without_recursion(command):
    Path("deep.lark").write_text('start: "(" start? ")"\n')
    ran = command("parse", "deep.lark", "(" * 2000 + ")" * 2000, "--json")
    assert ran.out.count('"name": "start"') == ran.out.count("[") == ran.out.count("]") == 2000
    assert len(ran.out) < 1_000_000


def test_a_rejected_input_can_show_its_fragments(command, model):
    record = json.loads(command("parse", model, "install a 1.0", "--json", "--partial").out)
    assert [child["name"] for child in record["tree"]["children"]] == ["install"]
    assert "unexpected" in record["error"]["message"]
