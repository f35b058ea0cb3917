"""A metric at the measured sizes, as a loss that more examples should bring down.

The loss's range covers the sampling error of both the trials and the table. Its baseline is what a
model that ignores the inputs would score.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import special

from vcfast._utils.types import Floats
from vcfast.metrics import CATALOGUE, ERROR, Metric
from vcfast.theory import Fact

if TYPE_CHECKING:
    from vcfast.curve.record import Record

#: Half the width of a normal 95% interval, in standard deviations.
Z = 1.96
#: The trials' spread understates a table's sampling error a little, as training rows overlap too.
_OVERLAP = 1.15
#: With few events and a weak signal, the same lucky rows also teach each trial's model. That adds
#: this much to the overlap, times the loss and the rarity of the events.
_WEAK_OVERLAP = 1.6
#: Few trials show their spread poorly, so sizes within this factor of each other pool theirs.
_NEAR = 2.1
#: The standard deviation, as an angle, of changes in the future that no period has shown.
_NEW_CHANGE = 0.06
_QUARTILES_APART = 1.349  # in standard deviations of a normal distribution


class Band(NamedTuple):
    """Values, and the two ends of their range."""

    mean: Any
    low: Any
    high: Any


class Rate(NamedTuple):
    """How a loss between 0 and 1 behaves on real tables. See benchmarks/extrapolation.py."""

    #: A table's sampling variance is at least this share of a binomial rate's variance.
    variance: float
    #: Whether each class counts alike, so that the rarest one decides that variance.
    even: bool
    #: How much a limited learner's overfit and its curve's slope each say of what it has to gain.
    overfit: float
    slope: float
    #: What is left of that gain shrinks as this power of n.
    fading: float
    #: What the slope says in addition where a class is rare, whose overfit the error rate hides.
    slope_if_rare: float = 0
    #: The width of the metric's range with more than two classes.
    span_of_many: float = 1


#: The metrics that can be extrapolated.
RATES = {
    "error": Rate(variance=1.0, even=False, overfit=0.2, slope=0.18, fading=0.44),
    "balanced_error": Rate(variance=1.0, even=True, overfit=0.17, slope=0.25, fading=0.75),
    "auc": Rate(variance=0.8, even=True, overfit=0.37, slope=0.22, fading=0.5, slope_if_rare=0.7),
    "brier": Rate(variance=0.6, even=False, overfit=0.36, slope=0.15, fading=0.75, span_of_many=2),
}


@dataclass(frozen=True)
class Scale:
    """A metric's value is `best + step * loss`."""

    best: float
    step: float
    #: None unless the loss lies between 0 and 1.
    rate: Rate | None = None
    #: Whether a value can overshoot the best one. Its few wild trials then call for medians.
    two_sided: bool = False

    def loss(self, value: Any) -> Any:
        """Return the losses of a metric's values."""
        return (value - self.best) / self.step

    def values(self, losses: Band) -> Band:
        """Return the metric's values for a band of losses."""
        mean, *ends = (self.best + self.step * part for part in losses)
        return Band(mean, np.minimum(*ends), np.maximum(*ends))

    def meets(self, value: float, target: float) -> bool:
        """Return whether a value is as good as a target."""
        have, want = self.loss(value), self.loss(target)
        return bool(abs(have) <= abs(want) if self.two_sided else have <= want)


def scale_of(metric: Metric, many_classes: bool) -> Scale:
    """Return how a metric's values map to a loss."""
    sign = -1 if metric.higher_is_better else 1
    if metric.optimum is not None:
        return Scale(metric.optimum, sign, two_sided=True)
    rate = RATES.get(metric.name) if metric in (ERROR, *CATALOGUE.values()) else None
    if rate is None:
        return Scale(0, sign)
    return Scale(
        int(metric.higher_is_better), sign * (rate.span_of_many if many_classes else 1), rate
    )


def scale_in(record: Record, metric: str) -> Scale:
    """Return the scale of one of a record's metrics."""
    scale = scale_of(record.metric(metric), Fact.MANY_CLASSES in record.theory.facts)
    if scale.rate and np.any(abs(scale.loss(record.columns[metric]) - 0.5) > 0.5 + 1e-9):
        return Scale(0, np.sign(scale.step))  # it is no rate after all, whatever its name
    return scale


def angle(rate: Any) -> Any:
    """Return arcsin(sqrt(rate)), whose sampling variance is 1 / (4 rows) at every rate."""
    return np.arcsin(np.sqrt(np.clip(rate, 0, 1)))


def rate_at(radians: Any) -> Any:
    """Return the rate at an angle: the inverse of `angle`."""
    return np.sin(np.clip(radians, 0, np.pi / 2)) ** 2


class Measured:
    """One metric of a record, as a loss, at the sizes where it is defined."""

    def __init__(self, record: Record, metric: str) -> None:
        self.record, self.metric, self.scale = record, metric, scale_in(record, metric)
        counts = np.count_nonzero(~np.isnan(record.columns[metric]), axis=0)
        #: Indices of the record's sizes.
        self.columns = np.flatnonzero(counts)
        self.sizes, self.trials = record.sizes[self.columns], counts[self.columns]
        self.losses = self.scale.loss(record.columns[metric][:, self.columns])
        self.mean, self.variance = self._moments()

    def _moments(self) -> tuple[Floats, Floats]:
        """Return each size's centre, and the variance of its trials; 0 where there is just one."""
        if self.scale.two_sided and self.columns.size:
            low, middle, high = np.nanquantile(self.losses, [0.25, 0.5, 0.75], axis=0)
            return middle, ((high - low) / _QUARTILES_APART) ** 2
        with warnings.catch_warnings(action="ignore"):
            variance = np.nanvar(self.losses, axis=0, ddof=1)
        return np.nanmean(self.losses, axis=0), np.nan_to_num(variance)

    @property
    def now(self) -> Band:
        """The metric's value (not its loss) at the largest size, with its 95% range."""
        return Band(*(float(part[-1]) for part in self.scale.values(self.band)))

    @cached_property
    def band(self) -> Band:
        """The mean loss at each size, with its 95% range."""
        if self.scale.rate and self.record.design:
            centre, half = angle(self.mean), self.half_range_in_angles()
            # Clopper and Pearson's interval is the wider one where errors are few.
            errors, rest = self.mean * self._effective_rows, (1 - self.mean) * self._effective_rows
            low = np.nan_to_num(special.betaincinv(errors, rest + 1, 0.025), nan=0) * (errors > 0)
            high = np.where(rest > 0, special.betaincinv(errors + 1, rest, 0.975), 1)
            low, high = (
                np.minimum(low, rate_at(centre - half)),
                np.maximum(high, rate_at(centre + half)),
            )
            return Band(self.mean, low, high)
        share, freedom = 1 / self.trials, self.trials - 1.0
        if design := self.record.design:
            share = share + _OVERLAP * design.spread
            freedom = np.minimum(freedom, design.degrees_of_freedom(design.units / 2))
        variance = share * self.variance + self._variance_of_shares()
        half = special.stdtrit(np.maximum(freedom, 1), 0.975) * np.sqrt(variance)
        half = np.where(self.trials > 1, half, np.inf)
        is_positive = self.record.metric(self.metric).limits[0] == 0 and not self.scale.two_sided
        floor = 0 if self.scale.rate or is_positive else -np.inf
        ceiling = 1 if self.scale.rate else np.inf
        return Band(
            self.mean, np.maximum(self.mean - half, floor), np.minimum(self.mean + half, ceiling)
        )

    def _variance_of_shares(self) -> Floats | float:
        """Return the log-loss's variance from the classes' shares, which stratified trials hide.

        That variance is the one for guessing, shrunk in proportion to the loss.
        """
        design, sampling = self.record.design, self.record.settings.get("sampling")
        if not (
            self.metric == "log_loss" and sampling == "stratified" and design and design.class_rows
        ):
            return 0.0
        rows = sum(design.class_rows)
        shares = np.array(design.class_rows) / rows
        guessing, square = -shares @ np.log(shares), shares @ np.log(shares) ** 2
        return np.asarray((self.mean / guessing) ** 2 * max(square - guessing**2, 0) / rows)

    @cached_property
    def _tested_rows(self) -> int:
        assert self.record.design and self.record.table_rows
        return self.record.design.rows or self.record.table_rows

    @cached_property
    def _effective_rows(self) -> float:
        """The number of binomial draws with the least sampling error that this table can have."""
        design, rate = self.record.design, self.scale.rate
        assert design and rate
        is_even = rate.even or self.record.settings.get("sampling") == "balanced"
        return self._tested_rows * (design.evenness if is_even else 1) / rate.variance

    def half_range_in_angles(self) -> Floats:
        """Return half the 95% range of a table's rate at each size, on the scale of `angle`.

        Test sets vary among trials as tables vary in the world, whether the cause is rare events,
        groups or periods. That cannot show what the table happens to lack, so the range is at
        least a binomial's, widened for one more bad group and, in time order, for a future change.
        """
        design = self.record.design
        assert design
        spread, stretch = _OVERLAP * design.spread, self.stretch() ** 2
        if self.scale.rate and self.scale.rate.even:
            weakness = (1 - design.evenness) * min(self.mean[-1], 0.5)
            spread += _WEAK_OVERLAP * weakness * design.spread
        first, last = np.searchsorted(self.sizes, [self.sizes / _NEAR, self.sizes * _NEAR])
        sums = np.cumsum(np.append(0, self.variance / stretch))
        among_trials = (sums[last] - sums[first]) / (last - first)
        least = 1 / (4 * self._effective_rows)
        bad_group = (1 / design.units - 1 / self._tested_rows) ** 2 / stretch / 4
        # Groups that have had errors enough, and differ no more than their rows do, are alike.
        unseen = np.exp(-self.mean * self._tested_rows / design.units)
        bad_group *= np.clip((spread * among_trials / least - 1) / 2, unseen, 1)
        unknown = bad_group + _NEW_CHANGE**2 * (design.periods > 0)
        each = np.maximum(spread * among_trials, least) + unknown
        # Small training samples differ more, but that averages away over the trials.
        table = np.minimum(each, max(spread * among_trials[-1], least) + unknown)
        # Groups' rates have heavy tails, so a few of them show their spread poorly.
        z = special.stdtrit(design.degrees_of_freedom(max(design.units, 2)), 0.975)
        return np.asarray(z * np.sqrt(table + each / (design.spread * self.trials)))

    def stretch(self) -> Floats:
        """Return the rate's derivative by its angle, padded so that a rate of 0 has a range too."""
        assert self.record.design
        units = self.record.design.units
        padded = (self.mean * units + 1) / (units + 2)
        return np.asarray(2 * np.sqrt(padded * (1 - padded)))


def baseline(record: Record, metric: str, class_rows: Sequence[int] = ()) -> float | None:
    """Return a metric's value for guessing, or None where that is unknown.

    Guessing predicts the largest class, or the classes' shares. `class_rows`, the number of rows in
    each class, is used if the record has no such counts.
    """
    counts = np.array((record.design and record.design.class_rows) or class_rows)
    guess = record.metric(metric).baseline
    if guess is None:
        return None
    if not counts.size:  # then only a baseline that is the same for any shares is known
        even, uneven = guess(np.array([0.5, 0.5])), guess(np.array([0.6, 0.3, 0.1]))
        return even if even == uneven else None
    if record.settings.get("sampling") == "balanced":
        counts = np.ones_like(counts)
    return float(guess(counts / counts.sum()))


def against_guessing(measured: Measured, baseline: float | None) -> str | None:
    """Return a phrase if a learner is not clearly better than guessing, and otherwise None."""
    scale, band = measured.scale, measured.now
    if baseline is None or not any(scale.meets(baseline, end) for end in band):
        return None
    if scale.meets(baseline, band.mean + 1e-9 * scale.step):  # a tie, but for rounding
        return "does not beat guessing"
    return "is not certain to beat guessing"
