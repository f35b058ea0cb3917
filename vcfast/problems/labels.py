"""A table's labels, groups and times, of any kind, as codes."""

import copy
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast import exceptions
from vcfast._utils.types import Counts, Indices, Labels, is_array_of, is_pandas
from vcfast.samples import as_codes

MOST_CLASSES = 10_000
#: Up to this many whole numbers or words are always taken as classes.
FEW_CLASSES = 20


def class_codes(y: ArrayLike, rows: int, positive: Any) -> tuple[Labels, list[Any] | None, Any]:
    """Return class codes, the labels of class 1, and a copy of y (None if labels were merged)."""
    names, codes = _number("y", y, rows)
    found = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    y_copy = copy.deepcopy(y) if is_pandas(y, "Series") else np.array(y)
    if positive is None and len(names) > 2:
        declared = str(getattr(y, "dtype", "")) == "category"
        if reason := why_not_classes(names, np.bincount(codes), declared):
            raise ValueError(
                f"y {reason}. Cut it into classes, or say which labels are class 1 with positive. "
                "If each value is a class, give y as a pandas category"
            )
        return as_codes(codes, len(names)), None, y_copy
    if positive is None:
        chosen = names[-1:]
    else:
        chosen = (
            list(positive)
            if np.iterable(positive) and not isinstance(positive, str)
            else [positive]
        )
    for label in chosen:
        if label not in names:
            raise ValueError(f"positive names {label!r}, but the labels in y are {found}")
    is_positive = np.array([name in chosen for name in names], dtype=np.uint8)
    if is_positive.min() == is_positive.max():
        raise ValueError(f"y must have two classes, but its labels ({found}) are all in one")
    # A class of several labels has no name.
    return is_positive[codes], chosen, y_copy if len(names) == 2 else None


def why_not_classes(labels: Sequence[Any], counts: Counts, declared: bool) -> str | None:
    """Return why more than two distinct labels do not seem to be classes; None if they do.

    Labels that the user `declared` as categories are refused only if there are too many.
    """
    count, lone = len(labels), np.count_nonzero(counts == 1)
    numbers = [float(label) for label in labels if isinstance(label, Real | Decimal)]
    # A continuous target has fractions, or thins out in its tails to values that one row has.
    has_fractions = not all(number.is_integer() for number in numbers)
    thins_out = count > FEW_CLASSES and lone >= count / 10
    if not declared and len(numbers) >= 0.9 * count and (has_fractions or thins_out):
        return (
            f"has {len(numbers):,} different numbers from {min(numbers):g} to {max(numbers):g}, so "
            "it seems continuous, and vcfast does not do regression"
        )
    if not declared and count > FEW_CLASSES and lone > counts.sum() / 2:
        return f"has {count:,} labels, and most rows have one of their own"
    if count > MOST_CLASSES:
        return f"has {count:,} labels, and the limit is {MOST_CLASSES:,} classes"
    return None


def has_other_order(X: Any, column: Any) -> bool:
    """Return whether a column has X's pandas index, but in another order."""
    if not ((is_pandas(X) or is_pandas(X, "Series")) and is_pandas(column, "Series")):
        return False
    return bool(not X.index.equals(column.index) and column.index.isin(X.index).all())


def warn_of_index_order(X: Any, y: Any) -> None:
    """Warn if y has X's pandas index in another order, since rows are paired by position."""
    if has_other_order(X, y):
        exceptions.warn(
            "y has X's index in another order. Rows are paired by position, as in scikit-learn; "
            "to pair them by index, pass y.loc[X.index]"
        )


def group_numbers(groups: ArrayLike, rows: int) -> Indices:
    """Return each row's group number. With several columns, a group's rows agree in all."""
    table = np.asarray(groups, dtype=object)
    if table.ndim == 2 and isinstance(groups, list | tuple) and len(table) != rows:
        table = table.T  # a list of columns
    if table.ndim != 2 or table.shape[1] == 0:
        return _number("groups", groups, rows)[1]
    codes = np.column_stack([_number("groups", column, rows)[1] for column in table.T])
    return np.unique(codes, axis=0, return_inverse=True)[1].reshape(rows)


def time_ranks(time: ArrayLike, rows: int) -> Indices:
    """Return the rank of each row's time. Text is a date only if it starts with its year."""
    if np.ndim(time) == 1 and any(isinstance(cell, str) for cell in np.asarray(time, object)[:99]):
        import pandas as pd

        cells = pd.Series(np.asarray(time, dtype=object))
        dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        if (unread := dates.isna() & cells.notna()).any():
            raise ValueError(
                f"time has {cells[unread].iloc[0]!r:.40} at row {unread.argmax()}: give numbers, "
                "dates such as 2024-12-31, or the result of pandas.to_datetime"
            )
        time = dates
    return _number("time", time, rows)[1]


def _number(name: str, values: ArrayLike, rows: int) -> tuple[list[Any], Indices]:
    """Return a column's distinct values in order, and each row's index among them."""
    if is_array_of(values, "biuf") and values.shape == (rows,) and np.isfinite(values).all():
        numbers = np.unique(values)
        return numbers.tolist(), np.searchsorted(numbers, values)
    column = np.asarray(values, dtype=object)
    if column.shape != (rows,):
        raise ValueError(
            f"{name} must have shape ({rows},), a value for each row of X, not {column.shape}"
        )
    cells = column.tolist()
    first_rows = {cell: row for row, cell in reversed(list(enumerate(cells)))}
    missing = [row for cell, row in first_rows.items() if _is_missing(cell)]
    if missing:
        raise ValueError(f"{name} has a missing or non-finite value (NaN) at row {min(missing)}")
    try:
        distinct = sorted(first_rows)
    except TypeError:
        raise ValueError(f"{name} mixes kinds of value, such as numbers and text") from None
    index = {cell: i for i, cell in enumerate(distinct)}
    return distinct, np.array([index[cell] for cell in cells], dtype=np.intp)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return not np.isfinite(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")
