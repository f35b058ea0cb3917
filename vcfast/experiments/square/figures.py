"""The figures of the study on the unit square."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast import bounds
from vcfast._utils import words
from vcfast._utils.types import Floats, Indices
from vcfast.plotting import boundary, style
from vcfast.problems import UnitSquare
from vcfast.report.curve_set import CurveSet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAPER_TRIALS = 25


def draw_curve(ax: Axes, run: CurveSet, name: str) -> None:
    """Draw the paper's figure of one learner, and mark what the first 25 trials alone give."""
    first, n = run.curves[name].errors[:PAPER_TRIALS], run.curves[name].sizes
    run.draw(name, ["blumer_lower", "age"], ax)
    if run.curves[name].trials > PAPER_TRIALS:
        marks = (
            (first.mean(axis=0), "o", style.BLUE, "mean"),
            (np.quantile(first, 1 - run.delta, axis=0), "s", style.VERMILION, "percentile"),
        )
        for values, marker, colour, statistic in marks:
            label = f"{statistic} of the first {PAPER_TRIALS} trials"
            ax.plot(n, values, marker, color=colour, fillstyle="none", markersize=6, label=label)
        style.error_axis(ax)


def draw_sample_sizes(ax: Axes) -> None:
    """Draw the number of examples that Blumer's bounds ask for, against the VC dimension."""
    h = np.unique(np.geomspace(1, 1000, 60).round())
    for bound, colour, dashes, role in (
        (bounds.blumer_upper, style.VERMILION, "-", "sufficient"),
        (bounds.blumer_lower, style.BLUE, "--", "necessary"),
    ):
        needed = bound.sample_size(0.05, vc_dim=h, delta=0.01)
        label = f"{bound.heading} ({role})"
        ax.plot(h, needed, dashes, color=colour, label=label)
    style.finish(ax, "VC dimension", "training examples", log="xy")


def draw_sample(ax: Axes, sample: dict[str, Any]) -> None:
    """Draw the sample and the fitted line that the run kept in its notes."""
    X, y, weights = (np.array(sample[key]) for key in ("X", "y", "weights"))
    fit, target = boundary.halfspaces(weights), boundary.halfspaces(np.asarray(UnitSquare().target))
    boundary.draw_scene(ax, boundary.Scene(X, y, fit, target, corners=boundary.UNIT_SQUARE))


def draw_spreads(ax: Axes, sizes: Indices, spreads: Mapping[str, Floats]) -> None:
    """Draw the standard deviation of each learner's error against n."""
    _draw_lines(ax, sizes, spreads)
    style.finish_sizes(ax, "standard deviation of the error")
    style.error_axis(ax)


def draw_slopes(ax: Axes, sizes: Indices, lines: Mapping[str, Floats]) -> None:
    """Draw some lines on logarithmic axes, and 1/n from the highest of their starts."""
    _draw_lines(ax, sizes, lines)
    start = max(values[0] for values in lines.values())
    style.draw_bound(ax, sizes, start * sizes[0] / sizes, "a multiple of 1/n")
    style.finish(ax, style.SIZE_LABEL, "error rate", log="xy")


def draw_margins(ax: Axes, sizes: Indices, dimensions: Floats, vc_dim: int) -> None:
    """Draw radius² / margin², beside the VC dimension without a margin."""
    low, median, high = dimensions
    _draw_lines(ax, sizes, {"R²/γ²": median})
    known = np.isfinite(high)
    ax.fill_between(sizes[known], low[known], high[known], color=style.BLUE, alpha=0.2, lw=0)
    style.draw_bound(ax, sizes, np.full(len(sizes), vc_dim), f"that of all lines: {vc_dim}")
    style.finish_sizes(ax, "limit on the VC dimension", log="y")


def _draw_lines(ax: Axes, sizes: Indices, lines: Mapping[str, Floats]) -> None:
    for (label, values), colour, marker in zip(
        lines.items(), style.colours(), style.MARKERS, strict=False
    ):
        ax.plot(sizes, values, color=colour, marker=marker, ms=3.5, label=words.capitalized(label))
