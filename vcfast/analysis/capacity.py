"""Estimate a learner's VC dimension from how well it fits random labels, and plot the estimate.

The procedure and its constants are from Vapnik, Levin and LeCun, "Measuring the VC-Dimension of a
Learning Machine" (1994).
"""

from __future__ import annotations

import warnings
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast._utils.types import Floats, Indices, Settings
from vcfast._utils.values import Value
from vcfast.bounds.average_case import coin_flip_deviation
from vcfast.curve.gaps import EstimatedDimension
from vcfast.extrapolation.laws import resampled_means
from vcfast.learners import Learner, as_learner
from vcfast.plotting import style
from vcfast.problems import Problem
from vcfast.samples import Fits, Sample
from vcfast.streams import Streams, Use
from vcfast.sweeps import sweep
from vcfast.theory import Fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The search for a size that the learner cannot memorize ends at this many examples.
MOST_EXAMPLES = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class VCEstimate(Value, EstimatedDimension):
    """An effective VC dimension. It can be passed as `vc_dim`.

    Attributes
    ----------
    value : int
    low, high : int
        A 95% interval over the trials and the choice of sizes. It does not cover the method's
        own bias: least squares comes out about a tenth below its number of weights.
    sizes : ndarray of int
        The examples in each half of a sample.
    deviations : ndarray
        The mean gap between the two halves' error rates, at each size.
    """

    value: int
    low: int
    high: int
    sizes: Indices = field(repr=False)
    deviations: Floats = field(repr=False)

    def __index__(self) -> int:
        return self.value

    def plot(self, ax: Any = None) -> Any:
        """Draw the measured deviations with the fitted law.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        ax = style.pyplot_axes() if ax is None else ax
        draw_fit(ax, **asdict(self))
        style.place_legend(ax)
        return ax


def estimate_vc_dim(
    problem: Problem,
    learner: Any,
    seed: int = 0,
    *,
    trials: int = 40,
    n_jobs: int | None = -1,
    progress: bool = False,
) -> VCEstimate:
    """Estimate a learner's effective VC dimension on a problem's inputs.

    Parameters
    ----------
    problem : UnitSquare, UnitCube, Gaussian or Table
        Only its inputs are used.
    learner : vcfast learner, or scikit-learn classifier or pipeline
        One that can be trained on labels which it cannot separate.
    seed : int
        The random seed.
    trials : int
        The number of random labelings at each size.
    n_jobs : int or None
        The cores to use: -1 is all, None is one.
    progress : bool
        Show a progress bar.

    Returns
    -------
    VCEstimate
        With `value`, and a 95% interval from `low` to `high`.

    Examples
    --------
    >>> import vcfast
    >>> 32 <= vcfast.estimate_vc_dim(vcfast.Gaussian(39), vcfast.LeastSquares()).value <= 48
    True
    """
    if not isinstance(problem, Problem):
        raise ValueError(f"problem must be one such as vcfast.Gaussian(10), not {problem!r:.80}")
    learner = as_learner(learner)
    if Fact.CONSISTENT in learner.theory(learner.n_features(problem.d)).facts:
        raise ValueError(
            f"learner: {type(learner).__name__} needs separable labels, so it cannot fit random "
            "ones; use LeastSquares or an estimator"
        )
    most = (problem.max_size or 10**9) // 2

    def deviations(halves: Any, trials: int) -> Floats:
        sizes = 2 * np.asarray(halves)
        curve = sweep(
            _CoinFlips(problem), learner, sizes, trials, seed=seed, n_jobs=n_jobs, progress=progress
        )
        return 1 - 2 * curve.train_errors

    half = 2
    with warnings.catch_warnings(action="ignore"):  # the measurement itself warns again
        while (half := 2 * half) <= min(most, MOST_EXAMPLES // 2):
            if (pilot := deviations([half], 8).mean(axis=0)) < 0.7:
                break
        else:
            raise ValueError(
                f"learner fits random labels almost perfectly on all of {half:,} examples: its "
                "VC dimension is too large, or infinite, to estimate here"
            )
    guess = _fit(np.array([half]), pilot[None], np.ones((1, 1))).item()
    ends = max(2, guess / 2), min(max(30 * guess, 30), most)
    sizes = np.unique(np.geomspace(*ends, 16).round().astype(np.intp))
    measured = deviations(sizes, trials)
    mean, resampled = measured.mean(axis=0), resampled_means(measured)
    even = np.full(len(sizes), 1 / len(sizes))
    weights = np.random.default_rng(0).multinomial(len(sizes), even, len(resampled))
    value = max(1, round(_fit(sizes, mean[None], even[None]).item()))
    low, high = np.quantile(_fit(sizes, resampled, weights), [0.025, 0.975])
    low, high = min(max(1, int(low)), value), max(int(np.ceil(high)), value)
    return VCEstimate(value, low, high, sizes, mean)


def _fit(sizes: Indices, curves: Floats, weights: np.ndarray) -> Floats:
    """Return the dimension with the least weighted squared misfit to each curve."""
    dimensions = np.geomspace(0.5, 2 * sizes[-1], 4000)
    law = coin_flip_deviation(sizes[:, None] / dimensions)
    return np.asarray(
        dimensions[np.argmin(weights @ law**2 - 2 * (weights * curves) @ law, axis=1)]
    )


class _CoinFlips(Problem):
    """Another problem's inputs with random labels. Only the training errors are of interest."""

    def __init__(self, inner: Problem) -> None:
        self.inner, self.d, self.test_rows = inner, inner.d, 0

    @property
    def matrix(self) -> Floats | None:  # type: ignore[override]
        return self.inner.matrix

    def prepare(self, learner: Learner) -> Problem:
        return _CoinFlips(self.inner.prepare(learner))

    def settings(self) -> Settings:
        return {}

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        labels = (streams.uniform(Use.COIN_FLIPS, n) < 0.5).view(np.uint8)
        drawn = self.inner.draw(streams, n, False).train
        if drawn.n_classes > 2 and drawn.original is not None:
            # The names of many classes cannot stand for a coin's two sides.
            drawn = replace(drawn, original=replace(drawn.original, y=None))
        return Sample(replace(drawn, labels=labels, n_classes=2), None)

    def draw_centres(self, streams: Streams, m: int) -> Floats:
        return self.inner.draw_centres(streams, m)

    def score(self, sample: Sample, fits: Fits) -> Floats:
        return np.full(fits.unfinished.shape, 0.5)


def draw_fit(ax: Axes, value: int, low: int, high: int, sizes: Any, deviations: Any) -> None:
    """Draw the measured deviations with the fitted law."""
    n = np.geomspace(sizes[0], sizes[-1], 200)
    least, fitted, most = (coin_flip_deviation(n / h) for h in (low, value, high))
    interval = f"95% interval: {low:,} to {high:,}"
    ax.plot(sizes, deviations, "o", color="black", markersize=4, zorder=3, label="measured")
    ax.plot(n, fitted, color=style.BLUE, label=f"the law for VC dimension {value:,}")
    ax.fill_between(n, least, most, color=style.BLUE, alpha=0.2, linewidth=0, label=interval)
    style.finish(ax, "examples in each half, n", "gap between the halves' error rates", log="x")
