"""The figure of one learning curve."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from vcfast.report import style, words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

SIZE_LABEL = "training examples, n"


def draw_curve(
    ax: Axes, summary: DataFrame, gaps: DataFrame, delta: float, *, worst: bool = False
) -> None:
    """Draw the mean, the tail and some bounds, on a scale where all of them can be read.

    The tail is the quantile; with `worst` it is the worst trial, and bars show the spread.
    """
    n, mean = summary["n"].to_numpy(), summary["mean"].to_numpy()
    tail = summary["worst" if worst else "quantile"].to_numpy()
    size = 3.5 if len(n) <= 60 else 0
    if worst:
        sd = summary["sd"].to_numpy()
        ax.vlines(
            n, np.maximum(mean - sd, 1e-12), mean + sd, color=style.BLUE, linewidth=0.7, alpha=0.6
        )
        labels = "mean ± standard deviation", f"worst of {summary['trials'].iloc[0]:,} trials"
    else:
        band = np.maximum(summary["mean_low"], 1e-12), summary["mean_high"]
        ax.fill_between(n, *band, color=style.BLUE, alpha=0.2, linewidth=0)
        labels = "mean, with its 95% interval", words.percentile(delta)
    ax.plot(n, mean, "o-", color=style.BLUE, markersize=size, label=labels[0])
    ax.plot(n, tail, "s-", color=style.VERMILION, markersize=size, label=labels[1])

    colours = cycle(("black", style.GREEN, style.PURPLE, style.ORANGE, style.SKY))
    for (name, rows), colour, dashes in zip(
        gaps.groupby("bound", sort=False), colours, cycle(style.DASHES), strict=False
    ):
        of = "mean" if rows["statistic"].iloc[0] == "mean" else "percentile"
        label = f"{name} (on the {of})"
        label = f" {label}" if label.startswith("_") else label  # or Matplotlib would hide it
        marker = "_" if len(rows) == 1 else None
        ax.plot(
            rows["n"], rows["value"], color=colour, linestyle=dashes, marker=marker, label=label
        )
    style.finish(ax, SIZE_LABEL, "error rate", log="x" if n[-1] > 16 * n[0] else "")
    style.error_axis(ax, np.concatenate([mean, tail, gaps["value"].to_numpy(dtype=float)]))
