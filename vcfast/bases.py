"""Bases: fixed expansions of the inputs, in which a learner is linear."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import features
from vcfast._utils import checks
from vcfast._utils.types import Floats

MAX_DEGREE = 1000
#: Draws m centres for each trial of a batch: (trials, m, inputs).
DrawCentres: TypeAlias = Callable[[int], Floats]


class Basis(ABC):
    """An expansion of the inputs."""

    #: Whether every halfspace of the inputs is a halfspace of the features.
    keeps_halfspaces: ClassVar[bool]
    #: Whether each trial has its own expansion.
    fresh: bool = False

    @abstractmethod
    def n_features(self, inputs: int) -> int:
        """Return the number of features for this number of inputs."""

    @abstractmethod
    def expand(self, points: Floats, draw_centres: DrawCentres) -> Floats:
        """Return the features of points of shape (trials, n, inputs)."""


@dataclass(frozen=True)
class Polynomial(Basis):
    """A feature map of all monomials up to a degree, to give a learner as its `basis`.

    Parameters
    ----------
    degree : int
        The highest total degree.
    """

    degree: int
    keeps_halfspaces = True

    def __post_init__(self) -> None:
        degree = checks.whole("degree", self.degree, 1, MAX_DEGREE)
        object.__setattr__(self, "degree", degree)

    def n_features(self, inputs: int) -> int:
        """Return the number of monomials, without the constant."""
        return math.comb(inputs + self.degree, inputs) - 1

    def expand(self, points: Floats, draw_centres: DrawCentres) -> Floats:
        """Return the monomials of points of shape (trials, n, inputs)."""
        flat = polynomial_features(points.reshape(-1, points.shape[2]), self.degree)
        return flat.reshape(*points.shape[:2], -1)


@dataclass(frozen=True)
class InverseMultiquadric(Basis):
    """Radial functions ``1 / sqrt(|x - c|**2 + 1)`` about random centres.

    The centres are uniform in the box that the inputs occupy, or come from the inputs' own
    distribution where there is no box. They depend on the sweep's seed alone.

    Parameters
    ----------
    m : int
        The number of centres. With the bias there are m + 1 weights.
    fresh : bool
        Draw new centres for each trial.
    """

    m: int
    _: KW_ONLY
    fresh: bool = False
    keeps_halfspaces = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "m", checks.whole("m, the number of centres,", self.m))

    def n_features(self, inputs: int) -> int:
        """Return the number of centres."""
        return self.m

    def expand(self, points: Floats, draw_centres: DrawCentres) -> Floats:
        """Return the radial functions of points of shape (trials, n, inputs)."""
        centres = draw_centres(self.m)
        out = np.empty((*points.shape[:2], self.m))
        sets = len(centres)  # one for all the trials, or one each
        features.inverse_multiquadric(
            points.reshape(sets, -1, points.shape[2]), centres, out.reshape(sets, -1, self.m)
        )
        return out


def polynomial_features(X: ArrayLike, degree: int) -> Floats:
    """Expand each row into its monomials of degree 1 to `degree`.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
        The inputs.
    degree : int
        The highest total degree.

    Returns
    -------
    ndarray of shape (rows, comb(inputs + degree, degree) - 1)
        Columns in the order of scikit-learn's ``PolynomialFeatures(include_bias=False)``.

    Examples
    --------
    >>> polynomial_features([[2, 3]], 2)
    array([[2., 3., 4., 6., 9.]])
    """
    X, degree = checks.matrix("X", X), checks.whole("degree", degree, 1, MAX_DEGREE)
    n_features = math.comb(X.shape[1] + degree, degree) - 1
    checks.require_memory(
        f"the degree-{degree} features of {len(X):,} rows", 8 * n_features * len(X)
    )
    largest = features.magnitude(X.reshape(-1))
    if math.isinf(math.prod([largest] * degree)):
        raise ValueError(f"the features overflow: X holds {largest:.3g}, and degree is {degree}")
    out = np.empty((len(X), n_features))
    features.polynomial(X, degree, out)
    return out


def imq_features(X: ArrayLike, centres: ArrayLike) -> Floats:
    """Expand each row into inverse multiquadrics, ``1 / sqrt(|x - c|**2 + 1)``.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
        The inputs.
    centres : array-like of shape (m, inputs)
        One centre for each feature.

    Returns
    -------
    ndarray of shape (rows, m)

    Examples
    --------
    >>> imq_features([[1, 1, 1]], [[1, 1, 1], [0, 0, 0]])
    array([[1. , 0.5]])
    """
    X = checks.matrix("X", X)
    centres = checks.matrix("centres", centres, X.shape[1])
    checks.require_memory(
        f"{len(centres):,} features of {len(X):,} rows", 8 * len(X) * len(centres)
    )
    out = np.empty((len(X), len(centres)))
    features.inverse_multiquadric(X[None], centres[None], out[None])
    return out
