"""Set each bound beside the statistic that it bounds."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from scipy import special

from vcfast import _checks
from vcfast._types import Floats
from vcfast.bounds import CATALOGUE, Bound, assumptions
from vcfast.curve.record import Trials

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "n", "bound", "statistic", "side", "value", "measured", "gap", "ratio", "exceeded", "verdict",
    "caveat",
)  # fmt: skip


def with_vc_dim(record: Trials, vc_dim: SupportsIndex | None) -> Trials:
    """Override the VC dimension, and note where the new one came from."""
    if vc_dim is None:
        return record
    estimated = hasattr(vc_dim, "deviations")
    value = _checks.whole("vc_dim", operator.index(vc_dim) if estimated else vc_dim)
    facts = record.facts - {"vc_given", "vc_estimated"}
    return replace(
        record, vc_dim=value, facts=facts | {"vc_estimated" if estimated else "vc_given"}
    )


def compare(
    record: Trials,
    summary: DataFrame,
    bounds: Iterable[Bound | str] | Bound | str | None,
    delta: float,
) -> DataFrame:
    """Make the rows of gaps.csv."""
    import pandas as pd

    cases = _Cases(record, delta)
    if bounds is None:
        chosen = [bound for bound in CATALOGUE.values() if not bound._lacks(cases.arguments)]
    else:
        chosen = _resolve(bounds)
    values = np.array([cases.evaluate(bound, insist=bounds is not None) for bound in chosen])
    shape = (len(chosen), len(record.sizes))
    value, exceeded = np.empty(shape), np.empty(shape)
    for s in range(shape[1] if chosen else 0):
        value[:, s], exceeded[:, s] = cases.measure(s, chosen, values)

    def by_bound(cells: list[Any]) -> np.ndarray:
        return np.array(cells, dtype=object)[:, None]

    of_mean = by_bound([bound.statistic for bound in chosen]) == "mean"
    mean, low, high, quantile, consistent = (
        summary[["mean", "mean_low", "mean_high", "quantile", "consistent"]].to_numpy().T
    )
    measured = np.where(of_mean, mean, quantile)
    trials = len(record.measured.errors)
    # An exact binomial test, with 2.5% on each side like the mean's interval.
    few = special.betaincc(exceeded + 1, trials - exceeded, delta) < 0.025
    many = special.betainc(exceeded, trials - exceeded + 1, delta) < 0.025
    below = np.where(of_mean, high < value, few & (exceeded < trials))
    above = np.where(of_mean, low > value, many & (exceeded > 0))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(value == measured, 1.0, value / measured)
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
        np.select([value >= 1, below, above], ["vacuous", "below", "above"], "undecided"),
        np.where(
            consistent == 1,
            by_bound([assumptions.caveat(bound, record.facts) for bound in chosen]),
            by_bound([assumptions.caveat(bound, record.facts | {"erred"}) for bound in chosen]),
        ),
    )
    in_domain = ~np.isnan(value)
    return pd.DataFrame(
        {
            name: np.broadcast_to(column, shape)[in_domain]
            for name, column in zip(COLUMNS, cells, strict=True)
        }
    )


def tightest(record: Trials, gaps: DataFrame) -> dict[str, str]:
    """Name, for each statistic, the least upper bound at the largest size that applies.

    Where every bound has a caveat, those that speak only of the measurement are overlooked.
    """
    last = gaps[(gaps["n"] == record.sizes[-1]) & (gaps["side"] == "upper") & (gaps["value"] < 1)]
    names: dict[str, str] = {}
    for row in sorted(last.to_dict("records"), key=lambda row: (bool(row["caveat"]), row["value"])):
        if assumptions.applies(row["caveat"]):
            names.setdefault(row["statistic"], row["bound"])
    return names


def _resolve(bounds: Iterable[Bound | str] | Bound | str) -> list[Bound]:
    items = bounds if isinstance(bounds, Iterable) and not isinstance(bounds, str) else [bounds]
    chosen = [
        item if isinstance(item, Bound) else CATALOGUE[_checks.choice("bounds", item, CATALOGUE)]
        for item in items
    ]
    names = [bound.name for bound in chosen]
    if len(set(names)) < len(names):
        raise ValueError(f"bounds must have different names, not {names}")
    return chosen


class _Cases:
    """The distinct (size, mistakes, compression size) of the fits: a bound is constant on each."""

    def __init__(self, record: Trials, delta: float) -> None:
        self.record, self.delta = record, delta
        self.base = int(record.sizes[-1]) + 1
        distinct = [np.unique(self._keys(s), return_counts=True) for s in range(len(record.sizes))]
        self.keys = np.concatenate([keys for keys, _ in distinct])
        self.counts = np.concatenate([counts for _, counts in distinct])
        lengths = [len(keys) for keys, _ in distinct]
        self.starts = np.cumsum([0, *lengths])
        mistakes, compression = np.divmod(self.keys, self.base)
        self.arguments: dict[str, Any] = {
            "n": np.repeat(record.sizes, lengths),
            "vc_dim": record.vc_dim,
            "delta": delta,
            "mistakes": mistakes,
            "compression_size": compression if "compresses" in record.facts else None,
            "max_compression_size": record.max_compression,
        }

    def _keys(self, s: int) -> np.ndarray:
        _, mistakes, compression, _ = self.record.measured
        kind = np.promote_types(np.uint32, np.min_scalar_type(self.base**2))
        return np.asarray(mistakes[:, s].astype(kind) * self.base + compression[:, s])

    def evaluate(self, bound: Bound, insist: bool) -> Floats:
        """Give the bound in each case, or NaN outside its domain."""
        arguments = bound._select(self.arguments)
        table = np.column_stack(np.broadcast_arrays(self.arguments["n"], *arguments.values()))
        table, case = np.unique(table[:, 1:] if arguments else table, axis=0, return_inverse=True)
        values = bound._where_defined(dict(zip(arguments, table.T, strict=False)), insist)
        values = np.broadcast_to(values, len(table))[case.ravel()]
        if bound.statistic == "quantile" and "consistent" in bound.assumptions:
            return np.where((self.arguments["mistakes"] > 0) & ~np.isnan(values), 1.0, values)
        return np.asarray(values)

    def measure(self, s: int, bounds: list[Bound], values: Floats) -> tuple[Floats, Floats]:
        """At one size, give each bound's statistic and the number of trials above their bound."""
        cases = slice(self.starts[s], self.starts[s + 1])
        values, counts = values[:, cases], self.counts[cases]
        errors = self.record.measured.errors[:, s].copy()
        same = (values == values[:, :1]).all(axis=1) | np.isnan(values).any(axis=1)
        case = None if same.all() else np.searchsorted(self.keys[cases], self._keys(s))
        value, exceeded = values.max(axis=1), np.empty(len(bounds))
        for b, bound in enumerate(bounds):
            exceeded[b] = np.count_nonzero(errors > (value[b] if same[b] else values[b][case]))
            if not same[b] and bound.statistic == "mean":
                value[b] = np.average(values[b], weights=counts)
            elif not same[b]:
                value[b] = _quantile(values[b], counts, 1 - self.delta)
        return value, exceeded


def _quantile(values: Floats, counts: np.ndarray, level: float) -> float:
    """Do as ``np.quantile(np.repeat(values, counts), level)``, without the repeats."""
    order = np.argsort(values)
    ends = np.cumsum(counts[order])
    place = level * (ends[-1] - 1)
    low, high = values[order[np.searchsorted(ends, [np.floor(place), np.ceil(place)], "right")]]
    return float(low + (high - low) * (place % 1))
