"""The number of examples at which a metric meets a target, on average or in most samples."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices
from vcfast._utils.words import two_figures
from vcfast.extrapolation.extension import law_for, rises, why_no_law
from vcfast.extrapolation.measured import Band, Measured, Scale, against_guessing, baseline
from vcfast.metrics import Metric
from vcfast.theory import Fact

if TYPE_CHECKING:
    from vcfast.curve.record import Record

#: No answer is given beyond this many times the data.
HORIZON = 20
#: A table tells a size only if each end of its range lies within this factor of it.
_TOLD_WITHIN = 4
#: On a table, an unreachable target lies beyond the range by this share of its better half. The
#: range alone would allow a false claim for one pilot in 40.
_DOUBT = 0.25
#: A table that would tell is said to have from the first to the second of these times the rows.
_LEAST_GROWTH, MOST_GROWTH = 2, 100
#: The distance from its optimum that stands for a metric's undefined value.
_FAR = 1e6


def margins(measured: Measured, assurance: float) -> Floats:
    """Return the loss to add at each size, so that a share `assurance` of samples stay below."""
    needed = 2 if measured.record.design else int(np.ceil(1 / min(assurance, 1 - assurance) - 1e-9))
    if measured.trials[-1] < needed:
        raise ValueError(
            f"an assurance of {assurance:g} takes {needed:,} trials, not {measured.trials[-1]:,}"
        )
    if measured.record.design:
        return np.asarray(special.ndtri(assurance) * np.sqrt(_training_variance(measured)))
    return np.asarray(np.nanquantile(measured.losses, assurance, axis=0) - measured.mean)


def _training_variance(measured: Measured) -> Floats:
    """Return the part of the trials' variance that the training samples cause.

    Most of the variance comes from the small test sets, and says nothing of the model. That part
    stays as n grows, while the training samples' part falls as 1 / n, so a fit tells them apart.
    """
    from scipy import optimize

    variance, mean = measured.variance, measured.mean
    seen = variance > 0
    if np.count_nonzero(seen) < 3:
        return variance
    testing = mean * (1 - mean) if measured.scale.rate else np.ones_like(mean)
    parts = np.column_stack([testing, 1 / measured.sizes])
    weights, _ = optimize.nnls(parts[seen] / variance[seen, None], np.ones(np.count_nonzero(seen)))
    return np.asarray(variance * weights[1] * parts[:, 1] / np.maximum(parts @ weights, 1e-300))


@dataclass(frozen=True, repr=False)
class ExamplesNeeded:
    """The training examples that a target needs.

    Attributes
    ----------
    n : int or None
        On a table, it is given only where its range is narrow enough to pin it down.
    low, high : int or None
        Where the two ends of the metric's 95% range meet the target. `high` is None where the
        worse end does not.
    status : {"measured", "extrapolated", "unreachable", "cannot tell"}
        "unreachable" means not within 20 times the data, even at the better end of the range.
    reason : str
        Why it cannot tell, where that is not the table's sampling error; otherwise empty.
    outlook : {"likely", "unlikely", ""}
        Where a table cannot tell the size, whether the best estimate meets the target within 20
        times the data.
    pilot : int or None
        With an `outlook`, roughly the fewest rows that could tell. It is None where the
        smallest sample already meets the target.
    """

    n: int | None
    low: int | None
    high: int | None
    status: str
    reason: str = ""
    outlook: str = ""
    pilot: int | None = None

    def __repr__(self) -> str:
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        shown = (f"{name}={getattr(self, name)!r}" for name in given)
        return f"ExamplesNeeded({', '.join(shown)})"


def horizon(record: Record) -> int:
    """Return the largest size that an answer may name. Rows far beyond the sizes do not count."""
    largest = int(record.sizes[-1])
    return HORIZON * int(np.clip(record.table_rows or 0, largest, 2 * largest))


def checked_target(target: object, metric: Metric, scale: Scale) -> float:
    """Return the target as a float, or raise a ValueError if the metric cannot have that value."""
    limits = (0, abs(scale.step)) if scale.rate else metric.limits
    return checks.real(f"the target {metric.name}", target, *limits, closed=False)


def examples_needed(
    record: Record, target: float, metric: str = "error", assurance: float | None = None
) -> ExamplesNeeded:
    """Return the size at which a metric reaches its target and stays there."""
    measured = Measured(record, metric)
    goal = measured.scale.loss(checked_target(target, record.metric(metric), measured.scale))
    if assurance is not None:
        assurance = checks.real("assurance", assurance, 0, 1, closed=False)
    # Before the peak, a low error says nothing of larger samples.
    peak = record.theory.vc_dim if Fact.PEAKS in record.theory.facts else None
    settled = measured.sizes > (peak or 0)
    if not settled.any():
        return ExamplesNeeded(
            None, None, None, "cannot tell", "no size lies beyond the curve's peak"
        )

    margin, (mean, lower, upper) = np.zeros(len(settled)), measured.band
    if measured.scale.two_sided:
        goal, (mean, lower, upper) = abs(goal), _distances(measured, assurance or 0.5)
    elif assurance is not None:
        margin = margins(measured, assurance)
    sizes = measured.sizes[settled]
    mean, lower, upper = ((part + margin)[settled] for part in (mean, lower, upper))
    n, low, high = (_stays_below(sizes, part, goal) for part in (mean, lower, upper))
    if low is not None and low > sizes[0]:
        low = _crossing(sizes, lower, int(np.searchsorted(sizes, low)), goal)
    status = "cannot tell" if n is None else "measured"
    if reason := why_no_law(measured):
        if rises(measured, len(measured.sizes)):
            n, low, high, status = None, None, None, "cannot tell"  # it may not stay at the target
        is_one_sided = not measured.scale.two_sided
        if (
            n is None
            and is_one_sided
            and (met := np.flatnonzero(measured.mean + margin <= goal)).size
        ):
            small = measured.sizes[met[-1]]
            reason += f"; small samples meet the target, as at n = {small:,}"
        found = ExamplesNeeded(n, low, high, status, reason if n is None else "")
        return _if_told(found, measured, goal, sizes, mean) if n else found

    law = law_for(measured)
    beyond = np.unique(np.ceil(np.geomspace(sizes[-1], horizon(record), 2000) - 1e-6))[1:]
    margin = margin[-1] * (beyond / sizes[-1]) ** -law.settling
    ahead = [part + margin for part in law.at(beyond)[0]]
    reached, may_reach, must_reach = (next(map(int, beyond[part <= goal]), None) for part in ahead)
    # A curve that may show no skill at all gives no ground for a number.
    has_skill = not against_guessing(measured, baseline(record, metric))
    if n is None and reached is not None and has_skill:
        n, status = reached, "extrapolated"
    doubt = _DOUBT * (ahead[0][-1] - ahead[1][-1]) if record.design else 0
    if low is None and may_reach is None and ahead[1][-1] - doubt > goal:
        status = "unreachable"
    found = ExamplesNeeded(n, low or may_reach, n and (high or must_reach), status)
    if status == "unreachable" or not (n or has_skill):
        return found
    return _if_told(found, measured, goal, np.append(sizes, beyond), np.append(mean, ahead[0]))


def _distances(measured: Measured, share: float) -> Band:
    """Return the distance from a metric's optimum within which a share of the samples stay.

    Their median may lie on the optimum while few are near it. A table's small test sets scatter
    them further than they truly lie, so there the range reaches down to the median's distance.
    """
    centre, low, high = measured.band
    distance = np.quantile(np.nan_to_num(abs(measured.losses), nan=_FAR), share, axis=0)
    half = (high - low) / 2
    least = abs(centre) if measured.record.design else distance
    return Band(distance, np.maximum(least - half, 0), distance + half)


def _if_told(
    found: ExamplesNeeded, measured: Measured, goal: float, sizes: ArrayLike, losses: Floats
) -> ExamplesNeeded:
    """Return a table's answer without its size, unless the range pins that down.

    The table's sampling error moves the whole curve of `losses`, and where that is flat, a small
    move changes the size many times over. So the curve must also fall by more than that error.
    """
    n, low, high, rows = found.n, found.low, found.high, measured.record.table_rows
    if not (measured.record.design and rows):
        return found
    untold = replace(found, n=None, status="cannot tell", outlook="likely" if n else "unlikely")
    fall, logs = losses[-1] - goal, np.log(sizes)
    if n == np.min(sizes):
        return untold
    if n:
        span = min(np.log(n), logs[-1] - np.log(_TOLD_WITHIN) / 2) + np.log([1, _TOLD_WITHIN])
        fall = -np.diff(np.interp(span, logs, losses)).item()
    error = measured.band.high[-1] - measured.band.mean[-1]
    if n and low and high and max(high / n, n / low) <= _TOLD_WITHIN and error <= fall:
        return found
    times = np.clip(error / max(fall, 1e-9), _LEAST_GROWTH**0.5, MOST_GROWTH**0.5) ** 2
    return replace(untold, pilot=two_figures(max(times * rows, _TOLD_WITHIN * (n or 0))))


def _stays_below(sizes: Indices, losses: Floats, goal: float) -> int | None:
    """Return the first size from which no loss is above the goal, or None."""
    stays = np.maximum.accumulate(losses[::-1])[::-1] <= goal
    return int(sizes[np.argmax(stays)]) if stays.any() else None


def _crossing(sizes: Indices, losses: Floats, i: int, goal: float) -> int:
    """Return the size between those at i - 1 and i where the loss meets the goal, linear in 1/n."""
    share = (losses[i - 1] - goal) / (losses[i - 1] - losses[i]) if losses[i] > -np.inf else 0
    return int(1 / ((1 - share) / sizes[i - 1] + share / sizes[i]))
