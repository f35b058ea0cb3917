"""A user's own sample, or a stack of them, checked and cut into batches for the kernels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast import exceptions
from vcfast._utils import checks
from vcfast._utils.threads import interruptibly
from vcfast._utils.types import Flags, Floats, Indices, Labels, is_array_of
from vcfast.learners.base import Learner
from vcfast.problems.labels import class_codes
from vcfast.samples import Examples, score_columns

#: The cells of X in a batch, which stay in the processor's cache from their check to their fit.
_BATCH_CELLS = 2**17
#: A solver with more cells than this gets its own thread, so that Ctrl-C need not wait for LAPACK.
_QUICK_CELLS = 10**6


@dataclass(frozen=True)
class Stack:
    """Samples of one shape. A single sample is a stack of one, whose results lose that axis."""

    X: Floats  #: (samples, rows, inputs)
    labels: Labels
    is_stacked: bool

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, any_classes: bool = False) -> "Stack":
        """Return checked samples. Their labels must be binary, unless `any_classes` will do."""
        _require_alike(X)
        X = checks.floats("X", X, trainable=True)
        if X.ndim not in (2, 3):
            raise ValueError(
                "X must be 2-D, of shape (rows, columns), or a stack of shape (samples, rows, "
                f"columns), not {X.shape}"
            )
        if X.ndim == 3:
            _require_every_label(y, X.shape[:2])
        read = _any_classes if any_classes else checks.binary_labels
        labels = read(y, *X.shape[:-1])
        return cls(X, labels, True) if X.ndim == 3 else cls(X[None], labels[None], False)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def inputs(self) -> int:
        """The number of columns."""
        return int(self.X.shape[2])

    @property
    def size(self) -> Indices:
        """The number of rows, as the only size of a sweep."""
        return np.array(self.X.shape[1:2], dtype=np.intp)

    @property
    def classes(self) -> int:
        """The number of classes in all the samples together, which is at least two."""
        return max(2, int(self.labels.max()) + 1)

    def absent_classes(self) -> Flags:
        """Return which classes each sample lacks, of shape (samples, classes)."""
        absent = np.empty((len(self), self.classes), dtype=bool)
        for code, column in enumerate(absent.T):
            column[:] = (self.labels != code).all(axis=1)
        return absent

    def weights(self, name: str, given: ArrayLike) -> Floats:
        """Return checked weights: one row for all the samples, or a row for each."""
        array = checks.floats(name, given, trainable=True)
        if self.is_stacked and array.ndim == 2:
            if array.shape != (shape := (len(self), self.inputs + 1)):
                raise ValueError(
                    f"{name} must have shape {shape} or {shape[1:]}, not {array.shape}"
                )
            return array
        return checks.weights(name, array, self.inputs)[None]

    def fitted(
        self, fit: Callable[[Examples, slice], tuple[Any, ...]], learner: Learner | None = None
    ) -> list[Any]:
        """Call ``fit(examples, samples)`` for each batch, and join the arrays that it returns.

        With a `learner`, first check that there is memory for its solver.
        """
        classes, step = self.classes, max(1, _BATCH_CELLS // self.X[0].size)

        def work() -> list[Any]:
            batches = []
            for samples in (slice(i, i + step) for i in range(0, len(self), step)):
                train = Examples.stacked(self.X[samples], self.labels[samples])
                batches.append(fit(replace(train, n_classes=classes), samples))
            if self.is_stacked:
                return [np.concatenate(arrays) for arrays in zip(*batches, strict=True)]
            return [array[0] if array.ndim > 1 else array.item() for array in batches[0]]

        if learner is None:
            return work()
        memory = learner.memory(self.inputs, self.size, score_columns(classes))
        cells = memory.scratch + 2 * len(self) * memory.fits
        checks.require_memory(f"{type(learner).__name__} on X", 8 * cells)
        return work() if memory.scratch <= _QUICK_CELLS else interruptibly(work)

    def warn_unless(self, is_fine: Flags | bool, message: str) -> None:
        """Warn once if any fit is not fine, and say of a stack which."""
        if (failed := np.flatnonzero(np.logical_not(is_fine))).size:
            which = f"in {len(failed):,} of {len(self):,} samples, first in sample {failed[0]}, "
            exceptions.warn(which + message if self.is_stacked else message)


def _require_alike(X: ArrayLike) -> None:
    """Refuse a list of samples that differ in their shapes, or in their columns' names."""
    if not (isinstance(X, list | tuple) and X and getattr(X[0], "ndim", None) == 2):
        return
    shape, columns = np.shape(X[0]), list(getattr(X[0], "columns", ()))
    for i, sample in enumerate(X):
        if np.shape(sample) != shape:
            raise ValueError(
                f"X's samples must have one shape, but sample 0 has {shape} and sample {i} has "
                f"{np.shape(sample)}: train on those in a loop"
            )
        if columns and list(getattr(sample, "columns", columns)) != columns:
            raise ValueError(f"X's sample {i} must have the columns of sample 0, in their order")


def _require_every_label(y: ArrayLike, shape: tuple[int, ...]) -> None:
    if is_array_of(y, "biuU"):
        return
    if is_array_of(y, "f"):
        missing = np.isnan(y)
    else:
        import pandas as pd

        missing = pd.isna(np.asarray(y, dtype=object))
    checks.label_shape(np.shape(missing), shape)
    if missing.any():
        raise ValueError("y has no label at sample {}, row {}".format(*np.argwhere(missing)[0]))


def _any_classes(y: ArrayLike, *rows: int) -> Labels:
    """Return class codes as `Table` does. If y has one label, it must be 0/1, boolean or ±1."""
    if is_array_of(y, "biuf"):
        with suppress(ValueError):
            return checks.binary_labels(y, *rows)
        cells = y
    elif len(set((cells := np.asarray(y, dtype=object)).flat)) == 1:
        return checks.binary_labels(y, *rows)
    checks.label_shape(cells.shape, rows)
    return class_codes(cells.ravel() if rows[1:] else y, cells.size, None)[0].reshape(rows)
