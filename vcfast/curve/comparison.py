"""Several learners' curves on the same samples."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from vcfast._utils import checks
from vcfast._utils.values import Value
from vcfast.curve.curve import Curve
from vcfast.curve.summary import differences

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Comparison(Value):
    """Several learners' curves on the same samples, as `compare` returns them.

    Attributes
    ----------
    curves : dict of Curve
        By the learners' names.
    """

    def __init__(self, curves: Mapping[str, Curve]) -> None:
        self.curves = dict(curves)

    def contents(self) -> dict[str, Curve]:
        """Return the curves."""
        return self.curves

    def __repr__(self) -> str:
        return f"<Comparison of {checks.quoted(list(self.curves))}>"

    def differences(self, a: str, b: str, metric: str = "error") -> DataFrame:
        """Subtract one learner's metric from another's, trial by trial.

        Parameters
        ----------
        a, b : str
            Two of the learners' names.
        metric : str
            One of the curve's metrics.

        Returns
        -------
        DataFrame
            With columns n, difference (the mean of a - b), and its 95% interval from low to high.
            On a table, the interval allows for the sampling error of the table itself, which more
            trials do not average away. Trials in which either value is undefined are left out.
        """
        first = self.curves[checks.choice("a", a, self.curves)].record
        second = self.curves[checks.choice("b", b, self.curves)].record
        return differences(first, second, metric)

    def plot(self, ax: Axes | None = None, *, metric: str = "error") -> Axes:
        """Draw each learner's mean in one figure; for the calibration slope, its quartiles.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, a new figure's.
        metric : str
            One of the curve's metrics.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from vcfast.plotting import curves, style

        summaries = {}
        for name, curve in self.curves.items():
            traits = curve.record.traits(metric)
            summaries[name] = curves.with_quartiles(
                curve.record, curve.summary(metric=metric), traits
            )
        ax = style.pyplot_axes() if ax is None else ax
        curves.draw_means(ax, summaries, traits)
        style.place_legend(ax)
        return ax

    def report(self, path: str | os.PathLike[str], *, delta: float = 0.05) -> Path:
        """Write a page with the figures, the differences and the bounds.

        Parameters
        ----------
        path : path
            A file that ends in .html; or a folder, which also gets the figures and CSV files.
        delta : float
            The quantile is at 1 - delta.

        Returns
        -------
        Path
            The path of the page.
        """
        from vcfast.report import curves, files

        records = {name: curve.record for name, curve in self.curves.items()}
        return files.save(curves.from_records(records, delta), Path(path))
