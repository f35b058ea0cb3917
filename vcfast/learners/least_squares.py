"""Least squares as a learner."""

from dataclasses import dataclass

from vcfast import _checks
from vcfast._kernels import least_squares
from vcfast._types import Indices
from vcfast.learners.base import Learner
from vcfast.learners.linear import LinearFits, blank_fits, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Learner):
    """Least squares on 0/1 targets, by the pseudoinverse.

    Its error peaks where the number of examples is near the number of weights.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    ridge : float
        The penalty on the squared weights, apart from the bias; it flattens the peak. With fewer
        rows than weights a tiny ridge differs from none, whose minimum norm counts the bias.
    """

    ridge: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        ridge = _checks.real("ridge", self.ridge, 0, _checks.LARGEST_FEATURE)
        object.__setattr__(self, "ridge", ridge)

    def theory(self, n_features: int) -> Theory:
        """Without a ridge, the curve has a peak."""
        theory = linear_theory(self.basis, n_features)
        return theory if self.ridge else theory.plus(Fact.PEAKS)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the triangles."""
        return least_squares_cells(n, features + 1, self.ridge)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        return fit_least_squares(train, sizes, self.ridge)


def fit_least_squares(train: Examples, sizes: Indices, ridge: float) -> LinearFits:
    """Solve at every size."""
    fits = blank_fits(train, sizes)
    least_squares.train(train.matrix, train.rows, train.labels, sizes, ridge, fits.voters[:, :, 0])
    return fits


def least_squares_cells(n: int, width: int, ridge: float) -> int:
    """Count the numbers that the solver holds while it works."""
    return 3 * width * (width if ridge else min(n, width))
