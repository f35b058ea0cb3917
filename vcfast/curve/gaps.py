"""Set each bound beside the statistic that it bounds."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from scipy import special

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast.bounds import CATALOGUE, Bound, assumptions
from vcfast.curve import bound_values
from vcfast.curve.record import Record
from vcfast.curve.summary import half_interval, summarize
from vcfast.theory import Fact

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "n", "bound", "statistic", "side", "value", "measured", "gap", "ratio", "exceeded", "verdict",
    "caveat", "of", "penalty_ratio", "penalty", "is_clear",
)  # fmt: skip
TWO_CLASSES_ONLY = "bounds speak only of two classes, and this curve has more"


@dataclass(frozen=True)
class Gaps:
    """The rows of gaps.csv for one curve, with each `caveat` still a tuple of `Caveat`.

    They also have each bound's `penalty`, and `is_clear`: whether the trials can tell the mean that
    its ratio is judged by from 0.
    """

    rows: DataFrame
    largest_size: int
    bounds: Mapping[str, Bound]
    #: Whether the curve's errors hold noise, which flatters every plain ratio.
    is_noisy: bool = False
    #: Whether `value` or `ratio` is that of the penalty, for the bounds that have one.
    of_penalties: bool = False

    def printed(self) -> DataFrame:
        """Return the rows as users get them, with each caveat as text."""
        texts = [assumptions.printed(found) for found in self.rows["caveat"]]
        rows = self.rows.drop(columns=["penalty", "is_clear"])
        return rows.assign(caveat=np.array(texts, dtype=object))

    def of(self, *bounds: str) -> DataFrame:
        """Return the rows of the named bounds."""
        return self.rows[self.rows["bound"].isin(bounds)]

    def only(self, bounds: Iterable[str]) -> Gaps:
        """Return a copy with only the named bounds' rows."""
        return replace(self, rows=self.of(*bounds))

    def judged(self) -> Gaps:
        """Return the gaps as pages and figures show them: under noise, by the penalties' ratios."""
        if not (self.is_noisy and self.rows["penalty_ratio"].notna().any()):
            return self
        ratios = self.rows["penalty_ratio"].fillna(self.rows["ratio"])
        return replace(self, rows=self.rows.assign(ratio=ratios), of_penalties=True)

    def applicable(self) -> Gaps:
        """Return a copy without the bounds that the curve's noise rules out."""
        return self.only(
            name for name, b in self.bounds.items() if not (self.is_noisy and b.is_noise_free)
        )

    def on(self, column: str) -> Gaps:
        """Return the gaps as limits on one column, or raise a ValueError for a bound on another.

        A bound that is the training error plus a penalty limits the generalization gap by that.
        """
        rows = self.rows.copy()
        for name in rows["bound"].unique():
            bound, its = self.bounds[name], rows["bound"] == name
            if column == "generalization_gap" and bound.has_penalty:
                rows.loc[its, "value"] = rows.loc[its, "penalty"]
            elif bound.column != column:
                raise ValueError(
                    f"bounds: {name} speaks only of the {bound.subject}, not of {column}: give "
                    f"metric={bound.column!r}"
                )
        return replace(self, rows=rows, of_penalties=column == "generalization_gap")

    def tightest_on(self, column: str) -> Gaps:
        """Return the `tightest` bounds: on the error, or by their penalties on the gap."""
        with_penalty = self.only(name for name, bound in self.bounds.items() if bound.has_penalty)
        able = self if column == "error" else with_penalty
        return able.only(able.tightest.values()).on(column)

    def column(self, bound: str, name: str = "value") -> Floats:
        """Return one bound's values, or another column of its rows."""
        return np.asarray(self.rows[name].to_numpy()[self._positions[bound]], dtype=float)

    @cached_property
    def _positions(self) -> dict[Any, Any]:
        return self.rows.groupby("bound").indices

    @cached_property
    def last(self) -> dict[str, dict[Any, Any]]:
        """The rows at the largest size, by bound."""
        cells = self.rows.to_numpy(object)[self.rows["n"].to_numpy() == self.largest_size]
        names = self.rows.columns.tolist()
        rows = (dict(zip(names, row, strict=True)) for row in cells)
        return {row["bound"]: row for row in rows}

    @cached_property
    def tightest(self) -> dict[str, str]:
        """For each statistic, the least upper bound on the error that applies at the largest size.

        Where every bound has a caveat, caveats that concern only the measurement are ignored.
        """
        rows = (row for row in self.last.values() if (row["side"], row["of"]) == ("upper", "error"))
        upper = [row for row in rows if row["value"] < 1]
        names: dict[str, str] = {}
        for row in sorted(upper, key=lambda row: (bool(row["caveat"]), row["value"])):
            if assumptions.suits(row["caveat"]):
                names.setdefault(row["statistic"], row["bound"])
        return names


class EstimatedDimension(ABC):
    """A VC dimension that was estimated, for which bounds carry a caveat that says so."""

    @abstractmethod
    def __index__(self) -> int: ...


def dimension(vc_dim: SupportsIndex) -> int:
    """Return a VC dimension that a user gave, as a checked int."""
    if isinstance(vc_dim, EstimatedDimension):
        return operator.index(vc_dim)
    return checks.whole("vc_dim", vc_dim)


def with_vc_dim(record: Record, vc_dim: SupportsIndex | None) -> Record:
    """Return the record with its VC dimension overridden, and marked as given or estimated."""
    if vc_dim is None:
        return record
    if Fact.MANY_CLASSES in record.theory.facts:
        raise ValueError(f"vc_dim has no use here: {TWO_CLASSES_ONLY}")
    origin = Fact.VC_ESTIMATED if isinstance(vc_dim, EstimatedDimension) else Fact.VC_GIVEN
    theory = record.theory.minus(Fact.VC_GIVEN, Fact.VC_ESTIMATED).plus(origin)
    return replace(record, theory=replace(theory, vc_dim=dimension(vc_dim)))


def compare(
    record: Record,
    summary: DataFrame,
    bounds: Iterable[Bound | str] | Bound | str | None,
    delta: float,
) -> Gaps:
    """Return the gaps of the bounds given, or else of all in the catalogue with their arguments."""
    import pandas as pd

    if Fact.MANY_CLASSES in record.theory.facts:
        if chosen := _resolve(bounds or ()):
            raise ValueError(f"{chosen[0].name} does not apply: {TWO_CLASSES_ONLY}")
    elif bounds is None:
        chosen = [bound for bound in CATALOGUE.values() if _is_of_interest(record, bound)]
    else:
        chosen = _resolve(bounds)
    value, exceeded, penalty = bound_values.evaluate(record, chosen, delta)
    in_domain = ~np.isnan(value)
    for bound, inside in zip(chosen, in_domain, strict=True):
        if bounds is not None and not inside.any():
            raise bound.outside_domain()

    def by_bound(cells: list[Any]) -> np.ndarray:
        return np.fromiter(cells, dtype=object)[:, None]

    of_mean = by_bound([bound.statistic for bound in chosen]) == "mean"
    summaries = {
        name: summarize(record, delta, name) for name in {b.column for b in chosen} - {"error"}
    }
    statistics = ["mean", "mean_low", "mean_high", "quantile"]
    tables = {
        name: table[statistics].to_numpy().T
        for name, table in {"error": summary, **summaries}.items()
    }
    shape = len(chosen), len(statistics), len(record.sizes)
    mean, low, high, quantile = np.reshape([tables[b.column] for b in chosen], shape).swapaxes(0, 1)
    measured = np.where(of_mean, mean, quantile)
    ceiling = np.array([bound.ceiling for bound in chosen])[:, None]
    trials, theory, erred = record.trials, record.theory, record.theory.plus(Fact.ERRED)
    # An exact binomial test, with 2.5% on each side like the mean's interval.
    few = special.betaincc(exceeded + 1, trials - exceeded, delta) < 0.025
    many = special.betainc(exceeded, trials - exceeded + 1, delta) < 0.025
    below = np.where(of_mean, high < value, few & (exceeded < trials))
    above = np.where(of_mean, low > value, many & (exceeded > 0))
    ratio = _ratio(value, measured)
    penalty_ratio = np.where(
        by_bound([b.of for b in chosen]) == "generalization_gap", ratio, np.nan
    )
    is_clear = low > 0
    if any(bound.has_penalty for bound in chosen):
        gap_mean, gap_sd, gap_quantile = _generalization_gap(record, delta)
        if record.is_noisy:
            is_gap_clear = gap_mean > half_interval(gap_sd, trials)
            is_clear = np.where(np.isnan(penalty), is_clear, is_gap_clear)
        of_gap = _ratio(penalty, np.where(of_mean, gap_mean, gap_quantile))
        penalty_ratio = np.where(np.isnan(penalty), penalty_ratio, of_gap)
    cells: tuple[Any, ...] = (
        record.sizes,
        by_bound([bound.name for bound in chosen]),
        by_bound([bound.statistic for bound in chosen]),
        by_bound([bound.side for bound in chosen]),
        value,
        measured,
        value - measured,
        ratio,
        exceeded / trials,
        np.select([value >= ceiling, below, above], ["vacuous", "below", "above"], "undecided"),
        np.where(
            summary["consistent"].to_numpy() == 1,
            by_bound([bound.caveats(theory) for bound in chosen]),
            by_bound([bound.caveats(erred) for bound in chosen]),
        ),
        by_bound([bound.column for bound in chosen]),
        penalty_ratio,
        penalty,
        is_clear | ~of_mean,
    )
    rows = {
        name: np.broadcast_to(column, value.shape)[in_domain]
        for name, column in zip(COLUMNS, cells, strict=True)
    }
    by_name = {bound.name: bound for bound in chosen}
    return Gaps(pd.DataFrame(rows), int(record.sizes[-1]), by_name, record.is_noisy)


def _is_of_interest(record: Record, bound: Bound) -> bool:
    """Return whether a bound has its inputs, and is not for another kind of curve altogether."""
    is_of_test_set = "fixed" in bound.assumptions and Fact.FIXED not in record.theory.facts
    is_of_noise = bound.of == "excess" and not record.best_error
    return bound_values.has_inputs(record, bound) and not (is_of_test_set or is_of_noise)


def _generalization_gap(record: Record, delta: float) -> Floats:
    """Return three rows: the gap's mean, standard deviation and quantile at each size."""
    each = (record.errors[:, s] - record.train_errors(s) for s in range(len(record.sizes)))
    ddof = record.trials > 1
    return np.transpose([(g.mean(), g.std(ddof=ddof), np.quantile(g, 1 - delta)) for g in each])


def _ratio(value: Floats, measured: Floats) -> Floats:
    """Return a bound over a measurement; infinity if only the measurement is 0 or below."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((measured <= 0) & (value > measured), np.inf, value / measured)
    return np.where(value == measured, 1.0, ratio)


def one_bound(
    bound: Bound | str, what: str = "bound, unless it is a Bound(name, formula, …),"
) -> Bound:
    """Return a bound, looked up if it is given by name. An error calls the argument `what`."""
    return bound if isinstance(bound, Bound) else CATALOGUE[checks.choice(what, bound, CATALOGUE)]


def _resolve(bounds: Iterable[Bound | str] | Bound | str) -> list[Bound]:
    chosen = [one_bound(item, "bounds") for item in checks.one_or_many(bounds)]
    names = [bound.name for bound in chosen]
    if len(set(names)) < len(names):
        raise ValueError(f"bounds must have different names, not {names}")
    return chosen
