import json
import threading

import pytest

import evogram
from evogram.experiments.config import read_config
from evogram.experiments.execution import failure
from evogram.experiments.jobs import plan
from evogram.oracle.command import CommandOracle, public_name
from evogram.tracking.record import MemoryRecorder

ORACLE = "env API_KEY=hunter2 grep -qE --label=hunter2 ^a {}"


def test_a_command_is_known_by_its_program_and_a_digest():
    assert public_name(ORACLE).startswith("grep #")
    assert public_name(ORACLE) != public_name(ORACLE.replace("2", "3"))


def test_no_argument_reaches_a_record_or_a_checkpoint(tmp_path):
    recorder, stop, path = MemoryRecorder(), threading.Event(), tmp_path / "state.json"
    stop.set()
    evogram.learn("anbn", oracle=ORACLE, recorder=recorder, stop=stop, checkpoint=path)
    assert recorder.record["opening"]["params"]["oracle"] == public_name(ORACLE)
    assert "hunter2" not in json.dumps(recorder.record) + path.read_text()


@pytest.mark.parametrize(
    "lines",
    ['oracle = "{}"', '[sweep]\noracle = ["{}", "true"]', '[sweep]\nway = [{{ oracle = "{}" }}]'],
)
def test_no_argument_reaches_a_sweeps_names_or_parameters(tmp_path, lines):
    (tmp_path / "a.toml").write_text('[settings]\ncorpus = "anbn"\n' + lines.format(ORACLE))
    job = plan(read_config(tmp_path / "a.toml"))[0]
    assert "hunter2" in job.extras["oracle"]
    assert "hunter2" not in json.dumps(failure(job, "no cause"))


@pytest.mark.parametrize("command", ["KEY=hunter2 cat", "cat hunter2 | cat", "cat 'hunter2"])
def test_no_argument_reaches_a_message(command):
    with pytest.raises(evogram.EvogramError) as raised:
        CommandOracle(command)
    assert "hunter2" not in str(raised.value)
