"""Tables that are hard for trees. Each gives X and y, of which the first 2 / 3 are to train on."""

import numpy as np

from vcfast.samples import Examples, as_codes
from vcfast.streams import Streams


def _labels(rng, X, classes=2):
    signal = X[:, :3].sum(axis=1) + X[:, 0] * X[:, 1] + rng.normal(0, 0.7, len(X))
    return np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)


def plain(rng):
    X = rng.standard_normal((450, 10))
    return X, _labels(rng, X)


def many_classes(rng):
    X = rng.standard_normal((450, 6))
    return X, _labels(rng, X, 5)


def ties(rng):
    """Few levels, so that equal rows have different labels."""
    X = rng.integers(-1, 2, (450, 4)).astype(float)
    return X, _labels(rng, X)


def tied_classes(rng):
    X = rng.integers(-2, 3, (450, 9)).astype(float)
    return X, _labels(rng, X, 4)


def constant_columns(rng):
    X = np.hstack([rng.standard_normal((300, 3)), np.ones((300, 27)), rng.random((300, 6)) < 0.05])
    return X, _labels(rng, X)


def lacks_a_class(rng):
    X, y = many_classes(rng)
    y[:300][y[:300] == 1] = 0
    return X, y


def two_of_three_classes(rng):
    X, y = plain(rng)
    y[-5:] = -1
    return X, y + 1


def wide(rng):
    X = rng.standard_normal((150, 400))
    return X, _labels(rng, X)


KINDS = (
    plain, many_classes, ties, tied_classes, constant_columns, lacks_a_class, two_of_three_classes,
    wide,
)  # fmt: skip


def probabilities(learner, X, y, asked, classes=None):
    """Fit once, and give the asked rows' probability of every class."""
    classes = classes or max(2, max(y) + 1)
    train = Examples(X, np.arange(len(y))[None], as_codes([y], classes), n_classes=classes)
    fits = learner.fit(train, np.array([len(y)]), Streams((1, 2), range(1)))
    said = fits.probabilities(0, 0, asked)
    return np.column_stack([1 - said, said]) if classes == 2 else said
