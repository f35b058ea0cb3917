"""The plain record of what a sweep measured."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vcfast._types import Counts, Flags, Floats, Indices, Settings


class Measurements(NamedTuple):
    """Arrays of shape (trials, sizes). The counts are of the smallest type that holds a size."""

    errors: Floats
    mistakes: Counts
    compression: Counts  #: at most n; 0 unless the facts hold "compresses"
    unfinished: Flags

    @classmethod
    def zeros(cls, trials: int, sizes: Indices) -> "Measurements":
        """Make room for a run's results."""
        shape, count = (trials, len(sizes)), np.min_scalar_type(sizes[-1])
        return cls(
            np.zeros(shape), np.zeros(shape, count), np.zeros(shape, count), np.zeros(shape, bool)
        )

    def put(self, start: int, part: "Measurements") -> None:
        """Copy in the results of the trials from `start` on, as far as there is room."""
        for whole, values in zip(self, part, strict=True):
            room = whole[start : start + len(values)]
            room[:] = values[: len(room)]


@dataclass(frozen=True)
class Trials:
    """Every trial of a sweep, with what the bounds need to know about it."""

    sizes: Indices
    measured: Measurements
    #: What held of the problem, the learner and the measurement; see `bounds.assumptions`.
    facts: frozenset[str]
    vc_dim: int | None
    max_compression: int | None
    table_rows: int | None
    settings: Settings


@dataclass(frozen=True)
class Replay:
    """One fit of a sweep, given back.

    Attributes
    ----------
    X, y : ndarray
        The training inputs, after any scaling, and their 0/1 labels.
    X_test, y_test : ndarray or None
        The same for the test examples; None where the error is exact.
    features : callable
        From inputs to what the trainer saw.
    predict : callable
        From inputs to 0/1 labels.
    weights : ndarray or None
        Over the features, bias first; None for a vote or a non-linear estimator.
    target : ndarray or None
        The true weights, where there are any.
    """

    X: Floats
    y: Indices
    X_test: Floats | None
    y_test: Indices | None
    features: Callable[[ArrayLike], Floats]
    predict: Callable[[ArrayLike], Indices]
    weights: Floats | None
    target: Floats | None
