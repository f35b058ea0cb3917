"""Races of logistic regression and the soft margin: 20 sizes, and the same rows for both sides."""

import time
import warnings
from functools import partial

import numpy as np
import sklearn
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import learning_curve
from sklearn.svm import SVC

import vcfast

from . import learner_rivals, workloads
from .race import Race


class Contest:
    """One table's sweep, and the rows of its first trials for the peers."""

    def __init__(self, name, trials, peer_trials, scale):
        self.name, self.trials = name, max(1, scale(trials))
        self.X, self.y, self.table, self.sizes = workloads.learner_table(name, scale)
        few = max(1, scale(peer_trials))
        curve = vcfast.sweep(self.table, vcfast.LeastSquares(), self.sizes[-1:], few)
        self.splits = [(fit.rows, fit.test_rows) for fit in workloads.largest_samples(curve)]

    def race(self, work, learner, peer, theirs, tolerance, metric="error"):
        def ours():
            options = {"n_jobs": 1, "metrics": [metric]}
            curve = vcfast.sweep(self.table, learner, self.sizes, self.trials, **options)
            assert not curve.unfinished.any()
            return curve.values(metric)

        def quietly():
            unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
            with unchecked, warnings.catch_warnings(action="ignore"):
                return theirs()

        def check(ours, theirs):  # the peers stop sooner than we do
            assert np.mean(np.abs(ours[: len(theirs)] - theirs)) <= tolerance

        work = f"{work}, {self.name}, {self.trials * len(self.sizes):,} fits"
        return Race(work, peer, ours, quietly, check, len(self.splits) / self.trials)

    def loop(self, model, trials=None):
        fit = partial(learner_rivals.fit_and_predict, sizes=self.sizes)
        return [fit(sklearn.clone(model), self.X, self.y, *rows) for rows in self.splits[:trials]]

    def beside_the_fastest(self, solvers):
        """Time each solver on one trial, at its default tolerance, and race the quickest."""

        def seconds(solver):
            start = time.perf_counter()
            self.loop(model(solver), trials=1)
            return time.perf_counter() - start

        def model(solver):
            return LogisticRegression(solver=solver, warm_start=solver != "liblinear", max_iter=999)

        with warnings.catch_warnings(action="ignore"):
            solver = min([*solvers, *solvers], key=seconds)
        peer, theirs = f"scikit-learn's fastest, {solver}", partial(self.loop, model(solver))
        # liblinear penalizes the bias too, and on a wide table an early stop changes many labels.
        tolerance = 0.1 if solver == "liblinear" or self.X.shape[1] > len(self.X) else 0.01
        return self.race("logistic", vcfast.Logistic(), peer, theirs, tolerance)

    def beside_numba(self):
        A, y = np.column_stack([np.ones(len(self.X)), self.X]), 1.0 * self.y

        def theirs():
            return [learner_rivals.warm_newton(A, y, *rows, self.sizes) for rows in self.splits]

        return self.race("logistic", vcfast.Logistic(), "warm Newton in Numba", theirs, 1e-5)


def logistic(scale):
    solvers = ("liblinear", "lbfgs", "newton-cholesky", "newton-cg")
    breast = Contest("breast cancer", 200, 10, scale)
    for contest in (breast, Contest("5,000 × 50", 40, 5, scale)):
        yield contest.beside_the_fastest(solvers)
        yield contest.beside_numba()

    def aucs():
        model, sizes = LogisticRegression(solver="liblinear"), breast.sizes
        options = {"train_sizes": sizes, "cv": breast.splits, "scoring": "roc_auc"}
        return learning_curve(model, breast.X, breast.y, **options)[2].T

    yield breast.race("logistic with AUC", vcfast.Logistic(), "learning_curve", aucs, 0.005, "auc")

    search = LogisticRegressionCV(
        Cs=np.logspace(-4, 2, 13), scoring="neg_log_loss", solver="newton-cholesky"
    )
    breast = Contest("breast cancer", 100, 1, scale)
    auto, theirs = vcfast.Logistic(ridge="auto"), partial(breast.loop, search)
    yield breast.race('`ridge="auto"`', auto, "LogisticRegressionCV", theirs, 0.02)


def large_logistic(scale):
    yield Contest("digits", 10, 2, scale).beside_the_fastest(("lbfgs", "newton-cg"))
    yield Contest("100,000 × 200", 2, 1, scale).beside_the_fastest(("lbfgs", "newton-cholesky"))
    yield Contest("250 × 5,000", 10, 2, scale).beside_the_fastest(
        ("lbfgs", "liblinear", "newton-cg")
    )


def soft_margin(scale):
    for contest in (Contest("breast cancer", 200, 10, scale), Contest("5,000 × 50", 20, 1, scale)):
        theirs = partial(contest.loop, SVC(kernel="linear"))
        yield contest.race("soft margin", vcfast.SVM(C=1), "SVC", theirs, 0.001)
