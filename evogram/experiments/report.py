"""The comparison of an experiment's runs: a table, CSV files and plots, saved and logged."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evogram.errors import EvogramError
from evogram.experiments.recorded import recorded_model
from evogram.experiments.table import REPLICATES, Table, has, runs_as_csv, tabulate, values_of
from evogram.tracking.folders import require_writable, save_result
from evogram.tracking.live import LiveRecorder
from evogram.tracking.notes import NOTE, overview
from evogram.tracking.options import refuse_unknown
from evogram.tracking.reading import (
    COMPARED,
    Curve,
    Reader,
    Recorded,
    find_experiment,
    reading_runs,
)
from evogram.tracking.record import Closing, Opening, Step

USUAL_CURVES = ("best_fitness", "states")
MOST_CAUSES, MOST_DIFFERED = 3, 8
Curves = dict[tuple[str, str, str], dict[str, Curve]]
"""By a plot's name, its metric and what that is drawn against; then by run."""


@dataclass(frozen=True)
class Comparison:
    table: Table
    files: Mapping[str, str]
    folder: Path | None
    run_id: str | None
    remarks: tuple[str, ...] = ()
    """What is needed to read the table rightly."""


def compare(
    experiment: str,
    *,
    runs: Path = Path("runs"),
    where: Mapping[str, str] | None = None,
    by: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    baseline: Mapping[str, str] | None = None,
    curve: str | None = None,
    out: Path | None = None,
    track: bool = True,
) -> Comparison:
    """Compare the finished runs of an experiment, grouped by the settings that vary."""
    with reading_runs(runs) as reader:
        found = find_experiment(reader, experiment)
        recorded, where = reader.finished(found), where or {}
        _check_names(recorded, list(where) if recorded else [], [])
        recorded = [run for run in recorded if has(run, where)]
        lost = _lost(reader, found, recorded, where)
        if not recorded:
            none = f"{experiment} has no finished runs{' like that' if where else ''}"
            raise EvogramError(". ".join([none, *lost]))
        _check_names(
            recorded, [*(by or []), *(baseline or {})], [*(metrics or []), *filter(None, [curve])]
        )
        curve = curve or _usual_curve(recorded)
        ids = [run.run_id for run in recorded]
        curves = {("convergence", curve, "generation"): reader.curves(ids, curve)} if curve else {}
        curves |= _held_out_curves(reader, recorded)
    table = tabulate(recorded, by, metrics, baseline)
    if out:
        require_writable(out)
    # MLflow starts up in its own process while matplotlib does here.
    recorder = LiveRecorder(runs)
    if track:
        recorder.open(_opening(experiment, len(recorded)))
    remarks = (*_remarks(table, where), *lost)
    files = {"summary.csv": table.as_csv(), "runs.csv": runs_as_csv(recorded)}
    files |= _plots(recorded, table, curves)
    differing = _differences(table, runs)
    files |= {"differences.txt": "\n".join(differing) + "\n"} if differing else {}
    folder = save_result(files, out, runs, experiment + COMPARED)
    tags = {
        NOTE: overview(
            table.as_text(), [*remarks, *differing], [n for n in files if n.endswith(".svg")]
        )
    }
    end = Step(step=0, time=time.time(), metrics={})
    closing = Closing(status="FINISHED", last=end, tags=tags, files={}, previews=files)
    return Comparison(table, files, folder, recorder.close(closing) if track else None, remarks)


def _lost(
    reader: Reader, experiment: str, finished: list[Recorded], where: Mapping[str, str]
) -> list[str]:
    """A remark on the runs that are missing from the table, and were not done again since."""
    done, remarks = {run.tags.get("job") for run in finished} - {None}, []
    for status, how in (("FAILED", "failed"), ("KILLED", "were stopped")):
        ended = [run for run in reader.finished(experiment, status) if has(run, where)]
        jobs = {run.tags.get("job", run.run_id): run for run in ended}
        missing = [run for job, run in jobs.items() if job not in done]
        done |= set(jobs)
        named = [
            ": ".join(filter(None, map(run.tags.get, ("mlflow.runName", "error"))))
            for run in missing[:MOST_CAUSES]
        ]
        remarks += [f"Left out: {len(missing)} that {how} ({'; '.join(named)})."] * bool(missing)
    return remarks


def _remarks(table: Table, where: Mapping[str, str]) -> list[str]:
    remarks = [
        f"Means with 95% intervals. Against {table.baseline}, paired by seed: p, with Holm's "
        "correction, and the effect size r, from -1 (always lower) to 1 (always higher)."
    ]
    if where:
        remarks.append(f"Only runs with {' '.join(f'{k}={v}' for k, v in where.items())}.")
    if any(row.repetitions < len(row.runs) for row in table.rows):
        remarks.append("Runs of one problem with the same seed are averaged, and count once.")
    if table.unlike:
        remarks.append(f"Values of {', '.join(table.unlike)} in unlike units are not compared.")
    return remarks


def _differences(table: Table, runs: Path) -> list[str]:
    """Where each row's grammar and its baseline's differ, on the first problem and seed of both."""
    from evogram.evaluation.differences import differences

    lines: list[str] = []
    for row in [row for row in table.rows if row.runs is not row.baseline][:MOST_DIFFERED]:
        theirs = {values_of(run, ["digest", *REPLICATES]): run for run in row.baseline}
        pairs = ((run, theirs.get(values_of(run, ["digest", *REPLICATES]))) for run in row.runs)
        ours, other = next((pair for pair in pairs if pair[1]), (None, None))
        if ours and other and ours.tags.get("task") == "cfg":
            with suppress(EvogramError):  # Its files may have been deleted.
                first, second = (recorded_model(runs, run.run_id) for run in (ours, other))
                names = [f"[{run.tags.get('mlflow.runName', run.run_id)}]" for run in (ours, other)]
                lines += differences(first, second, names)
    return lines


def _held_out_curves(reader: Reader, runs: Sequence[Recorded]) -> Curves:
    ids = [run.run_id for run in runs if "test_f1" in run.metrics]
    scores, found = reader.curves(ids, "test_f1"), {}
    for cost in ("evaluations", "seconds"):
        spent = {run: dict(curve) for run, curve in reader.curves(ids, cost).items()}
        found[f"f1_by_{cost}", "test_f1", cost] = {
            run: [(spent[run][step], f1) for step, f1 in curve if step in spent[run]]
            for run, curve in scores.items()
        }
    return found


def _check_names(runs: Sequence[Recorded], settings: Sequence[str], metrics: Sequence[str]) -> None:
    refuse_unknown(settings, {name for run in runs for name in run.params}, "setting")
    refuse_unknown(metrics, {name for run in runs for name in run.metrics}, "metric")


def _usual_curve(runs: Sequence[Recorded]) -> str | None:
    # The presets measure fitness in different units, but share MAXPARSE.
    mixed = len({run.params.get("preset") for run in runs}) > 1
    wanted = ("maxparse_best", *USUAL_CURVES) if mixed else USUAL_CURVES
    return next((name for name in wanted if any(name in run.metrics for run in runs)), None)


def _plots(runs: Sequence[Recorded], table: Table, curves: Curves) -> dict[str, str]:
    from evogram.experiments.plots import plot_convergence, plot_density

    plots = {}
    for (name, metric, against), own in curves.items():
        if drawn := [run for run in runs if own.get(run.run_id)]:
            plots[f"{name}.svg"] = plot_convergence(drawn, table.columns, own, metric, against)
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
