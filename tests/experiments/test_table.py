import csv
import io
from xml.etree import ElementTree

import pytest

from evogram.experiments.plots import held, plot_convergence, plot_density
from evogram.experiments.statistics import estimate_mean, estimate_rate, holm, paired_test
from evogram.experiments.table import tabulate
from evogram.tracking.reading import Recorded

ODD = "=1+$x_^$<b>"


def runs():
    """Seeds differ widely, and the control module saves a little on each."""
    return [
        Recorded(
            f"{corpus}{control}{seed}",
            {"corpus": corpus, "control": str(control), "seed": str(seed), "seconds": "3"},
            {"digest": corpus},
            {"evaluations": 1000 * seed + offset - control * (1 + seed), "solved": float(control)},
        )
        for seed in range(6)
        for corpus, offset in (("anbn", 100), (ODD, 500))
        for control in (False, True)
    ]


def test_intervals_match_the_textbook():
    assert estimate_mean([1, 2, 3]) == pytest.approx((2, -0.484, 4.484), abs=1e-3)
    assert estimate_rate([1] * 10) == pytest.approx((1, 0.722, 1), abs=1e-3)
    assert estimate_mean([4]) == (4, None, None)


def test_the_paired_test_counts_signs_and_ranks():
    assert paired_test([1, 2, 3, 4, 5, 6]) == pytest.approx(2 / 64)
    assert paired_test([1, 1, 1, -1, 0]) == pytest.approx(10 / 16)
    assert paired_test([0, 0]) == 1


def test_learners_are_tested_against_each_other_seed_by_seed_within_a_corpus():
    table = tabulate(runs(), None, None)
    assert table.columns == ("corpus", "control")
    assert [row.cells["evaluations"].p for row in table.rows] == [None, 2 / 64] * 2


def test_a_corpus_that_changed_under_its_name_is_kept_apart():
    changed = Recorded("new", runs()[0].params, {"digest": "other"}, {"solved": 1})
    assert "digest" in tabulate([*runs(), changed], None, None).columns


def test_the_digest_of_generated_problems_is_no_column():
    generated = [
        Recorded(m + s, {"method": m, "seed": s, "problem": s}, {"digest": s}, {"solved": 1})
        for m in "ab"
        for s in "01"
    ]
    assert tabulate(generated, None, None).columns == ("method",)


def test_names_stay_text_in_csv_and_plots():
    table = tabulate(runs(), None, None)
    assert list(csv.DictReader(io.StringIO(table.as_csv())))[2]["corpus"] == "'" + ODD
    curves = {run.run_id: [(1, 9), (3, run.metrics["evaluations"])] for run in runs()}
    picture = ElementTree.fromstring(plot_convergence(runs(), table.columns, curves, "bits"))
    assert {ODD, "control=True"} <= set(picture.itertext())


def test_solve_rates_are_drawn_for_each_size_and_method():
    generated = [
        Recorded("", {"states": n, "density": d, "method": m}, {}, {"solved": float(m == "sage")})
        for n in ("32", "64")
        for d in ("0.1", "0.05")
        for m in ("tb", "sage")
    ]
    picture = ElementTree.fromstring(plot_density(generated, ("states", "density", "method")))
    assert {"states=32", "states=64", "method=tb", "method=sage"} <= set(picture.itertext())


def test_the_paired_test_is_exact_with_tied_ranks():
    assert paired_test([2, 3, 1, -1, 1, 2, 2]) == pytest.approx(0.0625)


def presets():
    return [
        Recorded(
            f"{preset}{noise}{seed}",
            {"preset": preset, "noise": noise, "seed": str(seed)},
            {},
            {"best_fitness": offset + seed, "test_f1": 1 - (seed == 0) * offset / 100},
        )
        for preset, noise, offset in (("paper", "0", 1), ("default", "0", 90), ("default", "1", 80))
        for seed in range(6)
    ]


def test_unlike_units_are_neither_tested_against_each_other_nor_averaged():
    table = tabulate(presets(), None, ["best_fitness"], {"preset": "default", "noise": "0"})
    assert [row.cells["best_fitness"].p for row in table.rows] == [None, None, 2 / 64]
    assert table.rows[2].cells["best_fitness"].contrast[2:] == (-10, -1)
    mixed, alike = tabulate(presets(), ["noise"], ["best_fitness"]).rows
    assert table.unlike == ("best_fitness",) and not mixed.cells and alike.cells


def test_a_seed_counts_once_and_an_interval_stays_in_range():
    once, twice = (tabulate(presets() * n, None, ["test_f1"]) for n in (1, 2))
    assert once.as_text() == twice.as_text()
    assert [row.repetitions for row in tabulate(presets(), ["preset"], None).rows] == [6, 6]
    assert once.rows[1].cells["test_f1"].estimate.high == 1


def test_holms_correction_matches_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    row = tabulate(runs(), None, None).rows[1]
    assert row.cells["evaluations"].contrast.p_holm == 4 / 64


def test_no_curve_is_drawn_before_every_run_has_a_value():
    places, values = held([[(1, 9), (5, 3)], [(4, 7), (6, 2)]])
    assert (places.tolist(), values.tolist()) == ([4, 5, 6], [[9, 3, 3], [7, 7, 2]])


def test_a_flat_curve_gets_a_plain_axis():
    curves = {run.run_id: [(1, 250), (2, 250 + 1e-9)] for run in runs()}
    picture = ElementTree.fromstring(plot_convergence(runs(), (), curves, "bits"))
    assert {"240", "250", "260"} <= set(picture.itertext())
