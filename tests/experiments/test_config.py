import pytest

from evogram.errors import EvogramError
from evogram.experiments.config import read_config
from evogram.experiments.execution import execute
from evogram.experiments.jobs import plan
from evogram.experiments.replay import replay
from evogram.tracking.store import Store

CONFIG = """
name = "trial"
[settings]
seconds = 3
[sweep]
corpus = ["anbn", "my data.txt"]
seed = { from = 0, to = 1 }
"""


@pytest.fixture
def jobs(tmp_path):
    (tmp_path / "my data.txt").write_text("a b\na a b\n")

    def planned(text=CONFIG, *assignments):
        (tmp_path / "trial.toml").write_bytes(text.encode())
        return plan(read_config(tmp_path / "trial.toml", assignments))

    return planned


def keys(jobs):
    return [job.key for job in jobs]


def test_every_combination_is_a_run_with_a_readable_name(jobs):
    names = [job.name for job in jobs()]
    assert names == ["anbn seed=0", "my data.txt seed=0", "anbn seed=1", "my data.txt seed=1"]


def test_a_config_saved_on_windows_is_the_same(jobs):
    assert keys(jobs("\ufeff" + CONFIG.replace("\n", "  \r\n"))) == keys(jobs())


def test_a_config_in_another_encoding_is_to_be_saved_again(tmp_path):
    (tmp_path / "trial.toml").write_text(CONFIG, "utf-16")
    with pytest.raises(EvogramError, match="save it as UTF-8"):
        read_config(tmp_path / "trial.toml")


def test_set_replaces_settings_and_sweeps(jobs):
    planned = jobs(CONFIG, "corpus=anbn", "seed=4", "seconds=[1,2]", "name=other")
    assert [(j.experiment, j.settings.seed, j.settings.seconds) for j in planned] == [
        ("other", 4, 1),
        ("other", 4, 2),
    ]


def test_tables_sweep_several_settings_together(jobs):
    way = 'way = [{ preset = "paper", control = false }, { label = "ours" }]'
    paper, ours = jobs(CONFIG + way, "corpus=anbn", "seed=0")
    assert (paper.settings.preset, paper.settings.control) == ("paper", False)
    assert (ours.settings.preset, ours.params["way"]) == ("default", "ours")


def test_a_costly_table_can_be_kept_to_part_of_the_sweep(jobs):
    way = 'way = [{}, { label = "b", islands = 8, only = { corpus = "anbn", seed = 1 } }]'
    assert [job.name for job in jobs(CONFIG + way) if job.params["way"] == "b"] == ["anbn seed=1 b"]
    assert len(jobs(CONFIG + way)) == 5
    with pytest.raises(EvogramError, match="did you mean 'seed'"):
        jobs(CONFIG + way.replace("seed", "sed"))


def test_a_run_is_new_when_its_examples_change_but_not_their_order(jobs, tmp_path):
    before = keys(jobs())
    (tmp_path / "my data.txt").write_text("a a b\na b\n")
    assert keys(jobs()) == before
    (tmp_path / "my data.txt").write_text("a b\n")
    assert [a == b for a, b in zip(keys(jobs()), before, strict=True)] == [True, False] * 2


def test_an_oracle_script_is_found_beside_the_config(jobs, tmp_path):
    (tmp_path / "valid.sh").write_text("exit 0")
    job = jobs(CONFIG.replace("seconds = 3", 'oracle = "sh valid.sh {}"'))[0]
    assert job.extras["oracle"] == f"sh {tmp_path / 'valid.sh'} '{{}}'"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seconds", "secnds", "line 4: .*did you mean 'seconds'"),
        ("[sweep]", "[sweeps]", "line 5: .*did you mean 'sweep'"),
        ("[settings]", "", "line 4: .*belongs under"),
        ("seconds = 3", "seconds = 0", "line 4: seconds cannot be 0"),
        ("seconds = 3", "seconds = ", "line 4"),
        ("seconds = 3", "seed = 3", "under both"),
        ("seconds = 3", 'oracle = "no-such-parser"', "no-such-parser"),
        ("seconds = 3", "seconds = " + "[" * 5000, "nested too deeply"),
        ("my data", "lost", "line 6: .*there is no .*lost.txt"),
        ('"anbn"', '"anbm"', "did you mean 'anbn'"),
        ('"my data.txt"', '"anbn"', "same value twice"),
        ("to = 1", "to = 10_000_000_000_000", "limit"),
        ("to = 1", "to = -1", "line 7: .*no values"),
        ('name = "trial"', 'task = "pda"', "'cfg' or 'dfa'"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_before_anything_runs(jobs, old, new, message):
    with pytest.raises(EvogramError, match=message):
        jobs(CONFIG.replace(old, new))


def test_a_mistake_on_the_command_line_is_not_blamed_on_the_file(jobs):
    with pytest.raises(EvogramError, match=r"^--set: seconds cannot be 0"):
        jobs(CONFIG, "seconds=0")


def test_generated_problems_follow_the_seed_and_are_solved_and_replayed(jobs, runs):
    sweep = 'task = "dfa"\n[sweep]\nstates = 8\ndensity = 0.5\nmethod = "edsm"\nseed = [4, 5]'
    planned = jobs(sweep)
    assert [job.source for job in planned] == [(8, 512, 4), (8, 512, 5)]
    record = execute(planned[0])
    assert record["closing"]["last"]["metrics"]["solved"] == 1
    assert replay(Store(runs).write(record), runs=runs, track=False).same
    with pytest.raises(EvogramError, match="states with one of"):
        jobs(sweep, "strings=100")


@pytest.mark.parametrize("name", ["method (kind)", "../a", "a//b", "a" * 251])
def test_an_axis_that_mlflow_would_refuse_is_refused_first(tmp_path, name):
    (tmp_path / "a.toml").write_text(f'[sweep]\n"{name}" = [{{ seed = 1 }}, {{ seed = 2 }}]')
    with pytest.raises(EvogramError, match="line 2: MLflow would refuse"):
        read_config(tmp_path / "a.toml")


def test_settings_that_cannot_go_together_are_refused_before_any_run(tmp_path):
    lines = '[settings]\ncorpus = "anbn"\npreset = "paper"\n[sweep]\nnoise = [0, 0.1]'
    (tmp_path / "a.toml").write_text(lines)
    with pytest.raises(EvogramError, match="paper preset takes no"):
        plan(read_config(tmp_path / "a.toml"))
