"""A bound's value in every trial, reduced to one number for each size.

A bound's arguments resolve by name: against the constants, and then the record's columns.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vcfast._types import Floats
from vcfast.bounds import Bound, evaluation
from vcfast.curve.record import Record

_COUNTS = frozenset({"mistakes", "compression_size"})


def arguments(record: Record, delta: float) -> dict[str, Any]:
    """Give all that a bound can ask for; None where a constant is unknown."""
    return {**record.measured, "n": record.sizes, "delta": delta, **record.theory.constants}


def evaluate(record: Record, bounds: Sequence[Bound], delta: float) -> tuple[Floats, Floats]:
    """Give each bound's own statistic, and the number of trials above it, at each size.

    Both have shape (bounds, sizes). The statistic is NaN outside the bound's domain.
    """
    known = arguments(record, delta)
    for bound in bounds:
        if names := evaluation.lacking(bound, known):
            offered = ", ".join(name for name, value in known.items() if value is not None)
            raise ValueError(
                f"{bound.name} needs {' and '.join(names)}, and this curve has only {offered}"
            )
    value, exceeded = np.empty((2, len(bounds), len(record.sizes)))
    others = record.columns.keys() - _COUNTS
    by_case = [b for b, bound in enumerate(bounds) if others.isdisjoint(bound.arguments)]
    if by_case:
        value[by_case], exceeded[by_case] = _Cases(record, delta).of([bounds[b] for b in by_case])
    for b in sorted(set(range(len(bounds))) - set(by_case)):
        value[b], exceeded[b] = _trial_by_trial(record, bounds[b], delta)
    return value, exceeded


def _one_where_erred(bound: Bound, values: Floats, mistakes: np.ndarray) -> Floats:
    """A quantile bound that needs a consistent fit says nothing of a fit with training errors."""
    if bound.statistic == "quantile" and "consistent" in bound.assumptions:
        return np.where((mistakes > 0) & ~np.isnan(values), 1.0, values)
    return values


def _trial_by_trial(record: Record, bound: Bound, delta: float) -> tuple[Floats, Floats]:
    """Evaluate a bound that takes real-valued columns, which no two trials need share."""
    given = evaluation.select(bound, arguments(record, delta))
    value, exceeded = np.empty((2, len(record.sizes)))
    for s, n in enumerate(record.sizes):
        columns = {name: record.columns[name][:, s] for name in given.keys() & record.columns}
        for name, column in columns.items():
            if np.isnan(column).any():
                raise ValueError(
                    f"{bound.name} needs {name}, which is undefined in trial "
                    f"{np.isnan(column).argmax()} at size n = {n}"
                )
        values = evaluation.where_defined(bound, given | columns | {"n": n})
        values = _one_where_erred(bound, values, record.columns["mistakes"][:, s])
        value[s] = values.mean() if bound.statistic == "mean" else np.quantile(values, 1 - delta)
        exceeded[s] = np.count_nonzero(record.errors[:, s] > values)
    return value, exceeded


class _Cases:
    """The distinct (size, mistakes, compression size) of the fits.

    They are few, and a bound that takes no other column is constant on each.
    """

    def __init__(self, record: Record, delta: float) -> None:
        self.record, self.delta = record, delta
        self.base = int(record.sizes[-1]) + 1
        distinct = [np.unique(self._keys(s), return_counts=True) for s in range(len(record.sizes))]
        self.keys = np.concatenate([keys for keys, _ in distinct])
        self.counts = np.concatenate([counts for _, counts in distinct])
        lengths = [len(keys) for keys, _ in distinct]
        self.starts = np.cumsum([0, *lengths])
        mistakes, compression = np.divmod(self.keys, self.base)
        self.arguments = arguments(record, delta) | {
            "n": np.repeat(record.sizes, lengths),
            "mistakes": mistakes,
            "compression_size": compression,
        }

    def of(self, bounds: list[Bound]) -> tuple[Floats, Floats]:
        """Do as `evaluate` does."""
        values = np.array([self._values(bound) for bound in bounds])
        value, exceeded = np.empty((2, len(bounds), len(self.record.sizes)))
        for s in range(len(self.record.sizes)):
            value[:, s], exceeded[:, s] = self._at_size(s, bounds, values)
        return value, exceeded

    def _keys(self, s: int) -> np.ndarray:
        columns = self.record.columns
        kind = np.promote_types(np.uint32, np.min_scalar_type(self.base**2))
        mistakes = columns["mistakes"][:, s].astype(kind)
        return np.asarray(mistakes * self.base + columns["compression_size"][:, s])

    def _values(self, bound: Bound) -> Floats:
        """Give the bound in each case, or NaN outside its domain."""
        given = evaluation.select(bound, self.arguments)
        table = np.column_stack(np.broadcast_arrays(self.arguments["n"], *given.values()))
        table, case = np.unique(table[:, 1:] if given else table, axis=0, return_inverse=True)
        values = evaluation.where_defined(bound, dict(zip(given, table.T, strict=False)))
        values = np.broadcast_to(values, len(table))[case.ravel()]
        return _one_where_erred(bound, values, self.arguments["mistakes"])

    def _at_size(self, s: int, bounds: list[Bound], values: Floats) -> tuple[Floats, Floats]:
        cases = slice(self.starts[s], self.starts[s + 1])
        values, counts = values[:, cases], self.counts[cases]
        errors = self.record.errors[:, s].copy()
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
