"""Columns that are no inputs, since they are of no use or new rows would not follow them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast._types import Floats
from vcfast.problems.numbers import MOST_CATEGORIES
from vcfast.reading.amounts import FEW_VALUES, read_cells
from vcfast.reading.cells import MISSING, amount, spelled
from vcfast.reading.dates import are_dates

CONSTANT, DATES, IDENTIFIERS = "empty or constant", "dates", "identifiers"
#: Names of columns that say whose row it is.
OWNER = re.compile(
    r"(id|mrn|patient|subject|subj|participant|person|customer|client|user|speaker|student|animal)"
    r"[ _.-]?(id|no|nr|nbr|num|number|code|name)?",
    re.I,
)
_IDENTIFIER = re.compile(r"(?i:(^|[^a-z])id($|[^a-z]))|[a-z]I[dD]$")
_SERIAL = re.compile(r"(^|[^a-z])(no|nr|nbr|number|code|key)\W*$", re.I)
#: What pandas, R and this reader call a table's index.
_INDEX = re.compile(r"row.?(names?)?|index|column 1|unnamed: \d+|\.{3}1", re.I)
#: A category needs some rows to be learnt from, once a column has more than so many.
_MANY_CATEGORIES, _ROWS_FOR_EACH = 100, 10
#: Whole numbers that all differ were handed out, if measured ones would have had so many ties.
_TIES = 5


def of(name: str, cells: Any, labels: Any) -> str | None:
    """Name the kind of such a column, or give None for an input."""
    values = read_cells(cells, ["", *MISSING])[0]
    is_filled = ~np.isnan(values)
    numbers = None if np.isinf(values).any() else values[is_filled]
    return why_no_input(name, cells if is_filled.all() else cells[is_filled], numbers, labels)


def why_no_input(name: str, filled: Any, numbers: Floats | None, labels: Any) -> str | None:
    """Name the kind of such a column, from its cells that are not missing.

    `numbers` are their values, unless it has words. `labels` are all the rows', in their order.
    """
    distinct = len(pd.unique(filled if numbers is None else numbers))
    if filled.empty or (distinct == 1 and len(filled) == len(labels) and filled.nunique() == 1):
        return CONSTANT
    if numbers is not None and np.any(numbers != np.rint(numbers)):
        return None
    mostly_distinct = distinct > max(len(filled) / 2, 3)
    if are_dates(filled):
        return DATES
    is_named_so = _IDENTIFIER.search(name) and (mostly_distinct or distinct > FEW_VALUES)
    if is_named_so or (OWNER.fullmatch(name) and distinct >= 5):
        return IDENTIFIERS
    if numbers is not None:
        is_serial = bool(_SERIAL.search(name) or _INDEX.fullmatch(name))
        is_serial &= distinct > 0.9 * len(filled)
        is_key = distinct == len(numbers) >= 10 and _numbers_rows(numbers, labels)
        return IDENTIFIERS if is_serial or is_key else None
    glimpse = [spelled(cell) for cell in filled.iloc[:: 1 + len(filled) // 100]]
    too_many = distinct > min(MOST_CATEGORIES, max(_MANY_CATEGORIES, len(filled) / _ROWS_FOR_EACH))
    bare = [re.sub(r"^\W|(?<=\d)[, ](?=\d{3})|\s*[^\d\s]{1,4}$", "", text) for text in glimpse]
    if distinct > FEW_VALUES and all(amount(text)[1].kind != "text" for text in bare):
        return "numbers with units or separators, which must be removed first"
    if distinct > FEW_VALUES and np.mean([len(text.split()) for text in glimpse]) > 5:
        return "free text"
    return "identifiers or free text" if mostly_distinct or too_many else None


def can_be_kept(kind: str, cells: Any) -> bool:
    """Whether a column of this kind could be made an input."""
    is_numbers = kind == DATES or cells.dtype.kind in "iuf"
    return kind != CONSTANT and (is_numbers or cells.nunique() <= MOST_CATEGORIES)


def listed(unused: Mapping[str, str]) -> dict[str, str]:
    """Say, for each kind, which columns were left out as it."""
    names = defaultdict(list)
    for name, kind in unused.items():
        names[kind].append(name)
    return {kind: f"left out as {kind}: {_checks.quoted(names[kind], 20)}" for kind in names}


def _numbers_rows(whole: Floats, labels: Any) -> bool:
    """Whether whole numbers that all differ are the rows' numbers, and no measurements.

    They then lie too densely to differ by chance, or run along the table: in even steps, or while
    it is sorted by its label.
    """
    # Random values at a median distance g have about one tie in 3g.
    if len(whole) / (3 * np.median(np.diff(np.sort(whole)))) >= _TIES:
        return True
    steps, codes = np.diff(whole), pd.factorize(labels)[0]
    is_sorted = np.count_nonzero(np.diff(codes)) <= codes.max() + 1
    return len(set(steps > 0)) == 1 and bool(is_sorted or np.ptp(steps) == 0)
