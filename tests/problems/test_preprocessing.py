"""A table with text, categories and gaps, as the numbers that a built-in learner gets."""

import numpy as np
import pandas as pd
import pytest
from by_hand import patients
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import vcfast
from vcfast import LeastSquares, Table, sweep

X, y = patients()
USABLE = X.drop(columns=["seen", "note"])


def by_pandas(frame):
    parts = []
    for _, column in frame.items():
        if column.dtype.kind == "O":
            present = column.astype("category").cat.remove_unused_categories()
            parts.append(pd.get_dummies(present, drop_first=True))
        else:
            parts.append(column.astype(float).fillna(column.astype(float).median()))
    parts += [column.isna() for _, column in frame.items() if column.isna().any()]
    return pd.concat(parts, axis=1).to_numpy(float)


@pytest.mark.slow
@given(st.data())
def test_the_numbers_are_pandas_medians_and_indicators(data):
    def column(values, dtype):
        cells = data.draw(st.lists(st.sampled_from([*values, None]), min_size=6, max_size=6))
        return pd.Series([*values[:2], *cells], dtype=dtype)

    frame = pd.DataFrame(
        {
            "amount": column([1.5, -2, 7], float),
            "count": column([1, 2, 9], "Int64"),
            "flag": column([True, False], "boolean"),
            "object": column(["b", "a", "1"], object),
            "text": column(["x", "X", ""], "string"),
            "code": column([3, 1, 2], pd.CategoricalDtype([9, 3, 2, 1])),
        }
    )
    assert_array_equal(Table(frame, [0, 1] * 4, impute="median").matrix, by_pandas(frame))


def test_a_sweep_equals_scikit_learn_on_those_numbers():
    curve = sweep(Table(USABLE, y, impute="median"), LeastSquares(ridge=2), [30, 100], 5)
    numbers = by_pandas(USABLE)
    numbers = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    assert curve.vc_dim == numbers.shape[1] + 1 == 9
    for trial, s in np.ndindex(5, 2):
        fit = curve.replay(trial, curve.sizes[s])
        model = RidgeClassifier(2).fit(numbers[fit.rows], y.iloc[fit.rows])
        wrong = model.predict(numbers[fit.test_rows]) != y.iloc[fit.test_rows]
        assert curve.errors[trial, s] == wrong.mean()


@pytest.mark.parametrize(
    "form", [lambda X: X.to_numpy(), lambda X: X.to_numpy().tolist(), lambda X: X.convert_dtypes()]
)
def test_other_containers_give_the_same_numbers(form):
    frame = USABLE.drop(columns="ward")
    assert_array_equal(Table(form(frame), y, impute="median").matrix, by_pandas(frame))


def test_a_sparse_table_gives_the_numbers_of_a_dense_one():
    frame = X[["age", "dose"]]
    table = Table(sparse.coo_matrix(frame.to_numpy()), y, impute="median")
    assert_array_equal(table.matrix, by_pandas(frame))


def test_one_refusal_names_every_column_and_the_option():
    frame = pd.concat([X] * 7).assign(id=[f"p{i}" for i in range(1120)], ratio=np.inf, lost=None)
    with pytest.raises(ValueError) as caught:
        sweep(Table(frame.drop(columns="note"), np.tile(y, 7)), LeastSquares(), [9])
    for words in [
        "dates, in column 'seen'",
        "1,000 categories in column 'id'",
        "infinity at row 0, column 'ratio'",
        "missing values in columns 'dose', 'lost'",
        "impute='median'",
    ]:
        assert words in str(caught.value)


@pytest.mark.parametrize("codes", [["042", "42"], ["3.1", "3.10"]])
def test_codes_that_would_become_one_number_are_refused(codes):
    frame, labels = pd.DataFrame({"code": codes * 80}), [0, 1] * 80
    with pytest.raises(ValueError, match=f"'code'.*'{codes[0]}' and '{codes[1]}'"):
        vcfast.sweep(vcfast.Table(frame, labels), vcfast.Logistic(), [40], 2)
    table = vcfast.Table(frame.astype("category"), labels)
    assert vcfast.sweep(table, vcfast.Logistic(), [40], 2).errors.max() == 0


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{i % 5:03}" for i in range(160)], "text that reads as numbers"),
        (X["note"].tolist(), "160 categories: it may be an identifier"),
    ],
)
def test_doubtful_text_is_warned_of(cells, message):
    with pytest.warns(UserWarning, match=f"column 'c' .*{message}"):
        sweep(Table(pd.DataFrame({"c": cells}), y), LeastSquares(ridge=1), [9], 1)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (X["note"], {}, "X must be 2-D"),
        (X["age"], {}, "X must be 2-D"),
        (3, {}, "X must be 2-D"),
        (X[[]], {}, "X is empty"),
        ([[1, 2]] * 159 + [[3]], {}, "rows differ in length"),
        ([np.ones((2, 2))] * 160, {}, "2-d"),
        (np.ones((160, 1), complex), {}, "neither real numbers nor categories"),
        (np.ma.masked_invalid(X[["dose"]].to_numpy()), {}, "masked values"),
        (X[["site"]].assign(site="one"), {}, "nothing to learn from"),
        (USABLE, {"impute": "mean"}, "impute must be one of 'median'"),
        (USABLE, {"sampling": "groups"}, "needs groups"),
        (USABLE, {"groups": X[["site", "dose"]]}, "groups has a missing"),
    ],
)
def test_bad_tables_are_refused_by_name(inputs, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(Table(inputs, y, **options), LeastSquares(), [9], 1)


def test_numbers_with_a_word_among_them_are_not_taken_for_categories():
    frame = pd.DataFrame({"dose": ["?", *(str(i % 50) for i in range(159))]})
    labels = np.arange(160) % 2

    def measure(rows, learner):
        return vcfast.sweep(vcfast.Table(rows, labels), learner, [20], 2, n_jobs=1).errors

    with pytest.raises(ValueError, match=r"'dose' .* most are numbers, but '\?' is not"):
        measure(frame, vcfast.LeastSquares())
    assert np.isfinite(measure(frame.astype("category"), vcfast.LeastSquares())).all()
    own = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    assert np.isfinite(measure(frame, own)).all()
