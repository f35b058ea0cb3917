"""The four distributions. Two have bits for inputs, and their twins have real values."""

import numpy as np

from vcfast._utils.types import Flags, Floats

INPUTS, XOR_INPUTS = 50, 26


def _more_than_half(X: Floats) -> Flags:
    return np.asarray(X.sum(axis=1) > X.shape[1] / 2)


def majority(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Class 1 is where more than half of the bits are 1."""
    X = rng.integers(0, 2, (n, INPUTS), dtype=bool).astype(float)
    return X, _more_than_half(X)


def threshold(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Class 1 is where values in [0, 1] have a mean above a half."""
    X = rng.random((n, INPUTS))
    return X, _more_than_half(X)


def majority_xor(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Class 1 is where the last bit differs from the majority of the others."""
    X = rng.integers(0, 2, (n, XOR_INPUTS), dtype=bool).astype(float)
    return X, _more_than_half(X[:, :-1]) != X[:, -1]


def threshold_xor(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Class 1 is where the last input, a bit, differs from the threshold label of the others."""
    X = rng.random((n, XOR_INPUTS))
    X[:, -1] = X[:, -1] < 0.5
    return X, _more_than_half(X[:, :-1]) != X[:, -1]
