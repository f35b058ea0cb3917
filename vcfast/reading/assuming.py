"""What to make of columns that the user said nothing about."""

from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast.reading import kinds
from vcfast.reading.amounts import FEW_VALUES, read_cells
from vcfast.reading.cells import spelled
from vcfast.reading.dates import days
from vcfast.reading.remarks import Remarks


def sort_columns(
    columns: dict[str, Any], labels: Any, wanted: set[str], markers: list[str], remarks: Remarks
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the columns of amounts and those of categories. Others go, unless they are `wanted`."""
    amounts, categories = {}, {}
    for name, cells in columns.items():
        values, _ = read_cells(cells, markers)
        is_filled, is_text = ~np.isnan(values), np.isinf(values)
        filled, texts = cells[is_filled], cells[is_text]
        strays = 0 < len(texts) < len(filled) / 2 and _are_strays(texts, filled)
        has_words = len(texts) > 0 and not strays
        numbers = None if has_words else values[is_filled & ~is_text]
        kind = kinds.why_no_input(name, filled, numbers, labels)
        if kind == kinds.CONSTANT or (kind and name not in wanted):
            remarks.unused[name] = kind
        elif kind == kinds.DATES:
            amounts[name] = pd.Series(days(name, cells.where(is_filled)), cells.index)
        elif has_words:
            categories[name] = cells.where(is_filled)
        else:
            amounts[name] = cells.mask(is_text) if strays else cells
            if strays:
                found = _checks.quoted(list(map(spelled, texts.unique())), 4)
                remarks.warnings.append(
                    f"column {name!r} has text among its numbers in {len(texts):,} rows, which "
                    f"counts as missing: {found}"
                )
    return amounts, categories


def _are_strays(texts: Any, filled: Any) -> bool:
    """Whether a few words stand in a column of numbers. Among few values, "3+" is a category."""
    if filled.nunique() <= FEW_VALUES:
        return len(texts) == 1
    return bool(texts.nunique() <= 3 or len(texts) <= len(filled) / 20)
