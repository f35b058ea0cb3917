"""The soft-margin SVM, against a dual solution that SciPy finds."""

import hard_tables
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

import vcfast
from vcfast import SVM, Table, sweep, train_svm


def gap(X, y, C, weights):
    objective = oracles.hinge_objective(X, y, C, weights)
    return 1 - oracles.hinge_dual(X, y, C, weights) / objective


@pytest.mark.parametrize("C", [1e-4, 0.01, 1, 1e4])
@pytest.mark.parametrize("kind", hard_tables.KINDS)
def test_every_size_is_within_a_billionth_of_its_dual(kind, C, rng):
    table = Table(*kind(rng, 2), scale="none")
    sizes = np.geomspace(2, table.max_size, 6).astype(int)
    curve = sweep(table, SVM(C=C), sizes, 20)
    assert not curve.unfinished.any()
    for trial, n in zip([0, 19] * 3, sizes, strict=True):
        fit = curve.replay(trial, n)
        if fit.y.min() < fit.y.max():
            assert abs(gap(fit.X, fit.y, C, fit.weights)) < 1e-9
        else:
            assert_array_equal(fit.weights, np.eye(len(fit.weights))[0] * (2 * fit.y[0] - 1))


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 6), st.integers(-3, 3))
def test_small_grids_of_points_with_clashing_labels(seed, rows, inputs, power):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(-1, 2, (rows, inputs)) * 1.0, np.r_[0, 1, rng.integers(0, 2, rows - 2)]
    fit = train_svm(X, y, 10.0**power)
    assert fit.converged and abs(gap(X, y, 10.0**power, fit.weights)) < 1e-9


@pytest.mark.parametrize("C", [0.001, 1])
def test_it_is_svc_with_the_middle_bias(C, rng):
    X, y = hard_tables.noisy(rng, 2)
    rows = np.r_[
        np.flatnonzero(y)[:30], np.flatnonzero(y == 0)[:30]
    ]  # balanced, so a range is best
    model, fit = (
        SVC(kernel="linear", C=C, tol=1e-10).fit(X[rows], y[rows]),
        train_svm(X[rows], y[rows], C),
    )
    assert_allclose(fit.weights, [*model.intercept_, *model.coef_[0]], atol=1e-5)
    assert_array_equal(fit.support, np.sort(model.support_))


def test_a_huge_C_gives_the_hard_margin(rng):
    X, y = hard_tables.separable(rng, 2)
    assert_allclose(train_svm(X, y, 1e10).weights, train_svm(X, y).weights, rtol=1e-8)


def test_slopes_that_are_truly_0_rank_nothing(rng):
    table = Table(*hard_tables.rare(rng, 2), sampling="stratified")
    assert np.all(
        sweep(table, SVM(C=1), [200, 375], 20, metrics=["auc"]).values("auc")[:, 1] == 0.5
    )
    X, y = hard_tables.noisy(rng, 2)
    rows = np.r_[np.flatnonzero(y)[:30], np.flatnonzero(y == 0)[:30]]
    tiny = train_svm(X[rows] * 1e-7, y[rows], 1).weights[1:]  # small, but not 0
    assert_allclose(tiny, (2 * y[rows] - 1) @ X[rows] * 1e-7, rtol=1e-6)


def test_a_fit_that_rounding_keeps_from_its_dual_is_counted(rng):
    X, y = hard_tables.noisy(rng, 2)
    with pytest.warns(UserWarning, match="stopped short"):
        fit = train_svm(X * 1e30, y, 1e12)
    assert not fit.converged and np.isfinite(fit.weights).all()


def test_it_has_exact_errors_but_none_of_the_hard_margins_theorems():
    curve = sweep(vcfast.UnitSquare(noise=0.2), SVM(C=10), [50], 5)
    area = vcfast.error_area(curve.replay(3, 50).weights)
    assert curve.errors[3, 0] == pytest.approx(0.2 + 0.6 * area)
    assert curve.vc_dim == 3 and curve.train_errors.all()
    assert "scenario" not in set(curve.gaps()["bound"])
    assert sweep(vcfast.UnitSquare(), SVM(C=1, basis=vcfast.Polynomial(3)), [9], 2).vc_dim == 10


@pytest.mark.parametrize("C", [0, -1, np.inf, "1", True])
def test_a_bad_C_is_named(C):
    with pytest.raises(ValueError, match="C, unless"):
        SVM(C=C)
