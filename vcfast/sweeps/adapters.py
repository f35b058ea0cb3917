"""Check what a user's own problem or learner hands back, since the kernels take it on trust."""

from dataclasses import replace

import numpy as np
from scipy import special

from vcfast._utils import checks
from vcfast._utils.types import Indices
from vcfast.learners import Learner
from vcfast.learners.linear import LinearFits
from vcfast.problems import Problem
from vcfast.samples import Examples, Fits, Sample, as_codes
from vcfast.sweeps.batch import Batch, exact_errors

#: The chance that a right formula for the error is doubted.
_FALSE_DOUBT = 1e-8


def checked_sample(
    problem: Problem, sample: Sample, trials: range, n: int, numbers_only: bool
) -> Sample:
    """Return a drawn sample in the kernels' types, or say what is wrong with it."""
    who = f"{type(problem).__name__}.draw"
    if not isinstance(sample, Sample):
        raise ValueError(f"{who} must return a Sample, not {type(sample).__name__}")

    def checked(examples: Examples, least: int) -> Examples:
        matrix, rows, labels = examples.matrix, examples.rows, examples.labels
        if rows.ndim != 2 or len(rows) != len(trials) or labels.shape != rows.shape:
            raise ValueError(f"{who} must give labels of shape (trials, examples)")
        if matrix.shape[1:] != (problem.d,) and matrix is not problem.matrix:
            raise ValueError(f"{who} must give d = {problem.d} inputs, not {matrix.shape[-1]}")
        if rows.shape[1] < least or rows[:, :least].min() < 0 or rows.max() >= len(matrix):
            raise ValueError(f"{who} must give each trial {least:,} or more rows of its matrix")
        wrong = (rows >= 0) & ~np.isin(labels, range(problem.n_classes))
        if wrong.any():
            codes = "0 and 1" if problem.n_classes == 2 else f"0 to {problem.n_classes - 1}"
            raise ValueError(f"{who} must give the labels {codes}, not {labels[wrong][0]}")
        if numbers_only and problem.matrix is None:  # a table is checked once, by `Features`
            matrix = checks.trainable(f"the inputs from {who}", checks.floats(who, matrix))
        rows = np.ascontiguousarray(rows, dtype=np.intp)
        labels = as_codes(labels, problem.n_classes)
        own = examples.own
        if own is not None and matrix is not problem.matrix:  # it changed a table's inputs
            own = replace(own, X=matrix) if len(matrix) == len(own.codes) else None
        if matrix is not problem.matrix:  # it may refill one array, which must not pass for a table
            matrix = matrix.view()
        return Examples(matrix, rows, labels, examples.columns, own, problem.n_classes)

    test = None if sample.test is None else checked(sample.test, 1)
    return replace(sample, train=checked(sample.train, n), test=test)


def checked_fits(
    learner: Learner, fits: Fits, trials: range, sizes: Indices, n_features: int, classes: int
) -> Fits:
    """Return fits that can be scored, or say what is wrong with them."""
    who, shape = f"{type(learner).__name__}.fit", (len(trials), len(sizes))
    if not isinstance(fits, Fits):
        raise ValueError(f"{who} must return a Fits, not {type(fits).__name__}")
    if getattr(getattr(fits, "unfinished", None), "shape", None) != shape:
        raise ValueError(f"{who} must set unfinished to an array of shape (trials, sizes)")
    if isinstance(fits, LinearFits):
        fits.consistent = False  # a parent's fits may have been changed, so count their mistakes
    weights = fits.voters if isinstance(fits, LinearFits) else fits.weights
    if weights is None:
        return fits
    if weights.shape[:2] != shape or weights.shape[-1] != n_features + 1:
        raise ValueError(f"{who} must give each trial and size a bias and {n_features} weights")
    if classes > 2 and (fits.weights is None or weights.shape[2:-1] != (classes,)):
        raise ValueError(f"{who} must give a row of weights for each of the {classes} classes")
    if not np.isfinite(weights).all():
        t, s = np.argwhere(~np.isfinite(weights))[0, :2]
        raise ValueError(
            f"{who} gave weights that are not finite in trial {trials[t]} at size n = {sizes[s]}"
        )
    return fits


def doubt_about_error(problem: Problem, batch: Batch) -> str | None:
    """Set a user's formula for one fit's error beside that fit's errors on test points."""
    assert problem.exact_error is not None
    stated, count = exact_errors(batch, problem.exact_error).item(), problem.test_rows
    wrong = round(problem.score(batch.sample, batch.fits).item() * count)
    tails = special.bdtr(wrong, count, stated), special.bdtr(count - wrong, count, 1 - stated)
    if min(tails) > _FALSE_DOUBT:
        return None
    return (
        f"error gives {stated:.4g} in trial 0 at size n = {batch.sizes[0]}, but that fit is wrong "
        f"on {wrong / count:.4g} of {count:,} test points: check the formula, and the kind of "
        "model that it expects"
    )
