"""A pilot's cells as the ranks by which a split is chosen."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from vcfast._types import Floats, Indices
from vcfast.leakage.candidates import Column, Form, Hint
from vcfast.reading import dates, kinds
from vcfast.reading.categories import group_key
from vcfast.reading.cells import spelled
from vcfast.reading.numeric import read_numbers

#: What names suggest, in the order in which they are tried. A date of birth is no time of a row.
_HINTS: dict[Hint, re.Pattern[str]] = {
    "": re.compile(r"birth|born|(^|[^a-z])(dob|b_?date|b_?day)($|[^a-z])"),
    "date": re.compile(r"(^|[^a-z])date(time)?$|time.?stamp|^epoch$"),
    "calendar": re.compile(r"^(year|yr|quarter|month|week|day|period|t)$"),
    "time": re.compile(r"time|(^|[^a-z])(date|day|week|hour|step|ts)s?($|[^a-z])"),
}


def ranked(name: str, cells: Any, is_input: bool) -> Column:
    """Rank a column's values. Dates that may be read in two ways raise a ValueError."""
    numbers = read_numbers(cells)
    if numbers and (numbers.words is not None or numbers.mixed):
        numbers = None
    cells = cells.set_axis(range(len(cells)))
    filled, values = kinds.filled(cells, numbers), numbers.values if numbers else np.empty(0)
    form = _form(values) if numbers else "text"
    hint = next((hint for hint, pattern in _HINTS.items() if pattern.search(name.lower())), None)
    if form != "real" and dates.are_dates(filled):
        form, values = "real", dates.days(name, filled.reindex(cells.index))
        hint = "" if hint == "" else "date"
    elif form == "text" or cells.dtype == "category":
        form, values, hint = "text", _text_codes(filled.reindex(cells.index)), None
    if form != "real" and hint is None:
        hint = "owner" if kinds.OWNER.fullmatch(name) else "" if is_input else "identifier"
    ranks = _ranks(values)
    span = np.nanmax(values) - np.nanmin(values) if form == "whole" and len(filled) else np.inf
    return Column(name, ranks, form, is_input, hint or "", bool(ranks.max() >= 0.8 * span))


def calendar(columns: Sequence[Column]) -> Iterator[Column]:
    """Join a year, a month and a day into one column, if a table has two of them."""
    numbers = {column.name.lower(): column for column in columns if column.form == "whole"}
    parts = [numbers[name].ranks for name in ("year", "month", "day") if name in numbers]
    if len(parts) > 1:
        joined = np.ravel_multi_index(np.add(parts, 1), np.max(parts, axis=1) + 2)
        yield Column("", _ranks(np.asarray(joined, float)), "real", False, "calendar")


def _form(values: Floats) -> Form:
    return "real" if np.any(abs(values - np.rint(values)) > 0) else "whole"


def _text_codes(cells: Any) -> Floats:
    """Number the values, however they are spelled."""
    codes, distinct = pd.factorize(cells)
    keys = np.array([group_key(spelled(cell)) for cell in distinct], dtype=object)
    return np.asarray(np.append(pd.factorize(keys, sort=True)[0], np.nan)[codes])


def _ranks(values: Floats) -> Indices:
    return np.asarray(pd.factorize(values + 0.0, sort=True)[0])
