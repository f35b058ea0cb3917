"""Extend a curve by a + b * n**-c, which is how errors fall where examples never run out."""

import numpy as np

from vcfast._types import Floats, Indices
from vcfast.extrapolation.measured import Measured, Z
from vcfast.extrapolation.scales import Band

_EXPONENTS = np.linspace(0.5, 2, 61)


class PowerLaw:
    """The fit to some of a curve's sizes, with the luck of the trials and the law's own misfit."""

    def __init__(self, measured: Measured, used: Indices) -> None:
        sizes, mean = measured.sizes[used].astype(float), measured.mean[used]
        losses = np.where(np.isnan(measured.losses[:, used]), mean, measured.losses[:, used])
        self.largest = sizes[-1]
        x = sizes / self.largest
        self._fit, self._resampled = fit_law(x, mean[None]), fit_law(x, resampled_means(losses))
        # If the law were exact, the smaller sizes alone would give the same fit.
        early = max(3, np.count_nonzero(x <= 1 / 2))
        self._early = fit_law(x[:early], mean[None, :early])
        self._one_trial = measured.trials[used].min() == 1
        #: The power of n by which training samples grow alike.
        self.settling = float(self._fit[2, 0])

    def at(self, n: Floats) -> tuple[Band, Band]:
        """Predict the loss, and the gain over the largest size."""
        x = np.append(n / self.largest, 1)
        laws = [law_at(fit, x) for fit in (self._fit, self._resampled, self._early)]
        loss = self._ranged(*(law[:, :-1] for law in laws))
        gain = self._ranged(*(law[:, -1:] - law[:, :-1] for law in laws))
        return Band(*np.clip(loss, 0, 1)), Band(*np.clip(gain, -1, 1))

    def _ranged(self, mean: Floats, resampled: Floats, early: Floats) -> Floats:
        half = Z * np.sqrt(resampled.var(axis=0) + self._one_trial + (early - mean) ** 2)
        return np.vstack([mean, mean - half, mean + half])


def resampled_means(errors: Floats) -> Floats:
    """Bootstrap the mean curve 200 times over the trials, in at most 500 batches of them."""
    batches = np.array(
        [part.mean(axis=0) for part in np.array_split(errors, min(len(errors), 500))]
    )
    even = np.full(len(batches), 1 / len(batches))
    weights = np.random.default_rng(0).multinomial(len(batches), even, 200)
    return np.asarray(weights @ batches / len(batches))


def law_at(fit: Floats, x: Floats) -> Floats:
    """Give each fit's values, in a row."""
    a, b, c = fit[:, :, None]
    return np.asarray(np.minimum(a + b * x**-c, 1))


def fit_law(x: Floats, curves: Floats) -> Floats:
    """Fit each curve, weighted by size, with a, b >= 0; return the rows a, b and c."""
    w = x / x.sum()
    basis = x ** -_EXPONENTS[:, None]
    mean, basis_mean, square = (curves @ w)[:, None], basis @ w, basis**2 @ w
    cross = (curves * w) @ basis.T
    b = np.maximum((cross - mean * basis_mean) / (square - basis_mean**2), 0)
    a = mean - b * basis_mean
    a, b = np.maximum(a, 0), np.where(a < 0, cross / square, b)
    best = np.argmax(a * mean + b * cross, axis=1)  # what each fit explains
    rows = np.arange(len(curves))
    return np.array([a[rows, best], b[rows, best], _EXPONENTS[best]])
