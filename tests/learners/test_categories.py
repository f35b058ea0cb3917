"""Logistic regression beside a category of many values, against a plain Newton's method."""

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from vcfast import Logistic, Table, sweep, train_logistic
from vcfast._kernels.category import Category


def sites(rng, rows, numbers, levels, classes=2):
    """Make numbers on both sides of a category's indicators, whose shares are uneven."""
    X = rng.standard_normal((rows, numbers))
    site = rng.choice(levels, rows, p=rng.dirichlet(np.full(levels, 0.7)))
    X = np.hstack([X[:, : numbers // 2], np.eye(levels)[site], X[:, numbers // 2 :]])
    scores = X @ rng.standard_normal((X.shape[1], classes)) + rng.gumbel(size=(rows, classes))
    y = scores.argmax(axis=1)
    y[:classes] = range(classes)
    return X, y


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 12))
def test_the_longest_run_of_columns_that_never_share_a_row_is_found(seed, rows, columns):
    rng = np.random.default_rng(seed)
    X = (rng.random((rows, columns)) < 0.2) * rng.random(columns) + rng.standard_normal(columns)
    raised = X.min(axis=0) < X
    runs = [(a, b) for b in range(columns + 1) for a in range(b) if raised[:, a:b].sum(1).max() < 2]
    found = Category(X, np.arange(rows))
    assert (found.start, found.start + found.width) in runs
    assert found.width == max(b - a for a, b in runs)


@given(
    st.integers(0, 10**6),
    st.integers(5, 150),
    st.integers(0, 6),
    st.integers(16, 40),
    st.integers(2, 4),
    st.integers(-2, 3),
)
def test_newtons_method_has_nothing_to_add(seed, rows, numbers, levels, classes, power):
    rng = np.random.default_rng(seed)
    X, y = sites(rng, rows, numbers, levels, classes)
    X = X * rng.uniform(0.5, 9, X.shape[1]) + rng.standard_normal(X.shape[1])
    fit = train_logistic(X, y, 10.0**power)
    assert fit.converged
    assert_allclose(fit.weights, oracles.newton_logistic(X, y, fit.ridge, fit.weights), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("ridge", [1e-6, 1, "auto"])
@pytest.mark.parametrize(("numbers", "levels"), [(3, 120), (110, 60)])
def test_a_sweep_gives_the_fits_of_the_negated_table(numbers, levels, ridge, classes, rng):
    """Indicators that are negated are no category, and get the whole Hessian."""
    X, y = sites(rng, 400, numbers, levels, classes)
    curves = [
        sweep(Table(sign * X, y, scale="none"), Logistic(ridge=ridge), [2, 9, 70, 300], 2, n_jobs=1)
        for sign in (1, -1)
    ]
    assert not curves[0].unfinished.any()
    for n in curves[0].sizes[1:]:
        ours, plain = (curve.replay(1, n) for curve in curves)
        tolerance = 1e-3 if ridge == 1e-6 else 2e-6
        assert_allclose(ours.weights[..., 1:], -plain.weights[..., 1:], atol=tolerance)
        assert_allclose(ours.weights[..., 0], plain.weights[..., 0], atol=tolerance)


def test_a_sample_without_a_category_may_lie_among_those_with_one(rng):
    X, y = map(np.array, zip(*(sites(rng, 60, 2, 30) for _ in range(3)), strict=True))
    X[1] += rng.standard_normal(X[1].shape)
    for i, weights in enumerate(train_logistic(X, y).weights):
        assert_array_equal(weights, train_logistic(X[i], y[i]).weights)
