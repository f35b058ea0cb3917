"""Least squares as a learner."""

import copy
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import interrupts, least_squares
from vcfast._kernels.features import magnitude
from vcfast._utils import checks
from vcfast._utils.types import Flags, Floats, Indices, Labels, Settings
from vcfast.learners.base import NO_PROBABILITIES, PREVIEW_ROWS, Draw, Learner, Memory, Needs
from vcfast.learners.linear import LinearFits, blank_fits_by_class, linear_theory
from vcfast.samples import Examples, Fits, column_limits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

TARGETS = ("centred", "signs", "01")
#: About this many rows show each feature's spread.
_SAMPLED_ROWS = 500
#: A safety factor on the cut-off: correlated features have singular values below their spreads.
_HEADROOM = 100
#: A fit on standardized features is taken if its mean squared residual is lower by this much.
_BETTER = 1e-9
#: A feature that varies by less than this share of its size is constant but for rounding.
_ROUNDING = 1e-13
#: On a table of categories, classes often tie. Each class's bias is lowered by this much more than
#: the one before, so that the first wins and not rounding.
_TIE = 1e-11
#: The fits' `resolution`. Rows' scores tie too, as when the fit gives each row exactly its label.
_RESOLUTION = 2.0**-34


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Learner):
    """Least squares on the targets -1/2 and +1/2, by the pseudoinverse.

    Its error peaks where the number of examples is near the number of weights. With more than two
    classes it fits each against the rest, and the highest score wins.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    ridge : float
        The penalty on the squared weights, apart from the bias; it flattens the peak. With fewer
        rows than weights a tiny ridge differs from none, whose minimum norm counts the bias.
    targets : {"centred", "signs", "01"}
        "signs" fits -1 and +1, which doubles the weights. "01" fits 0 and 1, as Holden and Niranjan
        do. That differs only with fewer independent rows than weights, where it favours class 0.
    """

    ridge: float = 0.0
    targets: str = "centred"
    needs = Needs(two_classes=False, outputs=NO_PROBABILITIES)
    _may_rescale = False

    def __post_init__(self) -> None:
        super().__post_init__()
        ridge = checks.real("ridge", self.ridge, 0, checks.LARGEST_FEATURE)
        object.__setattr__(self, "ridge", ridge)
        checks.choice("targets", self.targets, TARGETS)

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a halfspace, whose learning curve peaks if there is no ridge."""
        theory = linear_theory(self.basis, n_features)
        return theory if self.ridge else theory.plus(Fact.PEAKS)

    def prepare(self, draw: Draw, sizes: Indices) -> Learner:
        """Return a learner that may rescale, if the pseudoinverse could drop a tiny feature."""
        n = int(sizes[-1])
        if self.ridge:
            return self
        X = draw(0, min(n, PREVIEW_ROWS)).matrix
        low, high = column_limits(X[:: max(1, len(X) // _SAMPLED_ROWS)])
        if not _has_extreme_scales(low[None], high[None], magnitude(X.ravel()), n)[0]:
            return self
        ready = copy.copy(self)
        object.__setattr__(ready, "_may_rescale", True)
        return ready

    def settings(self) -> Settings:
        """Return the options, and whether fits may be rescaled, which can change the results."""
        return super().settings() | ({"rescaled": True} if self._may_rescale else {})

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with the solver's triangular factors as scratch."""
        scratch = _solver_cells(int(sizes[-1]), n_features + 1, self.ridge)
        return super().memory(n_features, sizes, outputs)._replace(scratch=scratch)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        rescaled = range(len(train.rows)) if self._may_rescale else ()
        return fit_least_squares(train, sizes, self.ridge, self.targets, rescaled)


def fit_least_squares(
    train: Examples, sizes: Indices, ridge: float, targets: str, rescaled: Collection[int] = ()
) -> LinearFits:
    """Return fits at every size. In `rescaled` trials, redo any that lose a feature to scale."""
    fits = replace(blank_fits_by_class(train, sizes), resolution=_RESOLUTION)
    offset = 0.0 if targets == "01" else 0.5

    def solve(labels: Labels, weights: Floats) -> None:
        least_squares.train(train.matrix, train.rows, labels, sizes, ridge, offset, weights)
        for trial in rescaled:
            _mend_by_rescaling(replace(train, labels=labels), trial, sizes, offset, weights)

    if fits.by_class:
        weights = np.empty(fits.voters[:, :, 0].shape)
        for code in range(train.n_classes):
            interrupts.poll()
            solve((train.labels == code).view(np.uint8), weights)
            weights[:, :, 0] -= code * _TIE
            fits.voters[:, :, code] = weights
    else:
        solve(train.labels, fits.voters[:, :, 0])
    if targets == "signs":
        fits.voters *= 2
    return fits


def _mend_by_rescaling(
    train: Examples, trial: int, sizes: Indices, offset: float, weights: Floats
) -> None:
    """Solve a trial's samples again on standardized features, and keep that where it fits better.

    The pseudoinverse drops the singular values that are tiny beside the largest. Dropping one of
    dependent features costs nothing, but dropping a feature for its units raises the residual.
    """
    for s in range(len(sizes)):
        interrupts.poll()
        X, y = train.of_trial(trial, int(sizes[s]))
        centre, spread = X.mean(axis=0), np.ptp(X, axis=0)
        spread[spread <= _ROUNDING * np.abs(centre)] = np.inf
        scaled, rows = (X - centre) / spread, np.arange(len(y))[None]
        solution = np.empty((1, 1, X.shape[1] + 1))
        least_squares.train(scaled, rows, y[None], sizes[s : s + 1], 0.0, offset, solution)
        slopes = solution[0, 0, 1:] / spread
        mended = np.append(solution[0, 0, 0] - centre @ slopes, slopes)
        before, after = (
            np.mean((w[0] + X @ w[1:] - (y - 0.5)) ** 2) for w in (weights[trial, s], mended)
        )
        if after < before - _BETTER:
            weights[trial, s] = mended


def _solver_cells(n: int, width: int, ridge: float) -> int:
    """Return the number of float64 values that the solver holds while it works."""
    return 4 * width * (width if ridge else min(n, width))


def trials_with_extreme_scales(train: Examples) -> list[int]:
    """Return the trials in whose whole samples the pseudoinverse could drop a tiny feature."""
    low, high = train.ranges()
    largest = np.maximum(high, -low).max(axis=1)
    return list(np.flatnonzero(_has_extreme_scales(low, high, largest, train.rows.shape[1])))


def _has_extreme_scales(low: Floats, high: Floats, largest: Floats | float, n: int) -> Flags:
    """Return whether features' scales lie so far apart that the cut-off at n rows may drop one.

    Each row of `low` and `high` has a sample's ranges, and `largest` has its largest magnitude.
    """
    size, spread = np.maximum(high, -low), high - low
    spread = np.where(spread > _ROUNDING * size, spread, np.inf)
    # A feature far from 0 is nearly the bias's column of ones, which keeps only what differs.
    least = np.min(spread / np.maximum(size, 1), axis=1)
    cutoff = np.finfo(float).eps * max(n, low.shape[1] + 1) * np.maximum(largest, 1)
    return np.asarray((least < np.inf) & (np.minimum(least, 1) <= _HEADROOM * cutoff))
