"""An estimate of a learner's VC dimension."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast.bounds.average_case import coin_flip_deviation
from vcfast.report import style
from vcfast.report.content import Chapter, Finding, Picture, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def chapter(results: Sequence[Result], notes: dict[str, Any]) -> Chapter:
    """Give the estimate, and the curve whose bounds use it."""
    estimate, weights = notes["estimate"], notes["weights"]
    evidence = (
        "The effective VC dimension is about {value:,} (95% interval: {low:,} to {high:,}).".format(
            **estimate
        )
        + (f" The learner has {weights:,} weights." if weights else "")
        + " It is an estimate, so a bound that uses it is no guarantee."
    )
    fit = Picture(
        "capacity-fit",
        "How well the learner fits coin flips",
        "The law's constants are an empirical fit, and the interval does not cover their bias.",
        partial(draw_fit, **estimate),
    )
    return Chapter(
        "Capacity",
        "By the procedure of Vapnik, Levin and LeCun, “Measuring the VC-Dimension of a Learning "
        "Machine”: train on random labels, and see how fast the learner's power to fit them fades.",
        results,
        [Finding("What is this learner's VC dimension?", "estimated", evidence, fit.name)],
        [fit, *(result.picture() for result in results)],
        answers=True,
    )


def draw_fit(ax: Axes, value: int, low: int, high: int, sizes: Any, deviations: Any) -> None:
    """Draw the measured deviations with the fitted law."""
    n = np.geomspace(sizes[0], sizes[-1], 200)
    least, fitted, most = (coin_flip_deviation(n / h) for h in (low, value, high))
    interval = f"95% interval: {low:,} to {high:,}"
    ax.plot(sizes, deviations, "o", color="black", markersize=4, zorder=3, label="measured")
    ax.plot(n, fitted, color=style.BLUE, label=f"the law for VC dimension {value:,}")
    ax.fill_between(n, least, most, color=style.BLUE, alpha=0.2, linewidth=0, label=interval)
    style.finish(ax, "examples in each half, n", "gap between the halves' error rates", log="x")
