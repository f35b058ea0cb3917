"""Turn a sheet's cells into features and labels. Nothing is retyped or dropped in silence."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast._types import Flags, Floats, Indices
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading import cells, roles
from vcfast.reading.roles import Options, Roles
from vcfast.reading.sheets import Sheet, open_sheet


class Data(NamedTuple):
    """A table ready to learn from, and what the report records about it."""

    X: pd.DataFrame
    y: Flags
    groups: Indices | None
    notes: dict[str, Any]
    #: The labels as the file has them, for an estimator.
    labels: np.ndarray


def read_table(path: Path, label: str, options: Options) -> Data:
    """Read a file, with the named column as its labels."""
    sheet = open_sheet(path, label, options.encoding, options.sheet)
    role = roles.assign(sheet, label, options)
    names = role.names
    numbers, text, dropped = _read_rows(
        sheet, role, options.decimal or _decimal(sheet, role), options.drop_missing
    )
    levels, codes = _levels(text[role.label])
    y, positive = _classes(names[role.label], levels, codes, options.positive)

    columns: dict[int, dict[str, Any]]
    columns = {column: {names[column]: numbers[:, i]} for i, column in enumerate(role.numeric)}
    columns |= {column: _indicators(names[column], text[column]) for column in role.categorical}
    X = pd.DataFrame({name: values for c in role.features for name, values in columns[c].items()})
    warnings = [
        f"column {names[column]!r} looks like a row number, which can leak the label: see --drop"
        for i, column in enumerate(role.numeric)
        if _is_row_number(numbers[:, i], len(y) + dropped)
    ]
    if dropped:
        warnings.append(f"dropped {dropped:,} of {len(y) + dropped:,} rows for a missing value")
    notes = {
        "file": path.name,
        "sha256": sheet.fingerprint(),
        "label": names[role.label],
        "positive": positive,
        "class_rows": np.bincount(y).tolist(),
        "dropped": dropped,
        "columns": [names[column] for column in role.features],
        "categorical": [names[column] for column in role.categorical],
        "group": ", ".join(names[column] for column in role.groups) or None,
        "warnings": warnings,
    }
    groups = [_levels(text[column])[1] for column in role.groups]
    labels = _typed(levels)[codes] if len(levels) == 2 else y.astype(np.intp)
    return Data(X, y, np.column_stack(groups) if groups else None, notes, labels)


def _typed(levels: list[str]) -> np.ndarray:
    """Give labels that are whole numbers as numbers, and any others as text."""
    values = [cells.label_key(level)[1] for level in levels]
    if all(not isinstance(v, str) and abs(v) < 2**63 and v % 1 == 0 for v in values):
        return np.array([int(value) for value in values])
    return np.array(levels, dtype=object)


def _decimal(sheet: Sheet, role: Roles) -> str:
    numeric = role.numeric
    found = (
        (sheet.first_row + i, role.names[column], row[column].strip())
        for i, row in enumerate(sheet.head)
        for column in numeric
        if column < len(row)
    )
    return cells.decimal_mark(found, sheet.usual_decimal)


def _read_rows(
    sheet: Sheet, role: Roles, decimal: str, drop_missing: bool
) -> tuple[Floats, pd.DataFrame, int]:
    """Return the numeric columns, the text columns, and the count of rows dropped."""
    numbers, text, dropped = [], [], 0
    numeric, text_columns = role.numeric, sorted(set(role.text))
    for chunk in sheet.chunks(text_columns, decimal):
        for column in chunk:
            if chunk[column].dtype.kind not in "iuf":
                stripped = chunk[column].astype("string").str.strip()
                chunk[column] = stripped.mask(stripped == "")
        chunk = chunk.dropna(how="all")
        chunk.index += sheet.first_row
        _refuse_strays(chunk, role.names)
        values = np.empty((len(chunk), len(numeric)), order="F")
        for i, column in enumerate(numeric):
            values[:, i] = _numbers(chunk[column], role.names[column], decimal)
        words = chunk[text_columns].astype("string").fillna("")
        # "NA" can be a category, but not a label or a group.
        absent = [
            words[c] == "" if c in role.categorical else words[c].str.lower().isin(cells.MISSING)
            for c in text_columns
        ]
        missing = np.column_stack([np.isnan(values), *(part.to_numpy(bool) for part in absent)])
        if missing.any() and not drop_missing:
            row, i = np.argwhere(missing)[0]
            column = (numeric + text_columns)[i]
            cell = chunk[column].iloc[row]
            found = "the cell is empty" if pd.isna(cell) else f"{cell!r} marks a missing value"
            raise ValueError(
                f"row {chunk.index[row]}, column {role.names[column]!r}: {found}. Fill it in, or "
                "pass --drop-missing to leave such rows out"
            )
        keep = ~missing.any(axis=1)
        numbers.append(values[keep])
        text.append(words[keep])
        dropped += int(np.count_nonzero(~keep))
    if not sum(map(len, text)):
        rows = "complete rows" if dropped else "rows"
        raise ValueError(f"{sheet.path} has no {rows} below its header")
    return np.concatenate(numbers), pd.concat(text), dropped


def _refuse_strays(chunk: pd.DataFrame, names: list[str]) -> None:
    for column in range(chunk.shape[1]):
        named = column < len(names) and names[column]
        if not named and len(strays := chunk[column].dropna()):
            row, cell = strays.index[0], str(strays.iloc[0])
            raise ValueError(
                f"row {row}, column {column + 1}: {cell!r:.60} has no name above it. Does the row "
                "have a separator too many, or the header one too few?"
            )


def _numbers(column: Any, name: str, decimal: str) -> Floats:
    """Read amounts, with NaN where one is missing."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=float)
        wrong = np.isinf(values)
    else:
        text = column.fillna("").str.replace("\u2212", "-")
        is_number = text.str.fullmatch(cells.NUMBER.format(f"[{decimal}]")).to_numpy(bool)
        values = np.full(len(text), np.nan)
        values[is_number] = [float(cell.replace(",", ".")) for cell in text[is_number]]
        wrong = np.isinf(values) | ~(
            is_number | text.str.lower().isin(cells.MISSING).to_numpy(bool)
        )
    if wrong.any():
        row, cell = column.index[wrong.argmax()], str(column.iloc[wrong.argmax()])
        if cells.label_key(cell)[0] == 0 and ("," if decimal == "." else ".") in cell:
            advice = f"The decimal mark is {decimal!r} (see --decimal); thousands take no separator"
        else:
            advice = "Correct it, or name the column in --categorical or --drop"
        raise ValueError(f"row {row}, column {name!r}: {cell!r:.60} is not a number. {advice}")
    return np.asarray(values)


def _levels(column: Any) -> tuple[list[str], Indices]:
    """Return the distinct values in order, each as first spelled, and each row's index in them."""
    codes, spellings = pd.factorize(column)
    keys = [cells.label_key(spelling) for spelling in spellings]
    first = dict(reversed(list(zip(keys, spellings, strict=True))))
    rank = {key: i for i, key in enumerate(sorted(first))}
    return [first[key] for key in rank], np.array([rank[key] for key in keys])[codes]


def _classes(
    name: str, labels: list[str], codes: Indices, positive: Sequence[str]
) -> tuple[Flags, list[str]]:
    keys = {cells.label_key(label): i for i, label in enumerate(labels)}
    wanted = roles.split(positive, lambda text: cells.label_key(text) in keys)
    if len(labels) > 2 and not wanted:
        raise ValueError(
            f"column {name!r} has {len(labels):,} labels: {_checks.quoted(labels)}. Say which "
            "of them are class 1 with --positive A,B"
        )
    for label in wanted:
        if cells.label_key(label) not in keys:
            raise ValueError(
                f"--positive: column {name!r} has no label {label!r}; "
                f"{cells.suggestion(label, labels)}"
            )
    chosen = sorted({keys[cells.label_key(label)] for label in wanted or labels[-1:]})
    if len(chosen) == len(labels):
        raise ValueError(
            f"column {name!r} needs two classes, but all of {_checks.quoted(labels)} would be "
            "class 1"
        )
    return np.isin(codes, chosen), [labels[i] for i in chosen]


def _indicators(name: str, column: Any) -> dict[str, Flags]:
    """Make a 0/1 feature for each category but the first, which the bias stands for."""
    levels, codes = _levels(column)
    if len(levels) > MOST_CATEGORIES:
        raise ValueError(
            f"--categorical: column {name!r} has {len(levels):,} values, and the limit is "
            f"{MOST_CATEGORIES:,}. Is it an identifier, for --group or --drop?"
        )
    _checks.reserve(f"the categories of {name!r}", 16 * len(levels) * len(codes))
    return {
        f"{name}={level}": codes == i for i, level in enumerate(levels) if i or len(levels) == 1
    }


def _is_row_number(values: Floats, rows: int) -> bool:
    """Whether these are distinct whole numbers that rise steadily, or nearly fill their range."""
    if len(values) < 10 or np.any(values[:100] % 1) or np.any(values % 1):
        return False
    if np.all(np.diff(values) > 0):
        return True
    return bool(np.ptp(values) < 1.2 * rows and len(np.unique(values)) == len(values))
