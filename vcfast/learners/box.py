"""The tightest box about class 1: the rectangle of a first lecture on PAC learning."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vcfast._kernels import boxes
from vcfast._utils.types import Counts, Floats, Indices, Labels
from vcfast._utils.values import same
from vcfast.learners.base import NO_PROBABILITIES, Learner, Memory, Needs
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory


class Box(NamedTuple):
    """Class 1 is where low <= x <= high. An empty box runs from infinity to minus infinity."""

    low: Floats
    high: Floats

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and same(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


@dataclass(frozen=True, kw_only=True)
class TightestBox(Learner):
    """The least box, with sides along the axes, that holds every example of class 1.

    Its VC dimension is twice the number of features. A replay's `model` has `low` and `high`.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    """

    needs = Needs(scaling=False, all_sizes=False, outputs=NO_PROBABILITIES)

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a consistent compression scheme, in which one row fixes each face.

        The fit is also a linear program, which minimizes the sum of the sides.
        """
        faces = 2 * n_features
        compresses = Fact.COMPRESSES, Fact.STABLE, Fact.ORDER_FREE
        theory = Theory(
            {Fact.IN_CLASS, Fact.CONSISTENT, Fact.CONVEX, Fact.LEAVE_ONE_OUT, *compresses},
            vc_dim=faces,
            max_compression_size=faces,
        )
        return theory if self.basis else replace(theory, is_box=True).plus(Fact.HAS_BOXES)

    def realizes(self, examples: Examples) -> bool:
        """Return whether some box gives the labels. If any does, the tightest does."""
        everything = np.array(examples.rows.shape[1:])
        return not _TightestFits(examples, everything).count_mistakes(examples, everything).any()

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with two corners for each box."""
        return super().memory(n_features, sizes, outputs)._replace(fits=2 * n_features * len(sizes))

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Fit the tightest box to each prefix of each trial's features."""
        return _TightestFits(train, sizes)


class BoxFits(Fits):
    """Fits that are boxes, given as corners of shape (trials, sizes, 2, features)."""

    boxes: Floats

    def __init__(self, corners: Floats) -> None:
        self.boxes, self.unfinished = corners, np.zeros(corners.shape[:2], dtype=bool)

    def model(self, trial: int, size: int) -> Box:
        """Return one fit's box."""
        return Box(*self.boxes[trial, size].copy())

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Return 1 for the rows inside one fit's box, and 0 for the others."""
        out = np.empty(len(features), dtype=np.uint8)
        boxes.label(features, self.boxes[trial, size], out)
        return out

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Return each fit's weighted error count, from the kernel for boxes."""
        out, matrix, rows = np.empty(limits.shape), examples.matrix, examples.rows
        boxes.count_errors(matrix, rows, examples.labels, limits, self.boxes, mass, out)
        return out


class _TightestFits(BoxFits):
    """The tightest boxes. The compression sizes are the numbers of rows that fix their faces."""

    def __init__(self, train: Examples, sizes: Indices) -> None:
        super().__init__(np.empty((len(train.rows), len(sizes), 2, train.matrix.shape[1])))
        self.compression = support = np.empty(self.unfinished.shape, dtype=np.int64)
        boxes.enclose(train.matrix, train.rows, train.labels, sizes, self.boxes, support)

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Return training error counts. Boxes only grow, so if the last has none, none has."""
        limits = np.zeros(self.unfinished.shape, dtype=np.intp)
        limits[:, -1] = sizes[-1]
        last = self.count_errors(train, limits)
        return super().count_mistakes(train, sizes) if last.any() else last
