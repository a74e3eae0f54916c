"""The comparison of an experiment's runs: a table, CSV files and plots, saved and logged."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evogram.errors import EvogramError
from evogram.tracking.folders import require_writable, save_result
from evogram.tracking.live import LiveRecorder
from evogram.tracking.options import refuse_unknown
from evogram.tracking.reading import COMPARED, Curve, Recorded, find_experiment, reading_runs
from evogram.tracking.record import Closing, Opening, Step

if TYPE_CHECKING:
    from evogram.experiments.table import Table

USUAL_CURVES = ("best_fitness", "states")


@dataclass(frozen=True)
class Comparison:
    table: Table
    files: Mapping[str, str]
    folder: Path | None
    run_id: str | None


def compare(
    experiment: str,
    *,
    runs: Path = Path("runs"),
    where: Mapping[str, str] | None = None,
    by: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    curve: str | None = None,
    out: Path | None = None,
    track: bool = True,
) -> Comparison:
    """Compare the finished runs of an experiment, grouped by the settings that vary."""
    with reading_runs(runs) as reader:
        recorded = reader.finished(find_experiment(reader, experiment))
        recorded = _having(recorded, where or {})
        if not recorded:
            raise EvogramError(f"{experiment} has no finished runs{' like that' if where else ''}")
        _check_names(recorded, by or [], [*(metrics or []), *filter(None, [curve])])
        curve = curve or _usual_curve(recorded)
        curves = reader.curves([run.run_id for run in recorded], curve) if curve else {}
    if out:
        require_writable(out)
    # MLflow starts up in its own process while scipy and matplotlib do here.
    recorder = LiveRecorder(runs)
    if track:
        recorder.open(_opening(experiment, len(recorded)))
    from evogram.experiments.table import runs_as_csv, tabulate

    table = tabulate(recorded, by, metrics)
    files = {"summary.csv": table.as_csv(), "runs.csv": runs_as_csv(recorded)}
    files |= _plots(recorded, table, curves, curve or "")
    folder = save_result(files, out, runs, experiment + COMPARED)
    end = Step(step=0, time=time.time(), metrics={})
    closing = Closing(status="FINISHED", last=end, tags={}, files={}, previews=files)
    return Comparison(table, files, folder, recorder.close(closing) if track else None)


def _having(runs: list[Recorded], wanted: Mapping[str, str]) -> list[Recorded]:
    def plain(value: str) -> str:
        return value.lower().removesuffix(".0")

    _check_names(runs, list(wanted), [])
    return [
        r for r in runs if all(plain(r.params.get(k, "")) == plain(v) for k, v in wanted.items())
    ]


def _check_names(runs: Sequence[Recorded], settings: Sequence[str], metrics: Sequence[str]) -> None:
    refuse_unknown(settings, {name for run in runs for name in run.params}, "setting")
    refuse_unknown(metrics, {name for run in runs for name in run.metrics}, "metric")


def _usual_curve(runs: Sequence[Recorded]) -> str | None:
    # The presets measure fitness in different units, but share MAXPARSE.
    mixed = len({run.params.get("preset") for run in runs}) > 1
    wanted = ("maxparse_best", *USUAL_CURVES) if mixed else USUAL_CURVES
    return next((name for name in wanted if any(name in run.metrics for run in runs)), None)


def _plots(
    runs: Sequence[Recorded], table: Table, curves: Mapping[str, Curve], metric: str
) -> dict[str, str]:
    from evogram.experiments.plots import plot_convergence, plot_density

    plots = {}
    if drawn := [run for run in runs if curves.get(run.run_id)]:
        plots["convergence.svg"] = plot_convergence(drawn, table.columns, curves, metric)
    if generated := [run for run in runs if "density" in run.params and "solved" in run.metrics]:
        plots["density.svg"] = plot_density(generated, table.columns)
    return plots


def _opening(experiment: str, count: int) -> Opening:
    return Opening(
        experiment=experiment + COMPARED,
        name=f"{count} runs of {experiment}",
        time=time.time(),
        params={},
        tags={},
        dataset="",
        digest="",
    )
