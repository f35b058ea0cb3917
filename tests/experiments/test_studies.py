"""Each study runs from Python, and gives what its command gives."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import vcfast
from vcfast import experiments

pytestmark = pytest.mark.usefixtures("undrawn")
X, y = vcfast.load_vowels()
FRAME = pd.DataFrame({"f0": X[::4, 0], "f1": X[::4, 1], "front": y[::4]})
STUDIES = {
    "papers": experiments.Papers(),
    "square --learner svm": experiments.Square(learners="svm"),
    "vowels --network imq15 --fresh-centres": experiments.Vowels(
        networks=["imq15"], fresh_centres=True
    ),
    "halfspace --dim 2,3 --noise 0,0.1 --target random --learner svm,logistic": (
        experiments.Halfspaces(
            dimensions=[2, 3], noises=[0, 0.1], targets="random", learners=["svm", "logistic"]
        )
    ),
    "capacity --dim 3": experiments.Capacity(dimension=3),
    "majority --task threshold": experiments.Majority(tasks="threshold"),
    "table t.csv --label front --target-error 0.3 --independent": experiments.TableStudy(
        "t.csv", label="front", target=0.3, options={"independent": True}
    ),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*needs separable labels")
@pytest.mark.parametrize("line", STUDIES)
def test_a_study_gives_what_its_command_does(cli, line):
    FRAME.to_csv("t.csv", index=False)
    printed = cli(f"{line} --trials 5 --sizes 30,140 --seed 3 --delta 0.1 --jobs 1 --out run")
    results = STUDIES[line].run(trials=5, sizes=[30, 140], seed=3, delta=0.1, n_jobs=1)
    assert results.findings and all(finding.verdict in printed for finding in results.findings)
    assert str(results).split("\n\n")[-1] in printed
    results.report("python")
    for name in ("curves.csv", "gaps.csv"):
        assert Path("python", name).read_bytes() == Path("run", name).read_bytes()
    for name, curve in results.curves.items():
        assert curve == vcfast.load(f"run/curves/{name}.npz")


def test_a_study_takes_learners_frames_and_a_checkpoint(tmp_path, ran):
    study = experiments.TableStudy(FRAME, label="front", learners=[vcfast.Logistic(), GaussianNB()])
    first = study.run(trials=4, n_jobs=1, checkpoint=tmp_path)
    ran.clear()
    assert study.run(trials=4, n_jobs=1, checkpoint=tmp_path) == first and not ran
    assert list(first.curves) == ["table-logistic", "table-gaussiannb"]
    assert str(pickle.loads(pickle.dumps(first))) == str(first)


@pytest.mark.parametrize(
    ("study", "argument"),
    [
        (experiments.Square(learners="forest"), "learners"),
        (experiments.Square(learners=[]), "learners"),
        (experiments.Vowels(networks="poly9"), "networks"),
        (experiments.Vowels(repeats=0), "repeats"),
        (experiments.Halfspaces(dimensions=0), "dimensions"),
        (experiments.Halfspaces(noises=0.7), "noises"),
        (experiments.Halfspaces(learners=[vcfast.SVM(), vcfast.SVM(C=1)]), "learners"),
        (experiments.Capacity(inputs="ball"), "inputs"),
        (experiments.Majority(tasks="parity"), "tasks"),
    ],
)
def test_a_bad_option_is_named(study, argument):
    with pytest.raises(ValueError, match=argument):
        study.run()


def test_a_study_resumes_at_the_sizes_that_its_estimator_allows(tmp_path):
    study = experiments.Halfspaces(dimensions=2, learners=KNeighborsClassifier(7), test_size=20)
    with pytest.warns(UserWarning, match="the sizes start at 9"):
        study.run(trials=2, n_jobs=1, checkpoint=tmp_path)
    (curve,) = study.run(trials=3, n_jobs=1, checkpoint=tmp_path).curves.values()
    assert curve.errors.shape == (3, 6)
