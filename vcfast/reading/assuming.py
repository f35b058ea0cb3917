"""What to make of columns that the user said nothing about. Each assumption is reported."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading.amounts import FEW_VALUES, read_cells
from vcfast.reading.cells import amount, spelled
from vcfast.reading.doubts import IDENTIFIER, is_row_number
from vcfast.reading.remarks import Remarks, option

_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|(19|20)\d\d[-/]\d\d?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(rf"({_DAY}|(\d\d?[- ]?)?{_MONTH}[- ]?(\d\d?,? )?(\d\d){{1,2}})(\b|T)", re.I)
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
#: Names of columns that say whose row it is, and of those that number or name each row.
_OWNER = re.compile(
    r"(id|patient|subject|participant|person|customer|client|user|speaker|student|animal)"
    r"[ _.-]?(id|no|nr|nbr|num|number|code)?",
    re.I,
)
_SERIAL = re.compile(r"(^|[^a-z])(no|nr|nbr|number|code|key)\W*$", re.I)
#: What pandas, R and this reader call a table's index.
_INDEX = re.compile(r"row.?(names?)?|index|column 1|unnamed: \d+|\.{3}1", re.I)
#: A category needs some rows to be learnt from, once a column has more than so many.
_MANY_CATEGORIES, _ROWS_FOR_EACH = 100, 10


def sort_columns(
    columns: dict[str, Any], wanted: set[str], markers: list[str], remarks: Remarks
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the columns of amounts and those of categories. Others go, unless they are `wanted`."""
    amounts, categories, left_out = {}, {}, defaultdict(list)
    for name, cells in columns.items():
        values, _ = read_cells(cells, markers)
        is_filled, is_text = ~np.isnan(values), np.isinf(values)
        filled, texts = cells[is_filled], cells[is_text]
        strays = 0 < len(texts) < len(filled) / 2 and _are_strays(texts, filled)
        has_words = len(texts) > 0 and not strays
        if filled.empty or (is_filled.all() and (cells == cells.iloc[0]).all()):
            left_out["empty or constant"].append(name)
            continue
        reason = _why_no_feature(name, filled, None if has_words else values[is_filled & ~is_text])
        if reason and name not in wanted:
            left_out[reason].append(name)
            _question_repeats(name, filled, reason, remarks)
        elif reason == "dates" and (days := _days(cells.where(is_filled))) is not None:
            amounts[name] = days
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
    for reason, names in left_out.items():
        fit = [n for n in names if reason == "dates" or columns[n].nunique() <= MOST_CATEGORIES]
        fit += [n for n in names if n not in fit and columns[n].dtype.kind in "iuf"]
        can_keep = fit and reason != "empty or constant"
        advice = f" ({option('--keep', *fit[:20])} keeps them)" if can_keep else ""
        remarks.assumed.append(f"left out as {reason}: {_checks.quoted(names, 20)}{advice}")
    return amounts, categories


def _are_strays(texts: Any, filled: Any) -> bool:
    """Whether a few words stand in a column of numbers. Among few values, "3+" is a category."""
    if filled.nunique() <= FEW_VALUES:
        return len(texts) == 1
    return bool(texts.nunique() <= 3 or len(texts) <= len(filled) / 20)


def _why_no_feature(name: str, filled: Any, numbers: np.ndarray | None) -> str | None:
    """Name the kind of a column that is of no use, or that new rows would not follow."""
    if numbers is not None and np.any(numbers % 1):
        return None
    distinct = filled.nunique()
    mostly_distinct = distinct > max(len(filled) / 2, 3)
    glimpse = [spelled(cell) for cell in filled.iloc[:: 1 + len(filled) // 100]]
    is_date = _DATE.match if numbers is None else _PACKED_DATE.fullmatch
    if np.mean([bool(is_date(text)) for text in glimpse]) > 0.9:
        return "dates"
    is_named_so = IDENTIFIER.search(name) and (mostly_distinct or distinct > FEW_VALUES)
    if is_named_so or (_OWNER.fullmatch(name) and distinct >= 5):
        return "identifiers"
    if numbers is not None:
        is_serial = (_SERIAL.search(name) or _INDEX.fullmatch(name)) and distinct > 0.9 * len(
            filled
        )
        return "identifiers" if is_serial or is_row_number(numbers, len(filled)) else None
    too_many = distinct > min(MOST_CATEGORIES, max(_MANY_CATEGORIES, len(filled) / _ROWS_FOR_EACH))
    bare = [re.sub(r"^\W|(?<=\d)[, ](?=\d{3})|\s*[^\d\s]{1,4}$", "", text) for text in glimpse]
    if distinct > FEW_VALUES and all(amount(text)[1].kind != "text" for text in bare):
        return "numbers with units or separators, which must be removed first"
    if distinct > FEW_VALUES and np.mean([len(text.split()) for text in glimpse]) > 5:
        return "free text"
    return "identifiers or free text" if mostly_distinct or too_many else None


def _question_repeats(name: str, filled: Any, reason: str, remarks: Remarks) -> None:
    """Warn of an identifier that several rows share."""
    repeats = int(filled.duplicated().sum())
    is_named_so = _OWNER.fullmatch(name) or IDENTIFIER.search(name)
    if reason == "identifiers" and is_named_so and repeats > len(filled) / 10:
        remarks.warnings.append(
            f"{len(filled):,} rows share {len(filled) - repeats:,} values of {name!r}. If those "
            "are patients, sites or the like, and the model is for new ones, this answer is too "
            f"hopeful without {option('--group', name)}"
        )


def _days(cells: Any) -> Any:
    """Count the days since 1970, unless some date does not start with its year."""
    dates = pd.to_datetime(cells.map(spelled), format="ISO8601", errors="coerce", utc=True)
    if dates.count() < cells.count():
        return None
    return (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
