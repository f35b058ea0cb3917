"""What problems and learners hand to each other, always for a batch of trials."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache

import numpy as np

from vcfast._types import Counts, Flags, Floats, Indices, Labels


@cache
def _first_rows(count: int) -> Indices:
    return np.arange(count, dtype=np.intp)


@dataclass(frozen=True)
class Examples:
    """Rows of one matrix for each trial, so that a table is never copied."""

    matrix: Floats
    rows: Indices  #: (trials, n); a short test set ends in -1s
    labels: Labels  #: (trials, n)
    columns: tuple[str, ...] | None = None  #: the matrix's column names, if it has any

    @classmethod
    def stacked(cls, points: Floats, labels: Labels) -> "Examples":
        """Wrap points of shape (trials, n, inputs)."""
        count = labels.size
        rows = _first_rows(2**18)[:count] if count <= 2**18 else np.arange(count, dtype=np.intp)
        return cls(points.reshape(count, -1), rows.reshape(labels.shape), labels)

    def of_trial(self, trial: int, n: int | None = None) -> tuple[Floats, Labels]:
        """Copy out one trial's first n examples."""
        rows = self.rows[trial, :n]
        rows = rows[rows >= 0]
        return self.matrix.take(rows, axis=0), self.labels[trial, : len(rows)].copy()


@dataclass(frozen=True)
class Sample:
    """Training examples, and the test examples or the targets by which to score."""

    train: Examples
    test: Examples | None
    targets: Floats | None = None


class Fits(ABC):
    """A classifier for each trial and size."""

    #: (trials, sizes): the fits that stopped short.
    unfinished: Flags
    #: (trials, sizes): how many examples fix each fit, where the learner can tell.
    compression: Counts | None = None

    @property
    @abstractmethod
    def weights(self) -> Floats | None:
        """Weights of shape (trials, sizes, features + 1), if each fit is one halfspace."""

    @abstractmethod
    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Label rows by one fit, given by its two indices."""

    @abstractmethod
    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Count each fit's errors on the first `limits[trial, size]` of its trial's examples."""

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Count each fit's errors on the examples that it was trained on."""
        return self.count_errors(train, np.broadcast_to(sizes, self.unfinished.shape))
