"""From a file to features and labels. Nothing is retyped or left out in silence."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks, _files
from vcfast._types import Flags, Indices
from vcfast._values import Value
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading import cells, kinds, sheets, text
from vcfast.reading.amounts import read_amounts
from vcfast.reading.assuming import sort_columns
from vcfast.reading.categories import class_one, question_classes, read_categories, typed
from vcfast.reading.gaps import note_gaps, rows_to_drop
from vcfast.reading.giveaways import giveaways
from vcfast.reading.header import find_header
from vcfast.reading.remarks import Remarks, option
from vcfast.reading.roles import Assuming, Options, assign, split
from vcfast.reading.rows import data_rows


@dataclass(frozen=True, eq=False, repr=False)
class Data(Value):
    """What `read_table` gives."""

    X: pd.DataFrame
    y: np.ndarray
    groups: Indices | None
    warnings: list[str]
    left_out: dict[str, list[int]]

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return f"<Data of {rows:,} rows and {columns:,} columns; warnings: {len(self.warnings):,}>"


def read_table(path: str | os.PathLike[str], label: str | int, **options: Any) -> Data:
    """Read a table from a file, ready for `Table`.

    Parameters
    ----------
    path : path
        Text with separators, compressed or not, a workbook, or a Stata, Parquet or ARFF file.
    label : str or int
        The column to predict.
    **options
        Those of ``vcfast table``, such as ``categorical=["sex"]`` for ``--categorical sex``:
        positive, features, drop, categorical, group, as_written, missing, drop_missing,
        keep_missing, no_header, encoding, decimal and sheet.

    Returns
    -------
    Data
        ``X`` is a DataFrame of floats and categories. ``y`` has the labels, or 0 and 1 with
        `positive`, and ``groups`` each row's group number. ``warnings`` lists the warnings that
        were issued, and ``left_out`` the numbers of the rows that were not used, by reason.
    """
    data, about = read(Path(path), cells.spelled(label), Options(**options), as_codes=False)
    labels = about["labels"]
    data.warnings.extend(_of_identifiers(data.X, labels))
    codes = data.y if about["positive"] else labels.codes
    data.warnings.extend(giveaways(data.X, codes, data.groups, option))
    for message in data.warnings:
        warnings.warn(message, stacklevel=2)
    return data


def _of_identifiers(X: Any, labels: Any) -> Iterator[str]:
    for name, column in X.select_dtypes(float).items():
        if kinds.of(name, column, labels) == kinds.IDENTIFIERS:
            advice = f"see {option('--drop', name)}"
            yield f"column {name!r} looks like an identifier, which can leak the label: {advice}"


def read(source: Any, label: str, options: Options, as_codes: bool) -> tuple[Data, Any]:
    """Read a path or a frame, and tell what a report needs. With `as_codes`, y is 0, 1, ..."""
    remarks, path = Remarks(), source if isinstance(source, Path) else "the table"
    with _files.damage_reported(path, "cannot be read"):
        try:
            features, keys, spare, declared = _read_columns(source, label, options, remarks)
        except UnicodeError:
            raise ValueError(
                f"it is not {options.encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or "
                "name its encoding, such as --encoding cp1252 or --encoding utf-16"
            ) from None
    lost = rows_to_drop(features, keys, spare.index, options, remarks)
    if lost.any():
        features = {name: _without(lost, column) for name, column in features.items()}
        keys = {name: _without(lost, column) for name, column in keys.items()}
    for name, column in features.items():
        if len(levels := getattr(column, "categories", ())) > MOST_CATEGORIES:
            limit = f"{len(levels):,} categories, and the limit is {MOST_CATEGORIES:,}"
            remarks.fault(f"column {name!r} has {limit}. Is it for --group?", "--drop", name)
    if isinstance(options, Assuming):
        note_gaps(features, options.markers, remarks)
    label, *group = keys
    labels = keys[label]
    positive = class_one(labels, label, options.positive, as_codes, remarks)
    if len(labels.categories) > 2 and not split(options.positive):
        question_classes(labels, label, declared, as_codes, remarks)
    remarks.refuse(path)

    X = pd.DataFrame(features, copy=False)
    if positive or as_codes:
        y = (labels.isin(positive) if positive else labels.codes).astype(np.intp)
    else:
        y = typed(labels)
    groups = None
    if group:
        codes = np.column_stack([keys[name].codes for name in group])
        groups = np.unique(codes, axis=0, return_inverse=True)[1].reshape(-1)
    left_out = {reason: numbers for reason, numbers in remarks.left_out.items() if numbers}
    about = {"label": label, "labels": labels, "positive": positive, "group": group}
    about |= {"assumed": remarks.assumed, "unused": remarks.unused, "spare": spare[~lost]}
    return Data(X, y, groups, remarks.warnings, left_out), about


def _without(rows: Flags, column: Any) -> Any:
    kept = column[~rows]
    return kept if isinstance(kept, np.ndarray) else kept.remove_unused_categories()


def _read_columns(
    path: Any, label: str, options: Options, remarks: Remarks
) -> tuple[dict[str, Any], dict[str, Any], Any, bool]:
    """Give the features, the label and groups, all other cells, and `Roles.has_classes`."""
    if not isinstance(path, Path):
        is_typed, found = True, [sheets.of_frame(sheets.with_index(path))]
    elif not path.is_file():
        raise ValueError("it is not a file" if path.exists() else "there is no such file")
    else:
        sheets.check_size(size=path.stat().st_size)
        is_typed = path.suffix.lower() in sheets.TYPED
        found = sheets.load(path) if is_typed else list(text.readings(path, options.encoding))
    header = find_header(found, label, options.sheet, options.no_header, remarks)
    sheet, names, start, _ = header
    roles = assign(header, label, options, remarks.faults)
    numeric = roles.numeric

    head = (row[c] for row in sheet.head[start:] for c in numeric if c < len(row))
    decimal = _checks.choice("decimal", options.decimal, (".", ",")) if options.decimal else ""
    decimal = decimal or cells.decimal_mark(cells.amount(c)[1] for c in head if not c.isdigit())
    decimal = decimal or ("" if sheet.separator == ";" else ".")
    if is_typed:
        sheets.check_size(lines := len(sheet.grid) - start, len(names))
        grid = sheet.grid[start:].set_axis(range(len(names)), axis=1).reset_index(drop=True)
        grid = grid.infer_objects()  # below its name, a workbook's column may be all numbers
    else:
        markers = [case(marker) for marker in options.markers for case in (str, str.lower)]
        gaps = dict.fromkeys(range(len(names) + 1), markers[:1]) | dict.fromkeys(numeric, markers)
        if sheet.separator == " ":  # so that a short row can be told from one that ends in NA
            gaps[header.last] = markers[:1]
        grid, lines = text.body(
            path,
            options.encoding,
            header,
            dtype=dict.fromkeys(roles.words, "category"),
            na_values=gaps | dict.fromkeys(roles.words, ()),
            decimal=decimal or "\1",  # while it is in doubt, a number with a mark stays text
        )
    grid = data_rows(grid, lines, header, roles, remarks)
    unsorted = {names[c]: grid[c] for c in numeric}
    categories: dict[str, Any] = {}
    if isinstance(options, Assuming):
        wanted = {names[c] for c in roles.wanted}
        labels = grid[roles.label]
        unsorted, categories = sort_columns(unsorted, labels, wanted, options.markers, remarks)
    amounts = read_amounts(unsorted, options, decimal, remarks)
    categories |= {names[c]: grid[c] for c in roles.words}
    as_written = {names[c] for c in roles.as_written}
    words = {
        name: read_categories(column, name, name in as_written, remarks)
        for name, column in categories.items()
    }
    columns = words | amounts  # a group's column may be an amount too
    features = {names[c]: columns[names[c]] for c in roles.features if names[c] in columns}
    if roles.features and not features:
        unused = "; ".join(kinds.listed(remarks.unused).values())
        remarks.faults.append(f"no column is left to learn from: {unused}")
    keys = {names[c]: words[names[c]] for c in (roles.label, *roles.groups)}
    others = [c for c, name in enumerate(names) if name not in features and name not in (*keys, "")]
    spare = grid[others].set_axis([names[c] for c in others], axis=1)
    return features, keys, spare, roles.has_classes
