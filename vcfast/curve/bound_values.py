"""A bound's value in every trial, reduced to one number for each size.

A bound's arguments resolve by name: against the constants, and then the record's columns. A trial's
value is not capped at 1, since a bound on the mean may be the expectation of a term that is rarely
but greatly above 1. It is infinite where the bound says nothing of that fit, which counts as 1.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from vcfast._utils.types import Floats
from vcfast.bounds import Bound
from vcfast.curve.record import Record
from vcfast.metrics.quantities import BUILT_IN

#: The cap on a bound's value in one trial, which leaves room to sum over the trials.
HUGE = 1e290
_COUNTS = frozenset({"mistakes", "compression_size"})


def arguments(record: Record, delta: float) -> dict[str, Any]:
    """Return every argument that a bound can take, by name; None for an unknown constant."""
    return {**record.theory.constants, **record.measured, "n": record.sizes, "delta": delta}


def evaluate(record: Record, bounds: Sequence[Bound], delta: float) -> tuple[Floats, Floats]:
    """Return each bound's mean or quantile, and the number of trials above the bound, by size.

    Both have shape (bounds, sizes). The statistic is NaN outside the bound's domain.
    """
    for bound in bounds:
        _require_arguments(record, bound, delta)
    value, exceeded = np.empty((2, len(bounds), len(record.sizes)))
    by_case = [b for b, bound in enumerate(bounds) if _has_few_cases(record, bound)]
    if by_case:
        value[by_case], exceeded[by_case] = _Cases(record, delta).of([bounds[b] for b in by_case])
    for b in sorted(set(range(len(bounds))) - set(by_case)):
        of_mean = bounds[b].statistic == "mean"
        for s, values in enumerate(in_each_trial(record, bounds[b], delta)):
            values = _counted(bounds[b], values)
            value[b, s] = values.mean() if of_mean else np.quantile(values, 1 - delta)
            exceeded[b, s] = np.count_nonzero(record.errors[:, s] > values)
    return np.minimum(value, 1), exceeded


def _counted(bound: Bound, values: Floats) -> Floats:
    is_one = np.isinf(values) if bound.statistic == "mean" else values > 1
    return np.where(is_one, 1.0, values)


def in_each_trial(record: Record, bound: Bound, delta: float) -> Iterator[Floats]:
    """Yield, for each size, a bound's value in every trial; NaN outside its domain."""
    _require_arguments(record, bound, delta)
    if _has_few_cases(record, bound):
        yield from _Cases(record, delta).in_each_trial(bound)
        return
    given = bound.select(arguments(record, delta))
    for s, n in enumerate(record.sizes):
        columns = {name: record.columns[name][:, s] for name in given.keys() & record.columns}
        known = np.ones(record.trials, dtype=bool)
        for name, column in columns.items():
            if name in record.extra and np.isnan(column).any():
                raise ValueError(
                    f"{bound.name} needs {name}, which is undefined in trial "
                    f"{np.isnan(column).argmax()} at size n = {n}"
                )
            known &= ~np.isnan(column)
        values = np.full(record.trials, np.inf)  # a fit without a boundary has no margin
        columns = {name: column[known] for name, column in columns.items()}
        values[known] = bound.evaluate(given | columns | {"n": n}, HUGE)
        yield _silent_where_erred(bound, values, record.columns["mistakes"][:, s])


def _has_few_cases(record: Record, bound: Bound) -> bool:
    return (record.columns.keys() - _COUNTS).isdisjoint(bound.arguments)


def _require_arguments(record: Record, bound: Bound, delta: float) -> None:
    known = arguments(record, delta)
    if not (names := bound.lacking(known)):
        return
    offered = ", ".join(name for name, value in known.items() if value is not None)
    raise ValueError(
        f"{bound.name} needs {' and '.join(names)}, and this curve has only {offered}"
        + what_to_observe([name for name in names if name not in {*known, *_COUNTS}], "sweep")
    )


def what_to_observe(columns: Sequence[str], call: str) -> str:
    """Return the end of an error message: the `observe` argument that supplies these columns."""
    items = [repr(name) if name in BUILT_IN else f"Quantity({name!r}, …)" for name in columns]
    return f": give the {call} observe=[{', '.join(items)}]" if items else ""


def _silent_where_erred(bound: Bound, values: Floats, mistakes: np.ndarray) -> Floats:
    """Return the values, infinite for fits with mistakes if a quantile bound assumes none."""
    if bound.statistic == "quantile" and "consistent" in bound.assumptions:
        return np.where((mistakes > 0) & ~np.isnan(values), np.inf, values)
    return values


class _Cases:
    """The distinct (size, mistakes, compression size) of the fits.

    Such cases are few, and a bound that takes no other column is constant on each.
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
        """Return each bound's mean or quantile, and the number of trials above it, by size."""
        values = np.array([_counted(bound, self._values(bound)) for bound in bounds])
        value, exceeded = np.empty((2, len(bounds), len(self.record.sizes)))
        for s in range(len(self.record.sizes)):
            value[:, s], exceeded[:, s] = self._at_size(s, bounds, values)
        return value, exceeded

    def in_each_trial(self, bound: Bound) -> Iterator[Floats]:
        """Yield, for each size, a bound's value in every trial."""
        values = self._values(bound)
        for s, (start, end) in enumerate(pairwise(self.starts)):
            yield values[start + np.searchsorted(self.keys[start:end], self._keys(s))]

    def _keys(self, s: int) -> np.ndarray:
        columns = self.record.columns
        kind = np.promote_types(np.uint32, np.min_scalar_type(self.base**2))
        mistakes = columns["mistakes"][:, s].astype(kind)
        return np.asarray(mistakes * self.base + columns["compression_size"][:, s])

    def _values(self, bound: Bound) -> Floats:
        """Return the bound's value in each case, or NaN outside its domain."""
        given = bound.select(self.arguments)
        table = np.column_stack(np.broadcast_arrays(self.arguments["n"], *given.values()))
        table, case = np.unique(table[:, 1:] if given else table, axis=0, return_inverse=True)
        values = bound.evaluate(dict(zip(given, table.T, strict=False)), HUGE)
        values = np.broadcast_to(values, len(table))[case.ravel()]
        return _silent_where_erred(bound, values, self.arguments["mistakes"])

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
    """Return ``np.quantile(np.repeat(values, counts), level)``, without making the repeats."""
    order = np.argsort(values)
    ends = np.cumsum(counts[order])
    place = level * (ends[-1] - 1)
    low, high = values[order[np.searchsorted(ends, [np.floor(place), np.ceil(place)], "right")]]
    return float(low + (high - low) * (place % 1))
