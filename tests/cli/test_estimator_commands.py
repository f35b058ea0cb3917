"""The commands with a user's estimator, groups, and a folder that holds an earlier run."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import RidgeClassifier

import vcfast

QDA = "sklearn.discriminant_analysis:QuadraticDiscriminantAnalysis"
CALIBRATION = "my_estimators:calibrated"
pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def frame(cli, rng, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "my_estimators", raising=False)
    table = pd.DataFrame(rng.normal(size=(160, 2)).round(3), columns=["a", "b"])
    table["y"] = 1 + (table["a"] + rng.normal(size=160) > 0.8)
    table["site"], table["patient"] = np.arange(160) // 40, np.arange(160) // 4 % 10
    table[["a", "b", "y", "patient", "site"]].to_csv("t.csv", index=False)
    return table


def stored():
    return vcfast.load(*Path("run/curves").iterdir())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # an older QDA warns of small classes
@pytest.mark.parametrize(("estimator", "trials"), [(QDA, 20), (CALIBRATION, 4)])
def test_default_sizes_start_where_the_estimator_can_fit(cli, frame, estimator, trials):
    Path("my_estimators.py").write_text(
        "from sklearn.calibration import CalibratedClassifierCV\n"
        "calibrated = CalibratedClassifierCV(cv=5)"
    )
    line = f"table t.csv --label y --features a,b --estimator {estimator} --jobs 1 --independent"
    line += " --sampling shuffle"
    line += f" --trials {trials}"
    said, curve = cli(f"{line} --out run"), stored()
    assert f"the sizes start at {curve.sizes[0]}" in said and curve.sizes[-1] == 120
    cli(f"{line} --out run --resume")
    assert_array_equal(stored().errors, curve.errors)
    assert "--sizes" in cli(f"{line} --sizes 4,5,100", status=2)


@pytest.mark.slow
def test_an_estimator_that_never_fits_is_not_given_other_sizes(cli, frame):
    Path("my_estimators.py").write_text("from sklearn.svm import SVC\nbad = SVC(C=-1)")
    assert "'C' parameter" in cli("table t.csv --label y --estimator my_estimators:bad", status=2)
    assert not list(Path("results").iterdir())


def test_a_module_that_exits_is_an_error(cli, frame):
    Path("my_estimators.py").write_text("raise SystemExit(0)")
    assert "SystemExit" in cli("table t.csv --label y --estimator my_estimators:model", status=2)


@pytest.mark.parametrize("positive", [1, 2])
def test_an_estimator_gets_the_files_labels(cli, frame, positive):
    Path("my_estimators.py").write_text(
        "from sklearn.linear_model import RidgeClassifier\n"
        "model = RidgeClassifier(class_weight={1: 10})"
    )
    cli(
        "table t.csv --label y --features a,b --estimator my_estimators:model --sizes 60 --trials 3"
        f" --jobs 1 --positive {positive} --out run --independent --sampling shuffle"
    )
    table = vcfast.Table(frame[["a", "b"]], frame["y"], positive=positive)
    expected = vcfast.sweep(table, RidgeClassifier(class_weight={1: 10}), [60], 3, n_jobs=1)
    assert_array_equal(stored().errors, expected.errors)


@pytest.mark.parametrize("flags", ["--group site,patient", "--group Site --group patient"])
def test_several_columns_make_a_group(cli, frame, flags):
    line = f"table t.csv --label y {flags} --sizes 20,60 --trials 9 --target-error 0.3"
    assert "--sampling groups" not in cli(f"{line} --out run")
    groups = np.arange(160) // 4
    table = vcfast.Table(frame[["a", "b"]], frame["y"], groups=groups, sampling="groups")
    expected = vcfast.sweep(table, vcfast.LeastSquares(), [20, 60], 9)
    assert_array_equal(stored().errors, expected.errors)
    assert "from all groups at once" in " ".join(cli(line, "--sampling", "shuffle").split())
    assert "needs --group" in cli("table t.csv --label y --sampling groups", status=2)


def test_an_estimator_with_a_learners_name_gets_its_own_curve(cli):
    cli(
        "halfspace --dim 2 --learner perceptron --estimator sklearn.linear_model:Perceptron "
        "--sizes 30 --trials 3 --jobs 1 --out run"
    )
    titles = json.loads(Path("run/run.json").read_text())["titles"]
    assert len(set(titles.values())) == len(list(Path("run/curves").iterdir())) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("vowels --network poly2 --sampling replacement,balanced --sizes 20,900", "leaves only"),
        ("halfspace --dim 2 --learner svm --estimator sklearn.svm:NuSVC --sizes 5", "failed in"),
    ],
    ids=["at once", "in a fit"],
)
def test_a_refusal_of_the_second_curve_leaves_the_old_run_whole(cli, line, message):
    def files():
        return {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}

    cli(f"{line} --sizes 400 --trials 2 --jobs 1 --out run")
    before = files()
    assert message in cli(f"{line} --trials 30 --jobs 1 --out run --overwrite", status=2)
    assert files() == before
