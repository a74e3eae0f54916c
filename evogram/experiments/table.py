"""An experiment's runs, grouped by their settings and summed up."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from statistics import fmean
from typing import NamedTuple

from evogram.errors import EvogramError
from evogram.experiments.statistics import (
    Estimate,
    effect_size,
    estimate_mean,
    estimate_rate,
    holm,
    paired_test,
)
from evogram.experiments.units import bounds, unit
from evogram.tracking.reading import Recorded

Key = tuple[str, ...]

REPLICATES = ("seed", "problem")
"""Runs that differ only in these are repetitions."""
PROBLEM = ("corpus", "digest", "states", "strings", "density", "folder", "invalid", "test")
"""These say what is learned. Learners are compared among runs that agree in them."""
USUAL_METRICS = ("solved", "test_f1", "test_accuracy", "size", "evaluations", "seconds")


class Contrast(NamedTuple):
    """A row against its baseline, on the seeds that both have."""

    p: float
    p_holm: float
    """Corrected for the number of tests of this metric."""
    difference: float
    effect: float


class Cell(NamedTuple):
    estimate: Estimate
    contrast: Contrast | None = None

    @property
    def p(self) -> float | None:
        return self.contrast.p if self.contrast else None


class Row(NamedTuple):
    key: Key
    runs: list[Recorded]
    cells: dict[str, Cell]
    repetitions: int
    """Runs of one problem with one seed count once."""
    baseline: list[Recorded]


@dataclass(frozen=True)
class Table:
    columns: Key
    metrics: Key
    rows: list[Row]
    baseline: str
    """What each row is tested against, in words."""
    unlike: Key = ()
    """The metrics that not all runs have in the same unit."""

    def as_text(self) -> list[list[str]]:
        header = [*self.columns, "runs", *self.metrics]
        body = [
            [*row.key, str(row.repetitions), *(_shown(row.cells.get(m), m) for m in self.metrics)]
            for row in self.rows
        ]
        return [header, *body]

    def as_csv(self) -> str:
        parts = ("", "_low", "_high", *(f"_{name}" for name in Contrast._fields))
        rows: list[Sequence[object]] = [
            [*self.columns, "runs", *(m + part for m in self.metrics for part in parts)]
        ]
        for row in self.rows:
            cells = [row.cells.get(metric) for metric in self.metrics]
            numbers = [n for cell in cells for n in _numbers(cell)]
            rows.append([*row.key, row.repetitions, *numbers])
        return to_csv(rows)


def tabulate(
    runs: Sequence[Recorded],
    by: Sequence[str] | None,
    metrics: Sequence[str] | None,
    baseline: Mapping[str, str] | None = None,
) -> Table:
    """`baseline` has the settings of the rows to test against; by default they are the first."""
    logged = {name for run in runs for name in run.metrics}
    varying = distinguishing(runs)
    columns = tuple(by or varying)
    shown = tuple(metrics or [name for name in USUAL_METRICS if name in logged])
    groups = group(runs, columns)
    block = split_columns(runs, columns)[0]
    if len(block) == len(columns) or not set(block).isdisjoint(baseline or ()):
        block = [name for name in block if baseline and name not in baseline]
    pairing = [
        *(name for name in split_columns(runs, varying)[0] if name not in columns),
        *REPLICATES,
    ]
    baselines: dict[Key, list[Recorded]] = {}
    for members in groups.values():
        if all(has(run, baseline or {}) for run in members):
            baselines.setdefault(values_of(members[0], block), members)
    if not baselines:
        raise EvogramError(
            f"no row has the baseline's settings; rows differ in {', '.join(columns)}"
        )
    rows = []
    for key, members in groups.items():
        first = baselines.get(values_of(members[0], block), members)
        cells = {m: cell for m in shown if (cell := _cell(m, members, first, pairing))}
        rows.append(Row(key, members, cells, len(group(members, pairing)), first))
    for metric in shown:
        _correct(rows, metric)
    words = " ".join(f"{k}={v}" for k, v in (baseline or {}).items()) or "the first row"
    words += f" of the same {' and '.join(block)}" if block else ""
    unlike = [m for m in shown if len({unit(run, m) for run in runs if m in run.metrics}) > 1]
    return Table(columns, shown, rows, words, tuple(unlike))


def has(run: Recorded, wanted: Mapping[str, str]) -> bool:
    def plain(value: str) -> str:
        return value.lower().removesuffix(".0")

    return all(plain(run.params.get(name, "")) == plain(value) for name, value in wanted.items())


def _correct(rows: list[Row], metric: str) -> None:
    cells = [(row, row.cells[metric]) for row in rows if metric in row.cells]
    tested = [(row, cell.estimate, cell.contrast) for row, cell in cells if cell.contrast]
    corrected = holm([contrast.p for _, _, contrast in tested]) if tested else []
    for (row, estimate, contrast), p in zip(tested, corrected, strict=True):
        row.cells[metric] = Cell(estimate, contrast._replace(p_holm=p))


def distinguishing(runs: Sequence[Recorded]) -> list[str]:
    """The fewest settings that tell the runs apart, repetitions aside. Swept ones come first."""
    swept = [name for run in runs for name in run.tags.get("swept", "").split(",") if name]
    others = sorted({name for run in runs for name in run.params} - {"workers"})
    chosen: list[str] = []
    for name in dict.fromkeys([*swept, "corpus", *others, "digest"]):
        if name not in REPLICATES and len({values_of(run, [name]) for run in runs}) > 1:
            # A generated problem's digest follows from its seed.
            beside = REPLICATES if name == "digest" else ()
            count = len({values_of(run, [*chosen, *beside]) for run in runs})
            if len({values_of(run, [*chosen, *beside, name]) for run in runs}) > count:
                chosen.append(name)
    problem, learner = split_columns(runs, chosen)
    return problem + learner


def split_columns(runs: Sequence[Recorded], columns: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that say what is learned, such as a sweep's tables of sizes; and those that say how."""
    named = [name for name in PROBLEM if name != "digest"]
    count = len({values_of(run, named) for run in runs})
    problem = [
        name
        for name in columns
        if name in PROBLEM or len({values_of(run, [*named, name]) for run in runs}) == count
    ]
    return problem, [name for name in columns if name not in problem]


def values_of(run: Recorded, names: Iterable[str]) -> Key:
    return tuple(
        run.tags.get(name, "")[:8] if name == "digest" else run.params.get(name, "")
        for name in names
    )


def group(runs: Iterable[Recorded], names: Sequence[str]) -> dict[Key, list[Recorded]]:
    """Groups in the config's order; runs from no config in the order in which they began."""
    groups: dict[Key, list[Recorded]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: int(run.tags.get("position", 0))):
        groups[values_of(run, names)].append(run)
    ranks = [list(dict.fromkeys(column)) for column in zip(*groups, strict=True)]
    return dict(
        sorted(groups.items(), key=lambda item: list(map(list.index, ranks, item[0], strict=True)))
    )


def _cell(
    metric: str, runs: list[Recorded], baseline: list[Recorded], pairing: Sequence[str]
) -> Cell | None:
    units, others = (
        {unit(r, metric) for r in own if metric in r.metrics} for own in (runs, baseline)
    )
    if len(units) != 1:
        return None
    ours, theirs = _by_pair(runs, metric, pairing), _by_pair(baseline, metric, pairing)
    values = list(ours.values())
    rate = metric == "solved"
    estimate = estimate_rate(values) if rate else estimate_mean(values, *bounds(metric, values))
    differences = [ours[key] - theirs[key] for key in ours if key in theirs]
    if runs is baseline or units != others or (p := paired_test(differences)) is None:
        return Cell(estimate)
    return Cell(estimate, Contrast(p, p, fmean(differences), effect_size(differences)))


def _by_pair(runs: list[Recorded], metric: str, pairing: Sequence[str]) -> dict[Key, float]:
    groups = group((run for run in runs if metric in run.metrics), pairing)
    return {key: fmean(run.metrics[metric] for run in alike) for key, alike in groups.items()}


def _shown(cell: Cell | None, metric: str) -> str:
    if cell is None:
        return "-"
    mean, low, high = cell.estimate
    text = _number(mean)
    if metric == "solved":
        text = f"{mean:.0%} ({low:.0%}-{high:.0%})"
    elif low is not None and high is not None:
        is_even = isclose(mean - low, high - mean, abs_tol=1e-12)
        text += (
            f" ±{_number(high - mean, 2)}"
            if is_even
            else f" ({_number(low, 2)}-{_number(high, 2)})"
        )
    contrast = cell.contrast
    return f"{text} p={contrast.p_holm:.2g} r={contrast.effect:+.2f}" if contrast else text


def _numbers(cell: Cell | None) -> tuple[float | None, ...]:
    estimate = cell.estimate if cell else (None,) * len(Estimate._fields)
    return *estimate, *((cell and cell.contrast) or (None,) * len(Contrast._fields))


def _number(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def runs_as_csv(runs: Sequence[Recorded]) -> str:
    """Every run's settings and final metrics, for an analysis of one's own."""
    params = sorted({name for run in runs for name in run.params})
    metrics = sorted({name for run in runs for name in run.metrics})
    header = ["run_id", *(f"params.{p}" for p in params), *(f"metrics.{m}" for m in metrics)]
    body = [[r.run_id, *map(r.params.get, params), *map(r.metrics.get, metrics)] for r in runs]
    return to_csv([header, *body])


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(value) for value in row] for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Keep a spreadsheet from taking a user's text for a formula."""
    risky = isinstance(value, str) and re.match(r"[=+\-@\t\r](?![\d.]+$)", value)
    return f"'{value}" if risky else value
