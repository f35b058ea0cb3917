"""The look that all figures share. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

import colorsys
from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.legend import Legend

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY = "#E69F00", "#56B4E9", "#666666"
MARKERS = "os^Dv<"
DASHES: tuple[Any, ...] = ((0, (6, 2)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.3)), (0, (3, 3)))
SIZE_LABEL = "training examples, n"
#: The gid of a figure that vcfast made, and so may resize.
_FIGURE_ID = "vcfast"
#: A legend with more entries than this stands beside the axes, where it hides nothing.
_FEW_ENTRIES = 5


def colours() -> Iterator[str]:
    """Yield the palette, and then ever more colours, whose hues lie a golden angle apart."""
    yield from (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
    for i in count():
        rgb = colorsys.hsv_to_rgb((0.75 + 0.381966 * i) % 1, 0.8, (0.55, 0.8, 0.4)[i % 3])
        yield "#" + bytes(round(255 * part) for part in rgb).hex()


def pyplot_axes() -> Axes:
    """Return the axes of a new figure that pyplot shows, in a script or a notebook."""
    from matplotlib import pyplot

    return pyplot.subplots(layout="compressed", gid=_FIGURE_ID)[1]


def legend_label(label: str) -> str:
    """Return a label that a legend will show, even if it starts with an underscore."""
    return f" {label}" if label.startswith("_") else label  # or Matplotlib would hide it


def draw_bound(ax: Axes, n: Any, values: Any, label: str | None) -> None:
    """Draw a bound in black dashes, or as one long dash if it has a single size."""
    marker = "_" if len(n) == 1 else ""
    ax.plot(n, values, "--", color="black", marker=marker, markersize=24, label=label)


def points(*axes: Axes) -> np.ndarray:
    """Return the (x, y) points of all the lines that are in data coordinates, one in each row."""
    lines = [line for ax in axes for line in ax.lines if line.get_transform() is ax.transData]
    return np.vstack([line.get_xydata() for line in lines])


def finish(ax: Axes, xlabel: str, ylabel: str, log: str = "") -> None:
    """Label the axes, and make those named in `log` logarithmic."""
    ax.set_xlabel(xlabel)
    ax.set_ylabel(ylabel)
    if "x" in log:
        ax.set_xscale("log")
        _plain_ticks(ax.xaxis)
    if "y" in log:
        ax.set_yscale("log")
        _plain_ticks(ax.yaxis)
    ax.grid(color="#e4e4e4", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)


def finish_sizes(ax: Axes, ylabel: str, log: str = "") -> None:
    """Label axes whose x is the number of examples, and make x logarithmic if its range is wide."""
    from matplotlib import ticker

    n = points(ax)[:, 0]
    finish(ax, SIZE_LABEL, ylabel, log + ("x" if n.max() > 16 * n.min() > 0 else ""))
    if n.min() == n.max():
        ax.xaxis.set_major_locator(ticker.FixedLocator([n[0]]))
    elif ax.get_xscale() == "linear":
        ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def error_axis(ax: Axes) -> None:
    """Put error rates on a logarithmic y axis, which is linear near 0 if some of them are 0.

    The limits span the lines, and the bands above them, of all the axes that share the y axis.
    """
    siblings = ax.get_shared_y_axes().get_siblings(ax)
    values = points(*siblings)[:, 1]
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    low, high = (positive.min(), positive.max()) if positive.size else (0.01, 1.0)
    high = max(high, *(min(one.dataLim.y1, 1) for one in siblings))
    if positive.size == values.size:
        ax.set_yscale("log")
        ax.set_ylim(low / 1.5, high * 1.25)
        _plain_ticks(ax.yaxis)
        return
    foot = 10 ** np.floor(np.log10(low))
    ax.set_yscale("symlog", linthresh=foot, linscale=0.4)
    ax.set_ylim(-foot / 5, high * 1.25)
    ticks_from_zero(ax.yaxis, foot, high * 1.25)


def ticks_from_zero(axis: Axis, foot: float, end: float) -> None:
    """Put ticks at 0 and the powers of ten from `foot` to `end`; if few, at 3 times each too."""
    powers = 10.0 ** np.arange(np.log10(foot), np.log10(end))
    ticks = np.outer(powers, [1, 3] if len(powers) <= 3 else [1]).ravel()
    ticks = np.r_[0, ticks[ticks <= end]]
    axis.set_ticks(ticks, [_plain(tick) for tick in ticks])
    axis.set_ticks([], minor=True)


def _plain(value: float, _: object = None) -> str:
    return f"{value:,.0f}" if value >= 1 else np.format_float_positional(value, 12, trim="-")


def _plain_ticks(axis: Axis) -> None:
    """Write plain numbers on a logarithmic axis, and no more of them than can be read."""
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    few = decades > (2.7 if axis.axis_name == "y" else 2.3)  # type: ignore[attr-defined]
    steps = (
        (1,) if decades > 3.6 else (1, 3) if few else (1, 2, 5) if decades > 0.7 else range(1, 10)
    )
    axis.set_major_locator(ticker.LogLocator(subs=tuple(steps), numticks=12))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(_plain)


def legend(ax: Axes, **options: Any) -> Legend:
    """Add and return a legend whose labels are plain text, never parsed as mathematics."""
    made = ax.legend(**({"fontsize": 9, "handlelength": 2.8} | options))
    for text in made.get_texts():
        text.set_parse_math(False)
    return made


def place_legend(ax: Axes, *, beside: bool = False) -> None:
    """Add a legend within a user's axes if it is short and hides no line, or else beside them."""
    entries = len(ax.get_legend_handles_labels()[1])
    figure = ax.figure.figure
    if entries <= _FEW_ENTRIES and not beside:
        box = legend(ax).get_window_extent()
        paths = (line.get_transform().transform_path(line.get_path()) for line in ax.lines)
        if not any(path.intersects_bbox(box, filled=False) for path in paths):
            return
    # The legend must fit the height that the axes have, at about 1.6 lines for each entry.
    size = np.clip(72 * ax.bbox.height / figure.dpi / (1.6 * entries), 6, 9)
    made = legend(ax, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=size)
    width = made.get_window_extent().width
    if figure.get_gid() == _FIGURE_ID:
        usual = 5.2 if ax.get_box_aspect() else 6.0  # inches, for the axes and their labels
        figure.set_figwidth(usual + width / figure.dpi)
    elif figure.get_layout_engine() is None and (place := ax.get_subplotspec()) is not None:
        box = place.get_position(figure)
        left = max(box.width - width / figure.bbox.width, 0.35 * box.width)
        ax.set_position((box.x0, box.y0, left, box.height))
