import runpy
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "real_formats.py"))


@pytest.mark.parametrize("name", BENCHMARK["PARSERS"])
def test_every_sample_is_valid_and_the_judge_can_refuse(name):
    corpus, is_valid = BENCHMARK["read_samples"](name), BENCHMARK["is_valid"]
    assert [e.text for e in corpus.examples + corpus.test if not is_valid(name, e.text)] == []
    assert not is_valid(name, corpus.examples[0].text + "{{)")
