"""Runs the commands and the Python of the README and of each page, in order, in an empty folder.

Searches are cut to one generation, sweeps are planned but not run, and nothing is tracked: other
tests cover those. Commands that serve or need a server only have their arguments checked.
"""

import dataclasses
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from evogram.cli import parse_arguments
from evogram.oracle.cache import CachedOracle
from evogram.tracking import Run

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ )?(?:\w+=\S+ )?(?:uv run )?evogram (.*)", re.MULTILINE)
ONLY_PARSED = {"ui", "compare", "replay"}
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if any(
        kind == "python" or COMMAND.search(code)
        for kind, code in BLOCK.findall(page.read_text("utf-8"))
    )
]


@pytest.fixture(autouse=True)
def _short_untracked_runs(monkeypatch):
    begin = Run.__init__

    def shortened(self, subject, settings, options):
        settings = settings.model_copy(update={"generations": 1})
        begin(self, subject, settings, dataclasses.replace(options, track=False))

    monkeypatch.setattr(Run, "__init__", shortened)
    spent = property(lambda oracle: oracle.fault is not None or oracle.calls >= 60)
    monkeypatch.setattr(CachedOracle, "exhausted", spent)


def write_the_readers_own_files(text):
    """The files that a page takes for granted, and those that it shows in full."""
    shutil.copytree(ROOT / "runs/configs", "runs/configs")
    Path("parser").write_text('#!/bin/sh\n! grep -qE "(^| )(a|the)( a| the|$)|^$|[()]" "$1"\n')
    Path("parser").chmod(0o755)
    Path("competition").mkdir()
    Path(".venv/lib/model_catalog").mkdir(parents=True)
    for number in range(6):
        document = {"name": f"part {number}", "sizes": list(range(9 * number, 60)), "on": True}
        Path(f".venv/lib/model_catalog/{number}.json").write_text(json.dumps(document, indent=2))
    for problem in "12457":
        Path(f"competition/train.{problem}").write_text("2 2\n1 1 0\n0 1 1\n")
    for name, content in re.findall(r"^```\w+\n(?:#|//) (\S+\.\w+)\n(.*?)^```", text, re.M | re.S):
        Path(name).write_text(content, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_runs(page, command):
    write_the_readers_own_files(text := page.read_text("utf-8"))
    names = {"__name__": "page"}
    for kind, code in BLOCK.findall(text):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in COMMAND.findall(code.replace("\\\n", " ")):
            line, _, target = re.sub(r"\s+#.*| \| .*", "", line).partition(" > ")
            arguments = shlex.split(line)
            if arguments[0] in ONLY_PARSED or "--scheduler" in arguments:
                parse_arguments(arguments)
                continue
            ran = command(*arguments, *["--dry-run"] * (arguments[0] == "run"))
            assert ran.status == 0, f"evogram {line}\n{ran.err}"
            if target:
                Path(target.strip()).write_text(ran.out, "utf-8")
