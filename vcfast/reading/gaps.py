"""Missing values: refused, kept, or the reason to leave a row out."""

from typing import Any

import numpy as np

from vcfast import _checks
from vcfast._types import Flags
from vcfast.reading.cells import MISSING, label_key
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import Assuming, Options


def rows_to_drop(
    features: dict[str, Any], keys: dict[str, Any], rows: Any, options: Options, remarks: Remarks
) -> Flags:
    """Tell which rows go. The `keys`, which are the label and the groups, allow no gap."""
    absent, unwanted = set(map(label_key, options.markers)), remarks.remedies.get("--drop", [])
    gaps, lost, keyless = {}, np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    for name, cells in (keys if options.keep_missing else features | keys).items():
        if isinstance(cells, np.ndarray):
            gap = np.isnan(cells)
        else:
            gap = cells.isin([level for level in cells.categories if label_key(level) in absent])
            usual = [level for level in cells[~gap].unique() if level in MISSING]
            if usual and options.markers[1:]:
                remarks.warnings.append(
                    f"column {name!r} has {usual[0]!r} as a value, since --missing replaces the "
                    "usual markers. To keep them, put usual in its list"
                )
        if gap.all() and isinstance(cells, np.ndarray):
            remarks.fault(f"column {name!r} has no values{remarks.about_gaps}", "--drop", name)
        elif gap.any() and name not in unwanted:
            gaps[name], lost = gap, lost | gap
    if options.drop_missing and not lost.all():
        if gaps:
            remarks.left_out["missing"] = rows[lost].tolist()
            dropped = f"dropped {lost.sum():,} of {len(rows):,} rows for a missing value"
            if isinstance(options, Assuming):
                remarks.assumed.append(f"{dropped} in {_checks.quoted(list(gaps), 8)}")
            else:
                remarks.warnings.append(dropped + remarks.about_gaps)
        return lost
    if options.drop_missing:
        remarks.faults.append("every row has a missing value, so --drop-missing leaves none")
    for name, gap in gaps.items():
        place = f"row {rows[gap.argmax()]}, column {name!r}: a value is missing"
        place += f" ({gap.sum():,} of {len(rows):,} rows){remarks.about_gaps}"
        if name in keys:
            remarks.fault(place, "--drop-missing")
            keyless |= gap
        elif not isinstance(features[name], np.ndarray):
            remarks.warnings.append(f"{place}. It is a category, unless you pass --drop-missing")
        elif name not in remarks.remedies.get("--categorical", []):
            remarks.fault(place, "--drop-missing" if lost.mean() < 0.5 else "--keep-missing")
    return keyless  # the file is refused, and its labels are judged without these


def note_gaps(features: dict[str, Any], markers: list[str], remarks: Remarks) -> None:
    """Say what becomes of the gaps that are kept."""
    absent, amounts, categories = set(map(label_key, markers)), {}, []
    for name, cells in features.items():
        if not isinstance(cells, np.ndarray):
            if any(label_key(level) in absent for level in cells.categories):
                categories.append(name)
        elif count := np.count_nonzero(np.isnan(cells)):
            amounts[name] = count
    if amounts:
        remarks.assumed.append(
            f"{sum(amounts.values()):,} missing numbers are imputed by their column's median, with "
            f"an indicator, in {_checks.quoted(list(amounts), 8)}"
        )
    if categories:
        remarks.assumed.append(
            f"missing is a category of its own in {_checks.quoted(categories, 8)}"
        )
