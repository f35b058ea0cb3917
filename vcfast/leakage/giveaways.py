"""Detect target leakage: columns that give the label away, as those recorded after it do."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast._utils.types import Indices

#: The number of rows examined, which is enough to show such a column.
_SAMPLE = 5000
#: A column gives the label away if `_changes_of_label` is below this.
_FEW_CHANGES = 0.1


def giveaways(
    columns: Any, y: Any, groups: Indices | None, spell: Callable[..., str]
) -> Iterator[str]:
    """Yield a warning that names any columns, of a frame or a dict, that alone settle the label."""
    sample, telling = np.random.default_rng(0).permutation(len(y))[:_SAMPLE], []
    for name, column in columns.items():
        is_numbers = column.dtype.kind in "biuf"
        values = column.to_numpy(float, na_value=np.nan) if is_numbers else pd.factorize(column)[0]
        values = values[sample]
        if _changes_of_label(values, y[sample]) >= _FEW_CHANGES:
            continue
        seen = np.ones(len(sample), dtype=bool)
        if groups is not None:  # a patient's age and outcome count once, not once for each visit
            repeats = pd.DataFrame(np.column_stack([groups[sample], values, y[sample]]))
            seen = ~repeats.duplicated().to_numpy()
        if _changes_of_label(values[seen], y[sample[seen]]) < _FEW_CHANGES:
            telling.append(name)
    if telling:
        yield (
            f"one column alone gives the label away: {checks.quoted(telling)}. If it is not known "
            f"before the label is, see {spell('--drop', *telling[:20])}"
        )


def _changes_of_label(values: Any, y: Indices) -> float:
    """Return how often the label changes along the sorted `values`, as a share of chance.

    A step from one frequent value to the next is not counted, so that categories fit too.
    """
    order = np.argsort(values)
    _, level, counts = np.unique(values[order], return_inverse=True, return_counts=True)
    y, frequent = y[order], counts[level] > 3
    counted = (np.diff(level) == 0) | ~(frequent[1:] & frequent[:-1])
    chance = counted.sum() * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    return 1 if chance < 10 else float(np.count_nonzero(np.diff(y)[counted]) / chance)
