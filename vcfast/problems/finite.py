"""A user's rows as a whole population, on which every error is exact."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import sampling
from vcfast._utils import checks, hashing
from vcfast._utils.types import Floats, Indices, Labels, Settings
from vcfast.problems.base import behaves_as
from vcfast.problems.rows import Rows
from vcfast.samples import Examples, Fits, Sample
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory


class Finite(Rows):
    """A distribution on finitely many rows: independent draws, and the true error over them all.

    So the theorems apply without a caveat. A sweep finds out whether the learner's class holds
    the labels. The errors count the rows that a fit was trained on, so they say nothing of rows
    beyond these: for that, use a `Table`.

    Parameters
    ----------
    X, y
        As for `Table`. The labels may also be all 0, or all 1.
    weights : array-like of shape (rows,), optional
        Each row's probability, up to a factor. By default they are equal. A row of weight 0 is
        left out. Unequal weights allow no metric but the error.
    scale, positive, impute
        As for `Table`. Scaling and medians ignore the weights.

    Examples
    --------
    >>> import vcfast
    >>> curve = vcfast.sweep(vcfast.Finite(*vcfast.load_vowels()), vcfast.SVM(), [200], 1000)
    >>> curve.gaps("bayes_mean")[["verdict", "caveat"]].values.tolist()
    [['below', '']]
    """

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        scale: str = "auto",
        positive: Any = None,
        impute: str | None = None,
    ) -> None:
        super().__init__(X, y, scale, positive, impute)
        rows = len(self.labels)
        given = np.ones(rows) if weights is None else _checked_weights(weights, rows)
        #: The rows that can be drawn.
        self.support = np.flatnonzero(given)
        self.test_rows = len(self.support)
        #: Their probabilities; None where all have the same.
        self.mass = None if np.ptp(given[self.support]) == 0 else given[self.support] / given.sum()
        self._edges = np.cumsum(given)
        self._edges /= self._edges[-1]
        steps = 2 ** (2 * rows).bit_length()
        self._guide = np.searchsorted(self._edges, np.arange(steps) / steps, side="right")
        if behaves_as(self, Finite):
            self.facts = frozenset({Fact.INDEPENDENT, Fact.OTHER_TARGET})

    def _class_codes(
        self, y: ArrayLike, rows: int, positive: Any
    ) -> tuple[Labels, list[Any] | None, Any]:
        """Return class codes, and allow a constant target, as the hard cases of theory need."""
        column = np.asarray(y)
        is_numbers = column.shape == (rows,) and column.dtype.kind in "biuf"
        if positive is None and is_numbers and (not column.any() or (column == 1).all()):
            return column.astype(np.uint8), [1], None
        return super()._class_codes(y, rows, positive)

    def is_exact_for(self, theory: Theory) -> bool:
        """Return True for any learner, unless a subclass changes `draw` or `score`."""
        return behaves_as(self, Finite)

    def population(self) -> Examples:
        """Return all the rows that can be drawn, as the examples of one trial."""
        return self._examples(self.support[None])

    def settings(self) -> Settings:
        """Return the options, with hashes in place of the rows and the weights."""
        is_even = self.mass is None and self.test_rows == len(self.labels)
        weights = None if is_even else hashing.digest(self._edges)
        return self._settings(sampling="population", weights=weights)

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n rows independently for each trial. The test set is all of them."""
        rows: Indices = np.empty((len(streams.trials), n), dtype=np.intp)
        sampling.draw_weighted(streams.address(Use.TRAINING), self._edges, self._guide, rows)
        test = self._examples(np.tile(self.support, (len(rows), 1))) if with_test else None
        return Sample(self._examples(rows), test)

    def score(self, sample: Sample, fits: Fits) -> Floats:
        """Return the total probability of the rows on which each fit errs."""
        if self.mass is None:
            return super().score(sample, fits)
        assert sample.test is not None
        return np.minimum(fits.weigh_errors(sample.test, self.mass), 1)


def _checked_weights(weights: ArrayLike, rows: int) -> Floats:
    given = checks.floats("weights", weights)
    if given.shape != (rows,):
        raise ValueError(f"weights must have shape ({rows},), one for each row, not {given.shape}")
    if given.min() < 0:
        raise ValueError(f"weights must not be negative, as at row {given.argmin()}")
    if not given.any():
        raise ValueError("weights must not all be 0")
    return np.asarray(given / given.max())
