"""A user's rows, split afresh in each trial."""

import copy
import hashlib
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast import _checks
from vcfast._types import Floats, Indices, Labels, Settings
from vcfast.problems.base import Problem, behaves_as
from vcfast.problems.splits import SAMPLINGS, GroupSplit, RowSplit
from vcfast.samples import Examples, Sample
from vcfast.streams import Streams, Use
from vcfast.theory import Fact

SCALES = ("auto", "standard", "none")


class Table(Problem):
    """Labelled rows. Each trial holds some out to test on, and trains on the others.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
    y : array-like of shape (rows,)
        Any two labels, or more with `positive`.
    test_size : int or float
        The test rows of a trial, as a count or a share.
    sampling : {"shuffle", "balanced", "stratified", "replacement"}
        How test and training rows are drawn: without replacement; the same with the classes in
        turn; the same with the table's class shares; or with replacement.
    scale : {"auto", "standard", "none"}
        "standard" z-scores each column over the whole table, without looking at labels. "auto"
        does so for the built-in learners, and leaves an estimator its raw inputs.
    groups : array-like of shape (rows,), optional
        Whole groups are held out until `test_size` is reached. Sampling is then "shuffle".
    positive : label or list of labels, optional
        Class 1. By default it is the label that sorts last.
    """

    matrix: Floats

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        test_size: float = 0.25,
        sampling: str = "shuffle",
        scale: str = "auto",
        groups: ArrayLike | None = None,
        positive: Any = None,
    ) -> None:
        self.matrix = _checks.matrix("X", X).copy()
        rows, self.d = self.matrix.shape
        self.columns = tuple(X.columns) if hasattr(X, "columns") else None
        self.labels, self.positive = _two_classes(y, rows, positive)
        self.groups = None if groups is None else _number("groups", groups, rows)[1]
        self.sampling = _checks.choice("sampling", sampling, SAMPLINGS)
        self.scale = _checks.choice("scale", scale, SCALES)
        self.test_size = _test_rows(test_size, rows)
        if self.groups is None:
            self._split = RowSplit(self.labels, sampling, self.test_size)
        elif sampling == "shuffle":
            self._split = GroupSplit(self.labels, self.groups, self.test_size)
        else:
            raise ValueError(f"sampling must be 'shuffle' with groups, not {sampling!r}")
        self.test_rows, self.max_size = self._split.test_rows, self._split.max_size
        plain = sampling == "shuffle" and groups is None and behaves_as(self, Table)
        self.facts = frozenset({Fact.TABLE, Fact.INDEPENDENT} if plain else {Fact.TABLE})

    def prepare(self, wants_scaling: bool) -> "Table":
        """Return the table with its columns scaled, if they are to be."""
        if self.scale == "none" or (self.scale == "auto" and not wants_scaling):
            return self
        scaled = copy.copy(self)
        scaled.matrix = _z_scores(self.matrix)
        return scaled

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(repr(self.matrix.shape).encode())
        for array in (self.matrix, self.labels, self.groups):
            digest.update(b"" if array is None else array.data)
        return digest.hexdigest()

    def settings(self) -> Settings:
        """Say what sets this table apart, without any of its rows."""
        return {
            "data": self._digest,
            "test_size": self.test_size,
            "sampling": self.sampling,
            "scale": self.scale,
        }

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Choose each trial's test rows, then n others."""
        test = self._split.test(streams)
        train = self._split.training(streams, n, test)
        return Sample(self._examples(train), self._examples(test) if with_test else None)

    def _examples(self, rows: Indices) -> Examples:
        return Examples(self.matrix, rows, self.labels[rows], self.columns)

    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw centres uniformly in the box that the rows occupy."""
        share = streams.uniform(Use.CENTRES, m, self.d)
        return np.asarray((1 - share) * self.matrix.min(axis=0) + share * self.matrix.max(axis=0))


def _z_scores(X: Floats) -> Floats:
    _checks.reserve("the scaled table", X.nbytes)
    low, high = X.min(axis=0), X.max(axis=0)
    exponents = np.maximum(np.frexp(np.maximum(high, -low))[1], -1000)
    Z: Floats = X * np.ldexp(1.0, -exponents)  # exact, and the squares cannot overflow
    Z -= np.where(low == high, Z[0], Z.mean(axis=0))
    Z /= np.where(low == high, 1, np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z)))
    return Z


def _test_rows(test_size: Any, rows: int) -> int:
    if (
        isinstance(test_size, Real)
        and not isinstance(test_size, int | np.integer)
        and test_size <= 1
    ):
        count = max(1, round(rows * _checks.real("test_size", test_size, 0, 1, closed=False)))
    else:
        count = _checks.whole("test_size, unless it is a share below 1,", test_size)
    if count >= rows:
        raise ValueError(f"test_size takes {count:,} of {rows:,} rows and leaves none to train on")
    return count


def _number(name: str, values: ArrayLike, rows: int) -> tuple[list[Any], Indices]:
    """Return a column's distinct values in order, and each row's index among them."""
    column = np.asarray(values, dtype=object)
    if column.shape != (rows,):
        raise ValueError(
            f"{name} must have shape ({rows},), a value for each row of X, not {column.shape}"
        )
    cells = column.tolist()
    first_rows = {cell: row for row, cell in reversed(list(enumerate(cells)))}
    missing = [row for cell, row in first_rows.items() if _is_missing(cell)]
    if missing:
        raise ValueError(f"{name} has a missing or non-finite value (NaN) at row {min(missing)}")
    try:
        distinct = sorted(first_rows)
    except TypeError:
        raise ValueError(f"{name} mixes kinds of value, such as numbers and text") from None
    index = {cell: i for i, cell in enumerate(distinct)}
    return distinct, np.array([index[cell] for cell in cells], dtype=np.intp)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return not np.isfinite(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _two_classes(y: ArrayLike, rows: int, positive: Any) -> tuple[Labels, list[Any]]:
    names, codes = _number("y", y, rows)
    found = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    if positive is None and len(names) > 2:
        raise ValueError(
            f"y has {len(names):,} labels ({found}), not two: say which are class 1 with positive"
        )
    if positive is None:
        chosen = names[-1:]
    else:
        chosen = (
            list(positive)
            if np.iterable(positive) and not isinstance(positive, str)
            else [positive]
        )
    for label in chosen:
        if label not in names:
            raise ValueError(f"positive names {label!r}, but the labels in y are {found}")
    is_positive = np.array([name in chosen for name in names], dtype=np.uint8)
    if is_positive.min() == is_positive.max():
        raise ValueError(f"y must have two classes, but its labels ({found}) are all in one")
    return is_positive[codes], chosen
