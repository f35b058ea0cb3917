"""Seeded tables on which linear solvers go wrong."""

import numpy as np


def _labels(X, classes, rng, noise=1.0):
    scores = X @ rng.standard_normal((X.shape[1], classes)) / np.sqrt(X.shape[1])
    return (3 * scores + noise * rng.gumbel(size=scores.shape)).argmax(axis=1)


def noisy(rng, classes):
    X = rng.standard_normal((300, 7))
    return X, _labels(X, classes, rng)


def separable(rng, classes):
    X = rng.standard_normal((200, 5))
    return X, _labels(X, classes, rng, noise=0)


def collinear(rng, classes):
    X, y = noisy(rng, classes)
    return np.column_stack([X, X[:, 0], X[:, 1] - 2 * X[:, 2], np.full(len(X), 0.1)]), y


def one_hot(rng, classes):
    parts = [np.eye(k)[rng.choice(k, 400, p=rng.dirichlet(np.ones(k)))] for k in (2, 4, 9)]
    X = np.hstack(parts)
    return X, _labels(X - X.mean(axis=0), classes, rng, noise=0.5)


def rare(rng, classes):
    X = rng.standard_normal((500, 6))
    y = rng.integers(0, classes - 1, len(X))
    y[rng.choice(len(X), 8, replace=False)] = classes - 1
    return X, y


def wide(rng, classes):
    X = rng.standard_normal((70, 300))
    X[5] = X[3]
    return X, _labels(X, classes, rng)


def nearly_square(rng, classes):
    X = rng.standard_normal((170, 110))
    return X, _labels(X, classes, rng)


def unscaled(rng, classes):
    X, y = noisy(rng, classes)
    return X * np.logspace(-3, 3, 7) + np.linspace(0, 200, 7), y


def few_values(rng, classes):
    X = rng.integers(0, 3, (300, 2)).astype(float)
    return X, _labels(X - 1, classes, rng)


KINDS = (noisy, separable, collinear, one_hot, rare, wide, nearly_square, unscaled, few_values)
