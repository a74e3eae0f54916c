from pathlib import Path

from evogram.experiments.config import read_config
from evogram.experiments.execution import execute, failure
from evogram.experiments.jobs import plan
from evogram.experiments.report import compare
from evogram.tracking.notes import NOTE, report
from evogram.tracking.store import Store

CONFIG = 'name = "a"\n[settings]\ncorpus = "anbn"\n[sweep]\ngenerations = [3, 0, 1]'


def test_a_comparison_has_f1_curves_differences_and_its_failed_runs(runs, tmp_path):
    (tmp_path / "a.toml").write_text(CONFIG)
    good, poor, broken = plan(read_config(tmp_path / "a.toml"))
    store = Store(runs)
    store.write(failure(poor, "mended since"))
    ids = [store.write(one) for one in (execute(good), execute(poor), failure(broken, "no disk"))]
    history = store.client.get_metric_history(ids[0], "test_f1")
    assert sorted(point.step for point in history) == [1, 2, 3]
    assert "wrongly rejected" in store.find(ids[1]).data.tags[NOTE]

    found = compare("a", runs=runs, track=False)
    assert "Left out: 1 that failed (generations=1: no disk)." in found.remarks
    assert "only [generations=3] accepts 'a a" in found.files["differences.txt"]
    assert {"f1_by_evaluations.svg", "f1_by_seconds.svg"} <= found.files.keys()


def test_diff_shows_the_shortest_texts_each_way(command):
    Path("a.lark").write_text('start: "x"+ | "y"')
    Path("b.lark").write_text('start: "x" | "xx" | "z" | "y"')
    status, out, _ = command("diff", "a.lark", "b.lark")
    assert (status, out.splitlines()[::3]) == (
        1,
        ["only a.lark accepts 'xxx'", "only b.lark accepts 'z'"],
    )
    assert command("diff", "a.lark", "a.lark")[:2] == (0, "")


def test_a_users_text_is_no_markup_in_a_report():
    note = report({"grammar.txt": "```\n![x](y)\r<b>"}, {})
    assert note == "**Grammar**\n\n    ```\n    ![x](y)\\x0d<b>\n"
