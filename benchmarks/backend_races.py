"""Races of vcfast against itself: a stack of samples beside a sweep, and a large category."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose

import vcfast

from . import workloads
from .race import Race

_TRAINERS = {
    "train_perceptron": vcfast.Perceptron(),
    "train_svm": vcfast.SVM(),
    "train_logistic": vcfast.Logistic(),
    "train_least_squares": vcfast.LeastSquares(targets="01"),
}


def _beside_a_sweep(name, problem, rows, trials):
    sweep = partial(vcfast.sweep, problem, _TRAINERS[name], [rows], trials, n_jobs=1)
    job = sweep()._replay.__self__  # replays one by one would take longer than the race
    batch = job.fit(range(trials), job.sizes, with_test=False)
    train = batch.sample.train
    X, y = train.matrix[train.rows], train.labels.astype(int)
    return Race(
        f"`{name}`, {trials:,} samples of {rows} × {X.shape[2]}",
        "the same fits in a sweep",
        lambda: getattr(vcfast, name)(X, y).weights,
        sweep,
        lambda ours, _: assert_allclose(ours, batch.fits.weights[:, 0], rtol=1e-12),
    )


def stacks(scale):
    for name in _TRAINERS:
        yield _beside_a_sweep(name, vcfast.UnitSquare(), 150, scale(20_000))
        yield _beside_a_sweep(name, vcfast.UnitSquare(), 20, scale(100_000))
        yield _beside_a_sweep(name, vcfast.Gaussian(10), 100, scale(5000))


def categories(scale):
    for levels in (280, 900):
        tables = workloads.sites_table(levels)
        sizes = np.geomspace(20, tables[0].max_size, 20).round().astype(int)
        auto = vcfast.Logistic(ridge="auto")
        both = (partial(vcfast.sweep, table, auto, sizes, scale(40), n_jobs=1) for table in tables)

        def check(ours, theirs):
            assert not (ours.unfinished.any() or theirs.unfinished.any())

        work = f'`ridge="auto"`, 2,000 × 10 and a category of {levels} values'
        yield Race(work, "the table without it", *both, check)
