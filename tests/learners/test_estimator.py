"""scikit-learn's classifiers as learners, and the kernels as scikit-learn's estimators."""

import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import vcfast
from vcfast import Table, UnitSquare, sweep
from vcfast import sklearn as ours


def test_errors_equal_a_plain_loops_on_the_raw_inputs(vowels):
    model = make_pipeline(StandardScaler(), LogisticRegression())
    curve = sweep(Table(*vowels), model, [12, 60], 3, n_jobs=1)
    assert not hasattr(model[1], "coef_")
    for trial, s in np.ndindex(3, 2):
        fit = curve.replay(trial, curve.sizes[s])
        assert fit.X.min() > 50
        wrong = model.fit(fit.X, fit.y).predict(fit.X_test) != fit.y_test
        assert curve.errors[trial, s] == wrong.mean()


@pytest.mark.slow
def test_nested_estimators_are_seeded_by_the_trial_on_any_worker(vowels):
    bagging = BaggingClassifier(DecisionTreeClassifier(max_features=1), 3)
    model, table = make_pipeline(GaussianRandomProjection(2), bagging), Table(*vowels)
    here, away = (sweep(table, model, [20, 40], trials, n_jobs=n) for trials, n in [(4, 1), (7, 2)])
    assert_array_equal(here.errors, away.errors[:4])
    fit = away.replay(6, 40)
    assert np.mean(fit.predict(fit.X_test) != fit.y_test) == away.errors[6, 1]


@pytest.mark.slow
def test_an_estimator_that_holds_the_gil_runs_in_other_processes(vowels):
    class Where(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            raise RuntimeError(f"process {os.getpid()}.")

        def predict(self, X): ...

    with pytest.raises(ValueError, match="RuntimeError: process") as caught:
        sweep(Table(*vowels), Where(), [30], 2, n_jobs=2)
    assert f"process {os.getpid()}." not in str(caught.value)


def test_a_sample_with_one_class_predicts_that_class():
    with pytest.warns(UserWarning, match="failed on a sample with one class"):
        curve = sweep(UnitSquare(target=[-0.25, 1, 0]), LogisticRegression(), [1], 12, n_jobs=1)
    labels = np.array([curve.replay(trial, 1).y[0] for trial in range(12)])
    assert_array_equal(curve.errors[:, 0], np.where(labels, 0.25, 0.75))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KNeighborsClassifier(15), "KNeighborsClassifier failed in trial 0 at size n = 10"),
        (LogisticRegression(C=-1), "LogisticRegression failed in trial 0 at size n = 10"),
        (LinearRegression(), "not the regressor"),
    ],
)
def test_a_failing_estimator_stops_the_run(vowels, model, message):
    with pytest.raises(ValueError, match=message):
        sweep(Table(*vowels), model, [10, 20], 3, n_jobs=1)


def test_fits_that_do_not_converge_are_counted(vowels):
    with pytest.warns(UserWarning, match="3 of 3 LogisticRegression fits"):
        sweep(Table(*vowels), LogisticRegression(max_iter=2), [99], 3, n_jobs=1)


@pytest.mark.parametrize(
    ("model", "vc_dim"),
    [
        (LogisticRegression(), 5),
        (LogisticRegression(fit_intercept=False), 4),
        (SVC(kernel="linear"), 5),
        (make_pipeline(MinMaxScaler(), LinearDiscriminantAnalysis()), 5),
        (make_pipeline(PolynomialFeatures(2), StandardScaler(), LinearSVC()), 15),
        (make_pipeline(PolynomialFeatures(2, interaction_only=True), LinearSVC()), 11),
        (make_pipeline(ours.PolynomialFeatures(3), ours.LeastSquaresClassifier()), 35),
        (SVC(), None),
        (make_pipeline(GaussianRandomProjection(2), LogisticRegression()), None),
    ],
)
def test_the_vc_dimension_is_inferred_for_linear_models_only(vowels, model, vc_dim):
    curve = sweep(Table(*vowels, scale="standard"), model, [40], 1, n_jobs=1)
    assert curve.vc_dim == vc_dim
    assert curve.gaps().empty == (vc_dim is None)
    assert not curve.gaps(vc_dim=9).empty


@pytest.mark.parametrize("problem", [vcfast.UnitCube(3, noise=0.1), vcfast.Gaussian(3, noise=0.1)])
def test_a_linear_models_error_is_exact(problem, rng):
    model = make_pipeline(StandardScaler(), SGDClassifier())
    curve = sweep(problem, model, [30], 2, n_jobs=1)
    fit = curve.replay(1, 30)
    X = (rng.random if isinstance(problem, vcfast.UnitCube) else rng.standard_normal)((10**6, 3))
    y = (fit.target[0] + X @ fit.target[1:] >= 0) ^ (rng.random(10**6) < 0.1)
    assert curve.exact
    assert curve.errors[1, 0] == pytest.approx(np.mean(fit.predict(X) != y), abs=0.002)
    assert not sweep(problem, DecisionTreeClassifier(), [30], 1, n_jobs=1).exact


def test_a_pipeline_can_select_columns_by_name(vowels):
    X, y = pd.DataFrame(vowels[0], columns=["f0", "f1", "f2", "f3"]), vowels[1]
    by_name = make_pipeline(make_column_transformer(("passthrough", ["f2"])), SVC())
    assert_array_equal(
        sweep(Table(X, y), by_name, [30], 3, n_jobs=1).errors,
        sweep(Table(X[["f2"]], y), SVC(), [30], 3, n_jobs=1).errors,
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ours.__all__)
def test_check_estimator(name):
    model = getattr(ours, name)()
    if name == "PerceptronClassifier":
        model.max_updates = 10_000
    failed = [r for r in check_estimator(model, on_fail=None) if r["status"] == "failed"]
    if name == "HardMarginSVC":  # it refuses the checks' inseparable data, and nothing else
        failed = [r for r in failed if "not separable" not in repr(_causes(r["exception"]))]
    assert not failed


def _causes(error):
    return [] if error is None else [error, *_causes(error.__cause__ or error.__context__)]


def test_the_adapters_work_in_a_grid_search(vowels):
    X, y = vowels[0], np.where(vowels[1], "front", "back")
    pipeline = make_pipeline(StandardScaler(), ours.PolynomialFeatures(), ours.HardMarginSVC())
    radial = ours.InverseMultiquadricFeatures(40, random_state=0)
    grid = {
        "polynomialfeatures": [ours.PolynomialFeatures(3), radial],
        "hardmarginsvc": [
            ours.HardMarginSVC(),
            ours.LeastSquaresClassifier(),
            ours.PerceptronClassifier(),
        ],
    }
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.95
    fitted = ours.LeastSquaresClassifier(ridge=2).fit(X, y)
    weights = vcfast.train_least_squares(X, vowels[1], ridge=2).weights
    assert_allclose([*fitted.intercept_, *fitted.coef_[0]], weights)
