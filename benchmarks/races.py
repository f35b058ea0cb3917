"""Each race gives vcfast and a peer the same work, and checks that their answers agree."""

import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import learning_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import SVC

import vcfast

from . import backend_races, learner_races, rivals, tree_races, workloads
from .race import Race
from .workloads import SQUARE_SIZES, largest_samples, normal, square_sweep


def _ones(X):
    return np.column_stack([np.ones(len(X)), X])


def _signed(X, y):
    return _ones(X) * (2 * y - 1)[:, None]


def _near(tolerance):
    return partial(assert_allclose, rtol=0, atol=tolerance)


def _beside_gelsy(name, sweeps):
    curves = sweeps()
    samples = [
        (_ones(fit.features(fit.X)), 1.0 * fit.y, _ones(fit.features(fit.X_test)), fit.y_test)
        for curve in curves
        for fit in largest_samples(curve)
    ]
    sizes, test_rows = curves[0].sizes, len(samples[0][3])

    def check(ours, theirs):
        rows_off = np.abs(ours - theirs) * test_rows
        assert np.mean(rows_off > 0.5) <= 0.001 and rows_off.max() < 2.5

    return Race(
        f"{name}, {len(samples) * len(sizes):,} fits",
        "SciPy gelsy loop",
        lambda: np.vstack([curve.errors for curve in sweeps()]),
        lambda: [rivals.gelsy_errors(*sample, sizes) for sample in samples],
        check,
    )


def vowels(scale):
    yield _beside_gelsy("twelve vowel sweeps", partial(workloads.vowel_sweeps, scale(40)))


def one_hot(scale):
    table, sizes = workloads.one_hot_table(), np.geomspace(20, 1500, 20).astype(int)
    yield _beside_gelsy(
        "least squares on 10 numbers and 80 indicators",
        lambda: [
            vcfast.sweep(table, vcfast.LeastSquares(targets="01"), sizes, scale(40), n_jobs=1)
        ],
    )


def square(scale):
    trials = scale(2000)
    fits = largest_samples(square_sweep(vcfast.SVM(), trials))
    signed = np.array([_signed(fit.X, fit.y) for fit in fits])
    yield Race(
        f"perceptron sweep on the square, {trials:,} trials",
        "Numba loop, training only",
        lambda: square_sweep(vcfast.Perceptron(), trials).errors.ravel(),
        lambda: rivals.plane_perceptrons(signed, np.array(SQUARE_SIZES), 10**6).reshape(-1, 3),
        lambda errors, weights: assert_array_equal(errors, vcfast.error_area(weights)),
    )

    few = [fit for fit in fits[: scale(200)] if 0 < fit.y[:10].sum() < 10]
    kept = [t for t, fit in enumerate(fits) if any(fit is other for other in few)]

    def check(errors, models):  # libsvm stops at a tolerance
        areas = vcfast.error_area([[*m.intercept_, *m.coef_[0]] for m in models])
        assert np.median(np.abs(errors[kept].ravel() - areas)) < 1e-4

    many = scale(100_000)
    yield Race(
        f"SVM sweep on the square, {many:,} trials",
        "SVC, training only",
        lambda: square_sweep(vcfast.SVM(), many).errors,
        lambda: [_svc(fit.X[:n], fit.y[:n]) for fit in few for n in SQUARE_SIZES],
        check,
        len(few) / many,
    )


def _svc(X, y):
    return SVC(kernel="linear", C=1e8).fit(X, y)


def populations_and_boxes(scale):
    X, y = vcfast.load_vowels()
    X, trials, sizes = stats.zscore(X), scale(100_000), range(80, 801, 80)
    population, options = vcfast.Finite(X, y, scale="none"), {"n_jobs": 1}
    few = largest_samples(vcfast.sweep(population, vcfast.SVM(), sizes, scale(100)))
    yield Race(
        f"SVM on the vowels as a population, {trials:,} trials of 10 sizes",
        "SVC, training only",
        lambda: vcfast.sweep(population, vcfast.SVM(), sizes, trials, **options).errors,
        lambda: [[_svc(fit.X[:n], fit.y[:n]) for n in sizes] for fit in few],
        lambda errors, models: _near(2 / len(y))(
            errors[: len(few)], [[1 - model.score(X, y) for model in row] for row in models]
        ),
        len(few) / trials,
    )

    box, sizes = vcfast.UnitBox([0.2, 0.2], [0.8, 0.8]), np.array(SQUARE_SIZES)
    yield Race(
        f"tightest rectangle, {trials:,} trials of {len(sizes)} sizes",
        "NumPy, 500 trials at a time",
        lambda: vcfast.sweep(box, vcfast.TightestBox(), sizes, trials, **options).errors,
        lambda: rivals.box_errors(0.2, 0.8, sizes, trials),
        lambda ours, theirs: assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), rtol=0.05),
    )


def stumps(scale):
    trials, sizes = scale(100_000), np.geomspace(10, 1000, 10).round().astype(int)
    problem, learner = vcfast.TwoGaussians(1, 2), vcfast.ERM("stumps")
    yield Race(
        f"ERM on stumps for two Gaussians, {trials:,} trials of 10 sizes to 1,000",
        "Numba loop, with one NumPy sort for all the sizes",
        lambda: vcfast.sweep(problem, learner, sizes, trials, n_jobs=1).errors,
        lambda: rivals.stump_errors(2, sizes, trials),
        lambda ours, theirs: assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), rtol=0.03),
    )


def features(scale):
    centres = normal(125, 4, seed=1)
    for rows in (1216, scale(100_000)):
        X = normal(rows, 4)
        ours = partial(vcfast.polynomial_features, X, 5)
        work = f"degree-5 features of 4 inputs, {rows:,} rows"
        expand = PolynomialFeatures(5, include_bias=False, order="F").fit(X).transform
        yield Race(work, "PolynomialFeatures, order F", ours, partial(expand, np.asfortranarray(X)))
        yield Race(
            work,
            "np.full of the output",
            ours,
            partial(np.full, (rows, 125), 1.0),
            lambda ours, theirs: assert_array_equal(ours.shape, theirs.shape),
        )
        yield Race(
            f"125 inverse multiquadrics, {rows:,} rows",
            "cdist, then NumPy in place",
            partial(vcfast.imq_features, X, centres),
            partial(rivals.inverse_multiquadrics, X, centres),
            _near(1e-15),
        )


def geometry(scale):
    lines, few = normal(scale(10**6), 3), scale(50_000)
    yield Race(
        f"error_area, {len(lines):,} lines",
        "Shapely, vectorized",
        lambda: vcfast.error_area(lines)[:few],
        lambda: rivals.shapely_areas(lines[:few]),
        _near(1e-12),
        few / len(lines),
    )
    target = np.array([-2.5, 1, 1, 1, 1, 1])
    planes = target + 0.2 * normal(scale(100), 6)
    planes[:, 0] = -planes[:, 1:].sum(axis=1) / 2 + 0.02
    yield Race(
        f"error_volume at d = 5, {len(planes)} planes",
        "Qhull",
        lambda: vcfast.error_volume(planes, target),
        lambda: [rivals.qhull_volume(w, target) for w in planes],
        _near(1e-6),
    )


def large(scale):
    X, y = workloads.separable(scale(10_000), 50)
    signed = _signed(X, y)
    yield Race(
        f"perceptron, {len(X):,} rows of 50 inputs",
        "Numba loop, fastmath",
        lambda: vcfast.train_perceptron(X, y).weights,
        lambda: rivals.perceptron(signed),
        _near(1e-8),
    )
    yield Race(
        f"SVM, {len(X):,} rows of 50 inputs",
        "SVC",
        lambda: vcfast.train_svm(X, y).weights[1:],
        lambda: _svc(X, y).coef_[0],
        lambda ours, theirs: _near(0.01 * np.abs(ours).max())(ours, theirs),
    )

    table = workloads.noisy_table(scale(100_000), 200)
    sizes = np.geomspace(500, table.max_size, 12).astype(int)
    run = partial(vcfast.sweep, table, vcfast.LeastSquares(), sizes, 10, n_jobs=1)
    fits = largest_samples(run())
    A = _ones(np.vstack([fits[0].X, fits[0].X_test]))
    labels, order = 1.0 * np.concatenate([fits[0].y, fits[0].y_test]), np.argsort(A[:, 1])
    splits = [
        [order[np.searchsorted(A[order, 1], part[:, 0])] for part in (fit.X, fit.X_test)]
        for fit in fits
    ]

    def theirs(with_training):
        return [rivals.gram_errors(A, labels, *s, sizes.tolist(), with_training) for s in splits]

    def check(curve, theirs):
        ours = np.stack([curve.errors, curve.train_errors], axis=1)
        assert_array_equal(ours[:, : len(theirs[0])], theirs)

    work = f"least-squares sweep, {len(A):,} rows of 200 features"
    yield Race(work, "NumPy growing normal equations", run, partial(theirs, True), check)
    yield Race(work, "the same, without training errors", run, partial(theirs, False), check)


def estimators(scale):
    table = vcfast.Table(*vcfast.load_vowels())
    sizes, trials = np.linspace(50, 900, 10).astype(int), scale(100)
    quadratic = vcfast.LeastSquares(basis=vcfast.Polynomial(2), targets="01")
    fits = largest_samples(vcfast.sweep(table, quadratic, sizes, trials))
    X = np.vstack([part for fit in fits for part in (fit.X, fit.X_test)])
    y = np.concatenate([part for fit in fits for part in (fit.y, fit.y_test)])
    splits = [np.split(rows, [900]) for rows in np.arange(len(y)).reshape(trials, -1)]

    def error(model, X, y):
        return np.mean((model.predict(X) >= 0.5) != y)

    pipeline = make_pipeline(PolynomialFeatures(2), LinearRegression(fit_intercept=False))
    yield Race(
        f"LeastSquares with Polynomial(2) on the vowels, {trials * 10:,} fits",
        "learning_curve",
        lambda: vcfast.sweep(table, quadratic, sizes, trials, n_jobs=1).errors,
        lambda: learning_curve(pipeline, X, y, train_sizes=sizes, cv=splits, scoring=error)[2].T,
    )


def users_estimators(scale):
    X, y, speakers = vcfast.load_vowels(return_groups=True)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    # Short runs take many turns, which a small difference needs on a machine that drifts.
    for model in (LogisticRegression(), GaussianNB()):
        yield _beside_a_bare_loop(f"{type(model).__name__} on an array", model, X, y, scale(20))
    frame = pd.DataFrame(X, columns=["f0", "f1", "f2", "f3"])
    frame["speaker"] = pd.Categorical(speakers % 7)
    encoder = (OneHotEncoder(handle_unknown="ignore"), ["speaker"])
    model = make_pipeline(
        make_column_transformer(encoder, remainder="passthrough"), LogisticRegression()
    )
    words = pd.Series(np.where(y, "front", "back"))
    yield _beside_a_bare_loop("a pipeline on a frame", model, frame, words, scale(4) or 1)


def _beside_a_bare_loop(name, model, X, y, trials):
    table, sizes = vcfast.Table(X, y), np.linspace(50, 900, 10).astype(int)
    fits = largest_samples(vcfast.sweep(table, vcfast.LeastSquares(), sizes, trials))

    def error(fitted, rows):
        return np.mean(fitted.predict(X.take(rows, axis=0)) != np.asarray(y.take(rows)))

    def bare_loop():
        errors = np.empty((trials, len(sizes)))
        for t, s in np.ndindex(errors.shape):
            rows = fits[t].rows[: sizes[s]]
            fitted = clone(model).fit(X.take(rows, axis=0), y.take(rows))
            error(fitted, rows)  # a sweep measures the training error too
            errors[t, s] = error(fitted, fits[t].test_rows)
        return errors

    return Race(
        f"{name}, {trials * 10:,} fits",
        "a bare loop of clone, fit and predict",
        lambda: vcfast.sweep(table, model, sizes, trials, n_jobs=1).errors,
        bare_loop,
    )


def _square_errors(learner, trials, **options):
    return square_sweep(learner, trials, **options).errors


def _vowel_errors(trials, n_jobs):
    return [curve.errors for curve in workloads.vowel_sweeps(trials, n_jobs)]


def threads(scale):
    for name, errors, lengths in (
        ("SVM sweep", partial(_square_errors, vcfast.SVM()), (200_000, 2000)),
        ("perceptron sweep", partial(_square_errors, vcfast.Perceptron()), (10_000, 2000)),
        ("vowel sweeps", _vowel_errors, (200, 40)),
    ):
        for trials in map(scale, lengths):
            two, one = (partial(errors, trials, n_jobs=n_jobs) for n_jobs in (2, 1))
            yield Race(f"{name}, {trials:,} trials, two threads", "one thread", two, one)


def checkpoints(scale):
    run = partial(_square_errors, vcfast.SVM(), scale(200_000))

    def kept():
        with tempfile.TemporaryDirectory() as folder:
            return run(checkpoint=folder)

    yield Race("SVM sweep with a checkpoint", "the same without", kept, run)


def files(scale):
    for digits in workloads.CSV_DIGITS:
        with tempfile.TemporaryDirectory() as folder:
            workloads.write_csv(path := Path(folder, "table.csv"), scale(10**6), digits)
            yield Race(
                f"`read_table`, {scale(10**6):,} rows of 50 numbers with {digits} digits",
                "`pandas.read_csv`, both on all cores",
                lambda: vcfast.read_table(path, "y").X,
                partial(pd.read_csv, path),
                lambda ours, theirs: assert_allclose(ours[::100], theirs[ours.columns][::100]),
            )


def _status(*command):
    """Run a command away from the clone, whose source folder would hide the installed package."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL).returncode


def starting(scale):
    python = partial(_status, sys.executable, "-c")
    script = Path(sysconfig.get_path("scripts"), "vcfast")
    numpy = partial(python, "import numpy")
    yield Race("import vcfast", "import numpy", partial(python, "import vcfast"), numpy)
    yield Race("vcfast --help", "import numpy", partial(_status, script, "--help"), numpy)
    libraries = partial(
        python, "import numpy, scipy.linalg, scipy.special, pandas, matplotlib.figure"
    )
    peer = "importing NumPy, SciPy, pandas and Matplotlib"
    yield Race("vcfast, on all cores", peer, partial(_status, script), libraries)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        workloads.write_pilot(path)
        plan = partial(_status, script, "plan", path, "--label", "y")
        yield Race("vcfast plan of 1,000 × 30, on all cores", peer, plan, libraries)
    figures = "--parameters", "15", "--prevalence", "0.2", "--auc", "0.8"
    plan = partial(_status, script, "plan", *figures)
    yield Race("vcfast plan without a pilot", peer, plan, libraries)


GROUPS = (
    vowels,
    one_hot,
    square,
    populations_and_boxes,
    stumps,
    features,
    geometry,
    large,
    learner_races.logistic,
    learner_races.large_logistic,
    learner_races.soft_margin,
    backend_races.categories,
    backend_races.stacks,
    tree_races.trees,
    estimators,
    users_estimators,
    threads,
    checkpoints,
    files,
    starting,
)
