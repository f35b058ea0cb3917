"""Rows with identical inputs: copies that must stay together, or equal by chance."""

from typing import Any, NamedTuple

import numpy as np

from vcfast._modules import is_pandas, is_sparse
from vcfast._types import Indices
from vcfast.user_data import shape_of

#: If chance alone would give this share of the identical pairs, they are taken for chance.
_BY_CHANCE = 0.1


class Copies(NamedTuple):
    """What a table's identical rows are."""

    #: How many rows repeat an earlier one, and are in no group with it.
    rows: int
    #: The groups that keep them together; None if the columns' few values explain them.
    groups: Indices | None


def find_copies(X: Any, groups: Indices | None) -> Copies:
    """Look for identical rows in a dense table.

    Rows that are equal by chance must not stay together: new rows will equal them just as often,
    and a learner that never saw their like would look worse than it is.
    """
    import pandas as pd

    if is_sparse(X) or len(shape_of(X)) > 2 or (isinstance(X, list) and np.ndim(X[0]) > 1):
        return Copies(0, None)
    frame, rows = pd.DataFrame(X if is_pandas(X) or isinstance(X, list) else np.asarray(X)), len(X)
    if (frame.dtypes == np.dtype(object)).any():
        frame = frame.astype(str)  # a cell may be a list, which has no hash
    alike = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    own = np.arange(rows) if groups is None else groups
    within = np.unique(alike * rows + own, return_inverse=True)[1]
    repeats = int(within.max() - alike.max())
    if repeats == 0:
        return Copies(0, None)
    by_chance = rows * (rows - 1) / 2
    for _, column in frame.items():
        by_chance *= np.sum(column.value_counts(normalize=True, dropna=False) ** 2)
    if by_chance > _BY_CHANCE * (_pairs(alike) - _pairs(within)):
        return Copies(repeats, None)
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(rows), (own, rows + alike)), shape=(2 * rows, 2 * rows))
    joined = csgraph.connected_components(links, directed=False)[1][own]
    return Copies(repeats, np.unique(joined, return_inverse=True)[1])


def _pairs(codes: Indices) -> float:
    counts = np.bincount(codes)
    return float(np.sum(counts * (counts - 1) / 2))
