import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vcfast


@given(
    st.integers(1, 150),
    st.integers(1, 20),
    st.sampled_from(["plain", "repeated rows", "repeated column", "constant", "zero", "binary"]),
    st.sampled_from([0, 0, 1e-3, 10]),
)
def test_weights_equal_numpys(n, d, kind, ridge):
    rng = np.random.default_rng(n * d)
    X, y = rng.standard_normal((n, d)), rng.integers(0, 2, n)
    if kind == "repeated rows":
        X = X[rng.integers(0, 1 + n // 3, n)]
    elif kind == "binary":
        X = 1.0 * (X > 1)
    elif kind != "plain":
        X[:, 0] = {"repeated column": X[:, -1], "constant": 3, "zero": 0}[kind]
    expected = oracles.least_squares(X, y, ridge)
    np.testing.assert_allclose(
        vcfast.train_least_squares(X, y, ridge=ridge).weights, expected, atol=1e-9
    )


@pytest.mark.parametrize("spread", [1e-1, 1e-3, 1e-7, 1e-18])
def test_nearly_equal_columns_lose_no_more_digits_than_they_must(rng, spread):
    X, y = rng.standard_normal((2000, 10)), rng.integers(0, 2, 2000)
    X[:, 0] = X[:, 1] + spread * X[:, 0]
    expected = oracles.least_squares(X, y)
    error = np.abs(vcfast.train_least_squares(X, y).weights - expected).max()
    assert error < (1e-6 if spread == 1e-7 else 1e-9) * np.abs(expected).max()


def test_a_large_solve_runs_aside_and_gives_the_same(rng):
    X, y = rng.standard_normal((700, 600)), rng.integers(0, 2, 700)
    np.testing.assert_allclose(
        vcfast.train_least_squares(X, y).weights, oracles.least_squares(X, y), atol=1e-9
    )


@pytest.mark.parametrize("sampling", ["balanced", "replacement"])
@pytest.mark.parametrize(
    ("basis", "scale"),
    [
        (vcfast.Polynomial(2), "standard"),
        (vcfast.Polynomial(4), "standard"),
        (vcfast.Polynomial(5), "standard"),
        (vcfast.InverseMultiquadric(69), "standard"),
        (vcfast.InverseMultiquadric(125), "standard"),
        (vcfast.Polynomial(3), "none"),
    ],
    ids=str,
)
def test_sweeps_give_numpys_errors_in_every_fit(vowels, basis, scale, sampling):
    W = basis.n_features(4) + 1
    sizes = [W // 2, W - 2, W - 1, W, W + 1, W + 3, W + 8, W + 20, 2 * W + 30, 790]
    table = vcfast.Table(*vowels, test_size=350, sampling=sampling, scale=scale)
    curve = vcfast.sweep(table, vcfast.LeastSquares(basis=basis), sizes, 10)
    for trial, s in np.ndindex(curve.errors.shape):
        fit = curve.replay(trial, sizes[s])
        w = oracles.least_squares(fit.features(fit.X), fit.y)
        for X, y, rates in [
            (fit.X_test, fit.y_test, curve.errors),
            (fit.X, fit.y, curve.train_errors),
        ]:
            assert np.mean((w[0] + fit.features(X) @ w[1:] >= 0) != y) == rates[trial, s]


def test_ridge_sweeps_equal_separate_fits_and_have_no_peak(vowels):
    learner = vcfast.LeastSquares(basis=vcfast.Polynomial(4), ridge=1.0)
    curve = vcfast.sweep(vcfast.Table(*vowels), learner, [20, 50, 70, 90, 700], 40)
    assert (np.diff(curve.errors.mean(axis=0)) < 0).all()
    for n in curve.sizes:
        fit = curve.replay(3, n)
        np.testing.assert_allclose(
            fit.weights, oracles.least_squares(fit.features(fit.X), fit.y, 1.0), atol=1e-9
        )
