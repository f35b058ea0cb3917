"""Warnings of what makes a learning curve lie, in a table that reads well."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast._types import Indices
from vcfast.reading.remarks import option

_SAMPLE = 5000  # enough rows to see a leak in
IDENTIFIER = re.compile(r"(?i:(^|[^a-z])id($|[^a-z]))|[a-z]I[dD]$")


def copies(X: Any, y: Indices, groups: Indices | None) -> Iterator[str]:
    """Look for identical rows."""
    if twins := _twins(X, y, groups):
        yield (
            f"{twins:,} of {len(X):,} rows are identical to an earlier one. If they are copies, "
            "remove them: a learner is tested on rows that it was trained on"
        )


def is_row_number(whole: Any, rows: int) -> bool:
    """Whether whole numbers all differ, and either rise or nearly fill their range."""
    if len(whole) < 10 or len(np.unique(whole)) < len(whole):
        return False
    return bool(np.all(np.diff(whole) > 0) or np.ptp(whole) < 1.2 * rows)


def leaks(X: Any, y: Indices, groups: Indices | None, rows: int) -> Iterator[str]:
    """Look for columns that leak the label. The file had `rows` rows."""
    sample, telling = np.random.default_rng(0).permutation(len(X))[:_SAMPLE], []
    for name, column in X.items():
        is_amount = column.dtype == float
        values = np.asarray(column if is_amount else column.cat.codes)
        seen = sample
        if groups is not None:  # a patient's age and outcome count once, not once for each visit
            repeats = pd.DataFrame(np.column_stack([groups[sample], values[sample], y[sample]]))
            seen = sample[~repeats.duplicated()]
        changes, z = _order_of_labels(values[seen], y[seen])
        is_whole = is_amount and not np.any(values[:100] % 1) and not np.any(values % 1)
        is_key = is_whole and len(X) >= 10 and column.is_unique
        advice = f"see {option('--drop', name)}"
        if is_key and is_row_number(values, rows):
            yield f"column {name!r} looks like a row number, which can leak the label: {advice}"
        elif (is_key or IDENTIFIER.search(name)) and z > 4:
            yield f"column {name!r} looks like an identifier, and predicts the label: {advice}"
        elif changes < 0.1:
            telling.append(name)
    if telling:
        yield (
            f"one column alone gives the label away: {_checks.quoted(telling)}. If it is not known "
            f"before the label is, see {option('--drop', *telling[:20])}"
        )


def _twins(X: Any, y: Indices, groups: Indices | None) -> int:
    """Count the rows that repeat another, and that no group keeps on its side of the split."""
    hashed = pd.util.hash_pandas_object
    alike = hashed(X.iloc[:, :3], index=False).duplicated(keep=False).to_numpy()
    rows = alike if alike.mean() < 0.1 else slice(None)  # a copy pays only if it is small
    keys = pd.DataFrame({"X": hashed(X.iloc[rows], index=False), "y": y[rows]})
    kept_together = 0 if groups is None else keys.assign(group=groups[rows]).duplicated().sum()
    return int(keys.duplicated().sum() - kept_together)


def _order_of_labels(values: Any, y: Indices) -> tuple[float, float]:
    """Sort the rows by a column, and compare the labels with labels in random order.

    Give how often they change, as a share of chance, and the larger z-score of that and of their
    trend. A step from one frequent value to the next is not counted, so that categories fit too.
    """
    order = np.argsort(values, kind="stable")
    _, level, counts = np.unique(values[order], return_inverse=True, return_counts=True)
    y, frequent = y[order], counts[level] > 3
    counted = (np.diff(level) == 0) | ~(frequent[1:] & frequent[:-1])
    chance = counted.sum() * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    if chance < 10:  # too few to tell
        return 1, 0
    changes = np.count_nonzero(np.diff(y)[counted]) / chance
    trend = abs(np.corrcoef(np.arange(len(y)), y)[0, 1])
    return changes, max(trend, 1 - changes) * len(y) ** 0.5
