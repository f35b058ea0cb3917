"""Least squares as a learner."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import interrupts, least_squares
from vcfast._kernels.features import magnitude
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices, Labels
from vcfast.learners.base import Learner, Needs
from vcfast.learners.linear import LinearFits, blank_fits_by_class, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

#: About this many rows show each feature's spread.
_SAMPLED_ROWS = 500
#: Features that go together leave singular values below their spreads, so warn this much sooner.
_HEADROOM = 100
#: On a table of categories, classes often tie. Each class's bias is lowered by this much more than
#: the one before, so that the first wins and not rounding.
_TIE = 1e-11
#: Rows tie there too, as where the fit gives each of them its label.
_RESOLUTION = 2.0**-34


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Learner):
    """Least squares on 0/1 targets, by the pseudoinverse.

    Its error peaks where the number of examples is near the number of weights. With more than two
    classes it fits each against the rest, and the highest score wins.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    ridge : float
        The penalty on the squared weights, apart from the bias; it flattens the peak. With fewer
        rows than weights a tiny ridge differs from none, whose minimum norm counts the bias.
    targets : {"01", "signs"}
        "signs" fits -1 and +1. That gives other labels only where the minimum norm decides.
    """

    ridge: float = 0.0
    targets: str = "01"

    def __post_init__(self) -> None:
        super().__post_init__()
        ridge = checks.real("ridge", self.ridge, 0, checks.LARGEST_FEATURE)
        object.__setattr__(self, "ridge", ridge)
        checks.choice("targets", self.targets, ("01", "signs"))

    @property
    def needs(self) -> Needs:
        """It takes any number of classes."""
        return replace(super().needs, two_classes=False)

    def theory(self, n_features: int) -> Theory:
        """Without a ridge, the curve has a peak."""
        theory = linear_theory(self.basis, n_features)
        return theory if self.ridge else theory.plus(Fact.PEAKS)

    def caution(self, examples: Callable[[], Examples], n: int) -> str | None:
        """Without a ridge, the pseudoinverse drops what is small beside the largest feature."""
        return None if self.ridge else scale_warning(examples(), n)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the triangles."""
        return least_squares_cells(n, features + 1, self.ridge)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        return fit_least_squares(train, sizes, self.ridge, self.targets)


def fit_least_squares(
    train: Examples, sizes: Indices, ridge: float, targets: str = "01"
) -> LinearFits:
    """Solve at every size."""
    fits = replace(blank_fits_by_class(train, sizes), resolution=_RESOLUTION)
    offset = 0.5 if targets == "signs" else 0.0

    def solve(labels: Labels, weights: Floats) -> None:
        least_squares.train(train.matrix, train.rows, labels, sizes, ridge, offset, weights)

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


def least_squares_cells(n: int, width: int, ridge: float) -> int:
    """Count the numbers that the solver holds while it works."""
    return 4 * width * (width if ridge else min(n, width))


def scale_warning(examples: Examples, n: int) -> str | None:
    """Name the scales, if they lie so far apart that the cut-off at n rows may drop a weight."""
    X = examples.matrix
    largest, rows = magnitude(X.reshape(-1)), X[:: max(1, len(X) // _SAMPLED_ROWS)]
    top, bottom = rows.max(axis=0), rows.min(axis=0)
    size, spread = np.maximum(top, -bottom), top - bottom
    varies = spread > 1e-13 * size  # by more than rounding
    if not varies.any():
        return None
    # A feature far from 0 is nearly the bias's column of ones, which keeps only what differs.
    bias = min(1.0, np.min(spread[varies] / size[varies]))
    narrowest = np.flatnonzero(varies)[spread[varies].argmin()]
    cutoff = np.finfo(float).eps * max(n, X.shape[1] + 1) * max(largest, 1.0)
    if min(bias, spread[narrowest]) > _HEADROOM * cutoff:
        return None

    def name(j: int | np.intp) -> str:
        return f"feature {j}" if examples.columns is None else f"column {examples.columns[j]!r}"

    widest = np.maximum(X.max(axis=0), -X.min(axis=0)).argmax()
    scales = ["the bias is 1"]
    if largest > 1:
        scales.insert(0, f"{name(widest)} reaches {largest:.2g}")
    if narrowest != widest or largest <= 1:
        scales.append(f"{name(narrowest)} varies by {spread[narrowest]:.2g}")
    return (
        f"the features' scales lie too far apart for least squares ({', '.join(scales)}): it may "
        "drop the smaller ones, and its error may then rise with n. Scale the inputs, or give a "
        "ridge"
    )
