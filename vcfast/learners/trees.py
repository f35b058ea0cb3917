"""A random forest and gradient boosting, with scikit-learn's defaults.

The trees read each value of a matrix by its rank within its column, so a table is sorted only once.
"""

import copy
import threading
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vcfast._kernels import boosting, forest, interrupts, ranks
from vcfast._utils import checks
from vcfast._utils.types import Counts, Flags, Floats, Indices, Labels, Settings
from vcfast.learners.base import Draw, Learner, Memory, Needs
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Theory

#: Columns are sorted in groups of about this many values, which stay in the processor's cache.
_CELLS = 2**16
#: A forest packs a row's number, its class and its weight into 32 bits.
_MOST_VOTES = 2**30
_MOST_TREES = 10**6


class Ranked(NamedTuple):
    """The ranks of a matrix, column by column. *Levels* are a column's sorted distinct values."""

    ranks: NDArray[np.uint32]  #: (columns, rows)
    levels: Floats  #: (columns, rows), of which column j uses the first `counts[j]`
    counts: NDArray[np.uint32]


def rank(matrix: Floats) -> Ranked:
    """Return the ranks within each column of a matrix of finite numbers.

    The matrix may include test rows. Nothing leaks, since a tree cuts only between training values.
    """
    rows, columns = matrix.shape
    checks.require_memory(f"the ranks of {rows:,} rows by {columns:,} columns", 12 * matrix.size)
    shape = columns, rows
    out = Ranked(np.empty(shape, np.uint32), np.empty(shape), np.empty(columns, np.uint32))
    step = max(1, _CELLS // rows)
    for start in range(0, columns, step):
        interrupts.poll()
        part = slice(start, start + step)
        values = np.array(matrix[:, part].T, order="C")
        ranks.assign(values, values.argsort(), out.ranks[part], out.levels[part], out.counts[part])
    return out


class LastRanked:
    """The ranks of the last matrix that was asked for, so that a sweep ranks its table once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[Floats, Ranked] | None = None

    def __call__(self, matrix: Floats) -> Ranked:
        """Return a matrix's ranks, from the cache if it is the same object as in the last call."""
        with self._lock:
            if self._last is None or self._last[0] is not matrix:
                self._last = matrix, rank(matrix)
            return self._last[1]

    def __reduce__(self) -> tuple[type["LastRanked"], tuple[()]]:
        return LastRanked, ()  # ranking again in another process is faster than sending the ranks


class _Trials(NamedTuple):
    """A batch as the kernels take it: a matrix's `Ranked`, and each trial's rows of it."""

    ranks: NDArray[np.uint32]
    levels: Floats
    counts: NDArray[np.uint32]
    rows: Indices  #: (trials, the test rows and then the training rows)
    labels: NDArray[np.uint32]  #: of the training rows
    sizes: Indices
    classes: int


class Trees(Learner):
    """A learner that scores rows as it grows its trees, and keeps none of them."""

    needs = Needs(scaling=False, all_sizes=False, two_classes=False, keeps_scores=True)

    _rank_table: Callable[[Floats], Ranked] = staticmethod(rank)

    @abstractmethod
    def _vote(self, trials: _Trials, streams: Streams, out: Floats) -> None:
        """Grow the trees, and write each row's probabilities to `out`."""

    def prepare(self, draw: Draw, sizes: Indices) -> Learner:
        """Return a copy of the learner that ranks a table once for all trials."""
        return self.remembering_ranks()

    def remembering_ranks(self) -> Self:
        """Return a copy of the learner that caches the ranks of the last table."""
        clone = copy.copy(self)
        object.__setattr__(clone, "_rank_table", LastRanked())
        return clone

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> "TreeFits":
        """Return lazy fits, which grow their trees once they are given rows to score."""
        return TreeFits(self, train, sizes, streams)

    def theory(self, n_features: int) -> Theory:
        """Return an empty theory: nothing is proved of these learners."""
        return Theory()

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory of a trial's ranks and row lists. No tree is kept."""
        return Memory(fits=0, scratch=int(sizes[-1]) * (n_features + 20))

    def _probabilities(
        self, train: Examples, sizes: Indices, streams: Streams, test: Examples
    ) -> Floats:
        """Return probabilities of shape (trials, sizes, columns, test and then training rows)."""
        n, classes = int(sizes[-1]), train.n_classes
        rows = np.hstack([np.maximum(test.rows, 0), train.rows[:, :n]])
        if test.matrix is train.matrix:
            ranked = self._rank_table(train.matrix)
        else:
            parts = test.matrix[rows[:, :-n]], train.matrix[rows[:, -n:]]
            ranked = rank(np.concatenate(parts, axis=1).reshape(rows.size, -1))
            rows = np.arange(rows.size).reshape(rows.shape)
        most = max(rows.shape[1], ranked.ranks.shape[1])
        if most * classes > _MOST_VOTES:
            raise ValueError(
                f"{type(self).__name__} takes rows times classes up to {_MOST_VOTES:,}, and there "
                f"are {most:,} rows of {classes:,} classes"
            )
        labels = np.ascontiguousarray(train.labels[:, :n], dtype=np.uint32)
        out = np.zeros((len(rows), len(sizes), train.outputs, rows.shape[1]))
        self._vote(_Trials(*ranked, rows, labels, sizes, classes), streams, out)
        return out


@dataclass(frozen=True, kw_only=True)
class Forest(Trees):
    """A random forest, as scikit-learn's ``RandomForestClassifier`` grows it by default.

    Each tree is grown on a bootstrap sample until its leaves are pure. Each split is the best by
    Gini impurity among the square root of the number of columns. A row's probabilities are the mean
    of its leaves' shares of the classes. It claims no theorem.

    Parameters
    ----------
    trees : int, default 100
        The number of trees.
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.

    Notes
    -----
    No tree is kept. A replay's `predict` grows them again at each call, so give it all your rows at
    once. It returns classes, and not probabilities.

    Examples
    --------
    >>> import vcfast
    >>> curve = vcfast.sweep(vcfast.Table(*vcfast.load_vowels()), vcfast.Forest(), [50, 400], 40)
    >>> bool(curve.errors[:, 1].mean() < curve.errors[:, 0].mean())
    True
    """

    trees: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trees", checks.whole("trees", self.trees, 1, _MOST_TREES))

    def _vote(self, trials: _Trials, streams: Streams, out: Floats) -> None:
        forest.vote(*trials, self.trees, streams.address(Use.LEARNER), out)


@dataclass(frozen=True, kw_only=True)
class Boosting(Trees):
    """Gradient boosting, as ``HistGradientBoostingClassifier(early_stopping=False)`` does it.

    It minimizes the log-loss at a learning rate of 0.1, on columns of up to 255 bins. Each tree has
    up to 31 leaves of 20 rows or more, so on fewer than 40 examples it predicts the commonest
    class. It draws nothing at random, and claims no theorem.

    Parameters
    ----------
    rounds : int, default 100
        Each adds a tree, or with more than two classes a tree for each.
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.

    Notes
    -----
    No tree is kept. A replay's `predict` grows them again at each call.
    """

    rounds: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "rounds", checks.whole("rounds", self.rounds, 1, _MOST_TREES))

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with scores, probabilities and 12 bytes per bin, column and leaf."""
        n, trees = int(sizes[-1]), super().memory(n_features, sizes, outputs)
        histograms = 2 * min(32, 2 + n // 20) * min(255, n) * n_features
        return trees._replace(scratch=trees.scratch + histograms + 3 * n * outputs)

    def settings(self) -> Settings:
        """Return the options and the least leaf size, which shows where the curve begins."""
        return super().settings() | {"min_samples_leaf": boosting.MIN_SAMPLES_LEAF}

    def _vote(self, trials: _Trials, streams: Streams, out: Floats) -> None:
        boosting.vote(*trials, self.rounds, out)


class TreeFits(Fits):
    """Fits whose trees are grown again, identically, for each set of rows that they score.

    The scores are the probabilities. Of classes that tie, the first wins, as in scikit-learn.
    """

    def __init__(self, learner: Trees, train: Examples, sizes: Indices, streams: Streams) -> None:
        self.unfinished = np.zeros((len(train.rows), len(sizes)), dtype=bool)
        self._learner, self._train, self._sizes, self._streams = learner, train, sizes, streams
        #: The last examples that were scored, and their probabilities beside the training rows'.
        self._last: tuple[Examples, Floats] | None = None

    def _grown_for(self, test: Examples) -> Floats:
        if self._last is None or self._last[0] is not test:
            predicted = self._learner._probabilities(self._train, self._sizes, self._streams, test)
            self._last = test, predicted
        return self._last[1]

    def score_together(self, examples: Examples, trials: slice, sizes: slice) -> Floats:
        """Return the probabilities, from growing the whole batch's trees once."""
        predicted = self._grown_for(examples)[trials, sizes, :, : examples.rows.shape[1]]
        return np.ascontiguousarray(predicted)

    def labels_from(self, scores: Floats) -> Flags | Indices:
        """Return each row's likeliest class."""
        return scores > 0.5 if scores.shape[2] == 1 else super().labels_from(scores)

    def probabilities_from(self, scores: Floats) -> Floats:
        """Return the scores unchanged, since they are already probabilities."""
        return scores

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Return each fit's weighted error count, from growing the trees once."""
        predicted = self._grown_for(examples)[..., : examples.rows.shape[1]]
        wrong = self._wrong(predicted, examples.labels, limits)
        return np.asarray(wrong.sum(axis=2) if mass is None else (wrong * mass).sum(axis=2), float)

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Return training error counts, from the last trees grown, which scored those rows too."""
        n = sizes[-1]
        predicted = self._grown_for(train if self._last is None else self._last[0])[..., -n:]
        return np.asarray(self._wrong(predicted, train.labels[:, :n], sizes).sum(axis=2), np.int64)

    def _wrong(self, predicted: Floats, labels: Labels, limits: Indices) -> Flags:
        """Return a mask of each fit's errors among the first `limits` rows."""
        within = np.arange(labels.shape[1]) < limits[..., None]
        return np.asarray((self.labels_from(predicted)[:, :, 0] != labels[:, None]) & within)

    def probabilities(self, trial: int, size: int, features: Floats) -> Floats:
        """Grow one fit again, and return each row's probability of class 1, or of each class."""
        one, train, streams = slice(trial, trial + 1), self._train, self._streams
        train = replace(train, rows=train.rows[one], labels=train.labels[one])
        streams = replace(streams, trials=streams.trials[one])
        rows = np.arange(len(features))[None]
        test = Examples(np.asarray(features, float), rows, np.zeros(rows.shape, np.uint8))
        predicted = self._learner._probabilities(train, self._sizes[size : size + 1], streams, test)
        columns = predicted[0, 0, :, : len(features)]
        return np.asarray(columns[0] if len(columns) == 1 else columns.T)

    scores = probabilities
