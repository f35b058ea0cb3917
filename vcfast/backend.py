"""Functions on plain arrays that check their arguments and call the compiled kernels.

Weights are bias first, and predict class 1 where ``w[0] + x @ w[1:] >= 0``. Labels are 0/1,
booleans or -1/+1. No function changes its input. A trainer also takes a stack of samples, and then
each part of its result has a first axis for them.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import checks
from vcfast._utils.types import Counts, Flags, Floats, Indices
from vcfast._utils.values import Value
from vcfast.bases import MAX_DEGREE, imq_features, polynomial_features
from vcfast.learners.least_squares import (
    LeastSquares,
    fit_least_squares,
    trials_with_extreme_scales,
)
from vcfast.learners.logistic import Logistic, fit_logistic
from vcfast.learners.perceptron import fit_perceptrons
from vcfast.learners.svm import SVM, fit_soft_margins, fit_svms, require_comparable_scales
from vcfast.problems.halfspace import MAX_CUBE_DIMENSION, cube_disagreement
from vcfast.samples import Examples
from vcfast.stacks import Stack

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


@dataclass(frozen=True, eq=False, repr=False)
class PerceptronFit(Value):
    """A trained perceptron, or one for each sample of a stack.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,)
    converged : bool
        Whether the weights separate the sample.
    updates : int
    """

    weights: Floats
    converged: bool | Flags
    updates: int | Counts


@dataclass(frozen=True, eq=False, repr=False)
class SVMFit(Value):
    """A trained SVM, or one for each sample of a stack.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,)
    support : ndarray of int
        The rows on a hard margin, or those to which a soft one's dual gives weight, in order;
        empty where the sample has one class. A stack has a mask of shape (samples, rows).
    converged : bool
        Whether the duality gap certifies the weights. For a hard margin it always does.
    """

    weights: Floats
    support: Indices | Flags
    converged: bool | Flags = field(default=True, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class LogisticFit(Value):
    """A trained logistic regression, or one for each sample of a stack.

    Attributes
    ----------
    weights : ndarray of shape (inputs + 1,) or (classes, inputs + 1)
    ridge : float
        The ridge penalty that was given or chosen.
    converged : bool
    """

    weights: Floats
    ridge: float | Floats
    converged: bool | Flags


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(Value):
    """A trained least-squares classifier, or one for each sample of a stack.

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
    X : array-like of shape (rows, inputs) or (samples, rows, inputs)
        One sample, or a stack of samples that are each fitted separately.
    y : array-like of shape (rows,) or (samples, rows)
        The labels, as 0/1, booleans or -1/+1.
    init : array-like of shape (inputs + 1,) or (samples, inputs + 1), optional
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
    stack = Stack.of(X, y)
    starts = np.zeros((1, stack.inputs + 1)) if init is None else stack.weights("init", init)
    starts = np.broadcast_to(starts[:, None], (len(stack), 1, stack.inputs + 1))
    cap = checks.whole("max_updates", max_updates, 0)

    def fit(train: Examples, samples: slice) -> tuple[Any, ...]:
        fits = fit_perceptrons(train, stack.size, starts[samples], cap)
        assert fits.compression is not None
        return fits.voters[:, 0, 0], ~fits.unfinished[:, 0], fits.compression[:, 0]

    found = PerceptronFit(*stack.fitted(fit))
    stack.warn_unless(
        found.converged, f"the perceptron reached max_updates={cap:,} without separating the sample"
    )
    return found


def train_svm(X: ArrayLike, y: ArrayLike, C: float | None = None) -> SVMFit:
    """Find the linear SVM, with an unpenalized bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs) or (samples, rows, inputs)
        One sample, or a stack of samples that are each fitted separately.
    y : array-like of shape (rows,) or (samples, rows)
        The labels, as 0/1, booleans or -1/+1.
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
    stack, learner = Stack.of(X, y), SVM(C=C)

    def fit_hard(train: Examples, samples: slice) -> tuple[Any, ...]:
        require_comparable_scales(train)
        on_margin = np.zeros(train.rows.shape, dtype=np.uint8)
        numbers = range(len(stack))[samples] if stack.is_stacked else None
        fits = fit_svms(train, stack.size, numbers, on_margin)
        if not np.isfinite(fits.voters).all():
            raise ValueError("the weights overflow because X is so small: scale the inputs")
        return fits.voters[:, 0, 0], on_margin.view(bool), ~fits.unfinished[:, 0]

    def fit_soft(train: Examples, samples: slice) -> tuple[Any, ...]:
        assert learner.C is not None
        multipliers = np.zeros(train.rows.shape)
        fits = fit_soft_margins(train, stack.size, learner.C, multipliers)
        return fits.voters[:, 0, 0], multipliers != 0, ~fits.unfinished[:, 0]

    weights, support, converged = (
        stack.fitted(fit_hard) if C is None else stack.fitted(fit_soft, learner)
    )
    stack.warn_unless(converged, "the SVM stopped short of its optimum: scale the inputs")
    return SVMFit(weights, support if stack.is_stacked else np.flatnonzero(support), converged)


def train_logistic(X: ArrayLike, y: ArrayLike, ridge: float | str = 1.0) -> LogisticFit:
    """Fit a logistic regression, with an unpenalized bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs) or (samples, rows, inputs)
        One sample, or a stack of samples that are each fitted separately.
    y : array-like of shape (rows,) or (samples, rows)
        The labels, as 0/1, booleans or -1/+1, or any two or more values.
    ridge : float or "auto"
        The L2 penalty, as for `Logistic`. The default shrinks the weights; 0 gives the
        maximum-likelihood fit.

    Returns
    -------
    LogisticFit
        With `weights` that give the log-odds of class 1, `ridge` and `converged`. More than two
        labels get a row of weights each, in sorted order; in a stack, those of all its samples.

    Notes
    -----
    A class that a sample lacks gets the probability 0, so the best bias is infinite. In a stack, a
    warning counts such samples, and ``np.isinf(weights[..., 0])`` finds them.

    Examples
    --------
    >>> train_logistic([[-1], [1]], [0, 1]).weights.round(4) + 0
    array([0.    , 0.6748])
    """
    learner, stack = Logistic(ridge=ridge), Stack.of(X, y, any_classes=True)
    absent = stack.absent_classes()

    def fit(train: Examples, samples: slice) -> tuple[Any, ...]:
        fits, chosen = fit_logistic(train, stack.size, learner.ridge)
        assert fits.weights is not None
        weights, lacks = fits.weights[:, 0], absent[samples]
        # The kernel's finite bias for an absent class would pass for an estimate, as in a mean.
        weights[..., 0][lacks if weights.ndim == 3 else lacks.any(axis=1)] *= np.inf
        return weights, chosen[:, 0], ~fits.unfinished[:, 0]

    found = LogisticFit(*stack.fitted(fit, learner))
    stack.warn_unless(
        found.converged,
        "logistic regression did not converge; if the classes are separable, it needs a ridge",
    )
    if stack.is_stacked:
        stack.warn_unless(absent.sum(axis=1) == 0, "a class is absent, so its bias is infinite")
    return found


def train_least_squares(
    X: ArrayLike, y: ArrayLike, *, ridge: float = 0.0, targets: str = "01"
) -> LeastSquaresFit:
    """Fit 0/1 targets by ``pinv([1 X]) @ y``, then take 1/2 off the bias.

    Parameters
    ----------
    X : array-like of shape (rows, inputs) or (samples, rows, inputs)
        One sample, or a stack of samples that are each fitted separately.
    y : array-like of shape (rows,) or (samples, rows)
        The labels, as 0/1, booleans or -1/+1.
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
    stack, learner = Stack.of(X, y), LeastSquares(ridge=ridge, targets=targets)

    def fit(train: Examples, samples: slice) -> tuple[Any, ...]:
        rescaled = [] if learner.ridge else trials_with_extreme_scales(train)
        fits = fit_least_squares(train, stack.size, learner.ridge, targets, rescaled)
        return (fits.voters[:, 0, 0],)

    return LeastSquaresFit(*stack.fitted(fit, learner))


def error_area(weights: ArrayLike, target: ArrayLike = (0, -1, 1)) -> float | Floats:
    """Return the area of the unit square on which two linear classifiers differ.

    Parameters
    ----------
    weights : array-like of shape (3,) or (m, 3)
        One classifier, or m of them, bias first.
    target : array-like of shape (3,)
        The other classifier. By default class 1 is where x2 >= x1.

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
        One classifier, or m of them, bias first.
    target : array-like of shape (d + 1,)
        The other classifier. The dimension d is at most 12.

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
