"""The two laws by which a curve is extrapolated.

`PowerLaw` fits a + b * n**-c, which is how errors fall where examples never run out.

`TableLaw` extrapolates a table's curve from its slope and from how much the learner overfits. Real
tables seldom show their floor, and a fitted one is mostly false. But the training error tells two
kinds of learner apart. A *limited* one, such as a linear model, has a training error that rises to
meet its test error, and what lies between them bounds its gain. Any other keeps falling as a power
of n, a little more slowly than it has. The constants were fitted on the tuning tables of
benchmarks/extrapolation.py, the weak signals of benchmarks/enough.py and half of LCDB.
"""

from typing import NamedTuple

import numpy as np

from vcfast._utils.types import Floats, Indices
from vcfast.extrapolation.measured import Band, Measured, Z, angle, baseline, rate_at
from vcfast.theory import Fact

#: The exponents c that a power law's fit tries.
_EXPONENTS = np.linspace(0.5, 2, 61)
#: A law that falls to the class's best error rests on the sizes within this factor of the largest.
_LATE = 4
#: It may miss each by this share of the excess, beyond the sampling error.
_SLACK = 0.01
#: A learner is wholly limited once its training error rises by this share of the gap, for each
#: factor of e in n.
_LIMITED = 0.2
#: A learner that is not limited keeps this share of its curve's slope, on logarithmic axes, and
#: this much more for each unit of loss, since a curve near its start has yet to steepen.
_KEPT_SLOPE, _STEEPENING = 0.65, 1.2
#: This is taken from that slope: one that is so gentle is the last of a curve under noisy labels.
_SPENT_SLOPE = 0.024


class _Uncertainty(NamedTuple):
    """The weights of one side of a gain's range, k times beyond the largest size.

    That side is the length of the vector of the terms below, each times its weight.
    """

    gain: float  #: the predicted gain
    drift: float  #: the part of the table's sampling error that does not cancel
    rise: float  #: any rising slope of the curve, times loss · ln k
    surprise: float  #: loss · ln k, for a turn of which the curve gives no sign


#: The side on which the true gain falls short of the predicted one.
_SHORT = _Uncertainty(gain=0.8, drift=0.5, rise=0.6, surprise=0.06)
#: The side on which the true gain goes beyond the predicted one.
_BEYOND = _Uncertainty(gain=0.45, drift=1.0, rise=0.5, surprise=0.13)
#: A learner of a known VC dimension has only this share of the surprise, as its class cannot grow.
_IN_FIXED_CLASS = 0.4
#: Any other has this much more on each side if it errs as often on its own examples as on new ones.
#: Its optimizer or its penalty may hold it back, and their hold changes with n.
_IF_UNDERFIT = 0.1
#: Noisy labels make even a limited curve fall for long. A fitted power law shows that, so the gain
#: may go beyond by this many times what such a law adds.
_OF_POWER = 1.7
#: A gain's range already holds some of the table's sampling error, so the range of the loss takes
#: only this share of it.
_APART = 0.8


class PowerLaw:
    """A power law fitted to some sizes, whose range covers the trials' noise and its misfit.

    A few sizes seldom settle the floor a. Where the class's best error is known, and the curve fits
    a law that falls to it, that law gives the prediction. The range still allows for another floor.
    """

    def __init__(self, measured: Measured, used: Indices) -> None:
        record, sizes, mean = (
            measured.record,
            measured.sizes[used].astype(float),
            measured.mean[used],
        )
        losses = np.where(np.isnan(measured.losses[:, used]), mean, measured.losses[:, used])
        self.largest, facts = sizes[-1], record.theory.facts
        x, resampled = sizes / self.largest, resampled_means(losses)
        self._fit = self._free = fit_law(x, mean[None])
        self._resampled = fit_law(x, resampled)
        # If the law were exact, the smaller sizes alone would give the same fit.
        early = max(3, np.count_nonzero(sizes <= self.largest / 2))
        self._early = fit_law(x[:early], mean[None, :early])
        self._one_trial = measured.trials[used].min() == 1
        best = record.best_error if measured.metric == "error" else None
        self._least = (best or 0) if Fact.IN_CLASS in facts else 0
        if best is not None:
            late = sizes >= min(self.largest / _LATE, sizes[-3])
            falling = fit_law(x[late], mean[None, late], floor=best)
            misfit = np.abs(law_at(falling, x[late]) - mean[late])
            if np.all(misfit <= Z * resampled.std(axis=0)[late] + _SLACK * (mean[late] - best)):
                self._fit = falling
        #: The spread between training samples shrinks as n**-settling.
        self.settling = float(self._fit[2, 0])

    def at(self, n: Floats) -> tuple[Band, Band]:
        """Return the predicted loss at the sizes `n`, and the gain over the largest size."""
        x = np.append(n / self.largest, 1)
        laws = [law_at(fit, x) for fit in (self._fit, self._free, self._resampled, self._early)]
        loss = self._ranged(*(law[:, :-1] for law in laws))
        gain = self._ranged(*(law[:, -1:] - law[:, :-1] for law in laws))
        return Band(*np.clip(loss, self._least, 1)), Band(*np.clip(gain, -1, 1))

    def _ranged(self, mean: Floats, free: Floats, resampled: Floats, early: Floats) -> Floats:
        half = Z * np.sqrt(resampled.var(axis=0) + self._one_trial + (early - free) ** 2)
        return np.vstack([mean, np.minimum(mean, free) - half, np.maximum(mean, free) + half])


def resampled_means(errors: Floats) -> Floats:
    """Return 200 bootstrap mean curves, resampling the trials in at most 500 batches."""
    batches = np.array(
        [part.mean(axis=0) for part in np.array_split(errors, min(len(errors), 500))]
    )
    even = np.full(len(batches), 1 / len(batches))
    weights = np.random.default_rng(0).multinomial(len(batches), even, 200)
    return np.asarray(weights @ batches / len(batches))


def law_at(fit: Floats, x: Floats) -> Floats:
    """Return a + b * x**-c, at most 1, with a row for each fit."""
    a, b, c = fit[:, :, None]
    return np.asarray(np.minimum(a + b * x**-c, 1))


def fit_law(x: Floats, curves: Floats, floor: float | None = None) -> Floats:
    """Fit each curve, weighted by size, with a, b >= 0 or a = `floor`; return rows a, b and c."""
    w, curves = x / x.sum(), curves - (floor or 0)
    basis = x ** -_EXPONENTS[:, None]
    mean, basis_mean, square = (curves @ w)[:, None], basis @ w, basis**2 @ w
    cross = (curves * w) @ basis.T
    b = np.maximum((cross - mean * basis_mean) / (square - basis_mean**2), 0)
    a = mean - b * basis_mean if floor is None else -np.ones_like(b)
    a, b = np.maximum(a, 0), np.where(a < 0, np.maximum(cross, 0) / square, b)
    best = np.argmax(a * mean + b * cross, axis=1)  # what each fit explains
    rows = np.arange(len(curves))
    return np.array([a[rows, best] + (floor or 0), b[rows, best], _EXPONENTS[best]])


class TableLaw:
    """The law for a table's curve, fitted to some of its sizes."""

    #: The spread between training samples shrinks as n**-settling.
    settling = 0.5

    def __init__(self, measured: Measured, used: Indices) -> None:
        record, rate, last = measured.record, measured.scale.rate, used[-1]
        assert rate and record.table_rows and record.design
        sizes, columns = measured.sizes[used], measured.columns[used]
        one_row = 1 / record.table_rows
        self.largest, self._loss = sizes[-1], measured.mean[last]
        self._sizes = measured.sizes[: last + 1]
        self._band = np.array(measured.band)[:, : last + 1]
        guess = baseline(record, measured.metric)
        self._guess = None if guess is None else measured.scale.loss(guess)
        self._noise = measured.half_range_in_angles()[last] / Z * measured.stretch()[last]
        # Sampling error can hide a lead over guessing, and so can uneven classes.
        self._hoped_for = self._loss - self._noise * (1 - record.design.evenness / 2)
        self._power = fit_law(sizes / self.largest, measured.mean[None, used])
        logs = np.log(measured.mean[used] + one_row)
        self._slope = -(_slope(sizes, logs) + _slope(sizes[-3:], logs[-3:])) / 2
        self._rarity = 1 - record.design.evenness
        self._surprise = _IN_FIXED_CLASS if record.theory.vc_dim else 1

        error = record.errors[:, columns[-1]].mean()
        training = record.columns["mistakes"][:, columns].mean(axis=0) / sizes
        gap = max(error - training[-1], 0)
        self._limited = np.clip(_slope(sizes, training) / (_LIMITED * gap + 1e-9), 0, 1)
        underfit = 0 if record.theory.vc_dim else _IF_UNDERFIT * (1 - gap / (error + 1e-9)) ** 4
        # A curve that has strayed from a straight line may stray as far again.
        strays = np.std(logs - np.polyval(np.polyfit(np.log(sizes), logs, 1), np.log(sizes)))
        self._erratic = np.hypot(underfit, strays)
        self._fading = rate.fading
        of_slope = rate.slope + rate.slope_if_rare * self._rarity
        self._pace = rate.overfit * gap / (error + one_row) + of_slope * max(self._slope, 0)

    def at(self, n: Floats) -> tuple[Band, Band]:
        """Return the predicted loss at the sizes `n`, and the gain over the largest size."""
        within = n < self.largest
        ahead = self._ahead(np.maximum(n / self.largest, 1))
        loss, gain = np.where(within, self._within(np.minimum(n, self.largest)), ahead)
        return Band(*loss), Band(*gain)

    def _ahead(self, k: Floats) -> tuple[Band, Band]:
        """Return the loss and the gain at k times the largest size."""
        if_limited = np.exp(-self._pace * (1 - k**-self._fading) / self._fading)
        kept = (_KEPT_SLOPE + _STEEPENING * self._loss) * self._slope
        otherwise = k ** -max(kept - _SPENT_SLOPE, 0)
        hoped = self._loss * (1 - self._limited * if_limited - (1 - self._limited) * otherwise)
        gain = np.minimum(hoped, self._to_guessing(self._loss) + self._growth(self._hoped_for, k))
        loss, (_, best, worst) = self._loss - gain, self._band[:, -1]

        # If sampling error flatters the table, the learner may have no lead that could grow.
        if_flattered = self._to_guessing(best) + self._growth(worst, k)
        short = np.maximum(self._uncertainty(_SHORT, gain, k), gain - if_flattered + self._drift(k))
        by_power = law_at(self._power, np.ones(1))[0] - law_at(self._power, k)[0]
        more = _OF_POWER * np.maximum(by_power - hoped, 0)
        beyond = np.hypot(self._uncertainty(_BEYOND, hoped, k), more) + hoped - gain

        centre, (_, down, up) = angle(loss), angle(self._band[:, -1]) - angle(self._loss)
        low = rate_at(centre - self._sum(-down, centre - angle(loss - _APART * beyond)))
        high = rate_at(centre + self._sum(up, angle(loss + _APART * short) - centre))
        high = np.maximum(high, worst - self._to_guessing(worst) - self._growth(worst, k))
        return Band(loss, low, high), Band(gain, gain - short, np.minimum(gain + beyond, worst))

    def _sum(self, of_level: float, of_gain: Floats) -> Floats:
        """Return the combined error of the level and the gain.

        Where a class is rare, the few rows that flatter the level also steepen the slope, so the
        two errors add up. With even classes they are independent.
        """
        return np.asarray(np.sqrt(of_level**2 + of_gain**2 + 2 * self._rarity * of_level * of_gain))

    def _to_guessing(self, loss: float) -> float:
        """Return what a learner gains if it ceases to do worse than guessing."""
        return 0.0 if self._guess is None else max(loss - self._guess, 0)

    def _growth(self, loss: float, k: Floats) -> Floats:
        """Return the most that a learner's lead over guessing can grow: as the root of n.

        Without this limit, a learner that overfits pure noise would seem to have much to gain.
        """
        if self._guess is None:
            return np.ones_like(k)
        return np.asarray(max(self._guess - loss, 0) * (np.sqrt(k) - 1))

    def _drift(self, k: Floats) -> Floats:
        """Return the part of the table's sampling error that does not cancel in a gain."""
        return np.asarray(self._noise * (1 - k**-0.5))

    def _uncertainty(self, weights: _Uncertainty, gain: Floats, k: Floats) -> Floats:
        terms = (
            weights.gain * gain,
            weights.drift * self._drift(k),
            weights.surprise * self._surprise * self._loss * np.log(k),
            self._erratic * self._loss * np.log(k),
            weights.rise * max(-self._slope, 0) * self._loss * np.log(k),
        )
        return np.asarray(np.linalg.norm(terms, axis=0))

    def _within(self, n: Floats) -> tuple[Band, Band]:
        """Return the interpolated loss and gain. Below the smallest size, the range reaches 1."""
        loss, low, high = (np.interp(np.log(n), np.log(self._sizes), part) for part in self._band)
        below = np.maximum(self._sizes[0] / n, 1)
        loss = np.minimum(loss * below ** max(self._slope, 0), 1)
        high = np.where(below > 1, 1, high)
        # Near the largest size, both losses have the same sampling error, which cancels.
        gain, apart = self._loss - loss, np.sqrt(1 - n / self.largest)
        gains = Band(gain, gain - apart * (high - loss), gain + apart * (loss - low))
        return Band(loss, low, high), gains


def _slope(sizes: Indices, values: Floats) -> float:
    """Return the slope of `values` against ln n, with each size weighted by its examples."""
    return float(np.polyfit(np.log(sizes), values, 1, w=np.sqrt(sizes))[0])
