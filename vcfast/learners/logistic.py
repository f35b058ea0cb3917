"""Logistic regression as a learner."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vcfast._kernels import logistic
from vcfast._kernels.category import Category
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices
from vcfast.learners.base import Learner, Memory, Needs, linear_memory
from vcfast.learners.linear import (
    LinearFits,
    Part,
    blank_fits_by_class,
    count_wide,
    hessian_cells,
    linear_theory,
    solve_in_parts,
)
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Theory

#: The candidates of ``ridge="auto"``: from 10,000 down to 0.01, in half decades.
_RIDGES = np.logspace(4, -2, 13)
#: A category is treated apart from this many indicators on, if they are this share of the features.
_FEWEST_LEVELS, _LEAST_SHARE = 16, 0.2


@dataclass(frozen=True, kw_only=True)
class Logistic(Learner):
    """Logistic regression, which is multinomial for more than two classes.

    A class that a sample lacks gets the probability 0.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    ridge : float or "auto"
        The L2 penalty: half of it, times the squared weights apart from the bias, is added to the
        summed log-loss. So scikit-learn's C is 1 / ridge. "auto" chooses it in each fit, by
        approximate leave-one-out. At 0 a separable sample has no best fit, and counts as
        unfinished.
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
        # The rows in single precision, and for many classes once more, column by column.
        scratch += n * (n_features + 24) * (4 if outputs == 1 else 9) // 8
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

    def solve(matrix: Floats, rows: Indices, part: Part, weights: Floats, *levels: Any) -> None:
        y, ns = labels[part[0]], sizes[part[1]]
        logistic.train(
            matrix, rows, y, ns, ridges, weights, unfinished[part], chosen[part], *levels
        )

    # Without a ridge there are many best fits, and a level's curvature may be 0.
    categories = _categories(train, int(sizes[-1])) if ridges[-1] else {}
    if not categories:
        solve_in_parts(train, sizes, fits.voters, solve)
        return fits, chosen
    for trial in range(len(train.rows)):
        if trial in categories:
            _solve_by_levels(train, sizes, fits.voters, solve, trial, categories[trial])
        else:
            solve_in_parts(train, sizes, fits.voters, solve, slice(trial, trial + 1))
    return fits, chosen


def _categories(train: Examples, n: int) -> dict[int, Category]:
    """Return each trial's largest category, if it has one that is worth treating apart."""
    matrix, rows = train.matrix, train.rows
    fewest = max(_FEWEST_LEVELS, _LEAST_SHARE * matrix.shape[1])
    if fewest > matrix.shape[1]:
        return {}
    # Any two rows differ in at most two of a category's columns.
    alike = np.count_nonzero(matrix[rows[:, 0]] == matrix[rows[:, n - 1]], axis=1)
    found = {int(t): Category(matrix, rows[t, :n]) for t in np.flatnonzero(alike + 2 >= fewest)}
    return {trial: category for trial, category in found.items() if category.width >= fewest}


def _solve_by_levels(
    train: Examples,
    sizes: Indices,
    weights: Floats,
    solve: Callable[..., None],
    trial: int,
    category: Category,
) -> None:
    """Fill a trial's weights, giving the solver each row's level in place of the indicators."""
    n, others, one = int(sizes[-1]), train.matrix.shape[1] - category.width, slice(trial, trial + 1)
    if wide := count_wide(sizes, others):
        solve_in_parts(train, sizes[:wide], weights[:, :wide], solve, one)
    if wide == len(sizes):
        return
    matrix, levels, heights = np.empty((n, others)), np.empty(n, np.intp), np.empty(n)
    category.split(matrix, levels, heights)
    fitted = np.empty((1, len(sizes) - wide, weights.shape[2], 1 + others + category.count))
    solve(matrix, np.arange(n)[None], (one, slice(wide, None)), fitted, levels, heights)
    category.restore(
        fitted.reshape(-1, fitted.shape[3]), weights[trial, wide:].reshape(-1, weights.shape[3])
    )
