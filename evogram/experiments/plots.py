"""Plots of an experiment as SVG: convergence, and solve rate against density."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evogram.experiments.statistics import estimate_rate, margins
from evogram.experiments.table import Key, group, split_columns
from evogram.terminal import printable
from evogram.tracking.reading import Curve, Recorded

MOST_PANELS, MOST_LINES, MOST_POINTS, PANELS_ACROSS = 9, 10, 200, 3
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "evogram",
    "text.parse_math": False,  # A corpus may have dollar signs in its name.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}
Draw = Callable[[Axes, list[Recorded], str], None]
"""Draws some runs as one line, in a colour."""


def plot_convergence(
    runs: Sequence[Recorded], columns: Key, curves: Mapping[str, Curve], metric: str
) -> str:
    """The mean of a metric by generation, in its 95% band. A run that has ended keeps its value."""
    panels, lines = split_columns(runs, columns)
    return _figure(runs, panels, lines, partial(_band, curves), ("generation", metric))


def plot_density(runs: Sequence[Recorded], columns: Key) -> str:
    """The share of generated problems that were solved, with 95% intervals."""
    lines = split_columns(runs, columns)[1]
    labels = ("density: the share of all strings that are labelled", "share solved")
    return _figure(runs, ["states"], lines, _rates, labels)


def _band(curves: Mapping[str, Curve], axes: Axes, runs: list[Recorded], colour: str) -> None:
    found = [np.array(curves[run.run_id]) for run in runs]
    first, last = min(c[0, 0] for c in found), max(c[-1, 0] for c in found)
    steps = np.unique(np.linspace(first, last, MOST_POINTS).round())
    values = np.array([np.interp(steps, curve[:, 0], curve[:, 1]) for curve in found])
    mean = values.mean(axis=0)
    axes.plot(steps, mean, color=colour, marker="o" if len(steps) == 1 else "")
    if len(values) > 1:
        margin = margins(values)
        axes.fill_between(steps, mean - margin, mean + margin, color=colour, alpha=0.2, lw=0)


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
