"""Small kernels in a package of their own, imported afresh as by a new process."""

import errno
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core import caching

from evogram import compiled
from evogram.compiled import sources

KERNELS = """
from evogram.compiled import inlined, inner, kernel, large_kernel, lowest_bit
from trial.constants import (
    FACTOR,
)

@inlined
def low(x):
    return lowest_bit(x)

@inner
def scaled(x):
    return FACTOR * low(x)

@large_kernel
def work(values):
    return scaled(values[0])
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the kernel's result for a factor, and what was said about compiling."""
    (package := tmp_path / "trial").mkdir()
    (package / "__init__.py").touch()
    (package / "kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(compiled, "_uncached", [])

    def run(factor):
        (package / "constants.py").write_text(f"FACTOR = {factor}\n")
        sources.source_digest.cache_clear()
        sources._read.cache_clear()
        said = []
        try:
            with compiled.announcing(said.append):
                return importlib.import_module("trial.kernels").work(np.array([8])), "".join(said)
        finally:
            for name in ("trial", "trial.kernels", "trial.constants"):
                sys.modules.pop(name, None)

    return run


@pytest.mark.parametrize("internals", [True, False])
def test_code_is_kept_until_an_imported_file_changes(run, monkeypatch, internals):
    if not internals:
        monkeypatch.setattr(compiled, "_tuning", None)
        monkeypatch.setattr(compiled, "_cache", None)
    result, said = run(1)
    assert result == 3 and "done once" in said
    assert run(1) == (3, "")
    assert run(2)[0] == 6


def test_the_installed_numba_has_the_internals_and_one_that_lacks_any_is_used_plainly(monkeypatch):
    assert compiled._tuning and compiled._cache
    monkeypatch.delattr("numba.core.codegen.CPUCodegen._module_pass_manager")
    monkeypatch.delitem(sys.modules, "evogram.compiled.tuning")
    assert compiled._if_possible("tuning") is None


def test_a_failed_write_leaves_no_stale_code(run, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run(1)
    with monkeypatch.context() as patch:
        patch.setattr(caching.IndexDataCacheFile, "_save_data", full)
        assert run(2)[0] == 6
    assert "No space left" in caplog.text
    assert run(2)[0] == 6


def test_a_damaged_cache_is_made_again(run, tmp_path):
    run(1)
    files = list(tmp_path.rglob("*.nb[ci]"))
    for path in files:
        path.write_bytes(b"damaged")
    assert files and run(1)[0] == 3
    assert run(1) == (3, "")


def test_without_a_writable_folder_it_says_what_to_set(run, monkeypatch):
    def closed(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", closed)
    result, said = run(1)
    assert result == 3 and "NUMBA_CACHE_DIR" in said and "once" not in said


def test_both_learners_run_uncompiled():
    program = (
        "import evogram; from evogram import dfa;"
        "quick = dict(track=False, workers=1, generations=1);"
        "texts = ['ab', 'aabb', 'aaabbb'];"
        "corpus = evogram.Corpus('a', 'chars', tuple(map(evogram.Example, texts)));"
        "grammar = evogram.learn(corpus, seconds=1, control=False, **quick).grammar;"
        "merged = dfa.learn(dfa.sample_of(['', 'aa'], ['a', 'aaa']), method='edsm', **quick);"
        "print(all(map(grammar.accepts, texts)), len(merged.automaton))"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (ran.stderr.decode(), ran.stdout) == ("", b"True 2\n")
