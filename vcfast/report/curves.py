"""The figures of learning curves: one with its tail and bounds, or several means together."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast.report import style, words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

SIZE_LABEL = "training examples, n"


def draw_curve(
    ax: Axes,
    summary: DataFrame,
    gaps: DataFrame | None,
    delta: float,
    *,
    worst: bool = False,
    metric: str = "error",
    label: str | None = None,
    colour: Any = None,
) -> None:
    """Draw the mean, the tail and some bounds, on a scale where all of them can be read.

    The tail is the quantile at 1 - delta; with `worst` it is the worst trial, and bars show the
    spread.
    """
    n, mean = summary["n"].to_numpy(), summary["mean"].to_numpy()
    tail = summary["worst" if worst else "quantile"].to_numpy()
    size = _marker_size(summary)
    if colour is None and label is not None:  # it shares its axes with others
        colour = style.unused_colour(ax)
    main = style.BLUE if colour is None else colour
    if worst:
        sd = summary["sd"].to_numpy()
        ax.vlines(n, np.maximum(mean - sd, 1e-12), mean + sd, color=main, linewidth=0.7, alpha=0.6)
        labels = "mean ± standard deviation", f"worst of {summary['trials'].iloc[0]:,} trials"
    else:
        _draw_band(ax, summary, metric, main)
        labels = "mean, with its 95% interval", words.percentile(delta)
    if label is not None:
        labels = shown(label), shown(f"{label}, {labels[1]}")
    ax.plot(n, mean, "o-", color=main, markersize=size, label=labels[0])
    form, second = ("s-", style.VERMILION) if colour is None else ("s:", colour)
    ax.plot(n, tail, form, color=second, markersize=size, label=labels[1])
    if gaps is not None:
        _draw_bounds(ax, gaps)
    _finish(ax, metric)


def draw_means(ax: Axes, summaries: Mapping[str, DataFrame], metric: str) -> None:
    """Draw each curve's mean with its interval, under its name."""
    for (name, summary), colour, marker in zip(
        summaries.items(), cycle(style.COLOURS), cycle(style.MARKERS), strict=False
    ):
        _draw_band(ax, summary, metric, colour)
        n, mean, size = summary["n"], summary["mean"], _marker_size(summary)
        ax.plot(n, mean, color=colour, marker=marker, markersize=size, label=shown(name))
    _finish(ax, metric)


def _marker_size(summary: DataFrame) -> float:
    return 3.5 if len(summary) <= 60 else 0


def shown(label: str) -> str:
    """Make a name fit for a legend."""
    return f" {label}" if label.startswith("_") else label  # or Matplotlib would hide it


def _draw_band(ax: Axes, summary: DataFrame, metric: str, colour: Any) -> None:
    low = np.maximum(summary["mean_low"], 1e-12 if metric == "error" else -np.inf)
    ax.fill_between(summary["n"], low, summary["mean_high"], color=colour, alpha=0.2, linewidth=0)


def _draw_bounds(ax: Axes, gaps: DataFrame) -> None:
    colours = cycle(("black", style.GREEN, style.PURPLE, style.ORANGE, style.SKY))
    for (name, rows), colour, dashes in zip(
        gaps.groupby("bound", sort=False), colours, cycle(style.DASHES), strict=False
    ):
        of = "mean" if rows["statistic"].iloc[0] == "mean" else "percentile"
        label, marker = shown(f"{name} (on the {of})"), "_" if len(rows) == 1 else None
        ax.plot(
            rows["n"], rows["value"], color=colour, linestyle=dashes, marker=marker, label=label
        )


def _finish(ax: Axes, metric: str) -> None:
    """Fit the axes to all the lines that they hold, whichever call drew them."""
    lines = [line for line in ax.lines if line.get_transform() is ax.transData]
    n, values = np.vstack([line.get_xydata() for line in lines]).T
    if np.isnan(values).all():  # Matplotlib has nothing to take its limits from
        ax.set_xlim(n.min() / 1.2, n.max() * 1.2)
        ax.text(0.5, 0.5, "undefined in every fit", ha="center", transform=ax.transAxes)
    style.finish(ax, SIZE_LABEL, words.metric(metric), log="x" if n.max() > 16 * n.min() else "")
    ax.yaxis.label.set_parse_math(False)
    if metric == "error":
        style.error_axis(ax, values)
    elif metric == "calibration_slope":
        ax.axhline(1, color=style.GREY, linestyle=":", linewidth=1)
        if np.any(np.abs(values) > 10):  # a fit that is all but flat has a huge slope
            ax.set_yscale("symlog", linthresh=1)
            ax.set_ylim(min(0, 1.5 * np.nanmin(values)), 3 * max(1, np.nanmax(values)))
            ax.yaxis.set_major_formatter("{x:,g}")
