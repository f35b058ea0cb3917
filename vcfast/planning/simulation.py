"""Simulate studies of growing size in a `Population`, and find the sizes that meet a tolerance."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np

from vcfast._utils.types import Floats
from vcfast.learners.logistic import Logistic
from vcfast.planning.population import Population
from vcfast.sweeps import Sweep, SweepOptions
from vcfast.sweeps.options import affordable_trials

#: A calibration slope is good within this distance of 1.
SLOPE_TOLERANCE = 0.1
#: The smallest study has this many rows, and this many of the rarest class on average.
_FIRST_ROWS, _FIRST_EVENTS = 10, 2
#: A size gets this share of the work of a whole sweep, within these numbers of trials.
_SHARE_OF_WORK, _FEWEST_TRIALS, _MOST_TRIALS = 0.05, 12, 200
#: This many trials are expected beyond the quantile, at least.
_TRIALS_BEYOND = 2.4
#: No size is simulated of which a whole sweep could afford fewer trials than this, for the AUC and
#: for the slope. The slope is the lesser question, and settles later.
_LIMIT_FOR_AUC, _LIMIT_FOR_SLOPE = 25, 100
#: Beyond the simulated sizes the two misses fall as these powers of n, and are followed this far.
_AUC_POWER, _SLOPE_POWER, _FURTHEST = 1.0, 0.6, 16


@dataclass(frozen=True)
class Studies:
    """The results of simulated studies: for each size, an array with a value for each trial."""

    sizes: list[int]
    #: How far each model's AUC lies below the one that ample data give.
    shortfalls: list[Floats]
    #: How far each calibration slope lies from 1; empty with more than two classes.
    slope_misses: list[Floats]

    def size_for_auc(self, within: float, assurance: float) -> float | None:
        """Return the size from which this share of models are within a distance of the best AUC."""
        return _crossing(self.sizes, quantiles(self.shortfalls, assurance), within, _AUC_POWER)

    def size_for_slope(self, within: float, assurance: float) -> float | None:
        """Return the size from which this share of models have a slope within a distance of 1."""
        if not self.slope_misses:
            return None
        return _crossing(self.sizes, quantiles(self.slope_misses, assurance), within, _SLOPE_POWER)


def simulate(
    population: Population,
    learner: Logistic,
    within: float,
    assurance: float,
    options: SweepOptions,
) -> Studies:
    """Double a study's size until its AUC and its slope are good enough, or the work is too much.

    Of `options`, only the seed and the number of jobs are used.
    """
    best, is_binary = population.auc, population.n_classes == 2
    shared = SweepOptions(
        n_jobs=options.n_jobs, metrics=["auc", *["calibration_slope"] * is_binary]
    )
    fewest = max(_FEWEST_TRIALS, round(_TRIALS_BEYOND / min(assurance, 1 - assurance)))
    found = Studies([], [], [])
    n = max(_FIRST_ROWS, math.ceil(_FIRST_EVENTS / population.class_shares.min()))
    limit = 0
    while (
        affordable := affordable_trials(learner, n, population.d, population.n_classes)
    ) >= limit:
        trials = max(fewest, min(int(_SHARE_OF_WORK * affordable), _MOST_TRIALS))
        # Each size has its own samples, so that one size's luck is not the next one's too.
        given = replace(shared, sizes=[n], trials=trials, seed=options.seed ^ n)
        with warnings.catch_warnings(action="ignore"):  # a sample of one class has no slope
            columns = Sweep(population, learner, given).run().record.columns
        found.sizes.append(n)
        found.shortfalls.append(best - columns["auc"][:, 0])
        if is_binary:
            found.slope_misses.append(
                np.nan_to_num(abs(columns["calibration_slope"][:, 0] - 1), nan=1)
            )
        if np.quantile(found.shortfalls[-1], assurance) > within:
            limit = _LIMIT_FOR_AUC
        elif is_binary and np.quantile(found.slope_misses[-1], assurance) > SLOPE_TOLERANCE:
            limit = _LIMIT_FOR_SLOPE
        else:
            break
        n *= 2
    return found


def quantiles(by_size: list[Floats], share: float) -> Floats:
    """Return each size's quantile of its trials."""
    return np.array([np.quantile(trials, share) for trials in by_size])


def _crossing(sizes: list[int], misses: Floats, tolerance: float, power: float) -> float | None:
    """Return where the misses last fall to the tolerance, on logarithmic axes; None if too far."""
    above = np.flatnonzero(misses > tolerance)
    if not above.size:
        return sizes[0]
    i = above[-1]
    if i + 1 < len(sizes):
        power = np.log(misses[i] / max(misses[i + 1], tolerance / 100)) / np.log(2)
    times = (misses[i] / tolerance) ** (1 / power)
    return float(sizes[i] * times) if times <= _FURTHEST else None
