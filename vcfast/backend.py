"""Functions on plain arrays that check their arguments and call the compiled kernels.

Weights are bias first, and predict class 1 where ``w[0] + x @ w[1:] >= 0``. Labels are 0/1,
booleans or -1/+1. No function changes its input.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from vcfast import exceptions
from vcfast._utils import checks
from vcfast._utils.threads import interruptibly
from vcfast._utils.types import Floats, Indices, Labels
from vcfast._utils.values import Value
from vcfast.bases import MAX_DEGREE, imq_features, polynomial_features
from vcfast.learners.base import Learner
from vcfast.learners.least_squares import (
    TARGETS,
    fit_least_squares,
    has_extreme_scales,
    least_squares_cells,
)
from vcfast.learners.logistic import Logistic, fit_logistic
from vcfast.learners.perceptron import fit_perceptrons
from vcfast.learners.svm import SVM, fit_soft_margins, fit_svms, require_comparable_scales
from vcfast.problems.halfspace import MAX_CUBE_DIMENSION, cube_disagreement
from vcfast.problems.labels import class_codes
from vcfast.samples import Examples

__all__ = [
    "MAX_DEGREE",
    "LeastSquaresFit",
    "LogisticFit",
    "PerceptronFit",
    "SVMFit",
    "error_area",
    "error_volume",
    "imq_features",
    "polynomial_features",
    "train_least_squares",
    "train_logistic",
    "train_perceptron",
    "train_svm",
]

_T = TypeVar("_T")


@dataclass(frozen=True, eq=False, repr=False)
class PerceptronFit(Value):
    """A trained perceptron.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,)
    converged : bool
        Whether the weights separate the sample.
    updates : int
    """

    weights: Floats
    converged: bool
    updates: int


@dataclass(frozen=True, eq=False, repr=False)
class SVMFit(Value):
    """A trained SVM.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,)
    support : ndarray of int
        The rows on a hard margin, or those to which a soft one's dual gives weight, in order;
        empty where the sample has one class.
    converged : bool
        Whether the duality gap certifies the weights. For a hard margin it always does.
    """

    weights: Floats
    support: Indices
    converged: bool = field(default=True, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class LogisticFit(Value):
    """A trained logistic regression.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,) or (classes, inputs + 1)
    ridge : float
        The ridge penalty that was given or chosen.
    converged : bool
    """

    weights: Floats
    ridge: float
    converged: bool


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(Value):
    """A trained least-squares classifier.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,)
    """

    weights: Floats


def train_perceptron(
    X: ArrayLike, y: ArrayLike, *, init: ArrayLike | None = None, max_updates: int = 1_000_000
) -> PerceptronFit:
    """Train the textbook perceptron.

    It visits the rows in order, again and again. With s = +1 or -1 for the label, it adds
    ``s * (1, x)`` wherever ``s * w . (1, x) <= 0``.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
    y : array-like of shape (rows,)
    init : array-like of shape (inputs + 1,), optional
        The starting weights; zero by default.
    max_updates : int
        The cap, at which training stops with a warning.

    Returns
    -------
    PerceptronFit
        With `weights`, `converged` and `updates`.

    Examples
    --------
    >>> train_perceptron([[0], [1]], [0, 1])
    PerceptronFit(weights=[-1, 2], converged=True, updates=5)
    """
    train, size = _one_trial(X, y)
    start: Floats | float = 0.0
    if init is not None:
        start = checks.trainable("init", checks.weights("init", init, train.matrix.shape[1]))
    max_updates = checks.whole("max_updates", max_updates, 0)
    fits = fit_perceptrons(train, size, start, max_updates)
    assert fits.compression is not None
    if fits.unfinished.item():
        exceptions.warn(
            f"the perceptron reached max_updates={max_updates:,} without separating the sample"
        )
    return PerceptronFit(fits.voters.ravel(), not fits.unfinished.item(), fits.compression.item())


def train_svm(X: ArrayLike, y: ArrayLike, C: float | None = None) -> SVMFit:
    """Find the linear SVM, with an unpenalized bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
    y : array-like of shape (rows,)
    C : float, optional
        The weight of the summed hinge loss, as for `SVM`. None is the exact hard margin.

    Returns
    -------
    SVMFit
        With `weights`, under which the rows on the margin score +1 and -1, the support vectors'
        indices as `support`, and `converged`. One class gives the constant classifier.

    Raises
    ------
    NotSeparableError
        If the margin is hard and no hyperplane separates the classes.

    Examples
    --------
    >>> train_svm([[0], [1], [3]], [0, 0, 1])
    SVMFit(weights=[-2, 1], support=[1, 2])
    """
    train, size = _one_trial(X, y)
    if C is not None:
        return _train_soft_margin(train, size, SVM(C=C))
    require_comparable_scales(train)
    on_margin = np.zeros(size[0], dtype=np.uint8)
    weights = fit_svms(train, size, None, on_margin).voters.ravel()
    if not np.isfinite(weights).all():
        raise ValueError("the weights overflow because X is so small: scale the inputs")
    return SVMFit(weights, np.flatnonzero(on_margin))


def _train_soft_margin(train: Examples, size: Indices, learner: SVM) -> SVMFit:
    multipliers, C = np.zeros(size[0]), learner.C
    assert C is not None
    fits = _solved(learner, train, lambda: fit_soft_margins(train, size, C, multipliers))
    if fits.unfinished.item():
        exceptions.warn("the SVM stopped short of its optimum: scale the inputs")
    return SVMFit(fits.voters.ravel(), np.flatnonzero(multipliers), not fits.unfinished.item())


def train_logistic(X: ArrayLike, y: ArrayLike, ridge: float | str = 1.0) -> LogisticFit:
    """Fit a logistic regression, with an unpenalized bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
    y : array-like of shape (rows,)
        Labels as for the other trainers, or any two or more as for `Table`.
    ridge : float or "auto"
        As for `Logistic`.

    Returns
    -------
    LogisticFit
        With `weights` that give the log-odds of class 1, `ridge` and `converged`. More than two
        labels get a row of weights each, in sorted order.

    Examples
    --------
    >>> train_logistic([[-1], [1]], [0, 1]).weights.round(4) + 0
    array([0.    , 0.6748])
    """
    learner = Logistic(ridge=ridge)
    train, size = _one_trial(X, y, _any_classes)
    fits, chosen = _solved(learner, train, lambda: fit_logistic(train, size, learner.ridge))
    if fits.unfinished.item():
        exceptions.warn(
            "logistic regression did not converge; if the classes are separable, it needs a ridge"
        )
    assert fits.weights is not None
    return LogisticFit(fits.weights[0, 0], chosen.item(), not fits.unfinished.item())


def train_least_squares(
    X: ArrayLike, y: ArrayLike, *, ridge: float = 0.0, targets: str = "01"
) -> LeastSquaresFit:
    """Fit 0/1 targets by ``pinv([1 X]) @ y``, then take 1/2 off the bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs)
    y : array-like of shape (rows,)
    ridge : float
        The penalty on the squared weights, apart from the bias.
    targets : {"01", "centred", "signs"}
        "centred" gives ``pinv([1 X]) @ (y - 1/2)``, which is the fit of `LeastSquares`, and "signs"
        twice that. With fewer independent rows than weights, only these treat the classes alike.

    Returns
    -------
    LeastSquaresFit
        With `weights`: the minimum-norm solution. Singular values below ``eps * max(shape)`` of
        the largest count as zero; where that would drop a column for its units alone, it is solved
        on standardized columns. The bias is raised by just more than the scores' rounding error, so
        that a tie stays class 1.

    Examples
    --------
    >>> train_least_squares([[0], [2]], [0, 1]).weights.round(12)
    array([-0.5,  0.5])
    """
    train, size = _one_trial(X, y)
    ridge = checks.real("ridge", ridge, 0, checks.LARGEST_FEATURE)
    checks.choice("targets", targets, TARGETS)
    cells = least_squares_cells(size.item(), train.matrix.shape[1] + 1, ridge)
    checks.require_memory("least squares on X", 8 * cells)
    may_rescale = not ridge and has_extreme_scales(train.matrix, size.item())
    fits = _interruptibly(
        lambda: fit_least_squares(train, size, ridge, targets, may_rescale), cells
    )
    return LeastSquaresFit(fits.voters.ravel())


def error_area(weights: ArrayLike, target: ArrayLike = (0, -1, 1)) -> float | Floats:
    """Return the area of the unit square on which two linear classifiers differ.

    Parameters
    ----------
    weights : array-like of shape (3,) or (m, 3)
    target : array-like of shape (3,)
        By default class 1 is where x2 >= x1.

    Returns
    -------
    float or ndarray of shape (m,)
        Exact to 1e-14.

    Examples
    --------
    >>> error_area([-0.5, 0, 1])
    0.25
    """
    return error_volume(weights, checks.weights("target", target, 2))


def error_volume(weights: ArrayLike, target: ArrayLike) -> float | Floats:
    """Return the volume of the unit cube on which two linear classifiers differ.

    Parameters
    ----------
    weights : array-like of shape (d + 1,) or (m, d + 1)
    target : array-like of shape (d + 1,)
        The dimension d is at most 12.

    Returns
    -------
    float or ndarray of shape (m,)
        Exact to 1e-12.

    Examples
    --------
    >>> error_volume([-0.5, 1, 0, 0], [-0.75, 1, 0, 0])
    0.25
    """
    weights, target = checks.floats("weights", weights), checks.floats("target", target)
    if target.ndim != 1 or not 2 <= target.size <= MAX_CUBE_DIMENSION + 1:
        raise ValueError(
            f"target must be a bias and a weight for each of 1 to {MAX_CUBE_DIMENSION} "
            f"dimensions, not of shape {target.shape}"
        )
    width = target.size
    if weights.ndim not in (1, 2) or weights.shape[-1] != width:
        raise ValueError(f"weights must have shape ({width},) or (m, {width}), not {weights.shape}")
    result: Floats = cube_disagreement(weights.reshape(1, -1, width), target[None])[0]
    return result if weights.ndim == 2 else result.item()


def _one_trial(
    X: ArrayLike, y: ArrayLike, read: Callable[[ArrayLike, int], Labels] = checks.binary_labels
) -> tuple[Examples, Indices]:
    X = checks.trainable("X", checks.matrix("X", X))
    labels = read(y, len(X))
    n_classes = max(2, int(labels.max()) + 1)
    train = replace(Examples.stacked(X[None], labels[None]), n_classes=n_classes)
    return train, np.array([len(X)], dtype=np.intp)


def _any_classes(y: ArrayLike, rows: int) -> Labels:
    """Return class codes as `Table` does. If y has one label, it must be 0/1, boolean or ±1."""
    cells = np.asarray(y, dtype=object)
    if cells.ndim == 1 and len(set(cells.tolist())) == 1:
        return checks.binary_labels(y, rows)
    return class_codes(y, rows, None)[0]


def _solved(learner: Learner, train: Examples, solve: Callable[[], _T]) -> _T:
    """Return ``solve()``, after checking that there is memory for the learner's solver."""
    n, d = train.matrix.shape
    cells = learner.memory(d, np.array([n]), train.outputs).scratch
    checks.require_memory(f"{type(learner).__name__} on X", 8 * cells)
    return _interruptibly(solve, cells)


def _interruptibly(work: Callable[[], _T], cells: int) -> _T:
    """Return ``work()``. Large work gets its own thread, so Ctrl-C need not wait for LAPACK."""
    return work() if cells <= 10**6 else interruptibly(work)
