"""The probe: a small forest that measures how much worse a split scores than one by rows."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from vcfast._utils.types import Flags, Floats, Indices, Labels
from vcfast.leakage.candidates import Candidate, Column
from vcfast.learners.trees import Forest
from vcfast.samples import Examples
from vcfast.streams import Streams

_FOREST = Forest(trees=16)
#: The folds of a split by groups.
_FOLDS = 4
#: The test periods of a split by time. Each is trained on as many periods before it.
_PERIODS = 5
#: A large table is probed on a sample of at most this many rows.
_MOST_ROWS = 2000
#: That sample is drawn from at least this many groups or stretches of time.
_FEWEST_SETS = 40
#: Beside the training labels of a row's group, the forest's prediction weighs this many rows.
_FOREST_WEIGHT = 3
#: The standard errors that a loss must exceed.
_SIGMAS = 3
#: A number stays an input if it lowers the Brier score on new groups by this much.
_HELPS = 0.02
#: Training rows and test rows.
_Fold = tuple[Indices, Indices]
#: Test rows, and their probabilities of each class.
_Prediction = tuple[Indices, Floats]


class Scores(NamedTuple):
    """The forest's error rate, and its AUC for the rarest class."""

    error: float
    auc: float


class Gap(NamedTuple):
    """What a split costs the forest."""

    #: The rise in the Brier score, or 0 if sampling error explains the rise.
    loss: float
    #: The scores under the split.
    strict: Scores
    #: The scores under random folds of rows.
    loose: Scores
    #: Whether the split's column is a number that new groups need as an input.
    keeps_column: bool


class Probe:
    """Scores splits with a small forest, on the inputs' ranks, which are all that a tree needs."""

    def __init__(
        self, inputs: Sequence[Column], y: Labels, rows: Indices, random: np.random.Generator
    ) -> None:
        self.inputs, self.y, self.rows, self.random = inputs, y, rows, random
        self.classes = max(2, int(y.max()) + 1)

    def gap(self, candidate: Candidate, within: Candidate | None = None) -> Gap:
        """Return the cost of a split against random folds of the same sizes.

        With `within`, both kinds of fold lie inside the folds of that other split.
        """
        rows, role = self.rows[self._sample(candidate)], candidate.role
        if not (folds := list(self._paired_folds(candidate, within, rows))):
            return Gap(0, Scores(np.nan, np.nan), Scores(np.nan, np.nan), role == "trait")
        X, y = np.column_stack([one.ranks[rows] for one in self.inputs]).astype(float), self.y[rows]
        is_split_column = np.array([column.name == candidate.column for column in self.inputs])
        without = (
            np.ascontiguousarray(X[:, ~is_split_column])
            if is_split_column.any() and not is_split_column.all()
            else X
        )
        strict_folds, loose_folds = zip(*folds, strict=True)

        strict = self._predict(X if role == "trait" else without, y, strict_folds)
        is_input = role == "trait"
        if role == "code":  # a measurement helps on new groups, and an identifier does not
            with_it = self._predict(X, y, strict_folds)
            if is_input := _significant_mean(_brier(strict, y) - _brier(with_it, y)) >= _HELPS:
                strict = with_it
        loose = self._predict(without if role == "category" else X, y, loose_folds)
        is_text = any(one.form == "text" for one in compress(self.inputs, is_split_column))
        if is_text and role in ("owner", "key"):
            loose = [
                _with_group_labels(prediction, candidate.codes[rows], y, train)
                for prediction, (train, _) in zip(loose, loose_folds, strict=True)
            ]
        loss = _significant_mean(_brier(strict, y) - _brier(loose, y))
        return Gap(loss, _scores(strict, y), _scores(loose, y), is_input and not is_text)

    def _paired_folds(
        self, candidate: Candidate, within: Candidate | None, rows: Indices
    ) -> Iterator[tuple[_Fold, _Fold]]:
        """Yield each fold of a split, with a random fold of the same size.

        Over all folds, both kinds test the same rows.
        """
        everything = np.ones(len(rows), dtype=bool)
        outer = [(everything, everything)] * int(np.clip(_MOST_ROWS // len(rows), 1, 4))
        for testable, pool in outer if within is None else list(self._folds(within, rows))[-3:]:
            sides = [
                (test & testable, train & pool) for test, train in self._folds(candidate, rows)
            ]
            folds = [
                (np.flatnonzero(b), np.flatnonzero(a)) for a, b in sides if a.any() and b.any()
            ]
            tested = self.random.permutation([row for _, test in folds for row in test.tolist()])
            for train, test in folds:
                mixed, tested = np.split(tested, [len(test)])
                rest = self.random.permutation(np.setdiff1d(np.flatnonzero(pool), mixed))
                yield (train, test), (rest[: len(train)], mixed)

    def _sample(self, candidate: Candidate) -> Indices:
        """Return a sample of whole groups or stretches of time, so related rows stay together."""
        codes, n = candidate.codes[self.rows], len(self.rows)
        if n <= _MOST_ROWS:
            return np.arange(n)
        if candidate.by == "time":
            starts = np.linspace(0, n - _MOST_ROWS // _FEWEST_SETS, _FEWEST_SETS).astype(int)
            places = starts[:, None] + np.arange(_MOST_ROWS // _FEWEST_SETS)
            return np.asarray(np.argsort(codes, kind="stable")[places.ravel()])
        turns = self.random.permutation(codes.max() + 1)[codes]
        last = max(np.partition(turns, _MOST_ROWS)[_MOST_ROWS], _FEWEST_SETS)
        return self.random.permutation(np.flatnonzero(turns < last))[:_MOST_ROWS]

    def _folds(self, candidate: Candidate, rows: Indices) -> Iterator[tuple[Flags, Flags]]:
        """Yield masks of test and training rows, as a `Table` would split them."""
        _, codes, counts = np.unique(candidate.codes[rows], return_inverse=True, return_counts=True)
        if candidate.by == "groups":
            folds = (self.random.permutation(len(counts)) % _FOLDS)[codes]
            yield from ((folds == k, folds != k) for k in range(_FOLDS))
            return
        periods = ((np.cumsum(counts) - counts) * 2 * _PERIODS // len(rows))[codes]
        for k in range(_PERIODS, 2 * _PERIODS):
            yield periods == k, (k - _PERIODS <= periods) & (periods < k)

    def _predict(self, X: Floats, y: Labels, folds: Sequence[_Fold]) -> list[_Prediction]:
        """Train on each fold, and return its test rows with their class probabilities."""
        forest, classes, predictions = _FOREST.remembering_ranks(), self.classes, []
        for train, test in folds:
            streams = Streams(Streams.key_for(int(self.random.integers(2**30))), range(1))
            seen, new = (Examples(X, i[None], y[i][None], n_classes=classes) for i in (train, test))
            fits = forest.fit(seen, np.array([len(train)]), streams)
            probabilities = fits.score_together(new, slice(None), slice(None))[0, 0].T
            predictions.append(
                (
                    test,
                    np.hstack([1 - probabilities, probabilities])
                    if classes == 2
                    else probabilities,
                )
            )
        return predictions


def _significant_mean(losses: Floats) -> float:
    """Return the rows' mean loss, or 0 if sampling error explains it."""
    return float(losses.mean() * (losses.mean() > _SIGMAS * losses.std() / len(losses) ** 0.5))


def _with_group_labels(
    prediction: _Prediction, sets: Indices, y: Labels, seen: Indices
) -> _Prediction:
    """Return the probabilities moved towards the training labels of each row's group.

    A linear model learns those from one-hot columns, and a small forest hardly does.
    """
    rows, probabilities = prediction
    sets = np.unique(sets, return_inverse=True)[1]
    counts = np.zeros((sets.max() + 1, probabilities.shape[1]))
    np.add.at(counts, (sets[seen], y[seen]), 1)
    votes = _FOREST_WEIGHT * probabilities + counts[sets[rows]]
    return rows, votes / votes.sum(axis=1, keepdims=True)


def _brier(predictions: Sequence[_Prediction], y: Labels) -> Floats:
    """Return each tested row's mean Brier score, from 0 to 1."""
    rows, probabilities = (np.concatenate(part) for part in zip(*predictions, strict=True))
    scores = (1 + np.sum(probabilities**2, axis=1)) / 2 - probabilities[
        np.arange(len(rows)), y[rows]
    ]
    counts = np.bincount(rows)
    return np.asarray(np.bincount(rows, scores)[counts > 0] / counts[counts > 0])


def _scores(predictions: Sequence[_Prediction], y: Labels) -> Scores:
    counts = np.bincount(y)
    rarest = np.argmin(np.where(counts > 0, counts, len(y)))
    wrong = np.concatenate(
        [probabilities.argmax(axis=1) != y[rows] for rows, probabilities in predictions]
    )
    ordered = pairs = 0.0
    for rows, probabilities in predictions:
        events, others = (
            np.sort(probabilities[(y[rows] == rarest) == side, rarest]) for side in (1, 0)
        )
        ordered += (
            sum(np.searchsorted(others, events, side).sum() for side in ("left", "right")) / 2
        )
        pairs += len(events) * len(others)
    return Scores(float(wrong.mean()), ordered / pairs if pairs else np.nan)
