"""A small forest, which says how much worse it does under a split than under one by rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vcfast._types import Flags, Floats, Indices, Labels
from vcfast.leakage.candidates import Candidate, Column
from vcfast.learners.trees import Forest
from vcfast.samples import Examples
from vcfast.streams import Streams

_FOREST, _FOLDS, _PERIODS = Forest(trees=16), 4, 5
#: A large table is probed on so many rows, in at least so many sets or stretches.
_MOST_ROWS, _FEWEST_SETS = 2000, 40
#: Beside the labels of a row's own set, the forest's answer weighs as much as so many rows.
_FORESTS_WORTH = 3
#: A loss counts from so many standard errors.
_SIGMAS = 3
#: Test rows, and their probabilities of each class.
_Said = tuple[Indices, Floats]


class Scores(NamedTuple):
    """The forest's error rate, and its AUC for the rarest class."""

    error: float
    auc: float


class Gap(NamedTuple):
    """What a split costs the forest."""

    #: The rise in its Brier score, or 0 if luck explains that.
    loss: float
    strict: Scores
    loose: Scores


class Probe:
    """A table's inputs as ranks, which are all that a tree looks at."""

    def __init__(
        self, inputs: Sequence[Column], y: Labels, rows: Indices, random: np.random.Generator
    ) -> None:
        self.inputs, self.y, self.rows, self.random = inputs, y, rows, random
        self.classes = max(2, int(y.max()) + 1)

    def gap(self, candidate: Candidate, within: Candidate | None = None) -> Gap:
        """Compare a split with row folds of the same sizes, both `within` another's folds."""
        rows = self.rows[self._sample(candidate)]
        X = np.column_stack([column.ranks[rows] for column in self.inputs]).astype(float)
        y, others = self.y[rows], [column.name != candidate.column for column in self.inputs]
        without = np.ascontiguousarray(X[:, others]) if any(others) else X
        if_strict = self._forest(X if candidate.role == "trait" else without, y)
        if_loose = self._forest(without if candidate.role == "category" else X, y)
        is_indicated = candidate.role in ("owner", "key") and any(
            column.name == candidate.column and column.form == "text" for column in self.inputs
        )
        everything = np.ones(len(rows), dtype=bool)
        outer = [(everything, everything)] * int(np.clip(_MOST_ROWS // len(rows), 1, 4))
        if within is not None:
            outer = list(self._folds(within, rows))[-3:]
        strict, loose = [], []
        for testable, pool in outer:
            folds = [
                (test & testable, train & pool) for test, train in self._folds(candidate, rows)
            ]
            folds = [(test, train) for test, train in folds if test.any() and train.any()]
            tested = self.random.permutation(np.flatnonzero(sum(test for test, _ in folds)))
            for test, train in folds:
                mixed, tested = np.split(tested, [test.sum()])
                rest = self.random.permutation(np.setdiff1d(np.flatnonzero(pool), mixed))
                strict.append(if_strict(np.flatnonzero(train), np.flatnonzero(test)))
                seen = rest[: train.sum()]
                loose.append(if_loose(seen, mixed))
                if is_indicated:
                    loose[-1] = _with_own_set(loose[-1], candidate.codes[rows], y, seen)
        if not strict:
            return Gap(0, Scores(np.nan, np.nan), Scores(np.nan, np.nan))
        lost = _brier(strict, y) - _brier(loose, y)
        is_sure = lost.mean() > _SIGMAS * lost.std() / len(lost) ** 0.5
        return Gap(float(lost.mean()) * is_sure, _scores(strict, y), _scores(loose, y))

    def _sample(self, candidate: Candidate) -> Indices:
        """Choose whole sets, or stretches of time, so that the rows keep their likes."""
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
        """Yield test and training rows, as a table would split them."""
        _, codes, counts = np.unique(candidate.codes[rows], return_inverse=True, return_counts=True)
        if candidate.by == "groups":
            folds = (self.random.permutation(len(counts)) % _FOLDS)[codes]
            yield from ((folds == k, folds != k) for k in range(_FOLDS))
            return
        periods = ((np.cumsum(counts) - counts) * 2 * _PERIODS // len(rows))[codes]
        for k in range(_PERIODS, 2 * _PERIODS):
            yield periods == k, (k - _PERIODS <= periods) & (periods < k)

    def _forest(self, X: Floats, y: Labels) -> Callable[[Indices, Indices], _Said]:
        """Give a function that trains on some rows of X, and scores others."""
        forest, classes = _FOREST.remembering_ranks(), self.classes

        def fit(train: Indices, test: Indices) -> _Said:
            streams = Streams(Streams.key_for(int(self.random.integers(2**30))), range(1))
            seen, unseen = (
                Examples(X, i[None], y[i][None], n_classes=classes) for i in (train, test)
            )
            fits = forest.fit(seen, np.array([len(train)]), streams)
            chances = fits.score_together(unseen, slice(None), slice(None))[0, 0].T
            return test, np.hstack([1 - chances, chances]) if classes == 2 else chances

        return fit


def _with_own_set(said: _Said, sets: Indices, y: Labels, seen: Indices) -> _Said:
    """Move each row's probabilities towards the labels that were seen in its set.

    A linear model learns that from the indicators of a text column, and a small forest hardly does.
    """
    rows, chances = said
    sets = np.unique(sets, return_inverse=True)[1]
    counts = np.zeros((sets.max() + 1, chances.shape[1]))
    np.add.at(counts, (sets[seen], y[seen]), 1)
    votes = _FORESTS_WORTH * chances + counts[sets[rows]]
    return rows, votes / votes.sum(axis=1, keepdims=True)


def _brier(said: Sequence[_Said], y: Labels) -> Floats:
    """Give each tested row's mean Brier score, from 0 to 1."""
    rows, chances = (np.concatenate(part) for part in zip(*said, strict=True))
    scores = (1 + np.sum(chances**2, axis=1)) / 2 - chances[np.arange(len(rows)), y[rows]]
    counts = np.bincount(rows)
    return np.asarray(np.bincount(rows, scores)[counts > 0] / counts[counts > 0])


def _scores(said: Sequence[_Said], y: Labels) -> Scores:
    counts = np.bincount(y)
    rarest = np.argmin(np.where(counts > 0, counts, len(y)))
    wrong = np.concatenate([chances.argmax(axis=1) != y[rows] for rows, chances in said])
    ordered = pairs = 0.0
    for rows, chances in said:
        events, others = (np.sort(chances[(y[rows] == rarest) == side, rarest]) for side in (1, 0))
        ordered += (
            sum(np.searchsorted(others, events, side).sum() for side in ("left", "right")) / 2
        )
        pairs += len(events) * len(others)
    return Scores(float(wrong.mean()), ordered / pairs if pairs else np.nan)
