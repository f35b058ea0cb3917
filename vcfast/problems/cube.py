"""Uniform inputs on the unit square and the unit cube."""

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import area, volume
from vcfast._types import Floats
from vcfast.problems.halfspace import TEST_POINTS, Halfspace
from vcfast.streams import Streams, Use

MAX_CUBE_DIMENSION = volume.MAX_DIMENSION


class UnitCube(Halfspace):
    """Uniform inputs on the unit cube, labelled by a halfspace.

    A linear classifier's error is exact up to 12 dimensions.

    Parameters
    ----------
    d : int
        The dimension.
    target : array-like of shape (d + 1,) or "random", optional
        Weights, bias first. By default class 1 is where the inputs sum to d / 2 or more.
        "random" gives each trial a plane through the centre, in a uniform direction.
    noise : float
        The chance that a label is flipped, at most 0.5. The error counts the flips.
    test_size : int
        The fresh points in each trial that estimate an error which is not exact.
    """

    def __init__(
        self,
        d: int,
        *,
        target: ArrayLike | None = None,
        noise: float = 0.0,
        test_size: int = TEST_POINTS,
    ) -> None:
        super().__init__(d, target, noise, test_size)
        self.exact = self.d <= MAX_CUBE_DIMENSION

    def _default_target(self) -> Floats:
        return np.concatenate([[-self.d / 2], np.ones(self.d)])

    def _random_targets(self, streams: Streams) -> Floats:
        targets = streams.normal(Use.TARGET, self.d + 1)
        targets[:, 0] = -targets[:, 1:].sum(axis=1) / 2
        return targets

    def _points(self, streams: Streams, use: Use, n: int) -> Floats:
        return streams.uniform(use, n, self.d)

    def _disagreement(self, weights: Floats, targets: Floats) -> Floats:
        return cube_disagreement(weights, targets)


class UnitSquare(UnitCube):
    """Uniform inputs on the unit square, where a line's error is an exact area.

    Parameters
    ----------
    target : array-like of shape (3,) or "random", optional
        Weights, bias first. By default class 1 is where x2 >= x1.
    noise, test_size
        As for `UnitCube`.
    """

    def __init__(
        self, *, target: ArrayLike | None = None, noise: float = 0.0, test_size: int = TEST_POINTS
    ) -> None:
        super().__init__(2, target=target, noise=noise, test_size=test_size)

    def _default_target(self) -> Floats:
        return np.array([0.0, -1.0, 1.0])


def cube_disagreement(weights: Floats, targets: Floats) -> Floats:
    """Measure where `weights[t, i]` and `targets[t]` differ in the unit cube."""
    out = np.empty(weights.shape[:2])
    (area if weights.shape[2] == 3 else volume).disagreement(weights, targets, out)
    return out
