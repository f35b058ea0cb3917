"""Seeded inputs that the benchmarks share."""

import numpy as np
import pandas as pd

import vcfast

CSV_DIGITS = (3, 17)
SQUARE_SIZES = range(10, 151, 10)
VOWELS = vcfast.load_vowels()
VOWEL_SIZES = range(50, 791, 20)
NETWORKS = (
    *(vcfast.Polynomial(degree) for degree in (2, 4, 5)),
    *(vcfast.InverseMultiquadric(m) for m in (14, 69, 125)),
)
#: The learner, the number of sizes and the trials of each sweep of trees.
TREE_SWEEPS = {
    "forest, 1,000 × 30": (vcfast.Forest(), 9, 40),
    "forest, digits": (vcfast.Forest(), 5, 40),
    "forest, 200 × 5,000": (vcfast.Forest(), 3, 40),
    "forest, 5,000 × 50 with indicators": (vcfast.Forest(), 5, 10),
    "forest of 10 trees, 50,000 × 20": (vcfast.Forest(trees=10), 3, 10),
    "boosting, 1,000 × 30": (vcfast.Boosting(), 9, 20),
}


class _Measured:
    """A base for asv, which skips private classes. `setup` must set `self.run`."""

    def time_run(self, *_):
        self.run()

    def peakmem_run(self, *_):
        self.run()


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def separable(rows, inputs, margin=0.02):
    """Make Gaussian rows, none nearer than `margin` to a random plane."""
    X, w = normal(2 * rows, inputs), normal(inputs, seed=1)
    distance = X @ w / np.linalg.norm(w) + 0.1
    keep = np.flatnonzero(np.abs(distance) > margin)[:rows]
    return X[keep], (distance[keep] > 0).astype(int)


def noisy_table(rows, inputs):
    X = normal(rows, inputs)
    return vcfast.Table(X, X[:, :5].sum(axis=1) + normal(rows, seed=1) > 0, scale="none")


def one_hot_table(rows=2000):
    """Make 10 numbers, and indicators of 40, 30 and 10 values whose shares fall as 1 / rank."""
    rng, parts = np.random.default_rng(2), [normal(rows, 10)]
    for count in (40, 30, 10):
        shares = 1 / np.arange(1, count + 1)
        parts.append(np.eye(count)[rng.choice(count, rows, p=shares / shares.sum())])
    X = np.hstack(parts)
    return vcfast.Table(X, X @ normal(90, seed=1) + rng.standard_normal(rows) > 0)


def sites_table(levels, rows=2000):
    """Make 10 numbers, a category and a label. Give the table with and without the category."""
    rng, X = np.random.default_rng(3), normal(rows, 10)
    site = rng.choice(levels, rows)
    y = X[:, :5].sum(axis=1) / 2 + normal(levels, seed=1)[site] / 2 + rng.logistic(size=rows) > 0
    frame = pd.DataFrame(X)
    return vcfast.Table(frame.assign(site=pd.Categorical(site)), y), vcfast.Table(frame, y)


def learner_table(name, scale=lambda count: count):
    """Give z-scored rows, their labels, the table and 20 sizes. A name like 50 × 5 is made up."""
    from sklearn import datasets

    real = {"breast cancer": datasets.load_breast_cancer, "digits": datasets.load_digits}
    if name in real:
        X, y = real[name](return_X_y=True)
    else:
        rows, columns = (int(part.replace(",", "")) for part in name.split("×"))
        X, y = datasets.make_classification(max(scale(rows), 250), columns, random_state=0)
    X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-300)
    table = vcfast.Table(X, y, scale="none")
    return X, y, table, np.geomspace(20, table.max_size, 20).round().astype(int)


def tree_sweep(work, scale=lambda count: count):
    """Give the table, the learner, the sizes and the trials of one of `TREE_SWEEPS`."""
    from sklearn import datasets

    learner, count, trials = TREE_SWEEPS[work]
    name = work.split(", ")[1]
    if name == "digits":
        X, y = datasets.load_digits(return_X_y=True)
    else:
        rows, columns = (int(part.replace(",", "")) for part in name.split()[:3:2])
        rows = max(scale(rows), min(rows, 1000))  # oneDAL fails on samples too small to split
        X, y = datasets.make_classification(rows, columns, n_informative=10, random_state=0)
    if name.endswith("indicators"):  # half the columns, each 1 in about an eighth of the rows
        X[:, ::2] = X[:, ::2] > np.quantile(X[:, ::2], 7 / 8, axis=0)
    table = vcfast.Table(X, y)
    sizes = np.geomspace(table.max_size / 16, table.max_size, count).round().astype(int)
    return table, learner, sizes, max(1, scale(trials))


def square_sweep(learner, trials, n_jobs=1, **options):
    return vcfast.sweep(
        vcfast.UnitSquare(), learner, SQUARE_SIZES, trials, n_jobs=n_jobs, **options
    )


def vowel_sweeps(trials, n_jobs=1):
    tables = [vcfast.Table(*VOWELS, test_size=350, sampling=s) for s in ("balanced", "replacement")]
    return [
        vcfast.sweep(
            table,
            vcfast.LeastSquares(basis=basis, targets="01"),
            VOWEL_SIZES,
            trials,
            n_jobs=n_jobs,
        )
        for table in tables
        for basis in NETWORKS
    ]


def largest_samples(curve, trials=None):
    """Replay each trial at the largest size, whose prefixes are its other samples."""
    return [curve.replay(trial, curve.sizes[-1]) for trial in range(trials or len(curve.errors))]


def write_pilot(path):
    """Write the table of 1,000 rows and 30 columns on which the trees race."""
    table = tree_sweep("forest, 1,000 × 30")[0]
    header = ",".join([*(f"x{i}" for i in range(30)), "y"])
    np.savetxt(path, np.c_[table.matrix, table.labels], "%.6g", ",", header=header, comments="")


def write_csv(path, rows, digits):
    """Write 50 columns of numbers and a label."""
    X = normal(rows, 50)
    header = ",".join([*(f"x{i}" for i in range(50)), "y"])
    table = np.column_stack([X, X[:, 0] + X[:, 1] > 0])
    np.savetxt(path, table, f"%.{digits}g", ",", header=header, comments="")
