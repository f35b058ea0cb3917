"""A figure with a row for each thing that is compared, and a dot for each of its values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import words
from vcfast.plotting import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Dots(NamedTuple):
    """One series' values in one row."""

    filled: ArrayLike
    hollow: ArrayLike = ()
    #: Values that are only lower limits, drawn as arrowheads.
    floors: ArrayLike = ()


def draw_rows(ax: Axes, rows: Sequence[str], series: Mapping[str, Sequence[Dots]]) -> None:
    """Draw each series' dots in every row, slightly offset, with a bar over their range."""
    offsets = 0.3 * (np.arange(len(series)) - (len(series) - 1) / 2)
    for (label, cells), offset, colour, marker in zip(
        series.items(), offsets, style.colours(), style.MARKERS, strict=False
    ):
        for y, cell in zip(np.arange(len(rows)) + offset, cells, strict=True):
            parts = [np.asarray(part, float)[np.isfinite(part)] for part in cell]
            if len(finite := np.concatenate(parts)):
                ax.hlines(y, finite.min(), finite.max(), color=colour, alpha=0.25, linewidth=7)
            looks = (marker, colour), (marker, "white"), (">", colour)
            for values, (shape, face) in zip(parts, looks, strict=True):
                ax.plot(values, np.full(len(values), y), shape, color=colour, mfc=face, ms=5)
            if np.isinf(np.concatenate(cell)).any():
                at_edge = ax.get_yaxis_transform()
                text = "∞" if len(finite) else "∞: mostly no errors"
                ax.text(1, y, text, color=colour, ha="right", va="center", transform=at_edge)
        ax.plot([], [], marker, color=colour, markersize=5, label=label)
    for y in range(1, len(rows), 2):
        ax.axhspan(y - 0.5, y + 0.5, color="#f5f5f5", zorder=0)
    ax.set_yticks(range(len(rows)), rows, fontsize=9)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def finish_ratios(ax: Axes, xlabel: str, mark: float, meaning: str) -> None:
    """Make the x axis a logarithmic one of ratios, with a line at `mark` labelled `meaning`."""
    ax.update_datalim([(mark / 1.5, 0), (mark * 1.5, 0)])
    ax.axvline(mark, color="black", linewidth=1, label=meaning)
    style.finish(ax, xlabel, "", log="x")
    ax.xaxis.set_major_formatter(lambda value, _: words.times(value))
    ax.grid(False, axis="y")
