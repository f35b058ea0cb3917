"""The examples and fits that problems and learners exchange, always for a batch of trials."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from vcfast._kernels.features import column_ranges
from vcfast._utils.types import Counts, Flags, Floats, Indices, Labels
from vcfast._utils.values import Value
from vcfast.exceptions import CapturedWarning
from vcfast.user_data import UserData, as_floats, take

#: The kinds of output that a fit can give for a row.
OUTPUTS = ("labels", "scores", "probabilities")
#: The variance of a future period's result, as a share of that of one test set in time order.
_NEW_PERIOD = 0.2


@cache
def _first_rows(count: int) -> Indices:
    return np.arange(count, dtype=np.intp)


def as_codes(codes: Any, classes: int) -> Labels:
    """Return class codes in the smallest integer type that holds them."""
    return np.asarray(codes, dtype=np.min_scalar_type(classes - 1), order="C")


def _are_codes(labels: np.ndarray, classes: int) -> bool:
    if labels.dtype.kind in "bu":
        return bool(labels.max(initial=0) < classes)
    return bool(np.isin(labels, range(classes)).all())


def score_columns(classes: int) -> int:
    """Return the number of scores for a row: one for two classes, or else one for each class."""
    return 1 if classes == 2 else classes


def probabilities_of(log_odds: Floats, axis: int) -> Floats:
    """Return probabilities from log-odds. `axis` has one entry for class 1, or one per class."""
    if log_odds.shape[axis] == 1:
        return np.asarray(special.expit(log_odds))
    return np.asarray(special.softmax(log_odds, axis=axis))


@dataclass(frozen=True, eq=False, repr=False)
class Examples(Value):
    """Labelled examples for each trial, as row indices into one matrix that is never copied.

    Attributes
    ----------
    matrix : ndarray of shape (rows, features)
        The rows that all the trials draw from.
    rows : ndarray of shape (trials, n)
        Each example's row in the matrix.
    labels : ndarray of shape (trials, n)
        Each example's class code.
    """

    matrix: Floats
    rows: Indices  #: (trials, n); a short test set ends in -1s
    labels: Labels
    columns: tuple[str, ...] | None = None  #: the matrix's column names, if it has any
    #: For an estimator, the user's original rows and labels. They stand in for the matrix.
    original: UserData | None = None
    n_classes: int = 2  #: of the problem, whether or not these rows hold them all
    #: For a population, the probability of each of a trial's examples; None where they are equal.
    mass: Floats | None = None

    @classmethod
    def stacked(cls, points: Floats, labels: Labels) -> "Examples":
        """Return examples made of points of shape (trials, n, inputs).

        Parameters
        ----------
        points : ndarray of shape (trials, n, inputs)
            The inputs.
        labels : ndarray of uint8, of shape (trials, n)
            Their class codes.
        """
        count = labels.size
        rows = _first_rows(2**18)[:count] if count <= 2**18 else np.arange(count, dtype=np.intp)
        return cls(points.reshape(count, -1), rows.reshape(labels.shape), labels)

    @property
    def source(self) -> Any:
        """The table that `rows` index: the user's original X if present, or else the matrix."""
        return self.matrix if self.original is None else self.original.X

    @property
    def outputs(self) -> int:
        """How many scores a row gets."""
        return score_columns(self.n_classes)

    @property
    def counts(self) -> Indices:
        """How many examples each trial has."""
        return np.asarray(np.count_nonzero(self.rows >= 0, axis=1))

    def ranges(self) -> tuple[Floats, Floats]:
        """Return each trial's least and greatest value of each feature."""
        low, high = np.empty((2, len(self.rows), self.matrix.shape[1]))
        column_ranges(self.matrix, self.rows, low, high)
        return low, high

    def as_numbers(self) -> "Examples | None":
        """Return unpadded examples over a float matrix; None if the user's X is not numeric."""
        if self.original is None:
            return self
        if not self.original.is_plain:
            return None
        points = as_floats(take(self.original.X, self.rows.ravel()))
        return Examples.stacked(points.reshape(*self.rows.shape, -1), self.labels)

    def of_trial(self, trial: int, n: int | None = None) -> tuple[Any, Labels]:
        """Return a copy of the rows and labels of one trial's first n examples.

        Parameters
        ----------
        trial : int
            The trial's index in the batch.
        n : int, optional
            The number of examples; by default all.
        """
        rows = self.rows[trial, :n]
        rows = rows[rows >= 0]
        return take(self.source, rows), self.labels[trial, : len(rows)].copy()


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Value):
    """Training examples, and the test examples or the targets by which to score.

    Parameters
    ----------
    train : Examples
        The training examples of a batch of trials.
    test : Examples or None
        Their test examples, if any are needed.
    targets : ndarray, optional
        Each trial's true weights, if a halfspace gives the labels.
    """

    train: Examples
    test: Examples | None
    targets: Floats | None = None


class SamplingDesign(NamedTuple):
    """The facts of a table's split that set the sampling error of its results."""

    held_out: float  #: the share of rows that a test set takes, in the class where that is most
    units: float  #: the effective number of independent rows, or of groups of an equal size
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
        generalization error"). In time order, a future period adds its own random variation.
        """
        return self.odds + _NEW_PERIOD * (self.periods > 0)

    def degrees_of_freedom(self, of_units: float) -> float:
        """Return the degrees of freedom of the trials' variance: `of_units`, or fewer periods."""
        return min(of_units, max(self.periods, 2)) if self.periods else of_units

    @property
    def evenness(self) -> float:
        """The effective sample size per row, if all classes have equal weight.

        It is 1 for balanced classes, and about four times the share of a rare class of two.
        """
        counts = np.array(self.class_rows or [1])
        return float(len(counts) ** 2 / np.sum(counts.sum() / counts))


class Fits:
    """A classifier for each trial and size. Methods select one by the indices `trial` and `size`.

    A subclass sets `unfinished`, and defines `scores`, or else `predict`. With more than two
    classes, scores and probabilities have a column for each.

    Attributes
    ----------
    unfinished : ndarray of bool, of shape (trials, sizes)
        The fits that did not converge.
    """

    unfinished: Flags
    #: (trials, sizes): how many examples fix each fit, where the learner can tell.
    compression: Counts | None = None
    #: (trials, sizes, 2, features): the low and the high corners, where each fit is a box.
    boxes: Floats | None = None
    #: Whether the scores are the log-odds of the probabilities.
    gives_log_odds: bool = False
    #: Scores that differ by less than this share of their spread are equal but for rounding.
    resolution: float = 0.0

    def model(self, trial: int, size: int) -> Any:
        """Return the fitted object; None if the learner makes none."""
        return None

    def captured(self) -> Counter[CapturedWarning]:
        """Return the counts of the warnings that were held back, for the sweep to issue."""
        return Counter()

    @property
    def weights(self) -> Floats | None:
        """Weights of shape (trials, sizes, features + 1), if each fit is one halfspace.

        With more than two classes, each fit has a row of them for each class.
        """
        return None

    def scores(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Return one fit's scores of rows, higher towards class 1; None if it only labels them.

        Parameters
        ----------
        trial, size : int
            The fit's indices in the batch and in the sizes.
        features : ndarray of shape (rows, features)
            The rows to classify.
        """
        weights = self.weights
        if weights is None:
            return None
        fit = weights[trial, size].T
        return np.asarray(fit[0] + features @ fit[1:])

    def score_together(self, examples: Examples, trials: slice, sizes: slice) -> Floats | None:
        """Return many fits' scores at once, of shape (trials, sizes, columns, rows).

        Labels and probabilities must follow from these scores. None means that each fit must be
        called separately.
        """
        return None

    def labels_from(self, scores: Floats) -> Flags | Indices:
        """Return labels, in one column, from scores of shape (trials, sizes, columns, rows)."""
        return scores >= 0 if scores.shape[2] == 1 else scores.argmax(axis=2, keepdims=True)

    def probabilities_from(self, scores: Floats) -> Floats | None:
        """Return probabilities from the scores of `score_together`; None if there are none."""
        return probabilities_of(scores, axis=2) if self.gives_log_odds else None

    def probabilities(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Return one fit's probability of class 1 for each row; None if it has none.

        Parameters
        ----------
        trial, size : int
            The fit's indices in the batch and in the sizes.
        features : ndarray of shape (rows, features)
            The rows to classify.
        """
        return None

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Return one fit's labels. A score of 0 is class 1; of many, the first highest wins.

        Parameters
        ----------
        trial, size : int
            The fit's indices in the batch and in the sizes.
        features : ndarray of shape (rows, features)
            The rows to classify.
        """
        scores = self.scores(trial, size, features)
        if scores is None:
            raise ValueError(f"{type(self).__name__} must define scores or predict")
        shapes = (len(features),), (len(features), max((3, *np.shape(scores)[1:])))
        if np.shape(scores) not in shapes or np.isnan(scores).any():
            raise ValueError(f"{type(self).__name__}.scores must give a number for each row")
        columns = np.atleast_2d(scores.T)
        return as_codes(self.labels_from(columns[None, None]).ravel(), len(columns))

    @cached_property
    def _predictions(self) -> dict[tuple[int, int, int, int], tuple[Examples, Labels]]:
        return {}

    def labels_of(self, examples: Examples, trial: int, size: int, count: int) -> Labels:
        """Return one fit's predictions for its trial's first `count` examples, and cache them."""
        key = id(examples), trial, size, count
        if (
            key not in self._predictions
        ):  # it holds on to the examples, so that their id stays theirs
            features, labels = examples.of_trial(trial, count)
            predicted = np.asarray(self.predict(trial, size, features))
            if predicted.shape != labels.shape or not _are_codes(predicted, examples.n_classes):
                codes = "0 or 1" if examples.n_classes == 2 else f"0 to {examples.n_classes - 1}"
                raise ValueError(f"{type(self).__name__}.predict must give {codes} for each row")
            self._predictions[key] = examples, predicted
        return self._predictions[key][1]

    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Return each fit's error count on its trial's first `limits[trial, size]` examples."""
        return self.sum_errors(examples, limits, None).astype(np.int64)

    def weigh_errors(self, examples: Examples, mass: Floats) -> Floats:
        """Return, for each fit, the sum of `mass[i]` over the examples i that it gets wrong."""
        return self.sum_errors(examples, self.limits_for_all(examples), mass)

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Return each fit's errors within `limits`, each weighted by its `mass` if given."""
        total = np.empty(limits.shape)
        for (trial, size), count in np.ndenumerate(limits):
            predicted = self.labels_of(examples, trial, size, int(count))
            wrong = predicted != examples.labels[trial, :count]
            total[trial, size] = np.count_nonzero(wrong) if mass is None else mass[wrong].sum()
        return total

    def limits_for_all(self, examples: Examples) -> Indices:
        """Return the `limits` that test each fit on all of its trial's examples."""
        return np.broadcast_to(examples.counts[:, None], self.unfinished.shape)

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Return each fit's number of training errors."""
        return self.count_errors(train, np.broadcast_to(sizes, self.unfinished.shape))


def column_limits(X: Floats) -> Floats:
    """Return the least and the greatest value of each column, as two rows."""
    limits = np.empty((2, X.shape[1]))
    column_ranges(np.ascontiguousarray(X), np.arange(len(X))[None], limits[:1], limits[1:])
    return limits
