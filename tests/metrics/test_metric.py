"""Metrics become named columns, which summaries, bounds, files and checkpoints all take."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import vcfast
from vcfast import SVM, Bound, LeastSquares, Metric, Table, UnitSquare, sweep

AUC = Metric("auc", metrics.roc_auc_score, needs="scores", higher_is_better=True)
BRIER = Metric("brier", metrics.brier_score_loss, needs="probabilities", higher_is_better=False)
RECALL = Metric("recall", metrics.recall_score, needs="labels", higher_is_better=True)
SMALL = UnitSquare(test_size=50), SVM(), [10, 30]


def made_up(function, name="mine", **options):
    return Metric(name, function, **{"needs": "labels", "higher_is_better": True} | options)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 3))
    return Table(X, X[:, 0] + rng.standard_normal(300) > 0.7, sampling="stratified")


def each_fit(curve):
    for (trial, s), _ in np.ndenumerate(curve.errors):
        yield (trial, s), curve.replay(trial, curve.sizes[s])


def test_a_linear_fits_metrics_equal_scikit_learns(table):
    curve = sweep(table, LeastSquares(), [20, 80], 4, metrics=[AUC, "balanced_error", "error"])
    assert curve.metrics == ("error", "auc", "balanced_error")
    for place, fit in each_fit(curve):
        scores = fit.weights[0] + fit.X_test @ fit.weights[1:]
        balanced = 1 - metrics.balanced_accuracy_score(fit.y_test, scores >= 0)
        assert curve.values("balanced_error")[place] == pytest.approx(balanced)
        assert curve.values("auc")[place] == pytest.approx(AUC.function(fit.y_test, scores))


@pytest.mark.parametrize("kind", [LogisticRegression, GaussianNB])
def test_an_estimators_metrics_equal_those_of_a_fit_by_hand(table, kind):
    curve = sweep(table, kind(), [20, 80], 3, metrics=[AUC, BRIER, RECALL], n_jobs=1)
    for place, fit in each_fit(curve):
        model = kind().fit(fit.X, fit.y)
        said, chances = model.predict(fit.X_test), model.predict_proba(fit.X_test)[:, 1]
        for metric, outputs in ((AUC, chances), (BRIER, chances), (RECALL, said)):
            expected = metric.function(fit.y_test, outputs)
            assert curve.values(metric.name)[place] == pytest.approx(expected)


def test_an_exact_error_stays_as_it_is():
    curve = sweep(*SMALL, 20, metrics=RECALL)
    assert curve.exact
    assert_array_equal(curve.errors, sweep(*SMALL, 20).errors)


def test_a_fit_labels_the_test_rows_once_for_all_metrics(table, monkeypatch):
    rows, predict = [], GaussianNB.predict
    monkeypatch.setattr(GaussianNB, "predict", lambda m, X: rows.append(len(X)) or predict(m, X))
    sweep(table, GaussianNB(), [20], 1, metrics=[RECALL, "balanced_error"], n_jobs=1)
    assert rows.count(table.test_rows) == 1


@pytest.mark.slow
@pytest.mark.parametrize("learner", [LeastSquares(), GaussianNB()], ids=repr)
def test_workers_and_other_metrics_change_nothing(table, learner):
    spoils = made_up(lambda y, scores: y.fill(0) or scores.fill(0) or 0, needs="scores")
    alone = sweep(table, learner, [20], 40, metrics=AUC, n_jobs=1)
    together = sweep(table, learner, [20], 40, metrics=[spoils, AUC], n_jobs=2)
    assert_array_equal(together.values("auc"), alone.values("auc"))


@pytest.mark.parametrize(("higher", "level", "worst"), [(True, 0.1, np.min), (False, 0.9, np.max)])
def test_a_summary_looks_at_the_bad_end(higher, level, worst):
    curve = sweep(*SMALL, 30, metrics=made_up(RECALL.function, higher_is_better=higher))
    values, summary = curve.values("mine"), curve.summary(0.1, metric="mine")
    assert_allclose(summary["mean"], values.mean(axis=0))
    assert_allclose(summary["quantile"], np.quantile(values, level, axis=0))
    assert_allclose(summary["worst"], worst(values, axis=0))


@pytest.fixture(scope="module")
def partly_undefined():
    metric = made_up(lambda y, said: said.mean() if y[0] else np.nan)
    with pytest.warns(UserWarning, match=r"mine is undefined for \d+ of 60 SVM fits"):
        return sweep(*SMALL, 30, metrics=metric)


def test_undefined_values_are_counted_and_left_out(partly_undefined):
    values, summary = partly_undefined.values("mine"), partly_undefined.summary(metric="mine")
    assert 0 < summary["undefined"][0] == np.isnan(values[:, 0]).sum() < 30
    assert_allclose(summary["mean"], np.nanmean(values, axis=0))
    assert_allclose(summary["sd"], np.nanstd(values, axis=0, ddof=1))
    with pytest.raises(ValueError, match=r"needs mine, which is undefined in trial \d+ at size"):
        partly_undefined.gaps(Bound("b", lambda mine: mine, statistic="mean"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("accuracy", "balanced_error"),
        (metrics.f1_score, "unless it is a Metric"),
        ([RECALL, made_up(min, "recall")], "'recall' is taken"),
        (made_up(min, "mistakes"), "'mistakes' is taken"),
        (made_up(min, "vc_dim"), "'vc_dim' is taken"),
        (BRIER, "brier needs probabilities"),
        (made_up(lambda y, said: {}["key"]), "mine failed in trial 0 at size n = 10: KeyError"),
        (made_up(lambda y, said: said), "mine gave array.* not a finite number"),
        (made_up(lambda y, said: np.inf), "mine gave inf"),
        (made_up(lambda y, said: None), "mine gave None"),
    ],
)
def test_a_bad_metric_is_named(given, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        sweep(*SMALL, 1, metrics=given)


def test_an_unknown_column_lists_the_known_ones():
    curve = sweep(UnitSquare(test_size=50), LeastSquares(), [10], 2, metrics=RECALL)
    for call in (
        lambda: curve.values("compression_size"),
        lambda: curve.summary(metric="auc"),
        lambda: curve.gaps(Bound("b", lambda auc: auc, statistic="mean")),
    ):
        with pytest.raises(ValueError, match="recall"):
            call()


@pytest.mark.parametrize("statistic", ["mean", "quantile"])
def test_a_bound_takes_any_column_by_its_name(statistic):
    def formula(n, recall, compression_size, slack=0.5):
        return 1 - recall + slack * compression_size / n

    curve = sweep(*SMALL, 50, metrics=RECALL)
    each = formula(curve.sizes, curve.values("recall"), curve.values("compression_size"))
    gaps = curve.gaps(bound := Bound("b", formula, statistic=statistic))
    expected = each.mean(axis=0) if statistic == "mean" else np.quantile(each, 0.95, axis=0)
    assert_allclose(gaps["value"], expected)
    assert_allclose(gaps["exceeded"], np.mean(curve.errors > each, axis=0))
    assert bound(10, recall=0.9, compression_size=2) == pytest.approx(0.2)
    with pytest.raises(TypeError, match="recal"):
        bound(10, recal=0.9, compression_size=2)


def test_every_column_is_stored_whatever_its_name(partly_undefined, tmp_path):
    odd = sweep(*SMALL, 3, metrics=made_up(RECALL.function, "../errors.npy"))
    for curve in (sweep(*SMALL, 3), partly_undefined, odd):
        curve.save(path := tmp_path / "c.npz")
        loaded = vcfast.load(path)
        assert loaded.metrics == curve.metrics
        for name in curve.metrics:
            assert_array_equal(loaded.values(name), curve.values(name))
            assert_frame_equal(loaded.summary(metric=name), curve.summary(metric=name))


def test_a_checkpoint_keeps_the_columns_and_knows_its_metrics(tmp_path, ran):
    def run(trials, *chosen):
        return sweep(*SMALL, trials, metrics=chosen, checkpoint=tmp_path)

    run(5, RECALL, AUC)
    ran.clear()
    resumed = run(8, RECALL, AUC)
    assert sorted(ran) == [5, 6, 7]
    assert_array_equal(resumed.values("auc"), sweep(*SMALL, 8, metrics=AUC).values("auc"))
    for chosen, message in [
        ([], r"metrics was \['recall', 'auc'\] and is now \[\]"),
        ([AUC, RECALL], "metrics was"),
        ([made_up(metrics.precision_score, "recall"), AUC], "metric recall has changed"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(8, *chosen)


def test_a_metrics_traits_reach_its_summary_figure_and_file(tmp_path):
    def ratio(y, predicted):
        return predicted.mean() / y.mean()

    mine = vcfast.Metric(
        "ratio", ratio, needs="labels", higher_is_better=True, title="event ratio", optimum=1
    )
    curve = sweep(*SMALL, 40, metrics=mine, n_jobs=1)
    curve.save(tmp_path / "curve.npz")
    loaded, values = vcfast.load(tmp_path / "curve.npz"), curve.values("ratio")
    farthest = np.take_along_axis(values, np.abs(values - 1).argmax(axis=0)[None], axis=0)[0]
    assert loaded == curve
    assert_array_equal(loaded.summary(metric="ratio")["worst"], farthest)
    assert loaded.plot(metric="ratio").get_ylabel() == "event ratio"
