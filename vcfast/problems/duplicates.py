"""Tell duplicate rows, which a split must keep together, from rows that are equal by chance.

Rows that are equal by chance must not stay together. New rows will equal them just as often, and a
learner that never trained on an equal row would look worse than it is.

To estimate how many rows are equal by chance, the columns are cut in two, and the halves are paired
at random. Columns that depend on each other, such as the one-hot columns of a category, then count
as one if they share a half.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcfast._utils.types import Floats, Indices, Labels, is_pandas, is_sparse
from vcfast.problems.preprocessing import as_frame
from vcfast.user_data import column_names

Hashes = NDArray[np.uint64]

#: The cut in two is tried between this many blocks of columns.
_PARTS = 16
#: Equal rows are duplicates if they are this many times as frequent as by chance.
_BEYOND_CHANCE = 10
#: Duplicates are ignored while at most this share of each class has one, since the error then
#: changes by less than that share of itself.
_NEGLIGIBLE = 0.005
#: With fewer different rows for each class, the rows are just the classes' typical patterns.
_FOR_EACH_CLASS = 4
#: By chance, this many different rows would hardly all occur an even number of times.
_ENOUGH_ROWS = 20


def find_duplicates(X: Any, labels: Labels, groups: Indices | None) -> Indices | None:
    """Return an id per row, shared by duplicates; None if no duplicate lies outside its group."""
    sums = []
    for so_far in accumulate(_hashed_parts(X)):
        if np.diff(np.sort(so_far)).all():  # most tables' first columns already tell all rows apart
            return None
        sums.append(so_far)
    left = np.array(sums)
    sets = np.unique(left[-1], return_inverse=True)[1]
    counted = np.arange(len(sets))
    if groups is not None:  # a row counts once in each group
        counted = np.unique(sets * len(sets) + groups, return_index=True)[1]
    matches = _count_matches(sets[counted])
    classes = np.bincount(labels[counted])
    if not np.any(np.bincount(labels[counted], matches > 0) > _NEGLIGIBLE * classes):
        return None
    if sets.max() + 1 < _FOR_EACH_CLASS * len(classes):
        return None
    repeats = np.unique((sets * (labels.max() + 1.0) + labels)[counted], return_counts=True)[1]
    if len(repeats) >= _ENOUGH_ROWS and np.gcd.reduce(repeats) > 1:  # the table is repeated
        return sets

    expected = _matches_by_chance(left[:, counted])
    is_common = expected >= np.maximum(1, matches / _BEYOND_CHANCE)  # as a row of zeros may be
    by_chance = -np.expm1(-expected[~is_common]).sum()
    if np.count_nonzero(matches[~is_common]) <= _BEYOND_CHANCE * by_chance:
        return None
    apart = np.where(np.isin(sets, sets[counted[is_common]]), -1 - np.arange(len(sets)), sets)
    return np.unique(apart, return_inverse=True)[1]


def joined(groups: Indices | None, copies: Indices | None) -> Indices | None:
    """Return group ids, after merging the groups that hold duplicates of one row."""
    if groups is None or copies is None:
        return copies if groups is None else groups
    from scipy.sparse import coo_array, csgraph

    rows = len(groups)
    links = coo_array((np.ones(rows), (groups, rows + copies)), shape=(2 * rows, 2 * rows))
    merged = csgraph.connected_components(links, directed=False)[1][groups]
    return np.unique(merged, return_inverse=True)[1]


def _count_matches(values: Any) -> Indices:
    """Return, for each row, the number of other rows with the same value."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[codes] - 1)


def _matches_by_chance(left: Hashes) -> Floats:
    """Return each row's expected number of chance matches, at the cut that gives the fewest."""

    def pairs(values: Hashes) -> float:
        counts = np.unique(values, return_counts=True)[1]
        return float(counts @ (counts - 1.0))

    half = min(left, key=lambda half: pairs(half) * pairs(left[-1] - half))
    return _count_matches(half) * (_count_matches(left[-1] - half) / (len(half) - 1))


def _hashed_parts(X: Any) -> Iterator[Hashes]:
    """Yield a hash of each row's cells, for one block of columns after another."""
    if is_sparse(X):
        yield from _hashed_sparse_parts(X)
        return
    table = as_frame(X) if column_names(X) is not None else _as_array(X)
    if table.ndim == 1:  # a document stands for both halves
        table = np.column_stack([table, table])
    width = table.shape[1]
    for start, stop in pairwise(np.linspace(0, width, min(width, _PARTS) + 1).astype(int)):
        cells = table.iloc[:, start:stop] if is_pandas(table) else table[:, start:stop]
        yield _hashed(_as_numbers(cells), np.arange(start, stop)).sum(axis=1)


def _hashed_sparse_parts(X: Any) -> Iterator[Hashes]:
    cells = X.tocoo(copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    before = np.cumsum(np.bincount(cells.col, minlength=1))
    part_of = (before[cells.col] - 1) * _PARTS // max(cells.nnz, 1)
    parts = np.zeros((_PARTS, X.shape[0]), np.uint64)
    np.add.at(parts, (part_of, cells.row), _hashed(cells.data.real.astype(float), cells.col))
    yield from parts


def _as_array(X: Any) -> Any:
    """Return an array with a row for each example; of objects, for texts or ragged rows."""
    with suppress(ValueError):
        if not (isinstance(X, list) and isinstance(X[0], str | bytes)):
            cells = np.asarray(X)
            return cells.reshape(len(cells), -1) if cells.ndim > 1 else cells
    return np.fromiter(X, dtype=object)


def _as_numbers(cells: Any) -> Floats:
    """Return cells as floats, so that equal cells of a column get equal numbers."""
    if all(kind.kind in "biuf" for kind in (cells.dtypes if is_pandas(cells) else [cells.dtype])):
        return np.asarray(cells.astype(float))
    import pandas as pd

    def codes(column: Any) -> Any:
        with suppress(TypeError):
            return pd.factorize(column)[0]
        keys = (cell.tobytes() if isinstance(cell, np.ndarray) else repr(cell) for cell in column)
        return pd.factorize(np.fromiter(keys, dtype=object))[0]

    return np.array([codes(column) for _, column in pd.DataFrame(cells).items()], dtype=float).T


def _hashed(values: Floats, columns: Indices) -> Hashes:
    """Return a hash of each value and its column, by the last step of SplitMix64."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    bits += (columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits
