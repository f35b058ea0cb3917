"""Tools for judging the studies' claims: thresholds, intervals, and ratios of bounds to errors."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vcfast._utils import words
from vcfast._utils.types import Floats
from vcfast.bounds import CATALOGUE, bayes_mean_half
from vcfast.curve import summary
from vcfast.curve.record import Record
from vcfast.plotting import style
from vcfast.plotting.curves import draw_means
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Finding, Picture, all_of, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

CLOSE = 0.25  #: a ratio within this of 1 is close
LOOSE = 2  #: a ratio of this or more is loose, or large
VERY_FEW = 0.05  #: up to this share of exceptions is very few
PAPER_TRIALS = 40  #: Holden and Niranjan's worst trial is the worst of this many
FEWEST_REPEATS = 6  #: the fewest whose range encloses their median at 95% confidence
#: The summary columns by which a bound is divided for its ratio's low end, value and high end.
MEAN_INTERVAL = ("mean_high", "mean", "mean_low")


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    low: float
    value: float
    high: float

    @classmethod
    def of_mean(cls, trials: Floats) -> Interval:
        """Return the mean of one value for each trial, with its 95% interval."""
        mean, count = float(trials.mean()), len(trials)
        margin = float(summary.half_interval(trials.std(ddof=count > 1), count))
        return cls(mean - margin, mean, mean + margin)

    @classmethod
    def of_median(cls, repeats: Floats) -> Interval:
        """Return the median over repeats, with a 95% interval that is infinite if they are few.

        One bad trial can be an exception at half the sizes, so repeats have a long tail, and a
        mean's interval would not be valid. Order statistics assume no shape.
        """
        low, high = summary.quantile_interval(repeats[:, None], 0.5, (-np.inf, np.inf)).ravel()
        return cls(low, float(np.median(repeats)), high)

    def at_most(self, limit: float) -> str:
        """Return the verdict on the claim that the true value is at most `limit`."""
        return verdict(self.high <= limit, self.low > limit)

    def at_least(self, limit: float) -> str:
        """Return the verdict on the claim that the true value is at least `limit`."""
        return verdict(self.low >= limit, self.high < limit)

    def close_to(self, centre: float) -> str:
        """Return the verdict on the claim that the true value is within `CLOSE` of `centre`."""
        return all_of([self.at_least(centre - CLOSE), self.at_most(centre + CLOSE)])


def ratios(bound: Any, measured: Any) -> Floats:
    """Return bound / measured, with infinity where the measured value is not positive."""
    bound, measured = np.broadcast_arrays(bound, measured)
    out = np.full(bound.shape, np.inf)
    np.divide(bound, measured, out=out, where=measured > 0)
    return out


def spread(values: Floats) -> str:
    """Format the median and the range of some ratios."""
    low, middle, high = map(words.times, (values.min(), float(np.median(values)), values.max()))
    return f"{middle} (from {low} to {high})"


def worst_trials(curve: Record) -> Floats:
    """Return the worst error in each set of 40 trials, with shape (sets, sizes).

    The sets are of a fixed size because a worst case grows with the number of trials.
    """
    sets = max(1, curve.trials // PAPER_TRIALS)
    errors = curve.errors[: sets * PAPER_TRIALS].reshape(sets, -1, len(curve.sizes))
    return np.asarray(errors.max(axis=1))


def share_above_halved_bound(worst: Floats, curve: Record) -> Floats:
    """Return, for each row of `worst`, the share of sizes above the halved Bayes bound."""
    return np.asarray(np.mean(worst > bayes_mean_half(curve.sizes, vc_dim=curve.theory.vc_dim), 1))


class BoundRatios:
    """The ratios of one bound to the statistic that it bounds, for each of some curves."""

    def __init__(self, run: CurveSet, bound: str, labels: Mapping[str, str]) -> None:
        self.bound, self.labels = bound, labels
        of_mean = CATALOGUE[bound].statistic == "mean"
        self.statistic = "mean error" if of_mean else words.percentile(run.delta)
        #: Each curve's summary, with the bounded statistic and its interval in the mean's columns.
        self.measured = {n: run.summaries[n] if of_mean else _quantiles(run, n) for n in run.names}
        self.values = {name: run.gaps[name].column(bound) for name in run.names}

    def median_ratios(self) -> list[Interval]:
        """Return each curve's median ratio over the sizes.

        The ends are the median ratios to the ends of the statistic's 95% intervals.
        """
        return [
            Interval(*(np.median(ratios(self.values[name], table[c])) for c in MEAN_INTERVAL))
            for name, table in self.measured.items()
        ]

    def evidence(self) -> str:
        """Return a sentence with the median and the range of each curve's ratios."""
        parts = (
            f"{spread(ratios(self.values[name], table['mean']))} for {self.labels[name]}"
            for name, table in self.measured.items()
        )
        return f"Over the sizes, its median ratio to the {self.statistic} is {words.listed(parts)}."

    def picture(self, name: str, *, close: bool = False) -> Picture:
        """Return a figure of the bound and the curves; `close` shades what counts as close."""
        title = f"The {CATALOGUE[self.bound].title} beside the {self.statistic}"
        caption = "A band about a measured line is its 95% interval."
        return Picture(name, title, caption, partial(self._draw, close=close))

    def _draw(self, ax: Axes, close: bool) -> None:
        named = {words.capitalized(self.labels[n]): table for n, table in self.measured.items()}
        draw_means(ax, named)
        lines = {(tuple(self.measured[name]["n"]), tuple(v)) for name, v in self.values.items()}
        for i, (n, values) in enumerate(np.array(line) for line in sorted(lines)):
            style.draw_bound(ax, n, values, None if i else CATALOGUE[self.bound].heading)
            if close:
                edges, label = (values / (1 + CLOSE), values / (1 - CLOSE)), "close to the bound"
                ax.fill_between(n, *edges, color="#dcdcdc", zorder=0.9, label=None if i else label)
        ax.set_ylabel(self.statistic)
        style.error_axis(ax)


def _quantiles(run: CurveSet, name: str) -> DataFrame:
    low, high = summary.quantile_interval(run.curves[name].errors, run.delta)
    return run.summaries[name].assign(
        mean=run.summaries[name]["quantile"], mean_low=low, mean_high=high
    )


def close_to_lower_bound(
    run: CurveSet, labels: Mapping[str, str], picture: str, setting: str = ""
) -> Finding:
    """Judge the claim that the error's quantile lies close to Blumer's lower bound."""
    compared = BoundRatios(run, "blumer_lower", labels)
    return Finding(
        f"The Blumer lower bound lies close to the {compared.statistic} of the error{setting}.",
        all_of(ratio.close_to(1) for ratio in compared.median_ratios()),
        f"{compared.evidence()} Close means within 25%. It is a lower bound for the hardest "
        "distribution, so a match guarantees nothing.",
        compared.picture(picture, close=True),
        [CATALOGUE["blumer_lower"]],
    )
