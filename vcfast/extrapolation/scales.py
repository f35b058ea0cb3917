"""Each metric as a loss, which more examples should bring down."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vcfast.theory import Fact

if TYPE_CHECKING:
    from vcfast.curve.record import Record


class Band(NamedTuple):
    """Values, and the two ends of their range."""

    mean: Any
    low: Any
    high: Any


class Rate(NamedTuple):
    """How a loss between 0 and 1 behaves on real tables. See benchmarks/extrapolation.py."""

    #: A table's luck is at least this share of a binomial rate's variance.
    luck: float
    #: Whether each class counts alike, so that the rarest one decides that luck.
    even: bool
    #: How much a limited learner's overfit and its curve's slope each say of what it has to gain.
    overfit: float
    slope: float
    #: What is left of that shrinks as this power of n.
    fading: float


#: The metrics that can be extended.
RATES = {
    "error": Rate(luck=1.0, even=False, overfit=0.37, slope=0.02, fading=0.78),
    "balanced_error": Rate(luck=1.0, even=True, overfit=0.17, slope=0.25, fading=0.75),
    "auc": Rate(luck=0.8, even=True, overfit=0.48, slope=0.2, fading=0.53),
    "brier": Rate(luck=0.6, even=False, overfit=0.36, slope=0.15, fading=0.75),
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
        """Turn values into losses."""
        return (value - self.best) / self.step

    def values(self, losses: Band) -> Band:
        """Turn losses back into values."""
        mean, *ends = (self.best + self.step * part for part in losses)
        return Band(mean, np.minimum(*ends), np.maximum(*ends))

    def meets(self, value: float, target: float) -> bool:
        """Whether a value is as good as a target."""
        have, want = self.loss(value), self.loss(target)
        return bool(abs(have) <= abs(want) if self.two_sided else have <= want)


def scale_of(metric: str, higher_is_better: bool, many_classes: bool) -> Scale:
    """Give the scale of a metric of the catalogue, or of a user's own."""
    if metric == "calibration_slope":
        return Scale(1, -1, two_sided=True)
    if metric not in RATES or higher_is_better != (metric == "auc"):
        return Scale(0, -1 if higher_is_better else 1)
    if metric == "auc":
        return Scale(1, -1, RATES[metric])
    return Scale(0, 2 if metric == "brier" and many_classes else 1, RATES[metric])


def scale_in(record: Record, metric: str) -> Scale:
    """Give the scale of a measured metric."""
    record.require_metric(metric)
    scale = scale_of(metric, record.metrics[metric], Fact.MANY_CLASSES in record.theory.facts)
    if (
        scale.rate
        and metric != "error"
        and np.any(abs(scale.loss(record.columns[metric]) - 0.5) > 0.5)
    ):
        return Scale(0, np.sign(scale.step))  # a user's own, under one of our names
    return scale


def angle(rate: Any) -> Any:
    """Put a rate on the scale where its luck is the same at every level: 1 / (4 rows)."""
    return np.arcsin(np.sqrt(np.clip(rate, 0, 1)))


def rate_at(radians: Any) -> Any:
    """Undo `angle`."""
    return np.sin(np.clip(radians, 0, np.pi / 2)) ** 2
