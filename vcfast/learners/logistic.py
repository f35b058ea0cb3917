"""Logistic regression as a learner."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import logistic
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices
from vcfast.learners.base import Learner, Memory, Needs, linear_memory
from vcfast.learners.linear import (
    LinearFits,
    Part,
    blank_fits_by_class,
    hessian_cells,
    linear_theory,
    solve_in_parts,
)
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Theory

#: The candidates of ``ridge="auto"``: from 10,000 down to 0.01, in half decades.
_RIDGES = np.logspace(4, -2, 13)


@dataclass(frozen=True, kw_only=True)
class Logistic(Learner):
    """Logistic regression, which is multinomial for more than two classes.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    ridge : float or "auto"
        Half of it, times the squared weights apart from the bias, is added to the summed log-loss:
        scikit-learn's C is 1 / ridge. "auto" chooses it in each fit, by an approximate
        leave-one-out on the training examples. At 0 a separable sample has no best fit, and counts
        as unfinished.
    """

    ridge: float | str = 1.0
    needs = Needs(two_classes=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.ridge, str) and self.ridge == "auto"):
            name, most = "ridge, unless it is 'auto',", checks.LARGEST_FEATURE
            object.__setattr__(self, "ridge", checks.real(name, self.ridge, 0, most))

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a learner that picks one halfspace."""
        return linear_theory(self.basis, n_features)

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with a Hessian, the scores and the residuals for each output."""
        n = int(sizes[-1])
        scratch = outputs * (hessian_cells(n_features, n) + 2 * n)
        return linear_memory(n_features, sizes, outputs, scratch)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        return fit_logistic(train, sizes, self.ridge)[0]


def fit_logistic(train: Examples, sizes: Indices, ridge: float | str) -> tuple[LinearFits, Floats]:
    """Train at every size, and return the fits and the ridge of each."""
    fits = replace(blank_fits_by_class(train, sizes), gives_log_odds=True)
    ridges = _RIDGES if ridge == "auto" else np.array([ridge])
    labels, unfinished = train.labels.astype(np.uint16), fits.unfinished.view(np.uint8)
    chosen = np.empty(unfinished.shape)

    def solve(matrix: Floats, rows: Indices, part: Part, weights: Floats) -> None:
        y, ns = labels[part[0]], sizes[part[1]]
        logistic.train(matrix, rows, y, ns, ridges, weights, unfinished[part], chosen[part])

    solve_in_parts(train, sizes, fits.voters, solve)
    return fits, chosen
