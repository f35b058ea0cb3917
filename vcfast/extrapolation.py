"""Extend a curve by a + b * n**-c, with a range that allows for the luck of the table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast import _checks
from vcfast._types import Floats, Indices
from vcfast.theory import Fact

if TYPE_CHECKING:
    from vcfast.curve.record import Record

FEWEST_SIZES = 4
#: An answer this many times the largest size is too far beyond the data to give.
HORIZON = 20
_EXPONENTS = np.linspace(0.5, 2, 61)
_RESAMPLES = 200
_Z = 1.96


@dataclass(frozen=True)
class Extrapolation:
    """A predicted mean error.

    Attributes
    ----------
    mean : float or ndarray
    low, high : float or ndarray
        A 95% range.
    """

    mean: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class ExamplesNeeded:
    """The training examples that a target error needs.

    Attributes
    ----------
    n : int or None
    low, high : int or None
        A 95% range. `high` is None where the target may never be reached.
    status : {"measured", "extrapolated", "unreachable", "cannot tell"}
    """

    n: int | None
    low: int | None
    high: int | None
    status: str


def usable(record: Record) -> Indices:
    """Index the sizes that lie beyond the peak: from twice the VC dimension, if that is known."""
    if record.theory.vc_dim is not None:
        return np.flatnonzero(record.sizes >= 2 * record.theory.vc_dim)
    mean = record.errors.mean(axis=0)
    noise = _Z * np.sqrt(2 * resampled_means(record.errors).var(axis=0))
    # A size belongs to the last climb if some smaller size has a clearly lower error.
    climbs = np.flatnonzero(mean - noise > 1.1 * np.minimum.accumulate(mean))
    if climbs.size == 0:
        return np.arange(len(mean))
    peak = climbs[np.argmax(mean[climbs])]
    return np.arange(peak + 1, len(mean))


def resampled_means(errors: Floats) -> Floats:
    """Bootstrap the mean curve over the trials, in at most 500 batches of them."""
    batches = np.array(
        [part.mean(axis=0) for part in np.array_split(errors, min(len(errors), 500))]
    )
    even = np.full(len(batches), 1 / len(batches))
    weights = np.random.default_rng(0).multinomial(len(batches), even, _RESAMPLES)
    return np.asarray(weights @ batches / len(batches))


class Trend:
    """The fit to some of a curve's sizes, and the three things that make it uncertain."""

    def __init__(self, record: Record, columns: Indices) -> None:
        if len(columns) < FEWEST_SIZES:
            raise ValueError(
                f"cannot tell: extrapolating takes {FEWEST_SIZES} sizes beyond the curve's peak "
                f"(from twice the VC dimension, where that is known), and there are {len(columns)}"
            )
        errors, self.rows = record.errors, record.table_rows
        sizes, mean = record.sizes[columns].astype(float), errors.mean(axis=0)[columns]
        self.unit = sizes[-1]
        self.fit = _fit(sizes / self.unit, mean[None])
        self.resampled = _fit(sizes / self.unit, resampled_means(errors)[:, columns])
        # If the law were exact, the smaller sizes alone would give the same fit.
        early = max(3, np.count_nonzero(sizes <= sizes[-1] / 2))
        self.early = _fit(sizes[:early] / self.unit, mean[None, :early])
        self.one_trial = len(errors) == 1

    def at(self, n: Floats) -> Extrapolation:
        """Predict the mean error, with its range."""
        mean = self._law(self.fit, n)[0]
        variance = self._law(self.resampled, n).var(axis=0) + self.one_trial
        return _ranged(mean, variance + (self._law(self.early, n)[0] - mean) ** 2, self.rows)

    def _law(self, fit: Floats, n: Floats) -> Floats:
        a, b, c = fit[:, :, None]
        return np.asarray(np.minimum(a + b * (n / self.unit) ** -c, 1))


def _fit(x: Floats, curves: Floats) -> Floats:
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


def _ranged(mean: Floats, variance: Floats, rows: int | None) -> Extrapolation:
    """Add the luck of the table itself, which no number of trials averages away."""
    if rows is not None:
        rate = (mean * rows + 2) / (rows + 4)  # a table without errors has had luck too
        variance = variance + rate * (1 - rate) / rows
    half = _Z * np.sqrt(variance)
    return Extrapolation(mean, np.maximum(mean - half, 0), np.minimum(mean + half, 1))


def measured_band(record: Record) -> Extrapolation:
    """Give the mean error at each measured size, with its range."""
    errors = record.errors
    variance = resampled_means(errors).var(axis=0) + (len(errors) == 1)
    return _ranged(errors.mean(axis=0), variance, record.table_rows)


def extrapolate(record: Record, n: ArrayLike) -> Extrapolation:
    """Predict the mean error at the sizes `n`."""
    sizes = _checks.floats("n", n)
    if sizes.min() < 1:
        raise ValueError(f"n must be at least 1, not {sizes.min():g}")
    band = Trend(record, usable(record)).at(sizes.ravel())
    parts = (part.reshape(sizes.shape) for part in (band.mean, band.low, band.high))
    return Extrapolation(*(part if sizes.ndim else part.item() for part in parts))


def back_test(record: Record) -> tuple[int, Extrapolation] | None:
    """Predict the largest size from those a quarter as large, or as near that as four allow.

    Returns the largest size used and the prediction, or None with too few sizes.
    """
    columns, last = usable(record), record.sizes[-1]
    count = max(FEWEST_SIZES, int(np.sum(record.sizes[columns] <= last / 4)))
    if count >= len(columns):
        return None
    band = Trend(record, columns[:count]).at(np.array([float(last)]))
    used = int(record.sizes[columns[count - 1]])
    return used, Extrapolation(band.mean.item(), band.low.item(), band.high.item())


def examples_needed(record: Record, error: float) -> ExamplesNeeded:
    """Find where the mean error comes down to `error` and stays there."""
    error = _checks.real("the target error", error, 0, 1, closed=False)
    # Before the peak, a low error says nothing of larger samples.
    peak = record.theory.vc_dim if Fact.PEAKS in record.theory.facts else None
    settled = record.sizes > (peak or 0)
    if not settled.any():
        return ExamplesNeeded(None, None, None, "cannot tell")
    sizes, columns, band = record.sizes[settled], usable(record), measured_band(record)
    mean, lower, upper = (part[settled] for part in (band.mean, band.low, band.high))
    n, low, high = (_stays_below(sizes, part, error) for part in (mean, lower, upper))
    if low is not None and low > sizes[0]:
        low = _crossing(sizes, lower, int(np.searchsorted(sizes, low)), error)
    status = "cannot tell" if n is None else "measured"
    if len(columns) < FEWEST_SIZES:
        return ExamplesNeeded(n, low, high, status)

    trend = Trend(record, columns)
    if n is None and error < trend.at(np.array([np.inf])).low[0]:
        return ExamplesNeeded(None, None, None, "unreachable")
    beyond = np.unique(np.ceil(sizes[-1] * np.geomspace(1, HORIZON**2, 4000)))[1:]
    ahead = trend.at(beyond)
    reached, may_reach, must_reach = (
        next(map(int, beyond[part <= error]), None) for part in (ahead.mean, ahead.low, ahead.high)
    )
    if n is None and reached is not None and reached <= HORIZON * sizes[-1]:
        n, status = reached, "extrapolated"
    return ExamplesNeeded(n, low or may_reach, n and (high or must_reach), status)


def _stays_below(sizes: np.ndarray, values: Floats, error: float) -> int | None:
    """Find the first size from which no value is above `error`."""
    stays = np.maximum.accumulate(values[::-1])[::-1] <= error
    return int(sizes[np.argmax(stays)]) if stays.any() else None


def _crossing(sizes: np.ndarray, values: Floats, i: int, error: float) -> int:
    """Interpolate, in 1 / n, where the values fall to `error` between sizes i - 1 and i."""
    share = (values[i - 1] - error) / (values[i - 1] - values[i])
    return int(1 / ((1 - share) / sizes[i - 1] + share / sizes[i]))
