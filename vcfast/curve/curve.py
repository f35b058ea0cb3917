"""`Curve`, the public interface to what a sweep measured."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vcfast import exceptions, extrapolation
from vcfast._utils import checks
from vcfast._utils.types import Flags, Floats, Indices, Settings
from vcfast._utils.values import Portable, Value
from vcfast.bounds import Bound
from vcfast.curve import gaps, storage, summary
from vcfast.curve.decay import Decay, decay
from vcfast.curve.least_constant import LeastConstant, least_constant
from vcfast.curve.record import Record
from vcfast.curve.replay import Replay
from vcfast.extrapolation.measured import baseline, scale_in
from vcfast.extrapolation.sample_size import horizon
from vcfast.theory import Fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Curve(Value, Portable):
    """The result of every trial of a sweep, at every training size.

    `sweep` and `load` return one; you do not create it yourself.
    """

    def __init__(self, record: Record, replay: Callable[[int, int], Replay] | None = None) -> None:
        #: The columns and the theory, from which all else is computed.
        self.record = record
        self._replay = replay

    def contents(self) -> Record:
        """Return the record to compare, without the flags on the fits' shape that files omit."""
        theory = replace(self.record.theory, is_halfspace=False, is_box=False, is_linear=False)
        return replace(self.record, theory=theory)

    def __repr__(self) -> str:
        settings, (first, last) = self.settings, self.sizes[[0, -1]]
        return (
            f"<Curve of {settings.get('learner')} on {settings.get('problem')}: "
            f"{len(self.errors):,} trials, n = {first}{f' to {last}' if last > first else ''}>"
        )

    @property
    def sizes(self) -> Indices:
        """The numbers of training examples."""
        return self.record.sizes

    @property
    def vc_dim(self) -> int | None:
        """The VC dimension that the bounds use; None where it is unknown."""
        return self.record.theory.vc_dim

    @property
    def errors(self) -> Floats:
        """The error rates, of shape (trials, sizes)."""
        return self.record.errors

    @property
    def train_errors(self) -> Floats:
        """The error rates on the training examples, of shape (trials, sizes)."""
        return self.record.train_errors()

    @property
    def best_error(self) -> float | None:
        """The error of the best member of the learner's class; None where it is unknown."""
        return self.record.best_error

    @property
    def unfinished(self) -> Flags:
        """Which fits stopped before they converged, of shape (trials, sizes)."""
        return self.record.columns["unfinished"]

    @property
    def exact(self) -> bool:
        """Whether the errors are exact. Otherwise test examples estimate them."""
        return Fact.EXACT in self.record.theory.facts

    @property
    def settings(self) -> Settings:
        """The problem, learner, sizes and seed that made this curve."""
        return dict(self.record.settings)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics that were measured, "error" first."""
        return tuple(self.record.metrics)

    def values(self, name: str) -> NDArray[Any]:
        """Return one column, with a value for each trial and size.

        Parameters
        ----------
        name : str
            One of `metrics`, or a quantity that was observed; "train_error"; "generalization_gap",
            which is the error less that; or "excess", which is the error less `best_error`. Or else
            "mistakes", "unfinished" or, where the learner has one, "compression_size".

        Returns
        -------
        ndarray of shape (trials, sizes)
            NaN where a metric is undefined.
        """
        column = self.record.column(name)
        # Counts are stored in types so small that arithmetic on them would wrap around.
        return column.astype(np.int64) if column.dtype.kind == "u" else column

    def summary(self, delta: float = 0.05, *, metric: str = "error") -> DataFrame:
        """Return a table of statistics of the trials at each size.

        Parameters
        ----------
        delta : float
            The `quantile` column is at 1 - delta, or at delta where higher is better.
        metric : str
            One of `metrics`, an observed quantity, "train_error", "generalization_gap" or "excess".

        Returns
        -------
        DataFrame
            With columns n, trials, mean, mean_low, mean_high (a 95% interval), sd, quantile, worst,
            train_error, consistent and unfinished. For another metric than the error, `undefined`
            replaces train_error and consistent. :doc:`Output files </reference/output-files>`
            explains each.
        """
        return summary.summarize(self.record, delta, metric)

    def gaps(
        self,
        bounds: Iterable[Bound | str] | Bound | str | None = None,
        *,
        delta: float = 0.05,
        vc_dim: SupportsIndex | None = None,
    ) -> DataFrame:
        """Return a table that sets each bound beside the statistic that it bounds.

        A bound that depends on a fit's training errors or compression set is computed for each
        trial. A bound on the mean is averaged over the trials before it is capped at 1. A quantile
        bound that needs a consistent fit is 1 for a trial with training errors.

        Parameters
        ----------
        bounds : list of Bound or str, optional
            By default, each built-in bound whose arguments the curve has, at the sizes within its
            domain; but "clopper_pearson" only for a class of one member, and "agnostic_lower" only
            under noise. With more than two classes there are none.
        delta : float
            The share of trials in which a quantile bound may fail.
        vc_dim : int, optional
            Overrides the curve's VC dimension, with a caveat.

        Returns
        -------
        DataFrame
            With columns n, bound, statistic, side, value, measured, gap, ratio, exceeded, verdict,
            caveat, of and penalty_ratio. :doc:`Output files </reference/output-files>` explains
            each.
        """
        record = gaps.with_vc_dim(self.record, vc_dim)
        return gaps.compare(record, self.summary(delta), bounds, delta).printed()

    def least_constant(self, bound: Bound | str, *, delta: float = 0.05) -> LeastConstant:
        """Return the least C at which C times a bound's formula holds at every size.

        Parameters
        ----------
        bound : Bound or str
            An upper bound. Its formula is multiplied before it is capped at 1.
        delta : float
            The share of trials in which a quantile bound may fail.

        Returns
        -------
        LeastConstant
            With `value`, a 95% interval from `low` to `high`, the size `n` that needs the largest
            C, and the bound's `caveat` on this curve.
        """
        return least_constant(self.record, gaps.one_bound(bound), delta)

    def decay(self, *, metric: str = "error") -> Decay:
        """Return whether a column's mean falls exponentially or as a power, within these sizes.

        It needs 10 trials, 4 sizes and a threefold fall. A power steeper than ``n**-4`` may pass
        for an exponential.

        Parameters
        ----------
        metric : str
            One of `metrics`, an observed quantity, "train_error", "generalization_gap" or "excess".
            Under noise the error nears a floor, and it is the excess that falls.

        Returns
        -------
        Decay
            With `kind` ("power", "exponential" or "cannot tell"), `exponent` and the `reason` in
            words.
        """
        traits, column = self.record.traits(metric), self.record.column(metric)
        if metric == "error" and self.best_error and Fact.IN_CLASS in self.record.theory.facts:
            floor = f"a floor of {self.best_error:.3g} or more"
            reason = f"the error levels off at {floor}; what falls is metric='excess'"
            return Decay("cannot tell", None, reason)
        what = "error" if metric == "error" else traits.title
        return decay(self.sizes, np.nan_to_num(column), ~np.isnan(column), what, self.vc_dim or 0)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        bounds: Iterable[Bound | str] | Bound | str | None = None,
        delta: float = 0.05,
        metric: str = "error",
        label: str | None = None,
        color: Any = None,
    ) -> Axes:
        """Draw a metric's mean and its quantile, with some bounds on it.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, a new figure's.
        bounds : list of Bound or str, optional
            By default, for the error, the tightest upper bound on each statistic that applies; and
            for the generalization gap, their penalties.
        delta : float
            The quantile is at 1 - delta.
        metric : str
            One of `metrics`, an observed quantity, "train_error", "generalization_gap" or "excess".
        label : str, optional
            What the legend calls this curve. Curves that share axes are by default named after
            their learners, and the settings in which they differ.
        color : Matplotlib colour, optional
            For the lines of both the mean and the quantile.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from vcfast.plotting import curves, style

        table, found = self.summary(delta, metric=metric), None
        if bounds is not None or metric in ("error", "generalization_gap"):
            found = gaps.compare(self.record, self.summary(delta), bounds, delta)
            found = found.on(metric) if bounds is not None else found.tightest_on(metric)
        ax = style.pyplot_axes() if ax is None else ax
        traits = self.record.traits(metric)
        tail = 1 - delta if traits.higher_is_better else delta
        curves.draw_curve(
            ax, table, found, tail, self.settings, metric=traits, label=label, colour=color
        )
        style.place_legend(ax)
        return ax

    def plot_tail(
        self,
        n: int,
        ax: Axes | None = None,
        bounds: Iterable[Bound | str] | Bound | str | None = None,
    ) -> Axes:
        """Draw the share of trials above each error, against what bounds allow as delta varies.

        Parameters
        ----------
        n : int
            One of the sizes.
        ax : matplotlib.axes.Axes, optional
            By default, a new figure's.
        bounds : list of Bound or str, optional
            Bounds on a quantile. By default, each upper one that suits the learner.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from vcfast.plotting import ratios, style

        record = self.record.at_size(self._size_index(n))
        found = ratios.chosen(record, bounds)
        ax = style.pyplot_axes() if ax is None else ax
        ratios.draw_tail(ax, record, found)
        style.place_legend(ax)
        return ax

    def plot_gaps(
        self,
        ax: Axes | None = None,
        *,
        bounds: Iterable[Bound | str] | Bound | str | None = None,
        delta: float = 0.05,
    ) -> Axes:
        """Draw each bound divided by the statistic that it bounds, against n.

        Bounds that are capped at 1 run together. A ratio is left out where no error was measured,
        or where the trials are too few to tell the mean that it divides by from 0.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default, a new figure's.
        bounds, delta
            As for `gaps`, whose column `ratio` this shows. Under noise it shows `penalty_ratio`
            where there is one, and by default leaves out the bounds that need noise-free labels.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from vcfast.plotting import ratios, style

        found = gaps.compare(self.record, self.summary(delta), bounds, delta)
        found = found.applicable() if bounds is None else found
        if found.rows.empty:
            why = "bounds is empty" if bounds is not None else "its VC dimension is unknown"
            why = "its bounds all need noise-free labels" if found.bounds else why
            why = gaps.TWO_CLASSES_ONLY if Fact.MANY_CLASSES in self.record.theory.facts else why
            raise ValueError(f"this curve has no gaps to draw: {why}")
        ax = style.pyplot_axes() if ax is None else ax
        ratios.draw_gaps(ax, found, self.settings)
        style.place_legend(ax)
        return ax

    def report(self, path: str | os.PathLike[str], *, delta: float = 0.05) -> Path:
        """Write a page with the figures, each metric and the bounds.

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

        records = {str(self.settings["learner"]): self.record}
        return files.save(curves.from_records(records, delta), Path(path))

    def replay(self, trial: int, n: int) -> Replay:
        """Return one fit of the sweep, to inspect or to check.

        Parameters
        ----------
        trial : int
            Counted from 0.
        n : int
            One of the sizes.

        Returns
        -------
        Replay
            With X, y, X_test, y_test, features, predict, weights, target and model, and a
            table's rows and test_rows. With two inputs, its `plot` draws it.
        """
        if self._replay is None:
            raise ValueError(
                "a loaded curve cannot replay, because it holds none of the examples: "
                "run the sweep again with the same seed"
            )
        trial = checks.whole("trial", trial, 0, len(self.errors) - 1)
        return self._replay(trial, self._size_index(n))

    def _size_index(self, n: int) -> int:
        sizes = self.sizes.tolist()
        if checks.whole("n", n) not in sizes:
            raise ValueError(f"n must be one of the curve's sizes, {self.sizes}, not {n}")
        return int(sizes.index(n))

    def extrapolate(self, n: ArrayLike, metric: str = "error") -> extrapolation.Extrapolation:
        """Predict a metric's mean at other sizes.

        Parameters
        ----------
        n : int or array-like of int
            The training sizes to predict for.
        metric : {"error", "auc", "balanced_error", "brier"}
            One of the curve's metrics.

        Returns
        -------
        Extrapolation
            With `mean` and a 95% range from `low` to `high`; and the `gain` over the largest
            measured size, with its range from `gain_low` to `gain_high`.

        Raises
        ------
        ValueError
            If there is no sound extrapolation, as with fewer than four sizes beyond a peak.
        """
        found, limit = extrapolation.extrapolate(self.record, n, metric), horizon(self.record)
        if self.record.design and np.any(np.asarray(n) > limit):
            exceptions.warn(f"sizes above {limit:,} are too far from the data: a guess")
        return found

    def examples_needed(
        self, target: float, metric: str = "error", assurance: float | None = None
    ) -> extrapolation.ExamplesNeeded:
        """Estimate how many examples bring a metric to a target and keep it there.

        Parameters
        ----------
        target : float
            The value to reach. A calibration slope must be at least as near to 1.
        metric : str
            One of `metrics`. Those that `extrapolate` does not take are only read off the curve.
        assurance : float, optional
            The share of training samples that must meet the target. By default their mean must.

        Returns
        -------
        ExamplesNeeded
            With `n`, a range from `low` to `high` (each None where there is none), and `status`:
            "measured", "extrapolated", "unreachable" (within 20 times the data) or "cannot tell".
            A curve that cannot be extended, as when it rises, also gives the `reason`. A table
            gives `n` only where its sampling error leaves that clear. Otherwise it gives an
            `outlook`, "likely" or "unlikely", and the rows of a `pilot` that would tell.
        """
        needed = extrapolation.examples_needed(self.record, target, metric, assurance)
        guess = baseline(self.record, metric)
        if guess is not None and scale_in(self.record, metric).meets(guess, target):
            message = f"guessing already meets this target: its {metric} is {guess:.3g}"
            exceptions.warn(message)
        return needed

    def save(self, path: str | os.PathLike[str]) -> None:
        """Store every trial and the settings, but none of the examples.

        Parameters
        ----------
        path : path
            The file to write. The usual extension is .npz, and none is added.
        """
        storage.write(self.record, Path(path))


def load(path: str | os.PathLike[str]) -> Curve:
    """Open a stored curve.

    Parameters
    ----------
    path : path
        A file that `Curve.save` or a command wrote.

    Returns
    -------
    Curve
        A curve with all the methods of the saved one, except `replay`.
    """
    return Curve(storage.read(Path(path)))
