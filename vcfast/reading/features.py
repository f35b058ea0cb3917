"""Turn each feature column into numbers or categories, or leave the column out."""

import re
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast.problems.preprocessing import MOST_CATEGORIES
from vcfast.reading import kinds
from vcfast.reading.categories import read_categories
from vcfast.reading.cells import spelled
from vcfast.reading.dates import days
from vcfast.reading.numeric import FEW_VALUES, STRAYS, Numbers, read_numbers
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import Options
from vcfast.reading.rows import Grid

#: Two numbers in a cell, as in a blood pressure, a size, or feet and inches.
_PAIR = re.compile(r"^\s*(\d+(?:\.\d+)?) ?[/x×'] ?(\d+(?:\.\d+)?) ?[^\d\s]*\s*$")
#: A word in a numeric column becomes a category if at least this many rows have it.
_MIN_WORD_ROWS = 5


def read_features(grid: Grid, options: Options, remarks: Remarks) -> dict[str, Any]:
    """Return the input columns by name. Each column of the file yields none, one or two."""
    cells, names, roles, marks = grid
    features, markers = dict[str, Any](), options.markers
    for c in roles.features:
        name, column, as_written = names[c], cells[c], c in roles.as_written
        if c in roles.categorical:
            features[name] = read_categories(column, name, as_written, remarks)[0]
            continue
        numbers = None if as_written else read_numbers(column, markers, marks)
        filled = kinds.filled(column, numbers, markers)
        kind = kinds.unusable_kind(name, filled, numbers, cells[roles.label])
        if not numbers and kind not in (kinds.DATES, kinds.IDENTIFIERS) and (pair := _pair(filled)):
            features[name], features[f"{name} [second]"] = (
                part.reindex(column.index).to_numpy() for part in pair
            )
            remarks.assumed.append(f"column {name!r} is read as two numbers")
        elif kind == kinds.CONSTANT or (kind and c not in roles.wanted):
            remarks.unused[name] = kind
        elif kind == kinds.DATES:
            features[name] = days(name, filled.reindex(column.index))
        elif not numbers:
            texts = column if filled is column else filled.astype(object).reindex(column.index)
            features[name] = read_categories(texts, name, as_written, remarks)[0]
        else:
            features |= _numeric(name, column, numbers, remarks)
    for name, column in features.items():
        if len(levels := getattr(column, "categories", ())) > MOST_CATEGORIES:
            remarks.faults.append(
                f"column {name!r} has {len(levels):,} categories, and the limit is "
                f"{MOST_CATEGORIES:,}: give {remarks.spell('--drop', name)}"
            )
    if roles.features and not features:
        unused = "; ".join(kinds.left_out(remarks.unused, {}, remarks.spell))
        remarks.faults.append(f"no column is left to learn from: {unused}")
    return features


def _pair(filled: Any) -> list[Any]:
    sample = set(map(str, filled.unique()[:100]))
    if len(sample) <= FEW_VALUES or not all(map(_PAIR.match, sample)):
        return []
    parts = [part for _, part in filled.astype(str).str.extract(_PAIR).astype(float).items()]
    return parts if all(1 < part.nunique() < 0.9 * len(part) for part in parts) else []


def _numeric(name: str, cells: Any, numbers: Numbers, remarks: Remarks) -> dict[str, Any]:
    """Return a numeric column, and a categorical one of any frequent words among its numbers.

    How the numbers were read, or why they cannot be, is added to `remarks`.
    """
    spell = remarks.spell
    if text := numbers.ambiguous:
        row = next(row for row, cell in cells.items() if spelled(cell) == text)
        mark, other = ",." if re.search(r"\d,\d", text) else ".,"
        remarks.faults.append(
            f"row {row}, column {name!r}: in {text!r:.60}, {mark!r} may set thousands apart or be "
            f"a decimal mark. For thousands give {spell('--decimal', other)} and for decimals "
            f"give {spell('--decimal', mark)}"
        )
    if numbers.mixed:
        remarks.faults.append(
            f"column {name!r} mixes units, as in {checks.quoted(numbers.mixed)}: write its "
            f"numbers in one unit or, if they are names, give {spell('--categorical', name)}"
        )
    if numbers.notes:
        remarks.assumed.append(f"column {name!r} is read as numbers: {'; '.join(numbers.notes)}")
    if numbers.words is None:
        return {name: numbers.values}
    words = numbers.words.astype(object).map(spelled)
    unread = words[words.str.contains(r"\d")]  # if taken as missing, their values would be lost
    if unread.nunique() > 10 and len(unread) > STRAYS * len(cells):
        remarks.faults.append(
            f"row {unread.index[0]}, column {name!r}: {len(unread):,} cells such as "
            f"{unread.iloc[0]!r:.60} cannot be read as the numbers beside them are: write them as "
            f"plain numbers or, if the column holds names, give {spell('--categorical', name)}"
        )
    remarks.warnings.append(
        f"column {name!r} has text among its numbers in {len(words):,} rows, from row "
        f"{words.index[0]} on, which counts as missing: {checks.quoted(list(words.unique()), 4)}"
    )
    words = words[words.map(words.value_counts()) >= _MIN_WORD_ROWS]
    if words.nunique() + (np.isnan(numbers.values).sum() > len(words)) < 2:
        return {name: numbers.values}  # the words would add nothing to the missing values
    categories = read_categories(words.reindex(cells.index), name, False, remarks)[0]
    return {name: numbers.values, f"{name} [words]": categories}
