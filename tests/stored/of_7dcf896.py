"""Seeded curves, a run of each command, and a checkpoint of each kind, from commit 7dcf896."""

import contextlib
import json
import os
import shlex
import shutil
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import vcfast
from vcfast import SVM, Gaussian, LeastSquares, Logistic, Table, UnitSquare
from vcfast.learners.base import Learner
from vcfast.learners.linear import blank_fits, linear_theory

FOLDER = Path(__file__).parent / "7dcf896"
X, y = vcfast.load_vowels()
SIZES, STORED_TRIALS, TRIALS = [7, 30, 90], 3, 6
THRESHOLDS = np.arange(20) >= np.arange(21)[:, None]
THREE_CLASSES = Table(X[::4], np.digitize(X[::4, 2], [1100, 1900]), scale="standard")
CALIBRATION = ["auc", "log_loss", "brier", "calibration_slope", "balanced_error"]


def disc(rng, n):
    points = rng.uniform(-1, 1, (n, 2))
    return points, (points**2).sum(axis=1) < 0.5


def hebb(X, y, rng):
    return np.append(0, (2 * y - 1) @ X)


def false_alarms(y, predicted):
    return predicted[y == 0].mean()


def share_of_ones(fit):
    return fit.y.mean()


class Hebb(Learner):
    def theory(self, n_features):
        return linear_theory(self.basis, n_features)

    def fit(self, train, sizes, streams):
        points = np.insert(train.matrix[train.rows], 0, 1, axis=2)
        sums = np.cumsum(points * (2.0 * train.labels - 1)[..., None], axis=1)
        fits = blank_fits(train, sizes)
        fits.voters[:, :, 0] = sums[:, sizes - 1]
        return fits


class Redrawn(UnitSquare):
    def draw(self, streams, n, with_test):
        return super().draw(streams, n, with_test)


FALSE_ALARMS = vcfast.Metric("false_alarms", false_alarms, needs="labels", higher_is_better=False)
SMALL = {"test_size": 300}
#: A problem, a learner and the options of their sweep.
SWEEPS = {
    "logistic": (Gaussian(3, noise=0.1, **SMALL), Logistic(ridge="auto"), {"metrics": CALIBRATION}),
    "soft margin": (UnitSquare(noise=0.1), SVM(C=2), {"nested": False}),
    "margins": (Gaussian(4), SVM(), {"observe": ["margin", "radius", "pac_bayes_margin"]}),
    "box": (vcfast.UnitBox([0.2, 0.1], [0.8, 0.9]), vcfast.TightestBox(), {}),
    "population": (vcfast.Finite(X, y, weights=X[:, 0]), LeastSquares(targets="signs"), {}),
    "graph": (
        vcfast.Finite(np.arange(20)[:, None], THRESHOLDS[8]),
        vcfast.OneInclusion(THRESHOLDS),
        {},
    ),
    "three classes": (THREE_CLASSES, Logistic(), {"metrics": "auc"}),
    "estimator": (Table(X, y), DecisionTreeClassifier(max_features=1), {}),
    "seeded estimator": (Table(X, y), DecisionTreeClassifier(max_features=1, random_state=3), {}),
    "distribution": (vcfast.Distribution(disc, **SMALL), SVM(basis=vcfast.Polynomial(2)), {}),
    "rule": (Gaussian(3), vcfast.LearningRule(hebb, vc_dim=4), {}),
    "own metric": (Table(X, y), GaussianNB(), {"metrics": [FALSE_ALARMS, "auc"]}),
    "own quantity": (UnitSquare(), SVM(), {"observe": vcfast.Quantity("ones", share_of_ones)}),
    "own learner": (Gaussian(3), Hebb(), {}),
    "own problem": (Redrawn(), SVM(), {}),
}

_BRIEF = "--label side --sizes 12,16,24,40,60 --trials 6"
_ESTIMATOR = "--estimator sklearn.naive_bayes:GaussianNB"
#: The folder of each stored run, and its command.
RUNS = {
    "papers": "papers --sizes 140 --trials 6",
    "square": "square --sizes 10,40 --trials 12 --metric auc",
    "vowels": "vowels --network imq15 --sampling balanced --sizes 20,60 --trials 40 --repeats 2",
    "halfspace": "halfspace --dim 2,3 --learner svm,logistic --noise 0,0.1 --sizes 6,30 --trials 6",
    "capacity": "capacity --dim 3 --sizes 9,30 --trials 6",
    "majority": "majority --task majority,threshold --sizes 40,60,80,100 --trials 6",
    "table": f"table vowels.csv {_BRIEF} {_ESTIMATOR}",
    "plan": f"plan vowels.csv {_BRIEF} --learner logistic --scale standard --target 0.1",
    "grouped": f"plan grouped.csv {_BRIEF} --group speaker {_ESTIMATOR}",
}


def sweep(name, trials=TRIALS, **more):
    problem, learner, options = SWEEPS[name]
    with warnings.catch_warnings(action="ignore"):
        return vcfast.sweep(problem, learner, SIZES, trials, n_jobs=1, **options, **more)


def _store_runs():
    """Run each command to its end, and again until the disk fills up within its last curve."""
    from vcfast.experiments import main
    from vcfast.sweeps.checkpoints import Journal

    chosen = np.random.default_rng(0).permutation(len(y))[:94]
    rows = ["f1,f2,side", *(f"{X[i, 1]:g},{X[i, 2]:g},{'BF'[y[i]]}" for i in chosen)]
    Path("vowels.csv").write_text("\n".join(rows))
    speakers = ["speaker", *(chosen % 20)]
    Path("grouped.csv").write_text("\n".join(map("{},{}".format, rows, speakers)))
    append = Journal.append
    for name, line in RUNS.items():
        assert main([*shlex.split(line), "--out", name]) == 0
        shutil.rmtree(f"{name}/figures")
        os.remove(f"{name}/report.html")
        *_, last = json.loads(Path(name, "run.json").read_text())["titles"]

        def fill_up(journal, trials, part, last=last):
            if trials.start and Path(journal.file.name).parent.name == last:
                raise OSError(28, "No space left on device")
            append(journal, trials, part)

        with mock.patch.object(Journal, "append", fill_up):
            assert main([*shlex.split(line), "--jobs", "1", "--out", f"{name}-unfinished"]) == 1


def _store_sweeps():
    for name in SWEEPS:
        sweep(name, STORED_TRIALS, checkpoint=name)
        sweep(name).save(f"{name}.npz")


if __name__ == "__main__":
    for archive, store in (("runs", _store_runs), ("sweeps", _store_sweeps)):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            store()
            shutil.make_archive(FOLDER / archive, "zip", folder)
