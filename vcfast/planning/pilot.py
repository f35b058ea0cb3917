"""Bring a file, a frame or a `Table` to one form, with every column that may suggest a split."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast._utils.types import is_pandas, is_sparse
from vcfast.problems import Table
from vcfast.problems.preprocessing import as_frame
from vcfast.reading import kinds, table
from vcfast.reading.cells import folded, spelled
from vcfast.reading.labels import typed
from vcfast.reading.numeric import FEW_VALUES, read_numbers
from vcfast.reading.remarks import OptionFormat
from vcfast.reading.roles import Options
from vcfast.user_data import column_names, shape_of

#: Of a sparse table, only this many of the fullest columns are examined.
_MOST_SPARSE = 200


@dataclass(frozen=True)
class Pilot:
    """A table before its split is chosen."""

    table: Table
    #: The names of the columns to learn from.
    inputs: list[str]
    #: The kind of each column that was left out.
    unused: dict[str, str]
    #: The cells of the columns other than the label, by name, whether or not they are inputs.
    cells: dict[str, Any]
    #: Returns the table's X with only these inputs.
    select: Callable[[Collection[str]], Any]
    classes: list[str]
    #: Whether the user has said which labels are class 1.
    has_positive: bool
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: What a report says of a file or a frame.
    source: dict[str, Any] = field(default_factory=dict)

    def name_of(self, typed: str) -> str | None:
        """Return the name of the column that matches `typed`, exactly or else ignoring case."""
        alike = (name for name in self.cells if folded(name) == folded(typed))
        return typed if typed in self.cells else next(alike, None)


def read_pilot(
    source: Any, label: Any, options: Options, spell: OptionFormat, **table_options: Any
) -> Pilot:
    """Read a path or a frame. `table_options` are passed on to `Table`."""
    is_file = isinstance(source, str | os.PathLike)
    source = Path(source) if is_file else as_frame(source)
    read = table.read(source, spelled(label), options, spell)
    X, remarks, levels = read.X, read.remarks, list(read.labels.categories)
    positive = read.positive or (levels[1:] if len(levels) == 2 else [])
    is_positive = read.labels.isin(positive)
    labels: Any = typed(read.labels) if len(levels) == 2 else is_positive.astype(np.intp)
    classes = [", ".join(level for level in levels if level not in positive), ", ".join(positive)]
    if not positive:  # the reader has judged them to be classes
        labels = pd.Series(typed(read.labels), dtype="category")
        classes = list(read.labels[np.unique(labels.cat.codes, return_index=True)[1]])
    chosen = [labels[is_positive.argmax()]] if positive else None
    rows = Table(_one_hot(X), labels, groups=read.groups, positive=chosen, **table_options)

    def select(names: Collection[str]) -> Any:
        return rows.inputs if len(names) == X.shape[1] else _one_hot(X[names])

    described = {
        "label": f"column {read.label}" if read.label.isdigit() else read.label,
        "group": ", ".join(read.group) or None,
        "categorical": list(X.select_dtypes("category")),
        "left_out": {reason: len(left) for reason, left in remarks.left_out.items() if left},
    }
    if is_file:
        with source.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        described |= {"file": source.name, "sha256": digest}
    cells = dict(X.items()) | dict(read.spare.items())
    messages = [*remarks.assumed, *_imputation_notes(X)], remarks.warnings
    found = rows, list(X), remarks.unused, cells, select, classes, bool(read.positive)
    return Pilot(*found, *messages, described)


def _imputation_notes(X: Any) -> Iterator[str]:
    """Yield a message on how missing numbers are imputed, if there are any."""
    if (missing := X.isna().sum()).any():
        yield (
            f"{missing.sum():,} missing numbers are imputed by their column's median, with an "
            f"indicator, in {checks.quoted(list(missing.index[missing > 0]), 8)}"
        )


def _one_hot(X: pd.DataFrame) -> pd.DataFrame:
    """One-hot encode categorical columns, without the first category: the bias stands for it."""
    features, taken = {}, set(X)
    for name, column in X.items():
        if column.dtype != "category":
            features[name] = column
            continue
        levels = list(column.cat.categories)
        checks.require_memory(f"the categories of {name!r}", 16 * len(levels) * len(X))
        for level in levels[1:] or levels:
            title = f"{name}={level}"
            while title in taken:
                title += "'"
            taken.add(title)
            features[title] = column == level
    return pd.DataFrame(features)


def pilot_of(rows: Table, keep: Collection[str], for_estimator: bool) -> Pilot:
    """Return the pilot for a `Table` that the user built.

    An estimator may pick columns by position or name, and may read text and dates. So with
    `for_estimator` only identifiers are left out, and they keep their positions as constants.
    """
    X, shape = rows.inputs, shape_of(rows.inputs)
    if len(shape) != 2 or (isinstance(X, list) and not _is_flat(X)):
        return Pilot(rows, [], {}, {}, lambda _: X, rows.class_names, rows.has_positive)
    names = [str(name) for name in column_names(X) or range(shape[1])]
    if len(set(names)) < len(names):
        names = [f"{name} ({j})" for j, name in enumerate(names)]
    places: Any = range(len(names))
    if is_sparse(X):
        places = np.sort(np.argsort(-np.bincount(X.indices), kind="stable")[:_MOST_SPARSE])
    frame = pd.DataFrame(X[:, places].toarray()) if is_sparse(X) else as_frame(X)
    cells, unused, is_raw = {}, {}, for_estimator or is_sparse(X)
    for j, (_, column) in zip(places, frame.items(), strict=True):
        with suppress(TypeError):  # a cell may be a list
            kind = None if column.dtype == "category" else _kind(names[j], column, rows, is_raw)
            cells[names[j]] = column
            goes = kind == kinds.IDENTIFIERS or not is_raw
            if kind and goes and names[j] not in keep:
                unused[names[j]] = kind
    inputs = [name for name in names if name not in unused]

    def select(kept: Collection[str]) -> Any:
        is_kept = np.isin(names, list(kept))
        return X if is_kept.all() else _selected(X, is_kept, for_estimator)

    return Pilot(rows, inputs, unused, cells, select, rows.class_names, rows.has_positive)


def _kind(name: str, cells: Any, rows: Table, is_raw: bool) -> str | None:
    """Return the kind of a column to leave out, or None. With `is_raw`, learners read it raw."""
    numbers = read_numbers(cells)
    kind = kinds.unusable_kind(name, kinds.filled(cells, numbers), numbers, rows.labels)
    is_written = numbers and (numbers.notes or numbers.unit or numbers.ambiguous)
    if is_written and not (kind or is_raw) and cells.nunique() > FEW_VALUES:
        raise ValueError(
            f"column {name!r} has numbers with units or separators, which a Table takes as text: "
            "give plan the frame and its label, and it reads them"
        )
    return kind


def _is_flat(X: Sequence[Any]) -> bool:
    return len(set(map(len, X))) == 1 and all(np.ndim(cell) == 0 for cell in X[0])


def _selected(X: Any, is_kept: Any, in_place: bool) -> Any:
    """Return `X` with the columns outside `is_kept` dropped, or made constant if `in_place`."""
    if is_sparse(X):
        return X.multiply(is_kept).tocsr() if in_place else X[:, np.flatnonzero(is_kept)]
    if isinstance(X, np.ndarray):
        return np.where(is_kept, X, X[0]) if in_place else np.ascontiguousarray(X[:, is_kept])
    frame = X.copy() if is_pandas(X) else as_frame(X)
    for j in np.flatnonzero(~is_kept) if in_place else ():
        frame.isetitem(j, frame.iloc[np.zeros(len(frame), int), j].array)
    return frame if in_place else frame.loc[:, is_kept]
