"""The figures of the study on the vowels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from vcfast._utils import words
from vcfast._utils.types import Floats
from vcfast.data import load_vowels
from vcfast.experiments import claims
from vcfast.experiments.vowels import networks
from vcfast.plotting import ratios, style
from vcfast.plotting.dots import Dots, draw_rows, finish_ratios

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_ratios(
    ax: Axes,
    rows: Sequence[str],
    series: Mapping[str, Sequence[Floats]],
    mark: float = claims.LOOSE,
) -> None:
    """Draw a row of dots for each network: the ratios of a bound to its errors."""
    dots = {label: [Dots(values) for values in each] for label, each in series.items()}
    draw_rows(ax, [networks.row_label(network) for network in rows], dots)
    meaning = "the measurement" if mark == 1 else f"large: {words.times(mark)} or more"
    finish_ratios(ax, ratios.RATIO_LABEL, mark, meaning)


def draw_exceptions(ax: Axes, shares: Mapping[str, Floats]) -> None:
    """Draw each network's shares of sizes at which the worst trial is above the halved bound."""
    dots = [Dots((), x) if net == networks.EXCEPTED else Dots(x) for net, x in shares.items()]
    draw_rows(ax, list(map(networks.row_label, shares)), {"a repeat": dots})
    if networks.EXCEPTED in shares:
        ax.plot([], [], "o", color=style.BLUE, mfc="white", ms=5, label="the authors' exception")
    ax.axvline(claims.VERY_FEW, color="black", linewidth=1, label="very few: up to 5%")
    style.finish(ax, "sizes at which the worst trial is above it", "")
    ax.set_xlim(-0.02, 1.02)
    ax.xaxis.set_major_formatter(lambda value, _: words.percent(value))
    ax.grid(False, axis="y")


def draw_data(ax: Axes) -> None:
    """Draw the vowels in the plane of the second and third formants."""
    X, y = load_vowels()
    ax.plot(*X[y == 1, 2:].T, "o", color=style.BLUE, markersize=2.5, label="front: iy, ih, eh, ae")
    ax.plot(
        *X[y == 0, 2:].T, "^", color=style.VERMILION, markersize=2.5, label="back: aa, ao, uh, uw"
    )
    style.finish(ax, "second formant, f2 (Hz)", "third formant, f3 (Hz)")
