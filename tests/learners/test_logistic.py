"""Logistic regression, against scikit-learn and a plain Newton's method."""

import hard_tables
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import vcfast
from vcfast import Logistic, Table, sweep, train_logistic


def by_sklearn(X, y, ridge):
    solver = "newton-cholesky" if X.shape[1] < 50 else "newton-cg"
    model = LogisticRegression(C=1 / ridge, solver=solver, tol=1e-13, max_iter=1000).fit(X, y)
    weights = np.column_stack([model.intercept_, model.coef_])
    return weights[0] if len(weights) == 1 else weights - weights.mean(axis=0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # scikit-learn's, when it reaches rounding
@pytest.mark.parametrize("ridge", [0.01, 1, 100])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", hard_tables.KINDS)
def test_every_size_has_scikit_learns_weights(kind, classes, ridge, rng):
    table = Table(*kind(rng, classes), scale="none")
    sizes = np.geomspace(3, table.max_size, 5).astype(int)
    curve = sweep(table, Logistic(ridge=ridge), sizes, 1)
    assert not curve.unfinished.any()
    for n in sizes:
        fit = curve.replay(0, n)
        present, y = np.unique(fit.y, return_inverse=True)
        assert set(fit.predict(fit.X_test)) <= set(present)
        if len(present) == 1:
            continue
        weights = fit.weights
        if table.n_classes > 2:
            weights = weights[present] if len(present) > 2 else np.diff(weights[present], axis=0)[0]
        expected = by_sklearn(fit.X, y, ridge)
        if kind is hard_tables.unscaled:  # scikit-learn stops short on it
            expected = oracles.newton_logistic(fit.X, y, ridge, expected)
        assert_allclose(weights, expected, rtol=0, atol=1e-6)


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 12), st.integers(-4, 4))
def test_newtons_method_has_nothing_to_add(seed, rows, inputs, power):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(-2, 3, (rows, inputs)) * 1.0, np.arange(rows) % rng.integers(2, 6)
    fit = train_logistic(X, y, 10.0**power)
    assert fit.converged
    assert_allclose(fit.weights, oracles.newton_logistic(X, y, fit.ridge, fit.weights), atol=1e-6)


LARGE = {
    "plain": lambda X, y: X,
    "copies": lambda X, y: np.column_stack([X, X[:, :5], X[:, 5:10].sum(axis=1)]),
    "large copies": lambda X, y: np.column_stack([X, X[:, :5], -X[:, :5]]) * 100,
    "unscaled": lambda X, y: (X + 3) * np.logspace(-4, 4, X.shape[1]),
    "tiny": lambda X, y: X * 1e-30,
    "a huge column": lambda X, y: X * np.r_[1e45, np.ones(X.shape[1] - 1)],
    "separable": lambda X, y: np.column_stack([X, np.eye(4)[y]]),
    "a rare giveaway": lambda X, y: np.column_stack([X, (y == 1) & (X[:, 0] > 2)]),
}


@pytest.mark.parametrize("ridge", [0.01, 1])
@pytest.mark.parametrize(("classes", "rows"), [(2, 9000), (4, 1500)])
@pytest.mark.parametrize("kind", LARGE)
def test_large_samples_lose_no_digits(kind, classes, rows, ridge, rng):
    X = rng.normal(size=(rows, 30))
    y = np.argmax(X @ rng.normal(size=(30, classes)) + rng.gumbel(size=(rows, classes)), axis=1)
    table = Table(LARGE[kind](X, y), y, scale="none")
    sizes = np.linspace(rows // 2, table.max_size, 4).astype(int)
    curve = sweep(table, Logistic(ridge=ridge), sizes, 1)
    assert not curve.unfinished.any()
    fit = curve.replay(0, sizes[-1])
    expected = oracles.newton_logistic(fit.X, fit.y, ridge, fit.weights)
    if classes > 2:  # a ridge that is lost in rounding lets all the rows drift together
        expected -= expected.mean(axis=0)
    assert_allclose(fit.weights, expected, rtol=0, atol=1e-6)


def test_a_start_that_is_sure_of_the_wrong_class_is_no_trap():
    table = Table(*load_breast_cancer(return_X_y=True), scale="none")
    curve = sweep(table, Logistic(ridge=0.001), [2, 3, 5, 9, 20, 60], 300)
    assert not curve.unfinished.any()


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_is_certain(label):
    weights = train_logistic([[1.0], [2.0]], [label, label]).weights
    assert special.expit(weights[0]) == label and weights[1] == 0


def test_any_labels_are_taken_in_sorted_order(rng):
    X, y = hard_tables.noisy(rng, 3)
    words = np.array(["c", "b", "a"])[y]
    assert_allclose(train_logistic(X, words).weights, train_logistic(X, y).weights[::-1], atol=1e-7)
    signs = np.where(y == 1, 1, -1)
    assert_array_equal(train_logistic(X, signs).weights, train_logistic(X, y == 1).weights)


def test_without_a_ridge_it_is_the_most_likely_fit_or_says_that_there_is_none(rng):
    X, y = hard_tables.noisy(rng, 2)
    weights = train_logistic(X, y, 0).weights
    assert_allclose(weights, oracles.newton_logistic(X, y, 0, weights), atol=1e-6)
    with pytest.warns(UserWarning, match="did not converge"):
        assert not train_logistic(*hard_tables.separable(rng, 2), 0).converged
    flagged = np.column_stack([X, y * (X[:, 0] > 1)])  # a category with one class only
    with pytest.warns(UserWarning, match="did not converge"):
        assert not train_logistic(flagged, y, 0).converged
    with pytest.warns(UserWarning, match="10 of 10 Logistic fits"):
        curve = sweep(vcfast.UnitSquare(), Logistic(ridge=0), [50], 10)
    assert curve.unfinished.all() and curve.errors.mean() < 0.05


def left_out_loss(X, y, ridge):
    A = np.column_stack([np.ones(len(X)), X])
    z = A @ train_logistic(X, y, ridge).weights
    p = special.expit(z)
    H = (A.T * p * (1 - p)) @ A + np.diag([0, *[ridge] * X.shape[1]])
    h = np.einsum("ij,ji->i", A, np.linalg.solve(H, A.T))
    z = z + (p - y) * h / (1 - h * p * (1 - p))
    return np.sum(np.logaddexp(0, z) - y * z)


@pytest.mark.parametrize("kind", hard_tables.KINDS)
def test_auto_picks_the_ridge_with_the_least_left_out_loss(kind, rng):
    X, y = kind(rng, 2)
    losses = {}
    for ridge in np.logspace(4, -2, 13):
        losses[ridge] = left_out_loss(X, y, ridge)
        if len(losses) - np.argmin(list(losses.values())) > 2:
            break
    fit = train_logistic(X, y, "auto")
    assert losses[fit.ridge] <= min(losses.values()) * (1 + 1e-4)
    assert_allclose(fit.weights, train_logistic(X, y, fit.ridge).weights, atol=1e-6)


def test_auto_with_many_classes_is_near_the_best_ridge_for_new_rows(rng):
    X, y = load_wine(return_X_y=True)
    X = np.column_stack([X, rng.standard_normal((len(X), 20))])
    table = Table(X, y, sampling="stratified")

    def loss(ridge):
        curve = sweep(table, Logistic(ridge=ridge), [30, 130], 30, metrics=["log_loss"])
        return curve.values("log_loss").mean(axis=0)

    best = np.min([loss(ridge) for ridge in np.logspace(2, -2, 9)], axis=0)
    assert np.all(loss("auto") < best + 0.04)


def test_it_has_exact_errors_a_basis_and_a_vc_dimension():
    curve = sweep(vcfast.UnitSquare(noise=0.1), Logistic(), [40], 5, metrics=["log_loss"])
    fit = curve.replay(4, 40)
    assert curve.exact and curve.vc_dim == 3 and len(curve.gaps())
    assert curve.errors[4, 0] == pytest.approx(0.1 + 0.8 * vcfast.error_area(fit.weights))
    chances = special.expit(fit.weights[0] + fit.X_test @ fit.weights[1:])
    assert curve.values("log_loss")[4, 0] == pytest.approx(log_loss(fit.y_test, chances))
    for basis, count in (
        (vcfast.Polynomial(2), 6),
        (vcfast.InverseMultiquadric(120, fresh=True), 121),
    ):
        curve = sweep(vcfast.UnitSquare(), Logistic(basis=basis), [40, 150], 3)
        assert curve.vc_dim == count
        for n in curve.sizes:
            fit = curve.replay(2, n)
            polished = oracles.newton_logistic(fit.features(fit.X), fit.y, 1, fit.weights)
            assert_allclose(fit.weights, polished, atol=1e-6)


@pytest.mark.parametrize("learner", [Logistic(), Logistic(ridge="auto"), vcfast.SVM(C=1)])
@pytest.mark.parametrize("kind", [hard_tables.one_hot, hard_tables.nearly_square])
def test_a_trial_does_not_depend_on_those_before_it(learner, kind, rng):
    curve = sweep(Table(*kind(rng, 2)), learner, [4, 30, 120], 6, n_jobs=1)
    job = curve._replay.__self__
    together = job.fit(range(6), curve.sizes, with_test=False).fits.weights
    assert_array_equal(together[5], [curve.replay(5, n).weights for n in curve.sizes])


@pytest.mark.parametrize("ridge", [-1, np.nan, "Auto", None, True])
def test_a_bad_ridge_is_named(ridge):
    with pytest.raises(ValueError, match="ridge"):
        Logistic(ridge=ridge)
