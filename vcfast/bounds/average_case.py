"""Predictions of the average case, which are not bounds.

The mean errors are for a random halfspace on Gaussian inputs in many dimensions, as functions of
alpha, the examples for each dimension. The equations are those of Györgyi and Tishby (Gibbs), Opper
and Haussler (Bayes), and Opper, Kinzel, Kleinz and Nehl (maximum margin).
"""

import numpy as np
from scipy import special

from vcfast._utils.types import Floats
from vcfast.bounds.numerics import solve

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(200)


def _density(x: Floats) -> Floats:
    return np.asarray(np.exp(-x * x / 2) / np.sqrt(2 * np.pi))


def _overlap(alpha: Floats) -> Floats:
    """Return the cosine between the target and a typical consistent halfspace."""
    t = 10 * _NODES

    def holds(q: Floats) -> np.ndarray:
        mean = 2 * _density(t) / special.erfcx(np.outer(np.sqrt(q / 2), t)) @ (10 * _WEIGHTS)
        return np.asarray(q >= np.sqrt(1 - q) * alpha / np.pi * mean)

    return solve(holds, 0, 1.0, alpha)


def gibbs(alpha: Floats) -> Floats:
    """Return the predicted error of one draw from the posterior."""
    return np.asarray(np.arccos(_overlap(alpha)) / np.pi)


def bayes(alpha: Floats) -> Floats:
    """Return the predicted error of the posterior's vote."""
    return np.asarray(np.arccos(np.sqrt(_overlap(alpha))) / np.pi)


def max_margin(alpha: Floats) -> Floats:
    """Return the predicted error of the hard-margin SVM."""

    def integrals(angle: Floats, b: Floats) -> tuple[Floats, Floats]:
        sine, cosine = np.sin(angle)[:, None], np.cos(angle)[:, None]
        half = (b[:, None] + 10) / 2
        u = half * (_NODES + 1) - 10
        w = alpha[:, None] * sine * _density(u * sine) * (b[:, None] - u) ** 2 * half
        return 2 * w * special.ndtr(cosine * u) @ _WEIGHTS, w * u * _density(cosine * u) @ _WEIGHTS

    def too_wide(angle: Floats) -> np.ndarray:
        b = solve(lambda b: integrals(angle, b)[0] >= 1, 1e-3, 100.0, alpha)
        return np.asarray(integrals(angle, b)[1] <= -np.cos(angle))

    return solve(too_wide, 1e-6, np.pi / 2, alpha) / np.pi


def coin_flip_deviation(ratio: Floats) -> Floats:
    """Return the predicted 1 - 2 * training error on 2n random labels; `ratio` is n / vc_dim.

    The form and its constants are Vapnik, Levin and LeCun's.
    """
    ratio = np.maximum(ratio, 0.5)
    log, shifted = np.log(2 * ratio) + 1, ratio - 0.14928
    return np.asarray(0.16 * log / shifted * (1 + np.sqrt(1 + 1.2 * shifted / log)))
