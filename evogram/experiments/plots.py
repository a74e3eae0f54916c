"""Plots of an experiment as SVG: convergence, and solve rate against density."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evogram.experiments.statistics import estimate_rate, margins
from evogram.experiments.table import REPLICATES, Key, group, split_columns, values_of
from evogram.experiments.units import bounds, unit
from evogram.terminal import printable
from evogram.tracking.reading import Curve, Recorded

MOST_PANELS, MOST_LINES, MOST_POINTS, PANELS_ACROSS = 9, 10, 200, 3
FLAT = 1e-4
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "evogram",
    "text.parse_math": False,  # A corpus may have dollar signs in its name.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "font.size": 9,
}
Draw = Callable[[Axes, list[Recorded], str], None]
"""Draws some runs as one line, in a colour."""


def plot_convergence(
    runs: Sequence[Recorded],
    columns: Key,
    curves: Mapping[str, Curve],
    metric: str,
    against: str = "generation",
) -> str:
    """The mean of a metric, in its 95% band. A run keeps each value until it has the next."""
    panels, lines = split_columns(runs, columns)
    if len({unit(run, metric) for run in runs}) > 1:  # Unlike units do not share an axis.
        runs = [replace(r, params={**r.params, "unit": unit(r, metric)}) for r in runs]
        panels.append("unit")
    return _figure(runs, panels, lines, partial(_band, curves, metric), (against, metric))


def plot_density(runs: Sequence[Recorded], columns: Key) -> str:
    """The share of generated problems that were solved, with 95% intervals."""
    lines = split_columns(runs, columns)[1]
    labels = ("density: the share of all strings that are labelled", "share solved")
    return _figure(runs, ["states"], lines, _rates, labels)


def held(curves: Sequence[Curve]) -> tuple[np.ndarray, np.ndarray]:
    """Places, and each run's value there. They begin once every run has a value."""
    found = [np.array(curve, float) for curve in curves]
    places = np.unique(np.concatenate([curve[:, 0] for curve in found]))
    places = places[places >= max(curve[0, 0] for curve in found)]
    places = places[np.unique(np.linspace(0, len(places) - 1, MOST_POINTS).round().astype(int))]
    return places, np.array([c[np.searchsorted(c[:, 0], places, "right") - 1, 1] for c in found])


def _band(
    curves: Mapping[str, Curve], metric: str, axes: Axes, runs: list[Recorded], colour: str
) -> None:
    places, values = held([curves[run.run_id] for run in runs])
    repetitions = [values_of(run, ["digest", *REPLICATES]) for run in runs]
    alike = ([key == one for key in repetitions] for one in dict.fromkeys(repetitions))
    values = np.array([values[chosen].mean(axis=0) for chosen in alike])
    mean, marker = values.mean(axis=0), "o" if len(places) == 1 else ""
    axes.plot(places, mean, color=colour, marker=marker, drawstyle="steps-post")
    if len(values) > 1:
        band = np.clip(mean + np.outer([-1, 1], margins(values)), *bounds(metric, [values.min()]))
        axes.fill_between(places, band[0], band[1], color=colour, alpha=0.2, lw=0, step="post")


def _widen_if_flat(axes: Axes) -> None:
    """Or the axis would magnify rounding errors."""
    low, high = axes.dataLim.intervaly
    if axes.get_autoscaley_on() and high - low < FLAT * abs(high):
        axes.set_ylim(low - 0.05 * abs(low), high + 0.05 * abs(high))


def _rates(axes: Axes, runs: list[Recorded], colour: str) -> None:
    points = sorted(
        (float(density), *estimate_rate([run.metrics["solved"] for run in alike]))
        for (density,), alike in group(runs, ["density"]).items()
    )
    densities, rates, lows, highs = np.array(points).T
    errors = np.maximum([rates - lows, highs - rates], 0)
    # Lines are set slightly apart, or their intervals would hide each other.
    densities *= 1 + 0.005 * int(colour[1:])
    axes.errorbar(densities, rates, errors, color=colour, marker="o", ms=3, elinewidth=0.6)
    axes.set_ylim(-0.03, 1.03)


def _figure(
    runs: Sequence[Recorded],
    panels: Sequence[str],
    lines: Sequence[str],
    draw: Draw,
    labels: tuple[str, str],
) -> str:
    blocks, series = group(runs, panels), group(runs, lines)
    shown = list(blocks.items())[:MOST_PANELS]
    colours = {key: f"C{number}" for number, key in enumerate(list(series)[:MOST_LINES])}
    across, down = min(len(shown), PANELS_ACROSS), math.ceil(len(shown) / PANELS_ACROSS)
    with matplotlib.rc_context(STYLE):
        legend = 0.2 * math.ceil(len(colours) / across) if lines else 0  # inches, below the panels
        height = 3.6 * down + legend
        figure = Figure(figsize=(max(4.6 * across, 6), height))
        bottom, top = (0.6 + legend) / height, 1 - 0.43 / height
        figure.subplots_adjust(0.16 / across, bottom, 0.98, top, 0.28, 0.42)
        for number, (block, members) in enumerate(shown, 1):
            axes = figure.add_subplot(down, across, number)
            for key, alike in group(members, lines).items():
                if key in colours:
                    draw(axes, alike, colours[key])
            _widen_if_flat(axes)
            axes.set(title=_label(panels, block), xlabel=labels[0], ylabel=labels[1])
        if lines:
            keys = [Line2D([], [], color=c, label=_label(lines, key)) for key, c in colours.items()]
            figure.legend(handles=keys, loc="lower center", ncols=across, frameon=False, fontsize=8)
        if len(blocks) > MOST_PANELS or len(series) > MOST_LINES:
            figure.text(0.01, 0.985, "Only the first groups are drawn; --by makes fewer.", va="top")
        picture = io.StringIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def _label(names: Sequence[str], key: Key) -> str:
    parts = [v if "=" in v else f"{name}={v}" for name, v in zip(names, key, strict=True)]
    return printable(" ".join(parts))[:70]
