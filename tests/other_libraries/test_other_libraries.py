"""Other libraries' estimators follow the one rule too. These need the group `estimators`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from by_hand import assert_follows_the_rule, patients
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from skrub import StringEncoder, TableVectorizer, tabular_pipeline
from xgboost import XGBClassifier

import vcfast

X, y = patients()
CODES = (y == "well").astype(int)
TYPED = X[["age", "dose", "smoker", "ward"]].assign(site=X["site"].astype("category"))
NUMBERS = X[["age", "dose"]].fillna(0)
SPARSE = sparse.csr_array(NUMBERS.to_numpy())
BOOSTER = {"n_estimators": 8, "subsample": 0.7, "random_state": 3}
LIGHT = {**BOOSTER, "subsample_freq": 1, "min_child_samples": 5, "verbose": -1}
TREE = DecisionTreeClassifier(random_state=0)

CASES = {
    "xgboost, categories": (XGBClassifier(enable_categorical=True, **BOOSTER), TYPED, CODES),
    "xgboost, sparse": (XGBClassifier(scale_pos_weight=4, **BOOSTER), SPARSE, CODES),
    "lightgbm, categories": (LGBMClassifier(class_weight={"ill": 5}, **LIGHT), TYPED, y),
    "lightgbm, sparse": (LGBMClassifier(**LIGHT), SPARSE, y),
    "smote": (make_pipeline(SMOTE(random_state=0), LogisticRegression()), NUMBERS, y),
    "a sampler by label": (
        make_pipeline(RandomUnderSampler(sampling_strategy={"ill": 7}, random_state=1), TREE),
        NUMBERS,
        y,
    ),
    "balanced forest": (BalancedRandomForestClassifier(5, random_state=0), NUMBERS, y),
    "skrub": (
        make_pipeline(TableVectorizer(high_cardinality=StringEncoder(4, random_state=0)), TREE),
        X,
        y,
    ),
    "skrub's own pipeline": (tabular_pipeline(LogisticRegression()), X.drop(columns="note"), y),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_trial_equals_a_clone_fitted_by_hand(name, n_jobs):
    model, inputs, labels = CASES[name]
    assert_follows_the_rule(model, inputs, labels, n_jobs=n_jobs, positive=labels.iloc[0])


@pytest.mark.parametrize("labels", [y, CODES + 1, 2 * CODES - 1], ids=["text", "1/2", "-1/+1"])
def test_xgboost_gets_codes_for_labels_that_it_refuses_and_keeps_its_categories(labels):
    model = XGBClassifier(enable_categorical=True, **BOOSTER)
    assert_follows_the_rule(model, TYPED, labels, hand=(TYPED, CODES), n_jobs=2)


@pytest.mark.parametrize(
    ("model", "option"),
    [
        (LGBMClassifier(**LIGHT), "n_jobs"),
        (LGBMClassifier(num_threads=8, **LIGHT), "num_threads"),
        (XGBClassifier(n_jobs=-1, **BOOSTER), "n_jobs"),
        (GridSearchCV(LGBMClassifier(**LIGHT), {"n_jobs": [-1]}, cv=2), "n_jobs"),
    ],
)
def test_a_booster_keeps_to_one_core(model, option):
    fitted = vcfast.sweep(vcfast.Table(NUMBERS, y), model, [60], 1, n_jobs=1).replay(0, 60).model
    assert getattr(fitted, "best_estimator_", fitted).get_params()[option] == 1
    assert model.get_params().get(option) != 1


def test_a_default_vectorizer_repeats_on_any_worker():
    model = make_pipeline(TableVectorizer(), DecisionTreeClassifier())
    one, two = (vcfast.sweep(vcfast.Table(X, y), model, [90], 3, n_jobs=n) for n in (1, 2))
    assert_array_equal(one.errors, two.errors)


def test_a_polars_frame_is_taken_as_a_pandas_one_is():
    frame = TYPED.assign(ward=TYPED["ward"].astype(str).astype("category"))
    other = pl.DataFrame({name: column.tolist() for name, column in frame.items()})
    other = other.with_columns(pl.col("ward").cast(pl.Categorical))
    for names in (list(frame), ["age", "ward"]):
        one, two = (vcfast.Table(t[names], y, impute="median").matrix for t in (frame, other))
        assert_array_equal(one, two)
    by_name = make_column_transformer((OneHotEncoder(), ["ward"]), ("passthrough", ["age"]))
    assert_follows_the_rule(make_pipeline(by_name, TREE), other, y.to_numpy())
    with pytest.raises(ValueError, match="X must be 2-D"):
        vcfast.Table(other.lazy(), y)


def test_a_parquet_file_keeps_its_types_and_its_named_index(tmp_path):
    frame = pd.DataFrame(
        {
            "age": pd.array([20, None, 31], dtype="Int64"),
            "ward": pd.Categorical([7, 3, 7]),
            "smokes": [True, False, True],
            "y": ["ill", "well", "ill"],
        }
    )
    frame.set_index("age").to_parquet(path := tmp_path / "t.parquet")
    table = vcfast.read_table(path, "y")
    assert table.X.fillna({"age": -1}).to_dict("list") == {
        "age": [20, -1, 31], "ward": ["7", "3", "7"], "smokes": [1, 0, 1],
    }  # fmt: skip
    assert_array_equal(table.y, frame["y"])


@pytest.mark.parametrize("names", [np.arange(4), np.array(["a", "b", "c", "d"])])
def test_xgboost_takes_samples_that_lack_some_of_many_classes(names):
    rng = np.random.default_rng(0)
    y = rng.choice(4, 300, p=[0.45, 0.03, 0.07, 0.45])
    X = rng.normal(size=(300, 2)) + y[:, None]
    model = XGBClassifier(n_estimators=5)
    with pytest.warns(UserWarning, match="lacks a class"):
        table = vcfast.Table(X, names[y], sampling="stratified")
        curve = vcfast.sweep(table, model, [12, 200], 3, metrics=["brier"], n_jobs=1)
    for s, n in enumerate(curve.sizes):
        fit = curve.replay(2, n)
        present, codes = np.unique(y[fit.rows], return_inverse=True)
        chances = np.zeros((len(fit.test_rows), 4))
        chances[:, present] = model.fit(X[fit.rows], codes).predict_proba(X[fit.test_rows])
        assert curve.errors[2, s] == np.mean(chances.argmax(axis=1) != fit.y_test)
        brier = np.mean(np.sum((chances - np.eye(4)[fit.y_test]) ** 2, axis=1))
        assert curve.values("brier")[2, s] == pytest.approx(brier)
