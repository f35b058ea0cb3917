"""`vcfast.plan` and `vcfast plan`, from a table to the answer and its page."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import recall_score
from sklearn.tree import DecisionTreeClassifier
from stored import FOLDER

import vcfast
from vcfast import Logistic, Table
from vcfast.extrapolation.measured import baseline
from vcfast.planning import design, riley
from vcfast.sweeps import SweepOptions

LOGISTIC = {"logistic": Logistic()}
QUICK = "--learner logistic --trials 10"
TREE = "--estimator sklearn.tree:DecisionTreeClassifier"


def patients(rows=400, bias=0.0, signal=2.0, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    return X, np.where(bias + signal * X["a"] + random.logistic(size=rows) > 0, "ill", "well")


def save(X, y, name="t.csv"):
    X.assign(y=y).to_csv(name, index=False)


def stored(folder="run"):
    return json.loads(Path(folder, "answer.json").read_text())


def flat(text):
    return " ".join(str(text).split())


@pytest.mark.parametrize(
    ("given", "sizes"), [((0.288, 24, 0.174), (623, 662, 221)), ((0.05, 3, 0.033), (525, 231, 50))]
)
def test_rileys_criteria_give_the_published_sizes(given, sizes):
    assert riley.criteria(*given) == sizes


@pytest.mark.slow
def test_the_answer_holds_the_curves_own_numbers():
    X, y = patients()
    learners = {"tree": DecisionTreeClassifier(), **LOGISTIC}
    answer = vcfast.plan(Table(X, y), learners, target=0.25, assurance=0.8, n_jobs=1)
    found, curves = answer.to_dict(), answer.comparison.curves
    assert " ".join(found) == (
        "enough calibrated validation riley simulation rows classes columns split metric baseline "
        "best warnings doubling learners"
    )
    assert found["classes"] == pd.Series(y).value_counts().to_dict() and found["rows"] == 400
    assert found["baseline"] == min(found["classes"].values()) / 400
    assert (found["metric"], found["best"]) == ("error", "logistic")
    assert [len(curve.errors) for curve in curves.values()] == [20, 80]
    for name, curve in curves.items():
        now, ahead, needed = found["learners"][name].values()
        assert (now["n"], now["value"]) == (300, pytest.approx(curve.errors[:, -1].mean()))
        assert [row["n"] for row in ahead] == [800, 1600, 4000]
        assert list(ahead[2].values())[1:] == list(vars(curve.extrapolate(4000)).values())
        assert needed == vars(curve.examples_needed(0.25, assurance=0.8))
    assert "clearly ahead of tree" in flat(answer) and "25% in 80% of training" in flat(answer)


def test_the_default_learners_take_text_and_gaps():
    X, y = patients(120)
    X = X.assign(sex=np.where(X["b"] > 0, "f", "m"), c=X["c"].mask(X["d"] > 1))
    found = vcfast.plan(Table(X, y), trials=2, sizes=[90], n_jobs=1).to_dict()
    assert list(found["learners"]) == ["logistic", "forest"]
    assert "median" in found["warnings"][0] and found["learners"]["forest"]["ahead"] == []


@pytest.mark.parametrize(
    ("counts", "metric"),
    [((80, 20), "error"), ((81, 19), "auc"), ((44, 43, 13), "auc"), ((49, 49, 2), "error")],
)
def test_a_rare_class_is_judged_by_the_auc(counts, metric):
    y = np.repeat(range(len(counts)), counts)
    table = Table(patients(100)[0], y, sampling="stratified")
    assert vcfast.plan(table, LOGISTIC, trials=4).to_dict()["metric"] == metric


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("metric", ["error", "balanced_error", "auc", "log_loss", "brier"])
def test_the_baseline_is_what_a_model_without_inputs_scores(metric, classes):
    y = np.repeat(range(classes), [240, 120, 40][:classes])
    table = Table(np.zeros((len(y), 1)), y, sampling="stratified")
    curve = vcfast.sweep(table, Logistic(), [len(y) // 2], 2, metrics=[metric])
    assert baseline(curve.record, metric) == pytest.approx(curve.values(metric).mean())


def test_a_target_that_guessing_meets_gets_no_number():
    table = Table(*patients(1000, bias=-4, signal=1), sampling="stratified")
    found = vcfast.plan(table, LOGISTIC, metric="error", target=0.05).to_dict()
    assert found["learners"]["logistic"]["needed"] is None
    assert "already meets the target" in found["warnings"][0]
    assert "beat guessing" in found["warnings"][1]


def test_a_users_metric_is_measured_and_not_extended():
    recall = vcfast.Metric("recall", recall_score, needs="labels", higher_is_better=True)
    answer = vcfast.plan(Table(*patients()), Logistic(), metric=recall, target=0.7, trials=10)
    found = answer.to_dict()
    assert found["baseline"] is None and found["learners"]["Logistic"]["ahead"] == []
    assert found["learners"]["Logistic"]["needed"]["outlook"] == "likely"
    assert "only the measured part" in flat(answer) and "What was measured" in flat(answer)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": 5}, "the target error"),
        ({"at": [2, 500]}, "thousands separator"),
        ({"at": []}, "at must"),
        ({"at": "500"}, "size of at"),
        ({"metric": "f1"}, "metric must"),
        ({"trials": 0}, "trials"),
        ({"learners": [Logistic(), Logistic()]}, "name them"),
        ({"learners": {"squares": vcfast.LeastSquares()}, "metric": "brier"}, "probabilities"),
        ({"table": vcfast.UnitSquare()}, "table must be a Table"),
    ],
)
def test_a_bad_question_is_refused_before_any_fit(options, message, ran):
    with pytest.raises(ValueError, match=message):
        vcfast.plan(**{"table": Table(*patients()), "learners": LOGISTIC, **options})
    assert ran == []


def test_a_table_as_it_was_downloaded(cli):
    X, y = patients(300, bias=-3)
    X.insert(0, "id", np.arange(300))
    X = X.assign(sex=np.where(X["b"] > 0, "f", "m"), c=X["c"].mask(X["d"] > 1), seen="2020-01-01")
    X.loc[9, "seen"], y[:4] = "2021-02-03", ""
    save(X, y)
    output = flat(cli(f"plan t.csv --label y --target 0.8 --at 500,2000 --out run {QUICK}"))
    found = stored()
    assert (found["rows"], found["metric"], found["baseline"]) == (296, "auc", 0.5)
    for said in ("identifiers: 'id' (--keep id", "dates: 'seen'", "dropped 4 of 300", "imputed"):
        assert said in output and said in " ".join(found["warnings"])
    assert (
        f"2,000 rows ({round(2000 * found['classes']['ill'] / 296, -1):.0f} of the rarer" in output
    )

    # The same numbers from Python, by hand.
    by_hand = X.drop(columns=["id", "seen"])[4:]
    table = Table(by_hand, y[4:], sampling="stratified", impute="median")
    curve = vcfast.load("run/curves/logistic.npz")
    again = vcfast.sweep(table, Logistic(ridge="auto"), curve.sizes, 10, metrics=["auc"])
    np.testing.assert_allclose(curve.values("auc"), again.values("auc"))

    page = Path("run/report.html").read_text(encoding="utf-8")
    parts = ["are enough", "For an AUC of 0.8", "<img", "Sizes", "Back-test", "Methods"]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)
    assert not re.search("VC|bound", re.sub(r"base64,[^\"]*", "", page) + output)
    assert not Path("run/gaps.csv").exists()


def test_groups_are_recruited_whole_and_counted(cli):
    X, y = patients()
    save(X.assign(patient=np.arange(400) // 8), y)
    output = flat(cli(f"plan t.csv --label y --group patient --out run {QUICK}"))
    assert vcfast.load("run/curves/logistic.npz").settings["sampling"] == "groups"
    rows, groups = re.search(r"About ([\d,]+) rows \(.*?, (\d+) groups\)", output).groups()
    assert int(groups) == pytest.approx(int(rows.replace(",", "")) / 8, abs=0.51)


@pytest.mark.slow
def test_a_patients_outcome_is_counted_once(cli):
    X, y = patients(100, bias=-1.5)
    visits = np.repeat(np.arange(100), 12)
    save(X.iloc[visits].assign(patient=visits, day=np.arange(1200) % 12), y[visits])
    output = flat(cli(f"plan t.csv --label y --group patient {QUICK}"))
    assert f"{np.sum(y == 'ill')} of the 100 groups have a row of 'ill'" in output
    assert "Riley" not in output and "gives the label away" not in output


@pytest.mark.slow
def test_a_class_of_one_row_is_tested_too(cli):
    X, _ = patients(100)
    save(X.assign(a=np.arange(100) % 3), [*np.array(list("abc"))[np.arange(92) % 3], *"stuvwxyz"])
    cli("plan t.csv --label y --learner logistic --out run")
    assert stored()["learners"]["logistic"]["now"]["value"] > 0.06  # those 8 rows are lost
    assert "may lack the smallest" in flat(
        cli(f"plan t.csv --label y --sampling stratified {QUICK}")
    )


def test_copies_do_not_pass_for_skill(cli):
    X, y = patients(100, signal=0)
    save(pd.concat([X] * 3), np.tile(y, 3))
    output = flat(cli(f"plan t.csv --label y --out run --jobs 1 {TREE}"))
    assert stored()["learners"]["decisiontreeclassifier"]["now"]["value"] > 0.4
    assert "200 of 300 rows repeat" in output and "beat guessing" in output


@pytest.mark.slow
def test_a_run_is_resumed_with_another_question_and_redrawn(cli, ran):
    save(*patients())
    cli(f"plan t.csv --label y --out whole --target 0.25 --jobs 1 {QUICK}")
    cli("plan t.csv --label y --out run --learner logistic --trials 4 --jobs 1")
    ran.clear()
    cli(f"plan t.csv --label y --out run --target 0.25 --jobs 1 --resume {QUICK}")
    assert stored() == stored("whole") and ran[:6] == list(range(4, 10))  # then the simulation's
    Path("t.csv").unlink()
    Path("run/answer.json").unlink()
    assert "error rate of 25%" in cli("report run --format svg")
    assert stored() == stored("whole") and Path("run/figures/plan.svg").exists()


def test_built_in_learners_get_the_same_trials_however_large_the_table():
    learners = {"a": Logistic(), "b": vcfast.Forest(trees=10**4), "c": vcfast.Boosting()}
    table = Table(*patients(4000))
    entries = design.sweep_options(table, learners, SweepOptions(sizes=[3000]))
    assert len({entry.trials for entry in entries.values()}) == 1 and entries["a"].trials < 80


@pytest.mark.parametrize("signal", [0.5, 2])
@pytest.mark.parametrize("other", [vcfast.Forest(), DecisionTreeClassifier(max_depth=1)], ids=repr)
def test_the_errors_that_are_compared_subtract_to_the_lead(other, signal):
    table = Table(*patients(signal=signal))
    answer = vcfast.plan(table, {"mine": Logistic(), "other": other}, sizes=[300], n_jobs=1)
    errors = {name: curve.errors for name, curve in answer.comparison.curves.items()}
    shared = len(errors["other"])
    assert (len(errors["mine"]), shared) == (80, 80 if isinstance(other, vcfast.Forest) else 20)
    means = {name: 100 * each[:shared].mean() for name, each in errors.items()}
    low, high = sorted(means.values())
    assert means[answer.to_dict()["best"]] == low
    assert f"{low:.1f}%" in flat(answer) and f"({high:.1f}%)" in flat(answer)
    assert float(re.search(r"lead is ([\d.]+)", flat(answer))[1]) == pytest.approx(
        high - low, abs=0.051
    )


@pytest.mark.parametrize("learner", [vcfast.Boosting(), HistGradientBoostingClassifier(max_iter=2)])
def test_trees_that_have_not_begun_to_split_are_not_extended(learner):
    table = Table(*patients(50, signal=20))
    answer = vcfast.plan(table, {"trees": learner}, target=0.1, trials=4, n_jobs=1)
    found = answer.to_dict()["learners"]["trees"]
    assert found["ahead"] == [] and found["needed"]["status"] == "cannot tell"
    assert "40 examples" in flat(answer)


@pytest.fixture
def estimator_forest(tmp_path):
    """Copy what was stored when the forest was scikit-learn's, and give a way to read its files."""
    shutil.copytree(FOLDER / "estimator-forest", tmp_path, dirs_exist_ok=True)
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("trials", ["", "--trials 20", "--trials 100"])
def test_a_run_of_scikit_learns_forest_is_redrawn_but_not_resumed(cli, estimator_forest, trials):
    files, answer = estimator_forest(), stored()
    message = cli(f"plan t.csv --label y --sizes 30,60 --out run --resume {trials}", status=2)
    assert "RandomForestClassifier" in message and estimator_forest() == files
    cli("report run")
    for name, before in answer["learners"].items():
        assert stored()["learners"][name]["now"] == pytest.approx(before["now"])


def test_nor_is_its_checkpoint(cli, estimator_forest):
    files, table = estimator_forest(), pd.read_csv("t.csv").to_numpy()
    table = Table(table[:, :2], table[:, 2].astype(int))
    with pytest.raises(ValueError, match="RandomForestClassifier"):
        vcfast.plan(table, "forest", trials=4, sizes=[30, 60], checkpoint="checkpoint")
    assert estimator_forest() == files


@pytest.mark.slow
def test_a_cluster_gives_the_same_answer(cli):
    distributed = pytest.importorskip("distributed")
    save(*patients())
    options = {
        "n_workers": 1,
        "processes": False,
        "dashboard_address": "127.0.0.1:0",
        "protocol": "tcp",
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as cluster:
        cli(f"plan t.csv --label y --out far {QUICK} {TREE} --scheduler", cluster.scheduler_address)
    cli(f"plan t.csv --label y --out run --jobs 1 {QUICK} {TREE}")
    assert stored() == stored("far")


@pytest.mark.parametrize("options", ["", "--trials 1 --metric log_loss", "--target 0.01 --at 10"])
def test_a_tiny_table_gets_an_answer_and_a_warning(cli, options):
    save(patients(8)[0], ["a", "b"] * 4)
    assert "too few to judge" in cli(f"plan t.csv --label y --learner logistic {options}")


def test_names_and_labels_stay_text(cli, tmp_path):
    X, y = patients()
    name, label = "<b>$\\frac$", "=1+1<script>\x1b[2J"
    X.assign(**{name: np.where(y == "ill", label, "!"), "<i>": 1}).to_csv("t.csv", index=False)
    output = cli(f"plan t.csv --out run {QUICK} --label", name)
    answer = vcfast.plan(Table(X, y), {name: Logistic(), "=a": Logistic(ridge=9)}, trials=4)
    for page in (Path("run/report.html"), answer.report(tmp_path / "python")):
        assert not re.search("<(b|i|script)>", page.read_text(encoding="utf-8"))
    assert "\x1b" not in output and "\n=a" not in (tmp_path / "python/curves.csv").read_text()
    assert stored("python") == answer.to_dict()


def test_the_comparison_reports_on_the_metrics_that_all_have(tmp_path):
    learners = {**LOGISTIC, "squares": vcfast.LeastSquares()}
    both = vcfast.plan(Table(*patients()), learners, trials=4).comparison
    assert_array_equal(both.differences("logistic", "squares")["n"], both.curves["squares"].sizes)
    assert "log-loss" not in both.report(tmp_path / "both.html").read_text(encoding="utf-8")


def test_the_default_learners_take_a_sparse_table():
    X, y = patients(100)
    answer = vcfast.plan(Table(sparse.csr_array(X), y), trials=2, sizes=[75], n_jobs=1)
    assert answer.to_dict()["learners"]["forest"]["now"]["value"] < 0.4


def test_events_in_a_few_groups_get_a_warning():
    groups = np.arange(400) // 10
    table = Table(patients()[0], groups < 5, groups=groups, sampling="groups")
    with pytest.warns(UserWarning, match="auc is undefined"):
        assert "occurs in only 5 groups" in flat(vcfast.plan(table, LOGISTIC))


def test_a_run_that_was_stored_with_the_released_options_on_gaps_resumes(cli):
    X, y = patients(120)
    save(X.assign(c=X["c"].mask(X["d"] > 1)), y)
    line = "plan t.csv --label y --learner logistic --out run --trials"
    cli(line, "4")
    manifest = json.loads((path := Path("run/run.json")).read_text())
    manifest["options"] |= {"keep_missing": True, "drop_missing": True, "encoding": "utf-8-sig"}
    path.write_text(json.dumps(manifest))
    before = vcfast.load("run/curves/logistic.npz").errors
    cli(line, "6", "--resume")
    np.testing.assert_array_equal(vcfast.load("run/curves/logistic.npz").errors[:4], before)


def test_the_methods_say_that_a_tables_missing_values_were_imputed(tmp_path, undrawn):
    X, y = vcfast.load_vowels()
    X[::7, 0] = np.nan
    answer = vcfast.plan(Table(X[::4], y[::4]), "logistic", trials=4)
    assert "replaced by the pilot" in answer.report(tmp_path / "plan.html").read_text("utf-8")
