"""Fit a sample that has fewer rows than features in the span of its rows, where that is cheaper."""

from collections.abc import Callable

import numpy as np

from vcfast._kernels.span import Span
from vcfast._types import Floats, Indices
from vcfast.samples import Examples

#: Which of a batch's trials and sizes.
Part = tuple[slice, slice]

# With fewer features, or more rows for each, finding the span costs more than it saves.
_FEWEST_FEATURES, _MOST_ROWS_FOR_EACH = 100, 0.75


def solve_in_parts(
    train: Examples,
    sizes: Indices,
    weights: Floats,
    solve: Callable[[Floats, Indices, Part, Floats], None],
) -> None:
    """Fill `weights`, by calls of ``solve(matrix, rows, part, that part's weights)``.

    The solver must have a free bias, and penalize the slopes by their length alone.
    """
    wide = int(np.count_nonzero(sizes <= _most_rows(train.matrix.shape[1])))
    if not wide:
        solve(train.matrix, train.rows, (slice(None), slice(None)), weights)
        return
    if wide < len(sizes):
        tall = np.empty(weights[:, wide:].shape)
        solve(train.matrix, train.rows, (slice(None), slice(wide, None)), tall)
        weights[:, wide:] = tall
    n = int(sizes[wide - 1])
    fitted = np.empty((1, wide, weights.shape[2], n + 1))
    for trial, rows in enumerate(train.rows):
        coordinates = np.zeros((n, n))
        span = Span(train.matrix, rows[:n], coordinates)
        solve(coordinates, np.arange(n)[None], (slice(trial, trial + 1), slice(wide)), fitted)
        span.restore(fitted.reshape(-1, n + 1), weights[trial, :wide].reshape(-1, weights.shape[3]))


def hessian_cells(features: int, n: int) -> int:
    """Count the numbers in one Hessian and its factor."""
    return 3 * ((n if n <= _most_rows(features) else features) + 8) ** 2


def _most_rows(features: int) -> int:
    return int(_MOST_ROWS_FOR_EACH * features) if features >= _FEWEST_FEATURES else 0
