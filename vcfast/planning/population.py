"""A made-up population in which a logistic model is true, so that studies can be simulated in it.

It is fitted to a pilot, or built from assumed figures.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize, special

from vcfast._kernels import metrics
from vcfast._utils.types import Floats, Indices, Labels
from vcfast.problems.finite import Finite
from vcfast.samples import Sample, as_codes
from vcfast.streams import Streams, Use

#: A population has this many rows, or this many for each parameter if that is more.
_ROWS, _ROWS_FOR_A_PARAMETER = 1000, 10
#: The true scores are the fitted ones times a factor whose logarithm lies within this of 0.
_LOG_FACTOR = 6.0
#: The biases are adjusted until no class's log-odds is off by more than this, or so many times.
_BIAS_TOLERANCE, _BIAS_STEPS = 1e-3, 100
#: The made-up pilots by which the likeness of a group's labels is matched to the real one's.
_MATCHING_DRAWS = 30


class Population(Finite):
    """Rows with each one's true probability of each class, drawn singly or a group at a time.

    Parameters
    ----------
    X : ndarray of shape (rows, parameters)
        The inputs, already scaled.
    chances : ndarray of shape (rows, classes)
    weights : ndarray of shape (rows,), optional
    groups : ndarray of shape (rows,), optional
        Each row's group, numbered from 0 without a gap.
    likeness : float
        The probability that a row's label comes from its group's random number, and not its own.
    """

    def __init__(
        self,
        X: Floats,
        chances: Floats,
        weights: Floats | None = None,
        groups: Indices | None = None,
        likeness: float = 0.0,
    ) -> None:
        rows, classes = chances.shape
        self.truth, self._groups, self._likeness = chances, groups, likeness
        self._mass = _outcome_mass(chances, weights)
        if classes == 2:
            super().__init__(X, probabilities=chances[:, 1], weights=weights, scale="none")
        else:  # each row stands once for each of its labels
            labels = np.tile(np.arange(classes), rows)
            super().__init__(X.repeat(classes, 0), labels, weights=self._mass.ravel(), scale="none")

    @property
    def auc(self) -> float:
        """The AUC of the true probabilities, which logistic regression reaches with ample data."""
        return _expected_auc(self.truth, self._mass)

    @property
    def class_shares(self) -> Floats:
        """Each class's share of the rows."""
        return np.asarray(self._mass.sum(axis=0))

    @property
    def log_loss(self) -> float:
        """The log-loss of the true probabilities."""
        return float(-special.xlogy(self._mass, self.truth).sum())

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n rows for each trial, in whole groups if there are any, and test on all rows."""
        if self._groups is None:
            return super().draw(streams, n, with_test)
        members, sizes = np.argsort(self._groups, kind="stable"), np.bincount(self._groups)
        ends, drawn = np.cumsum(sizes), []
        for trial in streams.trials:
            rng = streams.generator(Use.TRAINING, trial)
            chosen = rng.integers(len(sizes), size=n)
            totals = np.cumsum(sizes[chosen])
            turn = np.searchsorted(totals, np.arange(n), side="right")
            rows = members[ends[chosen[turn]] - (totals[turn] - np.arange(n))]
            drawn.append((rows, _labels(self.truth[rows], turn, self._likeness, rng)))
        rows, labels = np.array(drawn).swapaxes(0, 1)
        stride = len(self.matrix) // len(self.truth)
        train = self._labelled(
            np.ascontiguousarray(stride * rows), as_codes(labels, self.n_classes)
        )
        return Sample(train, self.population(len(drawn)) if with_test else None)


def like_pilot(
    X: Floats, y: Labels, scores: Floats, groups: Indices | None, shares: Floats, auc: float
) -> Population:
    """Return a population of a pilot's rows, whose true log-odds are a multiple of `scores`.

    That multiple gives it this AUC. Without groups its classes have these shares, while the rows
    within each class stay as they are in the pilot.
    """
    rng, of_pilot = np.random.default_rng(0), np.bincount(y) / len(y)
    kept, weights = _thinned(y, groups, _rows_for(X.shape[1]), rng)
    X, y, scores = X[kept], y[kept], scores[kept]
    chances = _chances(scores, weights, of_pilot, auc)
    if groups is not None:
        groups = np.unique(groups[kept], return_inverse=True)[1]
        return Population(X, chances, None, groups, _likeness(chances, y, groups, rng))
    chances = chances * (shares / of_pilot)
    totals = chances.sum(axis=1)
    return Population(X, chances / totals[:, None], weights * totals)


def assumed(parameters: int, shares: Floats, auc: float) -> Population:
    """Return a population with uncorrelated normal inputs, two classes' shares and an AUC."""
    rows = _rows_for(parameters)
    X = np.random.default_rng(0).normal(size=(rows, parameters))
    X[:, 0] = special.ndtri((np.arange(rows) + 0.5) / rows)
    X = np.linalg.qr(X - X.mean(axis=0))[0] * np.sqrt(rows)
    # A ridge treats all directions alike, so one input may stand for the whole signal.
    scores = np.column_stack([np.zeros(rows), X[:, 0]])
    return Population(X, _chances(scores, np.ones(rows), shares, auc))


def auc_of(labels: Labels, chances: Floats, mass: Floats | None = None) -> float:
    """Return the AUC of each row's probabilities: with many classes, the mean of each class's."""
    ranked = np.ascontiguousarray(chances.T[int(chances.shape[1] == 2) :])
    out = np.empty((1, 1))
    metrics.auc(
        labels.astype(np.uint16)[None], np.array([len(labels)]), ranked[None, None], mass, out
    )
    return float(out.item())


def _rows_for(parameters: int) -> int:
    return max(_ROWS, _ROWS_FOR_A_PARAMETER * parameters)


def _thinned(
    y: Labels, groups: Indices | None, rows: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Choose about so many of a large pilot's rows, and return them with their weights.

    Groups stay whole. Otherwise a rare class keeps more than its share, at a lower weight.
    """
    if groups is not None:
        turns = rng.permutation(groups.max() + 1)[groups]
        last = max(np.sort(turns)[min(rows, len(y)) - 1], rows // _ROWS_FOR_A_PARAMETER)
        kept = np.flatnonzero(turns <= last)
        return kept, np.ones(len(kept))
    counts = np.bincount(y)
    odds = np.minimum(np.maximum(rows / len(y), rows / len(counts) / counts), 1)[y]
    kept = np.flatnonzero(rng.random(len(y)) < odds)
    return kept, 1 / odds[kept]


def _outcome_mass(chances: Floats, weights: Floats | None) -> Floats:
    mass = chances if weights is None else chances * weights[:, None]
    return np.asarray(mass / mass.sum())


def _expected_auc(chances: Floats, mass: Floats) -> float:
    rows, classes = chances.shape
    labels = np.tile(as_codes(range(classes), classes), rows)
    return auc_of(labels, chances.repeat(classes, axis=0), mass.ravel())


def _chances(scores: Floats, weights: Floats, shares: Floats, auc: float) -> Floats:
    """Return probabilities from rescaled and shifted scores, with these class shares and AUC."""
    weights = weights / weights.sum()

    def at(log_factor: float) -> Floats:
        scaled = np.exp(log_factor) * scores
        for _ in range(_BIAS_STEPS):
            chances: Floats = special.softmax(scaled, axis=1)
            found = np.clip(weights @ chances, 1e-12, None)
            if np.ptp(step := np.log(shares / found)) < _BIAS_TOLERANCE:
                break
            scaled += step
        return chances

    def miss(log_factor: float) -> float:
        chances = at(log_factor)
        return _expected_auc(chances, _outcome_mass(chances, weights)) - auc

    return at(_root(miss))


def _root(rising: Callable[[float], float]) -> float:
    """Return where a rising function is 0, or else the limit at which it comes nearest."""
    step = -1.0 if rising(0) > 0 else 1.0
    for end in step * np.arange(1, _LOG_FACTOR + 1):
        if rising(end) * step >= 0:
            return float(optimize.brentq(rising, end - step, end, xtol=1e-3))
    return step * _LOG_FACTOR


def _labels(chances: Floats, groups: Indices, likeness: float, rng: np.random.Generator) -> Indices:
    """Draw labels that are alike within a group, and keep each row's own probabilities."""
    own, takes, of_group = rng.random((len(groups), 3)).T
    uniform = np.where(takes < likeness, of_group[groups], own)
    return np.asarray((uniform[:, None] >= chances.cumsum(axis=1)[:, :-1]).sum(axis=1))


def _likeness(chances: Floats, y: Labels, groups: Indices, rng: np.random.Generator) -> float:
    """Return the `likeness` at which a group's residuals covary as much as they do in the pilot.

    Two rows share their random number with the square of that probability.
    """

    def covariance(labels: Indices | Labels) -> float:
        residuals = (labels[:, None] == np.arange(chances.shape[1])) - chances
        sums = np.array([np.bincount(groups, column) for column in residuals.T])
        return float(np.sum(sums**2) - np.sum(residuals**2))

    most = np.mean([covariance(_labels(chances, groups, 1, rng)) for _ in range(_MATCHING_DRAWS)])
    return float(np.sqrt(np.clip(covariance(y) / most, 0, 1))) if most > 1e-9 else 0.0
