"""What problems and learners hand to each other, always for a batch of trials."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from vcfast._utils.types import Counts, Flags, Floats, Indices, Labels
from vcfast._utils.values import Value
from vcfast.exceptions import CapturedWarning
from vcfast.user_data import UserData, as_floats, take

#: What a fit can say of a row.
OUTPUTS = ("labels", "scores", "probabilities")
#: The variance of the future's result, as a share of that of one test set in time order.
_NEW_PERIOD = 0.2


@cache
def _first_rows(count: int) -> Indices:
    return np.arange(count, dtype=np.intp)


def as_codes(codes: Any, classes: int) -> Labels:
    """Give class codes the smallest type that holds them."""
    return np.asarray(codes, dtype=np.min_scalar_type(classes - 1), order="C")


def _are_codes(labels: np.ndarray, classes: int) -> bool:
    if labels.dtype.kind in "bu":
        return bool(labels.max(initial=0) < classes)
    return bool(np.isin(labels, range(classes)).all())


def score_columns(classes: int) -> int:
    """Count the scores that a row gets: one for two classes, and else one for each."""
    return 1 if classes == 2 else classes


def probabilities_of(log_odds: Floats, axis: int) -> Floats:
    """Turn log-odds into probabilities. The axis has one entry for class 1, or one for each."""
    if log_odds.shape[axis] == 1:
        return np.asarray(special.expit(log_odds))
    return np.asarray(special.softmax(log_odds, axis=axis))


@dataclass(frozen=True, eq=False, repr=False)
class Examples(Value):
    """Rows of one matrix for each trial, so that a table is never copied."""

    matrix: Floats
    rows: Indices  #: (trials, n); a short test set ends in -1s
    labels: Labels  #: (trials, n) class codes
    columns: tuple[str, ...] | None = None  #: the matrix's column names, if it has any
    #: For an estimator, the user's own rows and labels. They stand in for the matrix.
    original: UserData | None = None
    n_classes: int = 2  #: of the problem, whether or not these rows hold them all

    @classmethod
    def stacked(cls, points: Floats, labels: Labels) -> "Examples":
        """Wrap points of shape (trials, n, inputs)."""
        count = labels.size
        rows = _first_rows(2**18)[:count] if count <= 2**18 else np.arange(count, dtype=np.intp)
        return cls(points.reshape(count, -1), rows.reshape(labels.shape), labels)

    @property
    def source(self) -> Any:
        """What `rows` point into: the user's own X where it stands in, and else the matrix."""
        return self.matrix if self.original is None else self.original.X

    @property
    def outputs(self) -> int:
        """How many scores a row gets."""
        return score_columns(self.n_classes)

    @property
    def counts(self) -> Indices:
        """How many examples each trial has."""
        return np.asarray(np.count_nonzero(self.rows >= 0, axis=1))

    def as_numbers(self) -> "Examples | None":
        """Give full samples as rows of a matrix; None if the user's own rows are no numbers."""
        if self.original is None:
            return self
        if not self.original.is_plain:
            return None
        points = as_floats(take(self.original.X, self.rows.ravel()))
        return Examples.stacked(points.reshape(*self.rows.shape, -1), self.labels)

    def of_trial(self, trial: int, n: int | None = None) -> tuple[Any, Labels]:
        """Copy out one trial's first n examples."""
        rows = self.rows[trial, :n]
        rows = rows[rows >= 0]
        return take(self.source, rows), self.labels[trial, : len(rows)].copy()


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Value):
    """Training examples, and the test examples or the targets by which to score."""

    train: Examples
    test: Examples | None
    targets: Floats | None = None


class SamplingDesign(NamedTuple):
    """What decides how far a table's results can stray from those of its population."""

    held_out: float  #: the share of its rows that a test set takes, in the class where that is most
    units: float  #: how many independent rows, or groups of an equal size, it is worth
    class_rows: tuple[int, ...] = ()  #: empty where they are not known
    rows: int = 0  #: the different rows that are ever tested; 0 stands for all the table's
    periods: int = 0  #: in time order, the test sets that share no row

    @property
    def odds(self) -> float:
        """The rows that a trial holds out, for each that it does not."""
        return max(self.held_out, 1e-9) / max(1 - self.held_out, 1e-12)

    @property
    def spread(self) -> float:
        """The variance of new data's result about the table's, as a share of the trials' variance.

        A mean over a share f of a table's rows varies between trials (1 - f) / f times as much as
        the whole table's mean does between tables (Nadeau and Bengio, "Inference for the
        generalization error"). In time order, the future is a period with its own luck as well.
        """
        return self.odds + _NEW_PERIOD * (self.periods > 0)

    def freedom(self, of_units: float) -> float:
        """Give the degrees of freedom of the trials' variance, which few periods limit."""
        return min(of_units, max(self.periods, 2)) if self.periods else of_units

    @property
    def evenness(self) -> float:
        """What a row is worth if each class counts alike: about four times a rare event's share."""
        counts = np.array(self.class_rows or [1])
        return float(len(counts) ** 2 / np.sum(counts.sum() / counts))


class Fits:
    """A classifier for each trial and size, which methods take as two indices.

    A subclass sets `unfinished`, and defines `scores`, or else `predict`. With more than two
    classes, scores and probabilities have a column for each.
    """

    #: (trials, sizes): the fits that stopped short.
    unfinished: Flags
    #: (trials, sizes): how many examples fix each fit, where the learner can tell.
    compression: Counts | None = None
    #: (trials, sizes, 2, features): the low and the high corners, where each fit is a box.
    boxes: Floats | None = None
    #: Whether the scores are the log-odds of its probabilities.
    gives_log_odds: bool = False
    #: Scores that differ by less than this share of their spread are equal but for rounding.
    resolution: float = 0.0

    def model(self, trial: int, size: int) -> Any:
        """Give the fitted object, where the learner makes one."""
        return None

    def captured(self) -> Counter[CapturedWarning]:
        """Count the warnings that were held back, for the sweep to give once each."""
        return Counter()

    @property
    def weights(self) -> Floats | None:
        """Weights of shape (trials, sizes, features + 1), if each fit is one halfspace.

        With more than two classes, each fit has a row of them for each class.
        """
        return None

    def scores(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Score rows by one fit, higher towards class 1; None if it only labels them."""
        weights = self.weights
        if weights is None:
            return None
        fit = weights[trial, size].T
        return np.asarray(fit[0] + features @ fit[1:])

    def score_together(self, examples: Examples, trials: slice, sizes: slice) -> Floats | None:
        """Give scores of shape (trials, sizes, columns, rows), if all else follows from them."""
        return None

    def labels_from(self, scores: Floats) -> Flags | Indices:
        """Label rows, in one column, by scores of shape (trials, sizes, columns, rows)."""
        return scores >= 0 if scores.shape[2] == 1 else scores.argmax(axis=2, keepdims=True)

    def probabilities_from(self, scores: Floats) -> Floats | None:
        """Give the probabilities that go with the scores of `score_together`, if it has any."""
        return probabilities_of(scores, axis=2) if self.gives_log_odds else None

    def probabilities(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Give each row's probability of class 1 by one fit; None if it has none."""
        return None

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Label rows by one fit. A score of 0 goes to class 1; of many, the first highest wins."""
        scores = self.scores(trial, size, features)
        if scores is None:
            raise ValueError(f"{type(self).__name__} must define scores or predict")
        shapes = (len(features),), (len(features), max((3, *np.shape(scores)[1:])))
        if np.shape(scores) not in shapes or np.isnan(scores).any():
            raise ValueError(f"{type(self).__name__}.scores must give a number for each row")
        columns = np.atleast_2d(scores.T)
        return as_codes(self.labels_from(columns[None, None]).ravel(), len(columns))

    @cached_property
    def _said(self) -> dict[tuple[int, int, int, int], tuple[Examples, Labels]]:
        return {}

    def labels_of(self, examples: Examples, trial: int, size: int, count: int) -> Labels:
        """Label a trial's first `count` examples: once, however many metrics ask."""
        key = id(examples), trial, size, count
        if key not in self._said:  # it holds on to the examples, so that their id stays theirs
            features, labels = examples.of_trial(trial, count)
            said = np.asarray(self.predict(trial, size, features))
            if said.shape != labels.shape or not _are_codes(said, examples.n_classes):
                codes = "0 or 1" if examples.n_classes == 2 else f"0 to {examples.n_classes - 1}"
                raise ValueError(f"{type(self).__name__}.predict must give {codes} for each row")
            self._said[key] = examples, said
        return self._said[key][1]

    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Count each fit's errors on the first `limits[trial, size]` of its trial's examples."""
        return self.sum_errors(examples, limits, None).astype(np.int64)

    def weigh_errors(self, examples: Examples, mass: Floats) -> Floats:
        """Sum `mass[i]` over the examples i of its trial on which each fit errs."""
        return self.sum_errors(examples, self.limits_for_all(examples), mass)

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Add up the errors within the limits, each as its `mass`, or as 1 without one."""
        total = np.empty(limits.shape)
        for (trial, size), count in np.ndenumerate(limits):
            said = self.labels_of(examples, trial, size, int(count))
            wrong = said != examples.labels[trial, :count]
            total[trial, size] = np.count_nonzero(wrong) if mass is None else mass[wrong].sum()
        return total

    def limits_for_all(self, examples: Examples) -> Indices:
        """Give the `limits` by which each fit meets all of its trial's examples."""
        return np.broadcast_to(examples.counts[:, None], self.unfinished.shape)

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Count each fit's errors on the examples that it was trained on."""
        return self.count_errors(train, np.broadcast_to(sizes, self.unfinished.shape))
