"""Tables with more than two classes."""

import hard_tables
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import vcfast
from vcfast import LeastSquares, Logistic, Table, sweep

METRICS = ["balanced_error", "auc", "log_loss", "brier"]
WORDS = np.array(["ant", "bee", "cat", "dog"])


def expected_metrics(y, chances):
    return [
        1 - metrics.balanced_accuracy_score(y, chances.argmax(axis=1)),
        metrics.roc_auc_score(y, chances, multi_class="ovr"),
        metrics.log_loss(y, chances),
        np.mean(np.sum((chances - np.eye(chances.shape[1])[y]) ** 2, axis=1)),
    ]


@pytest.fixture
def data(rng):
    X, y = hard_tables.noisy(rng, 4)
    return X, WORDS[y]


def test_logistics_errors_and_metrics_follow_from_its_weights(data):
    curve = sweep(Table(*data), Logistic(), [1, 2, 4, 100], 6, metrics=METRICS)
    for t, s in np.ndindex(6, 4):
        fit = curve.replay(t, curve.sizes[s])
        assert_array_equal(WORDS[fit.y], data[1][fit.rows])
        chances = special.softmax(fit.weights[:, 0] + fit.X_test @ fit.weights[:, 1:].T, axis=1)
        assert not chances[:, np.setdiff1d(range(4), fit.y)].any()
        assert curve.errors[t, s] == np.mean(chances.argmax(axis=1) != fit.y_test)
        assert curve.train_errors[t, s] == np.mean(fit.predict(fit.X) != fit.y)
        ours = [curve.values(name)[t, s] for name in METRICS]
        assert_allclose(ours, expected_metrics(fit.y_test, chances), atol=1e-9)


@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier(random_state=0)])
def test_an_estimator_gets_the_labels_and_a_class_that_it_never_saw_gets_nothing(model, data):
    X, y = data
    with pytest.warns() if isinstance(model, LogisticRegression) else np.errstate():
        curve = sweep(Table(X, y), model, [1, 3, 60], 4, metrics=METRICS, n_jobs=1)
    for t, s in np.ndindex(4, 3):
        fit = curve.replay(t, curve.sizes[s])
        chances = np.zeros((len(fit.y_test), 4))
        chances[:, np.unique(fit.y)] = 1
        if len(set(fit.y)) > 1:
            by_hand = clone(model).fit(X[fit.rows], y[fit.rows])
            assert_array_equal(fit.model.classes_, by_hand.classes_)
            chances[:, np.unique(fit.y)] = by_hand.predict_proba(X[fit.test_rows])
        ours = [curve.values(name)[t, s] for name in METRICS]
        assert_allclose(ours, expected_metrics(fit.y_test, chances), atol=1e-9)


def test_without_probabilities_the_scores_rank_each_class(data):
    mine = vcfast.Metric("wide", lambda y, s: s.shape[1], needs="scores", higher_is_better=True)
    curve = sweep(Table(*data), RidgeClassifier(), [90], 2, metrics=["auc", mine], n_jobs=1)
    fit = curve.replay(1, 90)
    expected = metrics.roc_auc_score(np.eye(4)[fit.y_test], fit.model.decision_function(fit.X_test))
    assert curve.values("auc")[1, 0] == pytest.approx(expected) and curve.values("wide").min() == 4
    with pytest.raises(ValueError, match="ovo"):
        sweep(Table(*data), SVC(decision_function_shape="ovo"), [90], 1, metrics=["auc"], n_jobs=1)


@pytest.mark.parametrize("targets", ["01", "signs"])
@pytest.mark.parametrize("classes", [2, 4])
def test_least_squares_fits_each_class_against_the_rest(classes, targets, rng):
    table = Table(*hard_tables.collinear(rng, classes))
    curve = sweep(table, LeastSquares(targets=targets), [5, 100], 1)
    for s, n in enumerate(curve.sizes):
        fit = curve.replay(0, n)
        A, Y = np.column_stack([np.ones(n), fit.X]), np.eye(classes)[fit.y]
        W = np.linalg.lstsq(A, Y if targets == "01" else 2 * Y - 1)[0].T
        W[:, 0] -= 0.5 if targets == "01" else 0
        assert_allclose(fit.weights, W if classes > 2 else W[1], atol=1e-7)
        assert curve.errors[0, s] == np.mean(fit.predict(fit.X_test) != fit.y_test)


def test_of_classes_that_tie_the_first_wins():
    table = Table(np.arange(60)[:, None] % 2 * 0.3, np.arange(60) // 2 % 3, sampling="balanced")
    curve = sweep(table, LeastSquares(), [6, 12, 18], 30)
    for t, s in np.ndindex(curve.errors.shape):
        fit = curve.replay(t, curve.sizes[s])
        for x in np.unique(fit.X):
            assert fit.predict([[x]]) == np.bincount(fit.y[fit.X[:, 0] == x]).argmax()


@pytest.mark.parametrize("sampling", ["stratified", "balanced"])
def test_each_prefix_keeps_the_classes_shares(sampling, rng):
    counts = np.array([200, 31, 90, 55])
    y = rng.permutation(np.repeat(range(4), counts))
    table = Table(rng.normal(size=(len(y), 1)), y, sampling=sampling, test_size=41)
    fit = sweep(table, LeastSquares(), [table.max_size], 1).replay(0, table.max_size)
    shares = counts / len(y) if sampling == "stratified" else np.full(4, 0.25)
    for codes in (fit.y, fit.y_test):
        due = np.outer(np.arange(1, len(codes) + 1), shares)
        assert np.abs(np.eye(4)[codes].cumsum(axis=0) - due).max() < 1.5
    used = np.r_[fit.rows, fit.test_rows]
    assert len(set(used)) == len(used) and np.sum(y[used] == 1) == 31


@pytest.mark.parametrize("learner", [Logistic(), LeastSquares(), DecisionTreeClassifier()])
def test_more_classes_than_a_byte_holds(learner):
    y = np.arange(1200) % 300
    table = Table(np.eye(300)[y][:, 250:], y, sampling="stratified")
    curve = sweep(table, learner, [900], 1, metrics=["balanced_error"], n_jobs=1)
    fit = curve.replay(0, 900)
    assert_array_equal(fit.predict(fit.X_test)[fit.y_test >= 250], fit.y_test[fit.y_test >= 250])
    assert curve.errors.item() == pytest.approx(249 / 300) == curve.values("balanced_error").item()


def test_bounds_are_silent_also_after_storing(data, tmp_path):
    sweep(Table(*data), Logistic(basis=vcfast.Polynomial(2))).save(tmp_path / "c.npz")
    curve = vcfast.load(tmp_path / "c.npz")
    assert curve.vc_dim is None and curve.gaps().empty and len(curve.plot().lines) == 2
    assert curve.sizes[-1] == 225 and 0 < curve.extrapolate(900).mean < curve.errors[:, -1].mean()
    for asked in ({"bounds": ["vapnik_additive"]}, {"vc_dim": 9}):
        with pytest.raises(ValueError, match="only of two classes"):
            curve.gaps(**asked)


@pytest.mark.parametrize(
    "learner", [vcfast.SVM(), vcfast.SVM(C=1), vcfast.Perceptron(), vcfast.Gibbs()]
)
def test_the_other_learners_refuse(learner, data, ran):
    with pytest.raises(ValueError, match="takes two classes, and there are 4"):
        sweep(Table(*data), learner, [9])
    assert not ran


def test_a_subclass_that_gives_one_halfspace_for_many_classes_is_stopped(data):
    class Halved(LeastSquares):
        def fit(self, train, sizes, streams):
            fits = vcfast.learners.linear.blank_fits(train, sizes)
            fits.voters[:] = 1
            return fits

    with pytest.raises(ValueError, match="for each of the 4 classes"):
        sweep(Table(*data), Halved(), [9])


def test_amounts_are_no_classes_unless_the_user_says_so(rng):
    X, progression = load_diabetes(return_X_y=True)
    for y in (progression, progression.astype(int), X[:, 2], rng.integers(2, 11, len(X)) / 2):
        with pytest.raises(ValueError, match="does not do regression"):
            Table(X, y)
    assert Table(X, pd.Series(y, dtype="category")).n_classes == 9
    assert Table(X, y, positive=[4.5, 5]).n_classes == Table(X, X[:, 1]).n_classes == 2
    with pytest.raises(ValueError, match="most rows have one of their own"):
        Table(X, [f"patient {i}" for i in range(len(X))])


@pytest.mark.slow
@pytest.mark.parametrize("learner", [LeastSquares(), RidgeClassifier()])
def test_the_vc_dimension_is_estimated_from_the_inputs_alone(learner, data):
    X, y = data
    many, two = (
        vcfast.estimate_vc_dim(Table(X, labels), learner, trials=4, n_jobs=1).value
        for labels in (y, y == "ant")
    )
    assert many == two
