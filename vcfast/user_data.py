"""A user's X and y, kept in their original types: arrays, frames, sparse matrices or lists."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from vcfast._utils import checks, hashing
from vcfast._utils.types import Floats, Indices, Labels, is_pandas, is_sparse
from vcfast._utils.values import Value

_CHUNK_CELLS = 2**20


def private_copy(X: Any) -> Any:
    """Return a copy of X, so that a later edit cannot change a sweep. A frame stays a frame."""
    if np.ma.is_masked(X):
        raise ValueError("X has masked values: fill or drop them")
    if is_sparse(X):
        kept = X.tocsr(copy=True)  # as scikit-learn does, since other formats cannot give rows
    elif isinstance(X, list | tuple):
        kept = [copy.copy(row) for row in X]
    elif hasattr(X, "iloc") or (type(X).__module__.startswith("polars") and hasattr(X, "shape")):
        kept = copy.deepcopy(X)
    else:
        checks.require_memory("a copy of X", getattr(X, "nbytes", 0))
        kept = np.array(X, order="C")
    shape = shape_of(kept)
    if 0 in shape:
        raise ValueError(f"X is empty: its shape is {shape}")
    if not shape or (len(shape) == 1 and _holds_numbers(kept)):
        raise ValueError(f"X must be 2-D, of shape (rows, columns), or else texts, not {shape}")
    return kept


def _holds_numbers(column: Any) -> bool:
    return isinstance(next(iter(column)), Number | np.bool_) and not any(
        isinstance(cell, str) for cell in column
    )


def _kind(dtype: Any) -> str:
    return str(getattr(dtype, "kind", "O"))


def shape_of(X: Any) -> tuple[int, ...]:
    """Return a table's shape. A list's width is that of its first row."""
    if not isinstance(X, list):
        return tuple(X.shape)
    has_rows = X and (isinstance(X[0], list | tuple | np.ndarray) or is_pandas(X[0], "Series"))
    return (len(X), max(1, len(X[0]))) if has_rows else (len(X),)


def take(X: Any, rows: Indices) -> Any:
    """Return rows by their positions, as scikit-learn selects them."""
    if isinstance(X, np.ndarray) or hasattr(X, "iloc"):
        return X.take(rows, axis=0)
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X[rows]


@dataclass(frozen=True, eq=False, repr=False)
class UserData(Value):
    """A table's rows and labels, for a learner that takes them as they are."""

    X: Any = field(repr=False)
    #: The user's labels; None where several of them make up a class, which then has no name.
    y: Any = field(repr=False)
    codes: Labels

    @cached_property
    def classes(self) -> np.ndarray:
        """The label of each class."""
        return np.array([0, 1]) if self.y is None else np.asarray(take(self.y, self._first_rows))

    @cached_property
    def _first_rows(self) -> Indices:
        return np.unique(self.codes, return_index=True)[1]

    def labels(self, rows: Indices, codes: Labels) -> Any:
        """Return the user's labels for these rows' codes, which a problem may have drawn anew."""
        return take(self.y, np.where(codes == self.codes[rows], rows, self._first_rows[codes]))

    @property
    def cells_for_each_row(self) -> int:
        """How many values a row stores."""
        rows, *others = shape_of(self.X)
        return 2 * self.X.nnz // rows if is_sparse(self.X) else int(np.prod(others))

    @cached_property
    def converts(self) -> bool:
        """Whether every cell reads as a finite float."""
        try:
            return all(np.isfinite(chunk).all() for chunk in self._float_chunks())
        except (TypeError, ValueError, OverflowError):
            return False

    @property
    def is_plain(self) -> bool:
        """Whether X is all finite numbers, with no column that is typed as anything else."""
        dtypes = self.X.dtypes if is_pandas(self.X) else ()
        numeric = all(_kind(dtype) in "biuf" for dtype in dtypes) and not category_columns(self.X)
        return numeric and self.converts

    def _float_chunks(self) -> Iterator[Floats]:
        shape = shape_of(self.X)
        dtypes = self.X.dtypes if is_pandas(self.X) else [getattr(self.X, "dtype", None)]
        if len(shape) != 2 or is_sparse(self.X) or any(_kind(dtype) in "cmM" for dtype in dtypes):
            raise TypeError("it is no dense table of real numbers")
        step = max(1, _CHUNK_CELLS // shape[1])
        for start in range(0, shape[0], step):
            rows = self.X.iloc if is_pandas(self.X) else self.X
            chunk = as_floats(rows[start : start + step])
            if chunk.shape[1:] != shape[1:]:
                raise ValueError("its rows are not all flat and of one length")
            yield chunk

    def digest(self, groups: Indices | None) -> str:
        """Return a hash of the values, classes and groups. Runs store it, so it must not change."""
        digest = hashlib.sha256(repr(shape_of(self.X)).encode())
        if self.converts:
            for chunk in self._float_chunks():
                digest.update(chunk.data)
        else:
            digest.update(hashing.digest(self.X).encode())
        digest.update(self.codes.data)
        digest.update(b"" if groups is None else groups.data)
        return digest.hexdigest()

    @cached_property
    def typed_digest(self) -> str:
        """A hash of what an estimator sees beyond `digest`: names, types and the labels."""
        X = self.X
        if is_pandas(X):
            X = (X.iloc[:0], X.index) if self.is_plain else X
        else:
            X = str(getattr(X, "dtype", "")), column_names(X)
        return hashing.digest([X, self.classes.tolist()])

    def is_like(self, points: Any) -> bool:
        """Return whether `points` is a frame with the same column names as X."""
        names = column_names(self.X)
        return names is not None and column_names(points) == names

    def like_rows(self, points: Any) -> Any:
        """Return `points` with X's column names, and X's types where that changes no value."""
        if column_names(self.X) is None or column_names(points) is not None:
            return points
        import pandas as pd

        frame = pd.DataFrame(points, columns=column_names(self.X))
        for i, dtype in enumerate(self.X.dtypes if is_pandas(self.X) else ()):
            if _kind(dtype) in "biu":
                with suppress(TypeError, ValueError):
                    if ((typed := frame.iloc[:, i].astype(dtype)) == frame.iloc[:, i]).all():
                        frame.isetitem(i, typed.array)
        return frame


def column_names(X: Any) -> list[Any] | None:
    """Return a frame's column names; None for any other table."""
    return list(X.columns) if hasattr(X, "columns") else None


def category_columns(X: Any) -> list[str]:
    """Return the names of the categorical columns of a pandas or polars frame."""
    names = column_names(X)
    typed = () if names is None else zip(names, getattr(X, "dtypes", ()), strict=False)
    kinds = ("CategoricalDtype", "Categorical", "Enum")
    return [str(name) for name, dtype in typed if type(dtype).__name__ in kinds]


def as_floats(X: Any) -> Floats:
    """Return a table as a contiguous array of floats."""
    cells = X.to_numpy(dtype=float) if is_pandas(X) else X
    return np.asarray(cells, dtype=float, order="C")
