"""The sizes and trials of a sweep that is given none."""

import math
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np

from vcfast.curve.gaps import dimension
from vcfast.learners import Learner
from vcfast.learners.logistic import Logistic
from vcfast.learners.trees import Boosting, Forest
from vcfast.problems import Problem, Table
from vcfast.problems.finite import Finite
from vcfast.samples import score_columns

DEFAULT_TRIALS = 100
#: Where examples never run out, the sizes end at this many for each weight, or at the other.
_FOR_EACH_WEIGHT, _LEAST_END = 20, 200
#: The budgets of a whole sweep.
_MOST_OPERATIONS, _MOST_ROWS_DRAWN = 10**11, 2 * 10**7


def default_sizes(
    problem: Problem, learners: Iterable[Learner], given_vc_dim: SupportsIndex | None
) -> list[int]:
    """Spread sizes evenly on a logarithmic axis, and more closely where an extension is fitted."""
    if given_vc_dim is None:
        theories = (one.theory(one.n_features(problem.d)) for one in learners)
        vc_dim = max(theory.vc_dim or 0 for theory in theories)
    else:
        vc_dim = dimension(given_vc_dim)
    largest = largest_size(problem, vc_dim)
    smallest = min(10, max(1, largest // 8))
    past_peak = max(2 * vc_dim, smallest)
    if not smallest < past_peak < largest:
        sizes = np.geomspace(smallest, largest, 20)
    else:
        sizes = np.append(
            np.geomspace(smallest, past_peak, 7), np.geomspace(past_peak, largest, 16)
        )
    return list(np.unique(sizes.round()).astype(int).tolist())


def largest_size(problem: Problem, vc_dim: int = 0) -> int:
    """Give the size at which a curve ends by default."""
    if problem.max_size is not None:
        return problem.max_size
    if isinstance(problem, Table):  # it draws with replacement
        return len(problem.labels) - problem.test_rows
    if isinstance(problem, Finite):
        return max(_LEAST_END, problem.test_rows)
    return max(_LEAST_END, _FOR_EACH_WEIGHT * (vc_dim or problem.d + 1))


def affordable_trials(learner: Learner, rows: int, n_features: int, n_classes: int) -> int:
    """Count the trials that some seconds pay for, by the work's size and never by the clock."""
    operations = rows * _operations_for_a_row(learner, rows, n_features, n_classes)
    return min(_MOST_OPERATIONS // operations, _MOST_ROWS_DRAWN // rows)


def _operations_for_a_row(learner: Learner, rows: int, n_features: int, n_classes: int) -> int:
    """Estimate a trial's work at all its sizes, for each row of the largest."""
    if isinstance(learner, Forest):  # each level of a tree sorts the columns that it tries
        columns = math.isqrt(n_features) + 3
        return learner.trees * int(rows).bit_length() ** 2 * columns * (20 + n_classes) // 12
    if isinstance(learner, Boosting):
        return 65 * learner.rounds * score_columns(n_classes) * (n_features + 10)
    # A row costs about the square of its features, and an overhead worth 30 more.
    operations = (n_features + 30) ** 2
    if n_classes > 2:  # each has its own weights, and together they take more steps
        operations *= 3 * n_classes
    if isinstance(learner, Logistic) and learner.ridge == "auto":
        operations *= 10  # about as many ridges are tried
    return operations
