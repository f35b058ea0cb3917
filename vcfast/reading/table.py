"""Read a file into features and labels, and report whatever is converted or left out."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast import exceptions
from vcfast._utils import checks, files
from vcfast._utils.types import Indices
from vcfast._utils.values import Value
from vcfast.leakage.giveaways import giveaways
from vcfast.leakage.spellings import joined
from vcfast.reading import kinds, labels
from vcfast.reading.categories import read_categories
from vcfast.reading.cells import label_key, spelled
from vcfast.reading.features import read_features
from vcfast.reading.remarks import OptionFormat, Remarks, keyword
from vcfast.reading.roles import Options, split
from vcfast.reading.rows import Grid, read_grid


@dataclass(frozen=True, eq=False, repr=False)
class Data(Value):
    """A table that `read_table` has read.

    Attributes
    ----------
    X : DataFrame
        Floats and categories, with NaN for a missing number.
    y : ndarray
        The file's labels, or 0 and 1 if `positive` was given.
    groups : ndarray of int or None
        Each row's group number.
    warnings : list of str
        Every decision and warning. Each was also issued as a warning.
    left_out : dict of list of int
        The numbers of the rows that were not used, under "title", "header", "comment", "empty"
        and "missing".
    """

    X: pd.DataFrame
    y: np.ndarray
    groups: Indices | None
    warnings: list[str]
    left_out: dict[str, list[int]]

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return f"<Data of {rows:,} rows and {columns:,} columns; warnings: {len(self.warnings):,}>"


class Reading(NamedTuple):
    """A table as it was read, with the names of its label and group columns."""

    X: Any
    label: str
    labels: Any
    #: The labels of class 1, if the user named any.
    positive: list[str]
    group: list[str]
    groups: Indices | None
    #: The cells of all other columns.
    spare: Any
    remarks: Remarks


def read_table(path: str | os.PathLike[str], label: str | int, **options: Any) -> Data:
    """Read a table from a file, as the commands do, ready for `Table`.

    :doc:`Input files </reference/input-files>` describes what it accepts.

    Parameters
    ----------
    path : path
        Text with separators, compressed or not, a workbook, or an SPSS, Stata, Parquet, ARFF or
        LIBSVM file.
    label : str or int
        The column to predict.
    **options
        Those of ``vcfast plan``, such as ``categorical=["zip"]`` for ``--categorical zip``:
        positive, features, drop, keep, categorical, group, as_written, missing, drop_missing,
        no_header, encoding, decimal and sheet. A list may also be text with commas.

    Returns
    -------
    Data
        With `X`, `y` and `groups` for a `Table`, and a record of each decision.
    """
    given = Options(**options)
    table = read(Path(path), spelled(label), given, keyword)
    X, remarks, y = table.X, table.remarks, labels.typed(table.labels)
    y = table.labels.isin(table.positive).astype(np.intp) if table.positive else y
    messages = [*kinds.left_out(remarks.unused, table.spare, keyword), *remarks.assumed]
    declared = split(given.categorical)
    if words := [name for name in X.select_dtypes("category") if name not in declared]:
        messages.append(f"taken as categories: {checks.quoted(words, 8)}")
    if incomplete := list(X.columns[X.isna().any()]):
        messages.append(f"missing numbers are NaN in {checks.quoted(incomplete, 8)}")
    messages += [*remarks.warnings, *giveaways(X, pd.factorize(y)[0], table.groups, keyword)]
    for message in messages:
        exceptions.warn(message)
    return Data(X, y, table.groups, messages, {why: r for why, r in remarks.left_out.items() if r})


def read(source: Any, label: str, options: Options, spell: OptionFormat) -> Reading:
    """Read a path or a frame. `spell` formats the options that the messages suggest."""
    remarks, path = Remarks(spell), source if isinstance(source, Path) else "the table"
    with files.damage_reported(path, "cannot be read"):
        grid = read_grid(source, label, options, remarks)
    cells, names, roles, _ = grid
    # Rows without a label go first, since a footnote's text is no part of its column.
    keys = {names[c]: cells[c] for c in (roles.label, *roles.groups)}
    kept = cells[_are_complete(keys, options)]
    features = read_features(grid._replace(cells=kept), options, remarks)
    if options.drop_missing and features:
        is_kept = _are_complete(features, options)
        kept = kept[is_kept]
        features = {name: _pruned(one[is_kept]) for name, one in features.items()}
    if len(kept) < len(cells):
        remarks.left_out["missing"] = cells.index.difference(kept.index).tolist()
        where = "" if options.drop_missing else f" in {' or '.join(map(repr, keys))}"
        lost = f"{len(cells) - len(kept):,} of {len(cells):,} rows"
        remarks.assumed.append(f"dropped {lost} for a missing value{where}")
    X = pd.DataFrame(features, copy=False)
    absent, words = set(map(label_key, options.markers)), X.select_dtypes("category")
    if incomplete := [
        name for name in words if absent & set(map(label_key, X[name].cat.categories))
    ]:
        remarks.assumed.append(
            f"missing is a category of its own in {checks.quoted(incomplete, 8)}"
        )

    grid = grid._replace(cells=kept)
    y, positive = labels.read_labels(grid, options.positive, remarks)
    remarks.refuse(path)
    groups = _groups(grid, [*features.values(), y], remarks) if roles.groups else None
    others = [c for c, name in enumerate(names) if name and name not in X and name not in keys]
    spare = kept[others].set_axis([names[c] for c in others], axis=1)
    group = [names[c] for c in roles.groups]
    return Reading(X, names[roles.label], y, positive, group, groups, spare, remarks)


def _groups(grid: Grid, columns: list[Any], remarks: Remarks) -> Indices:
    """Return each row's group number. `columns` holds the inputs and the label."""
    cells, names, roles, _ = grid
    keys = [
        read_categories(cells[c], names[c], c in roles.as_written, remarks, are_groups=True)[0]
        for c in roles.groups
    ]
    groups = np.unique([key.codes for key in keys], axis=1, return_inverse=True)[1].reshape(-1)
    if len(keys) > 1 or roles.groups[0] in roles.as_written:
        return groups
    return joined(groups, keys[0], columns, remarks.assumed)


def _are_complete(columns: dict[str, Any], options: Options) -> Any:
    """Return an indexer of the rows that have a value in all these columns."""
    absent, is_missing = set(map(label_key, options.markers)), {}
    for name, cells in columns.items():
        if isinstance(cells, np.ndarray):
            is_missing[name] = np.isnan(cells)
        elif not name.endswith("[words]"):
            codes, distinct = pd.factorize(cells, use_na_sentinel=False)
            is_missing[name] = np.array([label_key(spelled(cell)) in absent for cell in distinct])[
                codes
            ]
    if (lost := np.any(list(is_missing.values()), axis=0)).all():
        fullest = sorted(is_missing, key=lambda name: -is_missing[name].sum())
        listed = checks.quoted([name for name in fullest if is_missing[name].any()], 8)
        raise ValueError(f"no row is left, since each has a missing value, in {listed}")
    return ~lost if lost.any() else slice(None)


def _pruned(column: Any) -> Any:
    return column if isinstance(column, np.ndarray) else column.remove_unused_categories()
