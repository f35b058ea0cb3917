"""Tell an exponential from a power law.

Cohn and Tesauro asked whether ln(error) or 1/error is straighter in n. Both are cases of one law,
in which error**-shape is straight: a shape of 0 is the exponential, and any above it is the power
(n + offset)**(-1 / shape). So fit the shape, and resample the trials for its interval. Either law
sets in only after a while, so the smallest sizes are dropped until one fits.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vcfast._utils.types import Flags, Floats, Indices
from vcfast._utils.values import Value

#: The shapes to try. Below 0 is faster than an exponential; 0 is left out, as a special case.
_SHAPES = np.concatenate([np.arange(-1, 1.5, 0.01) + 0.001, np.geomspace(1.5, 10, 96)])
#: A power law's shape is above this.
_POWER = 0.25
#: An exponential's interval of shapes reaches below this.
_EXPONENTIAL = 0.1
_FEWEST_TRIALS, _FEWEST_SIZES = 10, 4
#: The mean error must fall by this factor over the sizes that are used.
_LEAST_FALL = 3
#: A size counts while its mean's relative standard error is below this.
_NOISE = 0.35
#: No law is asked to fit to better than this relative error.
_SLACK = 0.02
#: A law must fit within this relative error, plus two standard errors.
_MISFIT = 0.1
#: A curve levels off if its last slope, on logarithmic axes, is below this share of an earlier one.
_FLATTER = 0.85
#: A curve may fall fast at first and then as n**-0.5, but a slope below this is slower than that.
_SLOWEST = 0.45
#: The trials are resampled in at most this many groups.
_GROUPS = 200
_RESAMPLES = 400
#: At most this many sizes are tried as the start of the law.
_MOST_STARTS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Decay(Value):
    """How a column's mean falls, within its sizes.

    Attributes
    ----------
    kind : {"power", "exponential", "cannot tell"}
        "exponential" includes anything faster.
    exponent : float or None
        The p of ``n**-p``, or the r of ``exp(-r * n)``, over the larger sizes.
    reason : str
        The evidence, in words.
    """

    kind: str
    exponent: float | None
    reason: str


def decay(
    sizes: Indices, errors: Floats, kept: Flags | None = None, what: str = "error", vc_dim: int = 0
) -> Decay:
    """Return how the mean of the `kept` fits falls, from its peak on. `what` names the column."""
    if len(errors) < _FEWEST_TRIALS or len(sizes) < _FEWEST_SIZES:
        return _unknown(f"it takes {_FEWEST_TRIALS} trials and {_FEWEST_SIZES} sizes")
    means = _resampled_means(errors, np.ones(errors.shape, dtype=bool) if kept is None else kept)
    peak = means[0].argmax()
    if len(sizes) - peak < _FEWEST_SIZES and np.mean(means[1:, -1] > means[1:, 0]) > 0.99:
        return _unknown(f"the {what} rises {_span(sizes[: peak + 1])}")
    noise = means[1:].std(axis=0) / np.maximum(means[0], 1e-100)
    used = (means[0] > 0) & (noise < _NOISE) & (np.arange(len(sizes)) >= peak)
    if used.sum() < _FEWEST_SIZES:
        return _unknown(f"it takes {_FEWEST_SIZES} sizes, past any peak, with a clear mean above 0")
    n, means, noise = sizes[used].astype(float), means[:, used], noise[used]
    if means[0, 0] < _LEAST_FALL * means[0, -1]:
        return _unknown(f"the {what} falls less than {_LEAST_FALL}-fold {_span(n)}")
    logs = np.log(np.maximum(means, means[0] / 100))
    if _levels_off(n, logs, noise, vc_dim if what == "error" else None):
        return _unknown(f"the {what} levels off {_span(n)}, as if it neared a floor")
    starts = np.flatnonzero(means[0, : 1 - _FEWEST_SIZES] >= _LEAST_FALL * means[0, -1])
    starts = starts[:: -(-len(starts) // _MOST_STARTS)]
    verdicts = (_by_shape(n[start:], logs[:, start:], noise[start:], what) for start in starts)
    fitting = [verdict for verdict in verdicts if verdict] or [_unknown(f"no law fits {_span(n)}")]
    # A curve may follow a power for long and then plunge, which the last sizes alone show.
    return next((verdict for verdict in fitting if verdict.kind == "exponential"), fitting[0])


def _by_shape(n: Floats, logs: Floats, noise: Floats, what: str) -> Decay | None:
    """Return the verdict of the best-fitting shape, or None if even that does not fit."""
    weights = 1 / (noise**2 + _SLACK**2)
    misfits = np.array([_residuals(n, logs, weights, shape) ** 2 @ weights for shape in _SHAPES])
    shapes = _SHAPES[misfits.argmin(axis=0)]
    low, high = np.quantile(shapes[1:], [0.025, 0.975])
    residuals = _residuals(n, logs, weights, shapes[0])
    fits = np.all(np.abs(residuals[0]) < _MISFIT + 2 * residuals[1:].std(axis=0))
    larger = slice(min(np.searchsorted(n, np.sqrt(n[0] * n[-1])), len(n) - 3), None)
    if high < _POWER and low < _EXPONENTIAL and (fits or high < 0):
        rate = _falls(n[larger], logs[:, larger], noise[larger])[0]
        how = "faster than" if high < -_EXPONENTIAL else "as"
        return Decay(
            "exponential", float(rate), f"the {what} falls {how} an exponential {_span(n)}"
        )
    if fits and low > _POWER:
        power = _falls(np.log(n[larger]), logs[:, larger], noise[larger])[0]
        return Decay("power", float(power), f"the {what} falls as a power {_span(n)}")
    return _unknown(f"an exponential and a power law both fit {_span(n)}") if fits else None


def _span(n: Floats | Indices) -> str:
    return f"from n = {n[0]:,.0f} to {n[-1]:,.0f}"


def _unknown(reason: str) -> Decay:
    return Decay("cannot tell", None, reason)


def _resampled_means(errors: Floats, kept: Flags) -> Floats:
    """Return a row of each size's mean, and under it the means of resampled groups of trials."""
    groups = min(len(errors), _GROUPS)
    starts = np.arange(groups) * len(errors) // groups
    sums, counts = (np.add.reduceat(a, starts, dtype=float) for a in (errors * kept, kept))
    draws = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), _RESAMPLES)
    draws = np.vstack([np.ones(groups), draws])
    return np.asarray(draws @ sums / np.maximum(draws @ counts, 1))


def _residuals(n: Floats, logs: Floats, weights: Floats, shape: float) -> Floats:
    """Fit a line to error**-shape in each row, and return the residuals of the log errors."""
    straight = np.exp(-shape * (logs - logs[0].mean()))
    w = weights / straight**2
    w /= w.sum(axis=1, keepdims=True)
    x = n - (w @ n)[:, None]
    slope = (w * x * straight).sum(axis=1) / (w * x * x).sum(axis=1)
    line = (w * straight).sum(axis=1)[:, None] + slope[:, None] * x
    return np.asarray(np.log(np.maximum(line / straight, 1e-30)) / shape)


def _falls(x: Floats, logs: Floats, noise: Floats) -> Floats:
    """Return each row's downward slope against `x`."""
    return np.asarray(-np.polyfit(x, logs.T, 1, w=1 / np.hypot(noise, _SLACK))[0])


def _levels_off(n: Floats, logs: Floats, noise: Floats, vc_dim: int | None) -> bool:
    """Return whether a curve flattens as it would above a floor.

    One that ends as steeply as n**-0.5 may flatten for other reasons. An error may be a power of
    n - vc_dim, as after a peak. Other columns, whose `vc_dim` is None, often change their power.
    """
    is_flatter, slope = _flattens(n, logs, noise)
    if not is_flatter or slope < _SLOWEST:
        return is_flatter
    if vc_dim is None:
        return False
    beyond = n >= 1.5 * vc_dim
    return (
        beyond.sum() < _FEWEST_SIZES
        or _flattens(n[beyond] - vc_dim, logs[:, beyond], noise[beyond])[0]
    )


def _flattens(n: Floats, logs: Floats, noise: Floats) -> tuple[bool, float]:
    """Return whether the last third is clearly flatter than another in log-log, and its slope."""
    edges = np.linspace(0, len(n) - 1, 4).round().astype(int)
    thirds = (slice(start, end + 1) for start, end in pairwise(edges))
    *earlier, last = (_falls(np.log(n[part]), logs[:, part], noise[part]) for part in thirds)
    return any(np.mean(last < _FLATTER * slopes) > 0.99 for slopes in earlier), float(last[0])
