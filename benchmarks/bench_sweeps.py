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
