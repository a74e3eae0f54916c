import runpy
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "real_formats.py"))


@pytest.mark.parametrize("name", BENCHMARK["FORMATS"])
def test_each_format_has_files_and_a_judge_that_can_refuse(name):
    (train, test), is_valid = BENCHMARK["read_files"](name, 0), BENCHMARK["is_valid"]
    assert len(train) > len(test) > 0
    assert not set(train) & set(test)
    assert not is_valid(name, "{{)\n" + train[0])
