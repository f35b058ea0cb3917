"""A user's rows as a whole population, on which every error is exact."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import counts, sampling
from vcfast._utils import checks, hashing
from vcfast._utils.types import Counts, Floats, Indices, Labels, Settings
from vcfast.problems.base import behaves_as
from vcfast.problems.labels import has_other_order
from vcfast.problems.rows import Rows
from vcfast.samples import Examples, Fits, Sample, as_codes
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory
from vcfast.user_data import private_copy, shape_of

#: Where counts can stand for a sample, this many examples are still drawn one by one.
_LEAST_DRAWN = 1000
#: So are this many for each outcome, since a count costs as much as so many draws.
_DRAWS_FOR_A_COUNT = 20


class Finite(Rows):
    """A table as a whole population, with independent draws and exact errors over all its rows.

    A sweep finds out whether the learner's class can give the labels, so a theorem whose
    assumptions hold gets no caveat. Every built-in metric is exact. The errors count the rows that
    a fit was trained on, so they say nothing about other rows: for that, use a `Table`.

    Parameters
    ----------
    X, y
        As for `Table`. The labels may also be all 0, or all 1.
    probabilities : array-like of shape (rows,), optional
        Each row's chance of class 1, in place of y. Each draw of a row then gets its own label.
    weights : array-like of shape (rows,), optional
        Each row's probability, up to a factor. By default they are equal. A row of weight 0 is
        left out.
    scale, positive, impute
        As for `Table`, but nothing is clipped. Scaling counts alike all the rows that can be drawn,
        and medians all rows.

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
        y: ArrayLike | None = None,
        *,
        probabilities: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        scale: str = "auto",
        positive: Any = None,
        impute: str | None = None,
    ) -> None:
        if (y is None) == (probabilities is None):
            raise ValueError("give either y or probabilities: each row's label, or its chance of 1")
        #: Each row's chance of class 1; None where it has a label.
        self.chances: Floats | None = None
        if y is None:
            if positive is not None:
                raise ValueError("positive picks among labels, so it has no use with probabilities")
            X = private_copy(X)
            self.chances = _checked_chances(probabilities, shape_of(X)[0])
            if has_other_order(X, probabilities):
                raise ValueError(
                    "probabilities has X's index in another order: pass probabilities.loc[X.index] "
                    "to pair the rows by index, or probabilities.to_numpy() by position"
                )
            y = np.zeros(len(self.chances))
        super().__init__(X, y, scale, positive, impute)
        rows = len(self.labels)
        given = np.ones(rows) if weights is None else _checked_weights(weights, rows)
        # An outcome is a row with a label. Those that cannot occur are left out.
        outcomes, codes = np.arange(rows), self.labels
        if self.chances is not None:
            outcomes, codes = outcomes.repeat(2), np.tile(as_codes([0, 1], 2), rows)
            given = (given[:, None] * np.column_stack([1 - self.chances, self.chances])).ravel()
        self._hashed = np.cumsum(given)
        self._hashed /= self._hashed[-1]
        possible = np.flatnonzero(given)
        #: The row and the class of each outcome.
        self.support, self.codes = outcomes[possible], codes[possible]
        self.test_rows = len(possible)
        if len(drawn := np.unique(self.support)) < rows:
            self._scaled_by = drawn
        #: Each outcome's probability.
        self.shares: Floats = given[possible] / given.sum()
        #: The same; None where all are equal.
        self.mass = None if np.ptp(given[possible]) == 0 else self.shares
        self._edges = self._hashed[possible]
        steps = 2 ** (2 * len(possible)).bit_length()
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
        try:
            return super()._class_codes(y, rows, positive)
        except ValueError as error:
            if is_numbers and ((column >= 0) & (column <= 1)).all():
                raise ValueError(f"{error}. For chances of class 1, give probabilities=") from None
            raise

    @property
    def class_names(self) -> list[str]:
        """Each class's label as text."""
        return super().class_names if self.chances is None else ["0", "1"]

    def is_exact_for(self, theory: Theory) -> bool:
        """Return True for any learner, unless a subclass changes `draw` or `score`."""
        return behaves_as(self, Finite)

    def population(self, trials: int = 1) -> Examples:
        """Return all the outcomes with their probabilities, as the examples of each trial."""
        rows, labels = np.tile(self.support, (trials, 1)), np.tile(self.codes, (trials, 1))
        return replace(self._labelled(rows, labels), mass=self.mass)

    def _outcomes(self, chosen: Indices) -> Examples:
        return self._labelled(self.support[chosen], self.codes[chosen])

    def settings(self) -> Settings:
        """Return the options, with hashes in place of the rows, the weights and the chances."""
        is_even = self.mass is None and self.test_rows == len(self._hashed)
        digest = hashing.digest(self._hashed)
        if self.chances is not None:
            return self._settings(sampling="population", probabilities=digest)
        # A key of its own, since earlier trials counted the rows of weight 0 in their scaling.
        fewer = (
            {"scaled_rows": len(self._scaled_by)}
            if self.is_scaled and self._scaled_by is not None
            else {}
        )
        return self._settings(sampling="population", weights=None if is_even else digest, **fewer)

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n rows independently for each trial. The test set is all of them."""
        test = self.population(len(streams.trials)) if with_test else None
        return Sample(self._outcomes(self._draw_outcomes(streams, n)), test)

    def _draw_outcomes(self, streams: Streams, n: int) -> Indices:
        chosen: Indices = np.empty((len(streams.trials), n), dtype=np.intp)
        sampling.draw_weighted(streams.address(Use.TRAINING), self._edges, self._guide, chosen)
        return chosen

    @property
    def most_drawn(self) -> int:
        """The examples that `draw_counts` draws one by one. It draws the rest by their counts."""
        return max(_LEAST_DRAWN, _DRAWS_FOR_A_COUNT * self.test_rows)

    def draw_counts(self, streams: Streams, sizes: Indices) -> Counts:
        """Return how often each outcome is drawn, of shape (trials, sizes, outcomes).

        Up to `most_drawn` examples, these are the counts of the sample that `draw` gives.
        """
        first = self._draw_outcomes(streams, min(int(sizes[-1]), self.most_drawn))
        found = np.zeros((len(first), len(sizes), self.test_rows), dtype=np.int64)
        of_rest = self.shares / np.cumsum(self.shares[::-1])[::-1]
        counts.grow(streams.address(Use.COUNTS), first, of_rest, sizes, found)
        return found

    def spell_out(self, streams: Streams, sizes: Indices) -> Examples:
        """Return one trial's sample in full, with the counts that `draw_counts` gives it."""
        checks.require_memory(
            f"a sample of {sizes[-1]:,} examples", 8 * (self.d + 5) * int(sizes[-1])
        )
        parts = [self._draw_outcomes(streams, min(int(sizes[-1]), self.most_drawn))[0]]
        had = np.bincount(parts[0], minlength=self.test_rows)
        rng = streams.generator(Use.COUNTS, streams.trials[0])
        for has in self.draw_counts(streams, sizes)[0, sizes > self.most_drawn]:
            parts.append(rng.permutation(np.arange(self.test_rows).repeat(has - had)))
            had = has
        return self._outcomes(np.concatenate(parts)[None])

    def score(self, sample: Sample, fits: Fits) -> Floats:
        """Return the total probability of the rows on which each fit errs."""
        if self.mass is None:
            return super().score(sample, fits)
        assert sample.test is not None
        return np.minimum(fits.weigh_errors(sample.test, self.mass), 1)


def _checked_chances(probabilities: Any, rows: int) -> Floats:
    given = checks.floats("probabilities", probabilities)
    if given.shape != (rows,):
        raise ValueError(
            f"probabilities must have shape ({rows},), with each row's chance of class 1, not "
            f"{given.shape}"
        )
    if (wrong := (given < 0) | (given > 1)).any():
        row = wrong.argmax()
        raise ValueError(f"probabilities must be from 0 to 1, not {given[row]:g} as at row {row}")
    return given.copy()


def _checked_weights(weights: ArrayLike, rows: int) -> Floats:
    given = checks.floats("weights", weights)
    if given.shape != (rows,):
        raise ValueError(f"weights must have shape ({rows},), one for each row, not {given.shape}")
    if given.min() < 0:
        raise ValueError(f"weights must not be negative, as at row {given.argmin()}")
    if not given.any():
        raise ValueError("weights must not all be 0")
    return np.asarray(given / given.max())
