"""A trial's error is that of a clone, fitted by hand on the same rows of the user's X and y."""

import pickle
import sys
import tracemalloc
import warnings
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from by_hand import assert_follows_the_rule, patients
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info

import vcfast
from vcfast import Metric, Table, UnitSquare, sweep
from vcfast import sklearn as ours
from vcfast.sweeps import Sweep, SweepOptions

X, y = patients()
NUMBERS = X[["age", "dose", "smoker"]].fillna(0)
ARRAY, CODES = NUMBERS.to_numpy(float), (y == "well").to_numpy(int)
TREE, HOT = DecisionTreeClassifier(random_state=0), OneHotEncoder(handle_unknown="ignore")
SCALED = make_pipeline(StandardScaler(copy=False), LogisticRegression())
WEIGHTED = LogisticRegression(class_weight={1: 10})


def step(function):
    return make_pipeline(FunctionTransformer(function), TREE)


def columns(*parts):
    return make_pipeline(make_column_transformer(*parts), TREE)


EVERY_COLUMN = columns(
    (HOT, ["site", "ward"]),
    (SimpleImputer(add_indicator=True), ["dose"]),
    (TfidfVectorizer(), "note"),
    (FunctionTransformer(lambda X: X.apply(lambda column: column.dt.dayofweek)), ["seen"]),
    ("passthrough", ["age", "smoker"]),
)
CASES = {
    "every kind of column": (EVERY_COLUMN, X, y),
    "integers by dtype": (columns((HOT, make_column_selector(dtype_include="int64"))), NUMBERS, y),
    "names": (step(lambda X: X[["dose"]]), NUMBERS, y),
    "boosting": (HistGradientBoostingClassifier(max_iter=4), X[["dose", "ward"]], y),
    "NaN in an array": (make_pipeline(SimpleImputer(), TREE), X[["dose"]].to_numpy(), CODES),
    "nullable types": (make_pipeline(SimpleImputer(), TREE), X[["dose"]].convert_dtypes(), y),
    "objects": (make_pipeline(HOT, TREE), X[["site", "ward"]].to_numpy(), y.tolist()),
    "float32": (SCALED, ARRAY.astype(np.float32), y.astype("category")),
    "a step that works in place": (SCALED, ARRAY, CODES.astype(bool)),
    "lists": (GaussianNB(), ARRAY.tolist(), CODES.astype(float)),
    "dicts": (make_pipeline(DictVectorizer(), TREE), X[["site", "age"]].to_dict("records"), y),
    "images": (step(lambda X: X.sum(axis=2)), np.dstack([ARRAY, ARRAY]), y),
    "a sparse matrix": (RidgeClassifier(), sparse.csc_matrix(ARRAY), y),
    "a sparse array": (TREE, sparse.csr_array(ARRAY), y),
    "a column of text": (make_pipeline(TfidfVectorizer(), MultinomialNB()), X["note"], y),
    "a list of text": (make_pipeline(TfidfVectorizer(), MultinomialNB()), X["note"].tolist(), y),
    "weights for 1 and 2": (WEIGHTED, ARRAY, CODES + 1),
    "weights for 0 and 1": (WEIGHTED, ARRAY, CODES),
    "weights for text": (SVC(class_weight={"ill": 3}), NUMBERS, y),
    "a search": (
        GridSearchCV(EVERY_COLUMN, {"decisiontreeclassifier__max_depth": [1, 3]}, cv=2),
        X,
        y,
    ),
    "a random search": (
        RandomizedSearchCV(SVC(), {"C": stats.loguniform(0.1, 1e4)}, n_iter=2, random_state=1),
        NUMBERS,
        y,
    ),
    "calibration": (CalibratedClassifierCV(RidgeClassifier(), cv=3), NUMBERS, y),
    "a bag": (BaggingClassifier(n_estimators=3, random_state=5, n_jobs=2), NUMBERS, y),
    "a generator": (RandomForestClassifier(3, random_state=np.random.RandomState(1)), ARRAY, y),
    "neighbours found within": (
        make_pipeline(KNeighborsTransformer(), KNeighborsClassifier(3, metric="precomputed")),
        ARRAY,
        y,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("positive", [0, 1])
def test_a_trial_equals_a_clone_fitted_by_hand(name, positive):
    model, inputs, labels = CASES[name]
    assert_follows_the_rule(model, inputs, labels, positive=np.unique(labels)[positive])


@pytest.mark.slow
@pytest.mark.parametrize("sampling", ["shuffle", "groups"])
def test_the_rule_holds_with_groups_and_in_other_processes(sampling):
    groups = X["age"] // 4
    assert_follows_the_rule(
        EVERY_COLUMN, X, y, (30, 90), groups=groups, sampling=sampling, n_jobs=2
    )


def test_a_category_of_integers_is_found_by_its_dtype():
    model = make_pipeline(
        make_column_transformer(
            (HOT, make_column_selector(dtype_include="category")), remainder="passthrough"
        ),
        LogisticRegression(C=100),
    )
    curve = assert_follows_the_rule(model, X[["ward", "smoker"]], X["ward"] == 5)
    assert not curve.errors.any()


def test_a_clone_of_the_replayed_model_has_the_trials_seeds():
    curve = sweep(Table(ARRAY, CODES), RandomForestClassifier(2), [60], 4, n_jobs=1)
    fits = [curve.replay(trial, 60) for trial in range(4)]
    assert len({fit.model.random_state for fit in fits}) == 4
    for fit, error in zip(fits, curve.errors[:, 0], strict=True):
        assert (
            np.mean(clone(fit.model).fit(fit.X, fit.y).predict(fit.X_test) != fit.y_test) == error
        )


def test_a_later_edit_of_the_users_table_changes_nothing():
    inputs, labels = NUMBERS.copy(), y.copy()
    table, expected = Table(inputs, labels), sweep(Table(NUMBERS, y), TREE, [50], 2, n_jobs=1)
    inputs.iloc[:, 1], labels.iloc[:80] = 0.0, "ill"
    assert_array_equal(sweep(table, TREE, [50], 2, n_jobs=1).errors, expected.errors)


@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize("model", [SCALED, GaussianNB()])
def test_scores_and_probabilities_are_those_of_the_positive_class(model, positive):
    metrics = [
        Metric("auc", roc_auc_score, needs="scores", higher_is_better=True),
        Metric("brier", brier_score_loss, needs="probabilities", higher_is_better=False),
    ]
    curve = sweep(Table(ARRAY, y, positive=positive), model, [40, 90], 1, metrics=metrics, n_jobs=1)
    fit = curve.replay(0, 90)
    fitted = clone(model).fit(ARRAY[fit.rows], y.iloc[fit.rows])
    chances = fitted.predict_proba(ARRAY[fit.test_rows])[:, int(positive == "well")]
    truth = y.iloc[fit.test_rows] == positive
    assert curve.values("auc")[0, 1] == pytest.approx(roc_auc_score(truth, chances))
    assert curve.values("brier")[0, 1] == pytest.approx(brier_score_loss(truth, chances))


@pytest.mark.parametrize("inputs", [ARRAY, NUMBERS, sparse.csr_array(ARRAY)])
def test_replayed_weights_point_to_the_positive_class(inputs):
    fit = sweep(Table(inputs, y, positive="ill"), RidgeClassifier(), [90], 1, n_jobs=1).replay(
        0, 90
    )
    assert_allclose(fit.weights, -np.append(fit.model.intercept_, fit.model.coef_), atol=1e-9)


def test_a_wide_sparse_table_is_never_dense(rng):
    rows = 2000
    cells = np.ones(5 * rows), (np.repeat(range(rows), 5), rng.integers(0, 10**6, 5 * rows))
    wide, labels = sparse.coo_array(cells, shape=(rows, 10**6)), rng.integers(0, 2, rows)
    tracemalloc.start()
    curve = sweep(Table(wide, labels), MultinomialNB(), [1500], 1, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(curve.replay(0, 1500).X) and peak < 2**28
    for option in ({"scale": "standard"}, {"impute": "median"}):
        with pytest.raises(ValueError, match="would make the sparse X dense"):
            sweep(Table(wide, labels, **option), MultinomialNB(), [9])


@pytest.mark.parametrize("learner", [TREE, vcfast.LeastSquares()])
def test_a_job_holds_the_table_once(rng, learner):
    frame = pd.DataFrame(rng.random((5000, 40)))
    job = Sweep(Table(frame, frame[0] > 0.5), learner, SweepOptions(sizes=[9])).job
    assert len(pickle.dumps(job)) < 1.2 * frame.to_numpy().nbytes


class OfTheRelease(ClassifierMixin, BaseEstimator):
    """It needs an array of floats, and the labels 0 and 1."""

    def fit(self, X, y):
        self.means_ = np.array([X[y == k, 1].sum() / (1 + np.sum(y == k)) for k in (0, 1)])
        return self

    def predict(self, X):
        return np.abs(X[:, 1:2] - self.means_).argmin(axis=1)


@pytest.mark.parametrize("inputs", [NUMBERS, ARRAY.tolist(), ARRAY.astype(str)])
@pytest.mark.parametrize("labels", [y, CODES + 1, CODES])
def test_an_estimator_that_needs_floats_and_codes_gets_them(inputs, labels):
    with warnings.catch_warnings(action="error"):
        sweep(Table(inputs, labels), OfTheRelease(), [30], 1, n_jobs=1)
    curve = assert_follows_the_rule(OfTheRelease(), inputs, labels, hand=(ARRAY, CODES))
    assert_array_equal(
        curve.errors, sweep(Table(ARRAY, CODES), OfTheRelease(), [50, 110], 2).errors
    )


@pytest.mark.slow
def test_floats_do_not_cost_the_labels_nor_codes_the_frame():
    by_place = make_pipeline(FunctionTransformer(lambda X: X[:, :2]), WEIGHTED)
    assert_follows_the_rule(by_place, NUMBERS, CODES + 1, hand=(ARRAY, CODES + 1))
    by_code = clone(EVERY_COLUMN).set_params(decisiontreeclassifier__class_weight={0: 1, 1: 9})
    assert_follows_the_rule(by_code, X, y, hand=(X, CODES))


def test_a_failure_on_new_rows_is_not_evaded_by_another_form():
    model = columns((OneHotEncoder(), make_column_selector(dtype_include="int64")), (HOT, [2]))
    with pytest.raises(ValueError, match="unknown categories"):
        sweep(Table(NUMBERS, y), model, [20], 2, n_jobs=1)


def test_a_frame_of_floats_in_place_of_the_users_types_is_announced():
    model = columns(("passthrough", make_column_selector(dtype_include="float64")))
    with pytest.warns(UserWarning, match="got them all as floats"):
        sweep(Table(X[["age"]], y), model, [20], 2, n_jobs=1)


def test_codes_that_change_what_a_label_in_a_parameter_means_are_announced():
    model = RidgeClassifier(class_weight={0: 1, 1: 10})
    with pytest.warns(UserWarning, match="got 0 for 1 and 1 for 2"):
        sweep(Table(ARRAY, CODES + 1), model, [20], 2, n_jobs=1)


def test_a_failure_says_how_the_examples_differ_from_the_users():
    table = Table(X[["dose", "site"]], X["ward"], positive=5, impute="median")
    with pytest.raises(ValueError, match=r"(?s)prepared numbers.*1 for the positive class"):
        sweep(table, columns((HOT, ["site"])), [20], 1, n_jobs=1)


def test_prepared_numbers_keep_their_names_and_the_users_labels():
    z = (NUMBERS - NUMBERS.mean()) / NUMBERS.astype(float).std(ddof=0)
    by_name = make_pipeline(make_column_transformer(("passthrough", ["dose"])), WEIGHTED)
    assert_follows_the_rule(by_name, NUMBERS, CODES + 1, hand=(z, CODES + 1), scale="standard")


def test_several_labels_in_a_class_become_codes():
    hand = NUMBERS, X["site"].isin(["north", "west"]).astype(int)
    assert_follows_the_rule(WEIGHTED, NUMBERS, X["site"], hand=hand, positive=["north", "west"])


def test_a_vc_estimate_takes_the_users_rows_and_labels():
    model = make_pipeline(HOT, RidgeClassifier(class_weight={"ill": 1, "well": 1}))
    assert vcfast.estimate_vc_dim(Table(X[["site"]], y), model, trials=4, n_jobs=1).value < 9


def test_a_sample_with_one_class_reaches_the_estimator():
    model = DummyClassifier(strategy="constant", constant=0)
    with pytest.warns(UserWarning, match=r"one class.*constant target.*times") as caught:
        curve = sweep(UnitSquare(target=[0.5, -1, 1]), model, [2], 40, n_jobs=1)
    # scikit-learn refuses a constant that the sample lacks.
    refused = np.array([curve.replay(trial, 2).y.all() for trial in range(40)])
    assert f"[{refused.sum()} times" in str(caught[0].message)
    assert_allclose(curve.errors[:, 0], np.where(refused, 0.125, 0.875), atol=0.02)

    class Never(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.zeros(len(X), int)

    curve = sweep(UnitSquare(target=[0.5, -1, 1]), Never(), [2], 9, n_jobs=1)
    assert_allclose(curve.errors, 0.875, atol=0.02)


def test_a_linear_model_that_accepts_one_class_has_its_exact_error():
    curve = sweep(UnitSquare(target=[-0.25, 1, 0]), RidgeClassifier(), [1], 12, n_jobs=1)
    labels = np.array([curve.replay(trial, 1).y[0] for trial in range(12)])
    assert_array_equal(curve.errors[:, 0], np.where(labels, 0.25, 0.75))


class Cautious(LogisticRegression):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.9).astype(int)


class Bent(LogisticRegression):
    def decision_function(self, X):
        return super().decision_function(X**3)


@pytest.mark.parametrize("model", [Cautious(), Bent(), make_pipeline(StandardScaler(), Cautious())])
def test_a_subclass_is_measured_by_its_own_methods(model):
    curve = sweep(UnitSquare(), model, [50], 1, n_jobs=1)
    fit = curve.replay(0, 50)
    assert (curve.exact, curve.vc_dim) == (False, None)
    said = clone(model).fit(fit.X, fit.y).predict(fit.X_test)
    assert curve.errors[0, 0] == np.mean(said != fit.y_test)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: GridSearchCV(model, {"C": [1, 2]}, cv=2, n_jobs=2),
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: BaggingClassifier(model, 2),
    ],
)
def test_a_fit_that_stops_short_is_counted_at_any_depth(wrap):
    with warnings.catch_warnings(action="ignore"):
        short, whole = (
            sweep(Table(ARRAY, y), wrap(LogisticRegression(max_iter=cap)), [99], 2, n_jobs=1)
            for cap in (2, 999)
        )
    assert short.unfinished.all() and not whole.unfinished.any()


class Talkative(GaussianNB):
    def fit(self, X, y):
        for _ in range(3):
            warnings.warn("old habit", FutureWarning, stacklevel=1)
        warnings.warn(f"only {len(X)} rows", stacklevel=1)
        return super().fit(X, y)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_warning_comes_once_with_its_count_and_obeys_the_users_filters(n_jobs, capfd):
    def said():
        sweep(Table(NUMBERS, y), Talkative(), [20, 30], 5, n_jobs=n_jobs)
        return sorted((w.category.__name__, str(w.message)) for w in caught)

    with warnings.catch_warnings(record=True, action="always") as caught:
        assert said() == [
            ("FutureWarning", "old habit [30 times in this sweep]"),
            ("UserWarning", "only 20 rows [5 times in this sweep]"),
            ("UserWarning", "only 30 rows [5 times in this sweep]"),
        ]
        caught.clear()
        warnings.filterwarnings("ignore", module=__name__)
        assert said() == []
    assert "Warning" not in capfd.readouterr().err


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_scikit_learns_settings_are_in_force(n_jobs):
    model = make_pipeline(StandardScaler(), FunctionTransformer(lambda X: X[["dose"]]), TREE)
    with sklearn.config_context(transform_output="pandas"):
        assert_follows_the_rule(model, NUMBERS, y, n_jobs=n_jobs)


def test_a_fit_has_one_core():
    class Greedy(GaussianNB):
        def fit(self, X, y):
            assert joblib.effective_n_jobs(-1) == 1
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
            return super().fit(X, y)

    for n_jobs in (1, 2):
        assert sweep(Table(ARRAY, CODES), Greedy(), [30], 2, n_jobs=n_jobs).errors.max() < 1


class Unseeded(ClassifierMixin, BaseEstimator):
    def __init__(self, random_state=0):
        self.random_state = random_state

    def fit(self, X, y):
        luck = np.random.default_rng(self.random_state).random(3) > 0.5
        self.forest_ = RandomForestClassifier(1).fit(X * luck, y)
        self.luck_ = luck
        return self

    def predict(self, X):
        return self.forest_.predict(X * self.luck_)


@pytest.mark.parametrize("choices", [[None], (None, 1)])
def test_seeds_in_a_grid_and_in_numpy_repeat_and_leave_the_users_generator_alone(choices):
    model = GridSearchCV(Unseeded(), {"random_state": choices}, cv=2)
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    one, two = (sweep(Table(ARRAY, CODES), model, [40], 6, n_jobs=n).errors for n in (1, 2))
    assert_array_equal(one, two)
    assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVC(kernel="precomputed"), "SVC's kernel='precomputed'"),
        (BaggingClassifier(KNeighborsClassifier(metric="precomputed")), "metric='precomputed'"),
        (make_pipeline(CalibratedClassifierCV(SVC(kernel="precomputed"))), "precomputed"),
        (GridSearchCV(SVC(), {"kernel": ["rbf", "precomputed"]}), "kernel='precomputed'"),
        (GridSearchCV(SVC(), {}, cv=GroupKFold(2)), "cv=GroupKFold"),
        (GridSearchCV(SVC(), {}, cv=(split for split in ())), "cannot be cloned"),
        (make_pipeline(StandardScaler(), KMeans(2)), "not the clusterer"),
    ],
)
def test_what_cannot_be_measured_is_refused_by_name_before_any_fit(model, message, ran):
    with pytest.raises(ValueError, match=message):
        sweep(Table(ARRAY @ ARRAY.T, y), model, [20], n_jobs=1)
    assert not ran


def test_a_frozen_estimator_is_warned_of():
    frozen = FrozenEstimator(clone(TREE).fit(ARRAY, y))
    for model in (frozen, make_pipeline("passthrough", frozen)):
        with pytest.warns(UserWarning, match="FrozenEstimator around DecisionTreeClassifier"):
            sweep(Table(ARRAY, y), model, [20], 1, n_jobs=1)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_exit_is_an_error(n_jobs):
    with pytest.raises(ValueError, match="failed in trial 0 at size n = 1: SystemExit"):
        sweep(Table(ARRAY, y), step(lambda X: sys.exit(0)), [1, 20], 2, n_jobs=n_jobs)
    leaving = Metric("leaving", lambda *_: sys.exit(0), needs="labels", higher_is_better=True)
    with pytest.raises(ValueError, match=r"called sys\.exit\(0\)"):
        sweep(Table(ARRAY, y), TREE, [20], 2, metrics=leaving, n_jobs=n_jobs)


def test_a_failure_names_the_next_size_that_works():
    with pytest.raises(ValueError, match=r"(?s)size n = 10.*it works at n = 20"):
        sweep(Table(NUMBERS, y), KNeighborsClassifier(15), [10, 12, 20, 40], 3, n_jobs=2)


@pytest.mark.parametrize("name", ours.__all__)
def test_an_adapter_whose_fit_fails_is_as_it_was(name):
    inputs, labels = pd.DataFrame({"a": [0.0, 1, 2, 3], "b": 1.0}), ["n", "n", "p", "p"]
    model = getattr(ours, name)()
    use = getattr(model, "predict", None) or model.transform
    failures = [(pd.DataFrame({"c": [np.nan] * 4}), labels)]
    if hasattr(model, "predict"):
        failures += [(inputs, list("abca")), (inputs[["a"]] * 1e200, list("xxyy"))]

    def fail():
        for failure in failures:
            with pytest.raises(ValueError):
                model.fit(*failure)

    fail()
    with pytest.raises(sklearn.exceptions.NotFittedError):
        use(inputs)
    model.fit(inputs, labels)
    expected = use(inputs)
    fail()
    assert_array_equal(use(inputs), expected)


def test_a_subclass_of_table_that_changes_its_matrix_is_obeyed():
    class Blurred(Table):
        def __init__(self, X, y):
            super().__init__(X, y)
            self.matrix = self.matrix // 30

    class Blurring(Table):
        def draw(self, streams, n, with_test):
            sample = super().draw(streams, n, with_test)
            train, test = (
                e and replace(e, matrix=e.matrix // 30) for e in (sample.train, sample.test)
            )
            return replace(sample, train=train, test=test)

    tables = Table(ARRAY // 30, y), Blurred(NUMBERS, y), Blurring(NUMBERS, y)
    expected, *others = (sweep(table, TREE, [90], 3, n_jobs=1).errors for table in tables)
    assert_array_equal(others, [expected] * 2)
