"""The figure of an estimated VC dimension."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast.bounds.average_case import coin_flip_deviation
from vcfast.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_fit(ax: Axes, value: int, low: int, high: int, sizes: Any, deviations: Any) -> None:
    """Draw the measured deviations with the fitted law."""
    n = np.geomspace(sizes[0], sizes[-1], 200)
    least, fitted, most = (coin_flip_deviation(n / h) for h in (low, value, high))
    interval = f"95% interval: {low:,} to {high:,}"
    ax.plot(sizes, deviations, "o", color="black", markersize=4, zorder=3, label="measured")
    ax.plot(n, fitted, color=style.BLUE, label=f"the law for VC dimension {value:,}")
    ax.fill_between(n, least, most, color=style.BLUE, alpha=0.2, linewidth=0, label=interval)
    style.finish(ax, "examples in each half, n", "gap between the halves' error rates", log="x")
