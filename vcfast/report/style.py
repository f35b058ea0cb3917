"""The look that all figures share. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY = "#E69F00", "#56B4E9", "#666666"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, "black")
MARKERS = "os^Dv<"  # one fewer than the colours, so that 42 pairs differ
DASHES: tuple[Any, ...] = ((0, (6, 2)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.3)), (0, (3, 3)))


def pyplot_axes() -> Axes:
    """Make axes that pyplot shows, in a script or a notebook."""
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def unused_colour(ax: Axes) -> str:
    """Give the first colour that no line has yet."""
    used = [str(line.get_color()) for line in ax.lines]
    return min(COLOURS, key=used.count)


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


def error_axis(ax: Axes, values: np.ndarray) -> None:
    """Give error rates a logarithmic axis, with a linear foot if some of them are 0."""
    positive = values[values > 0]
    low, high = (positive.min(), positive.max()) if positive.size else (0.01, 1.0)
    if positive.size == values.size:
        ax.set_yscale("log")
        ax.set_ylim(low / 1.5, high * 1.25)
        _plain_ticks(ax.yaxis)
        return
    foot = 10 ** np.floor(np.log10(low))
    ax.set_yscale("symlog", linthresh=foot, linscale=0.4)
    ax.set_ylim(-foot / 5, high * 1.25)
    ticks = [0, *(10.0 ** np.arange(np.log10(foot), np.log10(high * 1.25)))]
    ax.set_yticks(ticks, [_plain(tick) for tick in ticks])
    ax.minorticks_off()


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


def legend(ax: Axes, **options: Any) -> None:
    """Add the legend. A user's name for a bound stays text."""
    for text in ax.legend(fontsize=9, handlelength=2.8, **options).get_texts():
        text.set_parse_math(False)
