"""Columns of numbers, percentages or booleans, each written in one way."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from vcfast._types import Floats
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading.cells import Form, amount, decimal_mark, spelled
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import Options

#: With more values than this, a column that is mostly numbers is not one of categories.
FEW_VALUES = 20


def read_amounts(
    columns: dict[str, Any], options: Options, decimal: str, remarks: Remarks
) -> dict[str, Floats]:
    """Give each column's numbers, with NaN for a gap, and name those that have other cells."""
    read = {name: read_cells(cells, options.markers) for name, cells in columns.items()}
    decimal = decimal or decimal_mark(form for _, forms in read.values() for form in forms)

    def place(name: str, row: int) -> str:
        return f"row {row}, column {name!r}: {spelled(columns[name][row])!r:.60}"

    for name, (values, forms) in read.items():
        kinds = {form.kind: row for form, row in reversed(forms.items())}
        if "text" in kinds:
            fault = f"{place(name, kinds['text'])} is not a number"
            _refuse_text(fault, name, columns[name], values, options, remarks)
        elif len(kinds) > 1:
            mixture = f"the column mixes {' and '.join(f'{kind}s' for kind in sorted(kinds))}"
            remarks.faults.append(f"{place(name, max(kinds.values()))} is out of place: {mixture}")
        elif odd := next((form for form in forms if form.mark not in decimal), None):
            remarks.faults.append(
                f"{place(name, forms[odd])} may have a decimal mark or a thousands separator. Pass "
                f"--decimal {odd.mark} if it is a decimal; otherwise save it without the separator"
            )
    return {name: values for name, (values, _) in read.items()}


def read_cells(cells: Any, markers: list[str]) -> tuple[Floats, dict[Form, int]]:
    """Give numbers, with infinity for text, and the first row in each form."""
    forms: dict[Form, int] = {}
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(float, na_value=np.nan)
        if (endless := np.isinf(values)).any():
            forms[Form("text")] = cells.index[endless.argmax()]
    elif cells.dtype.kind == "M":
        values = np.where(cells.isna(), np.nan, np.inf)
        if cells.notna().any():
            forms[Form("text")] = cells.first_valid_index()
    else:
        codes, distinct = pd.factorize(cells)
        read, gaps = np.full(len(distinct) + 1, np.nan), {marker.lower() for marker in markers}
        for i, cell in enumerate(distinct):
            if (text := spelled(cell)).lower() not in gaps:
                read[i], form = amount(text)
                form = form if isinstance(cell, str) else Form(form.kind)  # no mark was written
                if form not in forms:
                    forms[form] = cells.index[np.argmax(codes == i)]
        values = read[codes]
    if numbers := _numbers_among(*markers):
        values = np.where(np.isin(values, numbers), np.nan, values)
    return values, forms


@cache
def _numbers_among(*markers: str) -> list[float]:
    return [value for value, form in map(amount, markers) if form.kind == "number"]


def _refuse_text(
    fault: str, name: str, cells: Any, values: Floats, options: Options, remarks: Remarks
) -> None:
    """Propose what suits a column with text: a few strays cost their rows, not the column."""
    filled, texts = cells[~np.isnan(values)], cells[np.isinf(values)]
    distinct, is_numeric = filled.nunique(), 2 * len(texts) < len(filled)
    most = min(FEW_VALUES if is_numeric else MOST_CATEGORIES, max(len(filled) // 2, 3))
    if not is_numeric or (distinct <= most and len(texts) > 1):
        why = f"the column has {len(filled):,} cells, {distinct:,} of them distinct"
        remarks.fault(f"{fault}; {why}", "--categorical" if distinct <= most else "--drop", name)
        return
    fault += f"; {len(filled) - len(texts):,} other cells are. Correct it, or name it in --missing"
    strays = list(map(spelled, texts.unique()[:4]))
    if len(strays) > 3 or "," in "".join(strays):
        remarks.fault(fault, "--drop", name)
        return
    remarks.fault(fault, "--missing", *options.named_markers, *strays)
    if not (options.drop_missing or options.keep_missing):
        remarks.remedies["--drop-missing"] = []
