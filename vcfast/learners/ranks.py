"""A matrix as trees read it: each value by its rank in its column."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcfast import _checks
from vcfast._kernels import interrupts, ranks
from vcfast._types import Floats

#: Columns are sorted in groups of about this many values, which stay in the processor's cache.
_CELLS = 2**16


class Ranked(NamedTuple):
    """A matrix, column by column. A column's *levels* are its distinct values, in order."""

    ranks: NDArray[np.uint32]  #: (columns, rows)
    levels: Floats  #: (columns, rows), of which a column uses the first of its count
    counts: NDArray[np.uint32]


def rank(matrix: Floats) -> Ranked:
    """Rank a matrix of finite numbers.

    Test rows may be among them. Nothing leaks, since a tree cuts only between training values.
    """
    rows, columns = matrix.shape
    _checks.reserve(f"the ranks of {rows:,} rows by {columns:,} columns", 12 * matrix.size)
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
        """Rank a matrix, unless it is the last one."""
        with self._lock:
            if self._last is None or self._last[0] is not matrix:
                self._last = matrix, rank(matrix)
            return self._last[1]

    def __reduce__(self) -> tuple[type["LastRanked"], tuple[()]]:
        return LastRanked, ()  # another process ranks the table again, sooner than it gets them
