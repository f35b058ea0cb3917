"""Several learners on the same samples: from Python and from the commands."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import hard_tables
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import vcfast
from vcfast import SVM, LeastSquares, Logistic, Table, UnitSquare, compare, sweep

PAIR = {"a": Logistic(), "b": LeastSquares()}


def test_each_curve_is_that_of_its_own_sweep(vowels):
    table = Table(*vowels)
    both = compare(table, PAIR, trials=8, seed=3, metrics=(name for name in ["auc"]))
    for name, learner in PAIR.items():
        alone = sweep(table, learner, trials=8, seed=3, metrics=["auc"])
        assert_array_equal(both.curves[name].values("auc"), alone.values("auc"))
    assert both.curves["a"].sizes[[0, -1]].tolist() == [10, table.max_size]


def test_one_learner_that_needs_test_points_gives_them_to_all(tmp_path):
    problem = UnitSquare(test_size=200)
    exact = compare(problem, PAIR, [20], 5, checkpoint=tmp_path)
    assert all(curve.exact for curve in exact.curves.values())
    mixed = compare(problem, PAIR | {"c": GaussianNB()}, [20], 5, n_jobs=1)
    fit = mixed.curves["a"].replay(4, 20)
    assert not any(curve.exact for curve in mixed.curves.values())
    assert mixed.curves["a"].errors[4, 0] == np.mean(fit.predict(fit.X_test) != fit.y_test)
    with pytest.raises(ValueError, match="holds a different run"):
        compare(problem, PAIR | {"c": GaussianNB()}, [20], 5, checkpoint=tmp_path)


def test_without_a_table_the_interval_is_students():
    both = compare(UnitSquare(), PAIR, [10, 40], 30)
    expected = stats.ttest_rel(*(both.curves[name].errors for name in "ab")).confidence_interval()
    assert_allclose(both.differences("a", "b")[["low", "high"]].T, expected)
    alone = compare(UnitSquare(), PAIR, [10], 1).differences("a", "b")
    assert alone["low"].item() == -np.inf


@dataclass(frozen=True, kw_only=True)
class OneColumn(Logistic):
    column: int

    def fit(self, train, sizes, streams):
        seen = train.matrix * np.eye(2)[self.column]
        return super().fit(replace(train, matrix=seen), sizes, streams)


def told_apart(seed, rows, errors):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    X = rng.normal(size=(rows, 2)) + np.outer(2 * y - 1, stats.norm.isf(errors))
    learners = {"a": OneColumn(column=0), "b": OneColumn(column=1)}
    both = compare(Table(X, y), learners, [rows * 3 // 4], 60, n_jobs=1)
    found = both.differences("a", "b").iloc[0]
    return np.sign(found["difference"]) * (found["low"] * found["high"] > 0)


@pytest.mark.slow
def test_a_tables_luck_is_seldom_taken_for_a_difference_and_five_points_are_usually_found():
    assert np.mean([abs(told_apart(seed, 300, [0.2, 0.2])) for seed in range(150)]) <= 0.1
    assert np.mean([told_apart(seed, 1000, [0.2, 0.15]) for seed in range(50)]) > 0.6


def test_every_learner_is_checked_before_the_first_runs(vowels, ran):
    with pytest.raises(ValueError, match=r"learner 'b': .* needs probabilities"):
        compare(Table(*vowels), PAIR, metrics=["brier"])
    assert not ran
    for learners in ([Logistic()], {}, {1: Logistic()}):
        with pytest.raises(ValueError, match="learners must be"):
            compare(UnitSquare(), learners)
    with pytest.raises(ValueError, match="b must be one of 'a', 'b'"):
        compare(UnitSquare(), PAIR, [5], 2).differences("a", "c")


@pytest.mark.slow
def test_names_stay_text_in_checkpoints_figures_and_pages(vowels, tmp_path, ran):
    names = ["../<b>$x^$", "_Ridge", "_ridge", "=1+1"]
    learners = {name: LeastSquares(ridge=i) for i, name in enumerate(names)}
    mine = vcfast.Metric(
        "=$a^$/", lambda y, said: said.mean(), needs="labels", higher_is_better=True
    )
    options = {"metrics": [mine], "checkpoint": tmp_path / "kept"}
    compare(Table(*vowels), learners, [9, 50], 4, **options)
    ran.clear()
    found = compare(Table(*vowels), learners, [9, 50], 4, **options)
    assert set(ran) <= {0} and len(list((tmp_path / "kept").iterdir())) == 4
    assert [text.get_text().strip() for text in found.plot().get_legend().get_texts()] == names
    page = found.report(tmp_path / "out")
    assert page == tmp_path / "out" / "report.html" and "../&lt;b&gt;" in page.read_text("utf-8")
    cells = pd.read_csv(tmp_path / "out" / "metrics.csv")[["curve", "metric"]].to_numpy().ravel()
    assert not any(cell.startswith("=") for cell in cells)
    assert {path.name for path in tmp_path.iterdir()} == {"kept", "out"}


def test_curves_that_share_axes_keep_their_labels_and_are_not_clipped(vowels, tmp_path):
    both = compare(Table(*vowels), PAIR, [6, 30], 20, metrics=["auc"])
    ax = both.curves["a"].plot(label="one", color="red", bounds=[])
    both.curves["b"].plot(ax, label="two", bounds=[])
    lines = {line.get_label(): line for line in ax.lines}
    assert lines["one"].get_color() == "red" != lines["two"].get_color()
    assert all(min(line.get_ydata()) >= ax.get_ylim()[0] for line in ax.lines)
    ax = both.curves["a"].plot(metric="auc")
    assert ax.get_ylabel() == "AUC" and ax.lines[1].get_label() == "5th percentile"
    assert both.curves["a"].report(tmp_path / "a.html") == tmp_path / "a.html"
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


@pytest.fixture
def file(tmp_path, rng):
    X, y = hard_tables.noisy(rng, 3)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(["b", "c", "a"])[y])
    frame.to_csv(tmp_path / "t.csv", index=False)
    return frame


@pytest.mark.slow
def test_the_table_command_takes_lists_and_many_classes(cli, file):
    line = (
        "table --learner logistic least-squares t.csv --label kind --metric auc balanced_error "
        "--estimator sklearn.naive_bayes:GaussianNB --estimator sklearn.dummy:DummyClassifier "
        "--ridge auto --sizes 20,200 --jobs 1 --out o"
    )
    said = cli(line, "--trials", 5)
    assert "3 classes of 'kind'" in said and "have the best AUC" in said and "Gaps" not in said
    cli(line, "--trials", 9, "--resume")
    rows = pd.read_csv("o/metrics.csv").set_index(["curve", "metric", "n"])
    assert len(rows) == 4 * 3 * 2 and pd.read_csv("o/gaps.csv").empty
    table = Table(file.drop(columns="kind"), file["kind"], sampling="stratified")
    curve = sweep(table, Logistic(ridge="auto"), [20, 200], 9, metrics=["auc"])
    assert_allclose(rows["mean"]["table-logistic"]["auc"], curve.values("auc").mean(axis=0))
    page = Path("o/report.html").read_text("utf-8")
    cli("report o")
    assert Path("o/report.html").read_text("utf-8") == page


def test_the_other_learners_by_name(cli, file):
    cli("table t.csv --label kind --positive a --learner svm,forest,boosting --C 2 --sizes 60",
        "--trials", 2, "--jobs", 1, "--out", "o")  # fmt: skip
    names = json.loads(Path("o/run.json").read_text("utf-8"))["titles"]
    settings = [vcfast.load(f"o/curves/{name}.npz").settings for name in names]
    assert settings[0]["C"] == 2
    assert [s["learner"] for s in settings] == ["SVM", "Forest", "Boosting"]


@pytest.mark.slow
def test_halfspace_and_capacity_take_them_too(cli):
    cli(
        "halfspace --inputs gaussian --dim 2 --noise 0,0.1 --learner svm,logistic --C 1 "
        "--metric auc --test-size 200 --sizes 9,30 --trials 9 --out o"
    )
    assert len(pd.read_csv("o/metrics.csv")) == 4 * 2 * 2
    assert "predictions for many" not in Path("o/report.html").read_text("utf-8")
    assert "Report" in cli("capacity --dim 3 --learner logistic --trials 5")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label x0", "'x0' has 300 different numbers .* does not do regression"),
        ("--label kind --learner logistic,svm", "SVM takes two classes.*--positive"),
        ("--label kind --learner logistic,least-squares --metric brier", "LeastSquares gives none"),
        ("--label kind --learner logistic --metric calibration_slope", "takes two classes"),
        ("--label kind --ridge auto", "--ridge auto is for logistic,"),
        ("--label kind --learner forest --C 1", "--C is for svm"),
        ("--label kind --metric f1", "--metric"),
    ],
)
def test_refusals_come_before_any_fit(cli, file, ran, options, message):
    assert pd.Series(cli(f"table t.csv {options}", status=2)).str.contains(message).item()
    assert not ran


def test_a_label_can_be_declared_to_hold_classes(cli, file):
    file.assign(kind=file["kind"].map({"a": 0.5, "b": 1.5, "c": 10})).to_csv("t.csv", index=False)
    assert "--categorical kind" in cli("table t.csv --label kind", status=2)
    assert "3 classes" in cli("table t.csv --label kind --categorical kind --sizes 50")


def test_the_hard_margins_refusal_names_the_soft_one(file):
    with pytest.raises(vcfast.NotSeparableError, match="C=1"):
        sweep(Table(file.iloc[:, :2], file["kind"], positive="a"), SVM())


def test_a_metric_that_is_never_defined_leaves_a_page_that_says_so(file, tmp_path):
    table = Table(file.drop(columns="kind"), file["kind"], test_size=2)
    with pytest.warns(UserWarning, match="auc is undefined"):
        both = compare(table, PAIR, [5, 200], 3, metrics=["auc"])
    assert "undefined in every trial" in both.report(tmp_path / "x.html").read_text("utf-8")
    assert both.differences("a", "b", "auc")["difference"].isna().all()
    with pytest.raises(ValueError, match=r"metrics=\["):
        both.differences("a", "b", "brier")


def test_a_report_shows_the_median_slope(file, tmp_path):
    table = Table(file.drop(columns="kind"), file["kind"], positive="a")
    curve = sweep(table, Logistic(ridge="auto"), [20], 30, metrics=["calibration_slope"])
    median = np.median(curve.values("calibration_slope"))
    assert f"{median:.4f}" in curve.report(tmp_path / "x.html").read_text("utf-8")


def test_every_learner_gets_what_an_iterator_lists():
    learners = {"a": vcfast.SVM(), "b": vcfast.Perceptron()}
    once = {"observe": iter(["radius"]), "metrics": iter(["auc"])}
    for curve in vcfast.compare(vcfast.UnitSquare(), learners, [20], 2, **once).curves.values():
        assert curve.values("radius").all() and curve.values("auc").all()
