"""The metrics' kernels, against scikit-learn."""

import hard_tables
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special
from sklearn import metrics
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import vcfast
from vcfast import Table, sweep
from vcfast.metrics import CATALOGUE
from vcfast.metrics.scoring import Kernel

SLOPE_OF_LOG_ODDS = Kernel("calibration_slope", reads="scores")


def slope(y, z):
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13)
    return model.fit(z[:, None], y).coef_.item()


@given(st.integers(0, 10**6), st.integers(2, 3000), st.sampled_from([1, 2, 9, 10**6]))
def test_each_equals_scikit_learns_with_any_ties(seed, rows, levels):
    rng = np.random.default_rng(seed)
    p = np.round(rng.random(rows) ** rng.integers(1, 9) * levels) / levels
    y = np.r_[0, 1, rng.random(rows - 2) < 0.02 + 0.9 * p[2:]]
    for name, said, expected in (
        ("auc", p, metrics.roc_auc_score(y, p)),
        ("auc", np.sort(p), metrics.roc_auc_score(y, np.sort(p))),
        ("log_loss", p, metrics.log_loss(y, p)),
        ("brier", p, metrics.brier_score_loss(y, p)),
        ("balanced_error", p > 0.5, 1 - metrics.balanced_accuracy_score(y, p > 0.5)),
    ):
        assert CATALOGUE[name].function(y, said) == pytest.approx(expected, abs=1e-12), name


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 10**6), st.integers(-6, 3))
def test_the_slope_is_that_of_a_logistic_fit(seed, power):
    rng = np.random.default_rng(seed)
    z = rng.normal(-1, 2, 150)
    y = rng.random(150) < special.expit(z * rng.uniform(-1, 1.5))
    ours = SLOPE_OF_LOG_ODDS(y, z * 10.0**power)
    assert ours * 10.0**power == pytest.approx(slope(y, z), abs=1e-8)


@pytest.mark.parametrize("z", [[0, 1, 2, 3], [3, 2, 1, 0], [0, 1, 1, 2], [1, 1, 1, 1]])
def test_no_slope_is_best_where_the_classes_do_not_overlap(z):
    assert np.isnan(SLOPE_OF_LOG_ODDS(np.array([0, 0, 1, 1]), np.array(z)))


@pytest.mark.filterwarnings("ignore:.*undefined")
@pytest.mark.parametrize("grouped", [False, True])
def test_a_sweep_keeps_the_ties_of_equal_rows(grouped, rng):
    X, y = hard_tables.one_hot(rng, 2)
    table = Table(X, y, groups=rng.integers(0, 30, len(y)) if grouped else None, test_size=150)
    curve = sweep(table, vcfast.Logistic(), range(30, 201, 4), 12, metrics=list(CATALOGUE))
    for t, s in ((0, 0), (11, 42), (5, 33)):
        fit = curve.replay(t, curve.sizes[s])
        z = fit.weights[0] + np.sum(fit.X_test * fit.weights[1:], axis=1)
        y, p = fit.y_test, special.expit(z)
        expected = {
            "balanced_error": 1 - metrics.balanced_accuracy_score(y, z >= 0),
            "auc": metrics.roc_auc_score(y, z),
            "log_loss": metrics.log_loss(y, p),
            "brier": metrics.brier_score_loss(y, p),
            "calibration_slope": slope(y, z),
        }
        assert_allclose([curve.values(m)[t, s] for m in expected], list(expected.values()), 1e-7)


def test_the_worst_slope_is_the_furthest_from_1(rng):
    table = Table(*hard_tables.noisy(rng, 2))
    for ridge in (0.01, 100):
        curve = sweep(table, vcfast.Logistic(ridge=ridge), [60], 9, metrics=["calibration_slope"])
        worst = max(curve.values("calibration_slope")[:, 0], key=lambda slope: abs(slope - 1))
        assert curve.summary(metric="calibration_slope")["worst"].item() == worst


def test_tiny_probabilities_still_rank(rng):
    X = rng.normal(size=(300, 1)) + (y := rng.integers(0, 2, (300, 1)))
    curve = sweep(Table(np.tile(X, 60), y[:, 0]), GaussianNB(), [99], 1, metrics=["auc"], n_jobs=1)
    fit = curve.replay(0, 99)
    chances = fit.model.predict_proba(fit.X_test)[:, 1]
    assert np.sum(chances < 1e-17) > 5
    assert curve.values("auc").item() == pytest.approx(metrics.roc_auc_score(fit.y_test, chances))


def test_a_test_set_with_one_class_has_no_auc_and_is_counted(rng):
    with pytest.warns(UserWarning, match="auc is undefined"):
        table = Table(*hard_tables.rare(rng, 2), test_size=20)
        curve = sweep(table, vcfast.Logistic(), [99], 30, metrics=["auc"])
    lacking = [not curve.replay(t, 99).y_test.any() for t in range(30)]
    assert np.isnan(curve.values("auc")[:, 0]).tolist() == lacking
    assert curve.summary(metric="auc")["undefined"].item() == sum(lacking)


@pytest.mark.parametrize("metric", ["log_loss", "brier", "calibration_slope"])
@pytest.mark.parametrize(
    "learner",
    [vcfast.SVM(C=1), vcfast.LeastSquares(), RidgeClassifier(), GridSearchCV(SVC(), {"C": [1]})],
)
def test_no_probabilities_no_fit(learner, metric, vowels, ran):
    with pytest.raises(ValueError, match=f"{metric} needs probabilities, and .* gives none"):
        sweep(Table(*vowels), learner, [50], metrics=[metric], n_jobs=1)
    assert not ran


@pytest.mark.filterwarnings("ignore:.*reached their cap")
@pytest.mark.parametrize(
    "model",
    [
        StackingClassifier([("bayes", GaussianNB())]),
        GridSearchCV(SGDClassifier(), {"loss": ["log_loss"]}),
    ],
)
def test_a_model_that_has_probabilities_only_once_fitted_is_not_refused(model, vowels):
    curve = sweep(Table(*vowels), model, [90], 1, metrics=["brier"], n_jobs=1)
    assert 0 <= curve.values("brier").item() < 1


@pytest.mark.parametrize("learner", [vcfast.SVM(C=1), vcfast.LeastSquares()])
def test_rounding_does_not_rank_the_categories_that_share_a_score(learner, rng):
    X, y = hard_tables.one_hot(rng, 2)
    table = Table(X, y * (rng.random(len(y)) < 0.35), sampling="stratified")
    curve = sweep(table, learner, [6, 12, 40, 150], 15, metrics=["auc"])
    for t, s in np.ndindex(curve.errors.shape):
        fit = curve.replay(t, curve.sizes[s])
        scores = np.round(fit.weights[0] + fit.X_test @ fit.weights[1:], 8)
        assert curve.values("auc")[t, s] == pytest.approx(metrics.roc_auc_score(fit.y_test, scores))


def test_the_slopes_function_takes_the_probabilities_that_it_needs(rng):
    p = rng.uniform(0.01, 0.99, 20_000)
    slope = vcfast.metrics.CATALOGUE["calibration_slope"].function(rng.random(len(p)) < p, p)
    assert slope == pytest.approx(1, abs=0.05)
