"""Time and peak memory of whole sweeps, which also cover drawing, sampling and scoring."""

import numpy as np

import vcfast

from . import workloads


class Square(workloads._Measured):
    params = (("SVM", "Perceptron", "LeastSquares"), (2000, 20_000))
    param_names = ("learner", "trials")

    def setup(self, learner, trials):
        self.run = lambda: workloads.square_sweep(getattr(vcfast, learner)(), trials)


class Vowels(workloads._Measured):
    params = ((4, 40), (1, 2))
    param_names = ("trials", "n_jobs")

    def setup(self, trials, n_jobs):
        self.run = lambda: workloads.vowel_sweeps(trials, n_jobs)


class LargeTable(workloads._Measured):
    params = ((10_000, 100_000), (10, 100))
    param_names = ("rows", "sizes")

    def setup(self, rows, sizes):
        table = workloads.noisy_table(rows, 200)
        grid = np.linspace(500, 0.75 * rows, sizes).astype(int)
        self.run = lambda: vcfast.sweep(table, vcfast.LeastSquares(), grid, 2, n_jobs=1)


class Learners(workloads._Measured):
    cases = {  # noqa: RUF012
        "logistic, breast cancer": 200,
        "logistic, 5,000 × 50": 20,
        "logistic with AUC, breast cancer": 200,
        "auto, breast cancer": 20,
        "soft margin, breast cancer": 200,
        "soft margin, 5,000 × 50": 10,
        "logistic, digits": 4,
        "logistic, 100,000 × 200": 1,
        "logistic, 250 × 5,000": 4,
    }
    params = (tuple(cases),)
    param_names = ("work",)

    def setup(self, work):
        kind, name = work.split(", ")
        learners = {"auto": vcfast.Logistic(ridge="auto"), "soft margin": vcfast.SVM(C=1)}
        learner = learners.get(kind, vcfast.Logistic())
        table, sizes = workloads.learner_table(name)[2:]
        options = {"n_jobs": 1, "metrics": ["auc"] if kind.endswith("AUC") else []}
        self.run = lambda: vcfast.sweep(table, learner, sizes, self.cases[work], **options)


class Trees(workloads._Measured):
    params = (tuple(workloads.TREE_SWEEPS),)
    param_names = ("work",)

    def setup(self, work):
        sweep = workloads.tree_sweep(work)
        self.run = lambda: vcfast.sweep(*sweep, n_jobs=1)


class TreeGrowth(workloads._Measured):
    params = (("Forest", "Boosting"), ((1000, 40), (1000, 400), (10_000, 40)))
    param_names = ("learner", "rows and trials")

    def setup(self, learner, work):
        table = workloads.noisy_table(work[0], 30)
        trees = vcfast.Forest(trees=10) if learner == "Forest" else vcfast.Boosting(rounds=10)
        self.run = lambda: vcfast.sweep(table, trees, [table.max_size], work[1], n_jobs=1)


class Metrics(workloads._Measured):
    params = ((2000, 20_000),)
    param_names = ("trials",)

    def setup(self, trials):
        table, sizes = workloads.learner_table("breast cancer")[2:]
        options = {"n_jobs": 1, "metrics": ["auc", "brier"]}
        self.run = lambda: vcfast.sweep(table, vcfast.Logistic(), sizes[::4], trials, **options)


class Bayesian(workloads._Measured):
    params = (("Gibbs", "BayesOptimal"), (150, 1500))
    param_names = ("learner", "n")

    def setup(self, learner, n):
        problem = vcfast.Gaussian(29)
        self.run = lambda: vcfast.sweep(problem, getattr(vcfast, learner)(), [n], 20, n_jobs=1)


class Gaps(workloads._Measured):
    params = ((10_000, 100_000), (0.0, 0.1))
    param_names = ("trials", "noise")

    def setup(self, trials, noise):
        learner = vcfast.LeastSquares() if noise else vcfast.SVM()
        problem = vcfast.UnitSquare(noise=noise)
        self.run = vcfast.sweep(problem, learner, workloads.SQUARE_SIZES, trials).gaps
