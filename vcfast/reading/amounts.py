"""Columns of numbers, percentages or booleans, each written in one way."""

from typing import Any

import numpy as np
import pandas as pd

from vcfast._types import Floats
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading.cells import Form, amount, decimal_mark, spelled
from vcfast.reading.remarks import Remarks

#: With more values than this, a column that is mostly numbers is not one of categories.
_FEW = 20


def read_amounts(
    columns: dict[str, Any], markers: list[str], decimal: str, remarks: Remarks
) -> dict[str, Floats]:
    """Give each column's numbers, with NaN for a gap, and name those that have other cells."""
    read = {name: _read(cells, markers) for name, cells in columns.items()}
    decimal = decimal or decimal_mark(form for _, forms in read.values() for form in forms)

    def place(name: str, row: int) -> str:
        return f"row {row}, column {name!r}: {spelled(columns[name][row])!r:.60}"

    for name, (values, forms) in read.items():
        kinds = {form.kind: row for form, row in reversed(forms.items())}
        if "text" in kinds:
            flag, why = _remedy(columns[name], values)
            remarks.fault(f"{place(name, kinds['text'])} is not a number; {why}", flag, name)
        elif len(kinds) > 1:
            mixture = f"the column mixes {' and '.join(f'{kind}s' for kind in sorted(kinds))}"
            remarks.faults.append(f"{place(name, max(kinds.values()))} is out of place: {mixture}")
        elif odd := next((form for form in forms if form.mark not in decimal), None):
            remarks.faults.append(
                f"{place(name, forms[odd])} may have a decimal mark or a thousands separator. Pass "
                f"--decimal {odd.mark} if it is a decimal; otherwise save it without the separator"
            )
    return {name: values for name, (values, _) in read.items()}


def _read(cells: Any, markers: list[str]) -> tuple[Floats, dict[Form, int]]:
    """Give numbers, with infinity for text, and the first row in each form."""
    forms: dict[Form, int] = {}
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(float, na_value=np.nan)
        if (endless := np.isinf(values)).any():
            forms[Form("text")] = cells.index[endless.argmax()]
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
    if numbers := [value for value, form in map(amount, markers) if form.kind == "number"]:
        values = np.where(np.isin(values, numbers), np.nan, values)
    return values, forms


def _remedy(cells: Any, values: Floats) -> tuple[str, str]:
    """Give the option that suits a column with text, and the reason."""
    filled, numbers = cells[~np.isnan(values)], np.isfinite(values).sum()
    distinct, is_numeric = filled.nunique(), 2 * numbers > len(filled)
    most = min(_FEW if is_numeric else MOST_CATEGORIES, max(len(filled) // 2, 3))
    if is_numeric and distinct > most:
        return "--drop", f"{numbers:,} other cells are. Correct it, or name it in --missing"
    flag = "--categorical" if distinct <= most else "--drop"
    return flag, f"the column has {distinct:,} values in {len(filled):,} cells"
