"""Detect columns to leave out: constants, dates, identifiers and free text.

Such columns are of no use, or what is learnt from them would not hold for new rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast.problems.preprocessing import MOST_CATEGORIES
from vcfast.reading.cells import MISSING, spelled
from vcfast.reading.dates import are_dates
from vcfast.reading.numeric import FEW_VALUES, Numbers
from vcfast.reading.remarks import OptionFormat

CONSTANT, DATES, IDENTIFIERS = "empty or constant", "dates", "identifiers"
#: Names of columns that identify the person or subject of a row.
OWNER = re.compile(
    r"(id|mrn|patient|subject|subj|participant|person|customer|client|user|speaker|student|animal"
    r"|individual)[ _.-]?(id|no|nr|nbr|num|number|code|name)?",
    re.I,
)
_IDENTIFIER = re.compile(r"(?i:(^|[^a-z])id($|[^a-z]))|[a-z]I[dD]$")
_SERIAL = re.compile(r"(^|[^a-z])(no|nr|nbr|number|code|key)\W*$", re.I)
#: What pandas, R and this reader call a table's index.
_INDEX = re.compile(r"row.?(names?)?|index|column 1|unnamed: \d+|\.{3}1", re.I)
#: A column may have this many categories, however few its rows.
_MANY_CATEGORIES = 100
#: Beyond that, a column needs this many rows per category, on average.
_ROWS_PER_CATEGORY = 10
#: Distinct whole numbers are identifiers if measurements as dense would have this many ties.
_TIES = 5


def filled(cells: Any, numbers: Numbers | None, markers: Sequence[str] = ("", *MISSING)) -> Any:
    """Return the cells that are not missing. `numbers` is the parsed column, if it is numeric."""
    if numbers or cells.dtype.kind == "M":
        is_missing = pd.isna(numbers.values if numbers else cells)
    else:
        missing, (codes, distinct) = set(map(str.lower, markers)), pd.factorize(cells)
        is_missing = np.array(
            [spelled(one).lower() in missing for one in [*distinct.tolist(), ""]]
        )[codes]
    return cells[~is_missing] if is_missing.any() else cells


def unusable_kind(name: str, filled: Any, numbers: Numbers | None, labels: Any) -> str | None:
    """Return the kind of a column that should be left out, or None for a usable column.

    `filled` has the column's non-missing cells, and `labels` the label of every row, in order.
    """
    if numbers and np.ptp(numbers.values[:100] % 1) > 0:  # the usual case, seen without a pass
        return None
    values = numbers.values[~np.isnan(numbers.values)] if numbers else pd.factorize(filled)[0]
    if filled.empty or (len(filled) == len(labels) and np.all(values == values[0])):
        return CONSTANT
    if are_dates(filled):
        return DATES
    if numbers and (numbers.unit[1:] or np.any(values != np.rint(values))):
        return None
    distinct = len(pd.unique(values))
    mostly_distinct = distinct > max(len(filled) / 2, 3)
    is_named_so = _IDENTIFIER.search(name) and (mostly_distinct or distinct > FEW_VALUES)
    if is_named_so or (OWNER.fullmatch(name) and distinct >= 5):
        return IDENTIFIERS
    if numbers:
        is_serial = bool(_SERIAL.search(name) or _INDEX.fullmatch(name))
        is_serial &= distinct > 0.9 * len(filled)
        is_key = distinct == len(values) >= 10 and (numbers.unit.isalpha() or not numbers.notes)
        return IDENTIFIERS if is_serial or (is_key and _are_row_numbers(values, labels)) else None
    sample = [spelled(cell) for cell in filled.iloc[:: 1 + len(filled) // 100]]
    too_many = distinct > min(
        MOST_CATEGORIES, max(_MANY_CATEGORIES, len(filled) / _ROWS_PER_CATEGORY)
    )
    if distinct > FEW_VALUES and np.mean([len(text.split()) for text in sample]) > 5:
        return "free text"
    return "identifiers or free text" if mostly_distinct or too_many else None


def left_out(unused: Mapping[str, str], cells: Any, spell: OptionFormat) -> Iterator[str]:
    """Yield a message for each kind of `unused` column, saying how to keep those in `cells`."""
    for kind in dict.fromkeys(unused.values()):
        names = [name for name in unused if unused[name] == kind]
        fit = [name for name in names if kind != CONSTANT and name in cells][:20]
        if kind != DATES:
            fit = [
                n
                for n in fit
                if cells[n].dtype.kind != "O" or cells[n].nunique() <= MOST_CATEGORIES
            ]
        keeping = f" ({spell('--keep', *fit)} keeps them)" if fit else ""
        yield f"left out as {kind}: {checks.quoted(names, 20)}{keeping}"


def _are_row_numbers(whole: Floats, labels: Any) -> bool:
    """Return whether distinct whole numbers are row numbers rather than measurements.

    Row numbers lie too densely to be distinct by chance, or are monotonic along the table: in even
    steps, or in a table that is sorted by its label.
    """
    # Random values at a median distance g have about one tie in 3g.
    if len(whole) / (3 * np.median(np.diff(np.sort(whole)))) >= _TIES:
        return True
    steps, codes = np.diff(whole), pd.factorize(labels)[0]
    is_sorted = np.count_nonzero(np.diff(codes)) <= codes.max() + 1
    return len(set(steps > 0)) == 1 and bool(is_sorted or np.ptp(steps) == 0)
