"""The 1-inclusion graph predictor, for a concept class that is given as a list.

Each fit is a lookup table, with a label for each row of a `Finite` problem.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vcfast._kernels import one_inclusion
from vcfast._utils import checks, hashing
from vcfast._utils.types import Flags, Floats, Indices, Labels, Settings
from vcfast._utils.values import Value
from vcfast.learners.base import NO_PROBABILITIES, Learner, Memory, Needs
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

#: The operations that the search for the VC dimension may take, which is a few seconds.
_BUDGET = 5e9


class LookupFits(Fits):
    """Fits that store a predicted label for each row of one matrix, by (trial, size, row)."""

    def __init__(self, predictions: Labels, matrix: Floats) -> None:
        self.predictions, self.matrix = predictions, matrix
        self.unfinished = np.zeros(predictions.shape[:2], dtype=bool)

    @cached_property
    def _positions(self) -> dict[tuple[float, ...], int]:
        return {tuple(point): row for row, point in reversed(list(enumerate(self.matrix.tolist())))}

    def model(self, trial: int, size: int) -> Indices:
        """Return one fit's label for each row."""
        return np.array(self.predictions[trial, size], dtype=np.intp)

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Return the stored labels of rows of the matrix. Identical rows get the first's label."""
        rows = [self._positions.get(tuple(point), -1) for point in features.tolist()]
        if -1 in rows:
            raise ValueError(
                f"X must hold only the problem's rows, but row {rows.index(-1)} is new"
            )
        return np.asarray(self.predictions[trial, size, rows])

    def labels_of(self, examples: Examples, trial: int, size: int, count: int) -> Labels:
        """Return the stored labels of a trial's first `count` examples, by their positions."""
        return np.asarray(self.predictions[trial, size, examples.rows[trial, :count]])

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Return each fit's weighted error count, from the stored labels."""
        predicted = np.take_along_axis(self.predictions, examples.rows[:, None], axis=2)
        counted = np.arange(examples.rows.shape[1]) < limits[..., None]
        wrong = (predicted != examples.labels[:, None]) & counted
        return np.asarray((wrong if mass is None else wrong * mass).sum(axis=2), dtype=float)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class OneInclusion(Value, Learner):
    """The 1-inclusion graph predictor of Haussler, Littlestone and Warmuth.

    Its mean error is at most h / (n + 1) for every target in the class. Nothing is proved of its
    quantiles, and it may predict labels that no one concept gives.

    Parameters
    ----------
    concepts : array-like of shape (concepts, rows)
        Each concept's labels, 0 or 1, for the rows of a `Finite` problem. One of them must be that
        problem's labels. The VC dimension h is computed from them.

    Examples
    --------
    >>> import numpy as np, vcfast
    >>> thresholds = np.arange(20) >= np.arange(21)[:, None]
    >>> problem = vcfast.Finite(np.arange(20)[:, None], thresholds[8])
    >>> vcfast.sweep(problem, vcfast.OneInclusion(thresholds), [9]).vc_dim
    1
    """

    concepts: Flags = field(kw_only=False)
    _dimension: int = field(kw_only=False)
    needs = Needs(
        numbers_only=False,
        scaling=False,
        all_sizes=False,
        population=True,
        outputs=NO_PROBABILITIES,
    )

    def __init__(self, concepts: ArrayLike) -> None:
        given = np.asarray(concepts)
        if given.ndim != 2 or given.size == 0:
            raise ValueError(f"concepts must have shape (concepts, rows), not {given.shape}")
        if given.dtype.kind not in "biuf" or not np.isin(given, (0, 1)).all():
            raise ValueError("concepts must hold only 0 and 1, or booleans")
        # Sorted, so that the order in which they are listed does not direct the graph's edges.
        packed = np.unique(np.packbits(given == 1, axis=1), axis=0)
        distinct = np.unpackbits(packed, axis=1, count=given.shape[1]).view(bool)
        object.__setattr__(self, "concepts", distinct)
        object.__setattr__(self, "_dimension", _vc_dim(distinct))

    def __repr__(self) -> str:
        return "<OneInclusion of {:,} concepts on {:,} rows>".format(*self.concepts.shape)

    def theory(self, n_features: int) -> Theory:
        """Return the leave-one-out theory. A fit need not be a member of the concept class."""
        facts = {Fact.CONSISTENT, Fact.LEAVE_ONE_OUT}
        return Theory(facts, vc_dim=self._dimension or None, class_size=len(self.concepts))

    def realizes(self, examples: Examples) -> bool:
        """Return whether some concept gives one trial's labels."""
        if (rows := len(examples.matrix)) != self.concepts.shape[1]:
            raise ValueError(
                f"concepts must have a column for each of the problem's {rows:,} rows, not "
                f"{self.concepts.shape[1]:,}"
            )
        first = _first_duplicates(examples.matrix)
        if (differs := (self.concepts != self.concepts[:, first]).any(axis=0)).any():
            row = differs.argmax()
            raise ValueError(
                f"concepts must give identical rows one label, but tell rows {first[row]} and "
                f"{row} apart: if they are different points, add a column that says so"
            )
        return bool((self.concepts[:, examples.rows[0]] == examples.labels[0]).all(axis=1).any())

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with each fit's labels of all rows and of its training examples."""
        fits = len(sizes) * int(self.concepts.shape[1] + sizes[-1])
        return super().memory(n_features, sizes, outputs)._replace(fits=fits)

    def settings(self) -> Settings:
        """Return the learner's name and a hash of the concepts."""
        return {"learner": type(self).__name__, "concepts": hashing.digest(self.concepts)}

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Predict a label for every row, from each prefix of each trial."""
        predicted = np.empty((len(train.rows), len(sizes), self.concepts.shape[1]), dtype=np.uint8)
        concepts, first = _as_words(self.concepts), _first_duplicates(train.matrix)
        rows = first[train.rows]
        one_inclusion.predict(concepts, self._dimension, rows, train.labels, sizes, predicted)
        return LookupFits(predicted[..., first], train.matrix)


def _first_duplicates(matrix: Floats) -> Indices:
    """Return, for each row, the position of the first identical row."""
    _, first, which = np.unique(matrix, axis=0, return_index=True, return_inverse=True)
    return np.asarray(first[which.ravel()])


def _as_words(bits: Flags) -> NDArray[np.uint64]:
    """Return each row of bits packed into 64-bit words."""
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    octets = np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little"))
    return octets.view("<u8").astype(np.uint64, copy=False)


def _vc_dim(concepts: Flags) -> int:
    """Return the VC dimension of distinct concepts: the most points that they shatter."""
    ones, most = _as_words(concepts.T), len(concepts).bit_length() - 1
    checks.require_memory("the search for the concepts' VC dimension", 16 * 2**most * ones.shape[1])
    cells = np.zeros((2 ** (most + 1), ones.shape[1]), dtype=np.uint64)
    cells[1] = _as_words(np.ones((1, len(concepts)), dtype=bool))
    found = one_inclusion.vc_dim(ones, cells, most, _BUDGET)
    if found is None:
        raise ValueError(
            "concepts is too rich a class to find its VC dimension, with {:,} concepts on {:,} "
            "rows: use fewer rows".format(*concepts.shape)
        )
    return found
