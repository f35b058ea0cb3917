"""Recognize and parse columns of dates."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from vcfast._utils.types import Floats
from vcfast.reading.cells import spelled

_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|(19|20)\d\d[-/]\d\d?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(rf"({_DAY}|(\d\d?[- ]?)?{_MONTH}[- ]?(\d\d?,? )?(\d\d){{1,2}})(\b|T)", re.I)
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_YEAR_FIRST = re.compile(r"\d{4}")


def are_dates(filled: Any) -> bool:
    """Return whether nearly all of a column's non-missing cells are written as dates."""
    if filled.dtype.kind in "biuf" and not (len(filled) and filled.iloc[0] > 10**7):
        return False
    sample = filled.iloc[:: 1 + len(filled) // 100].tolist()
    return sum(_is_date(spelled(cell)) for cell in sample) > 0.9 * len(sample)


def _is_date(text: str) -> bool:
    return bool(_DATE.match(text) or _PACKED_DATE.fullmatch(text))


def days(name: str, cells: Any) -> Floats:
    """Return each date as days since 1970, with NaN for a cell that is not a date.

    Where both day-first and month-first fit, the rows' order must show which it is.
    """
    if cells.dtype.kind == "M":
        return _since_1970(pd.to_datetime(cells, utc=True))
    codes, distinct = pd.factorize(cells)
    texts = pd.Series([spelled(cell) for cell in distinct], dtype=object)
    first = next(filter(_is_date, texts), "")
    orders = (False,) if _YEAR_FIRST.match(first) else (False, True)
    readings = [_read(texts, first, day_first) for day_first in orders]
    # A reading that fits only some cells fails, or turns to the other order for the rest.
    most = max(np.count_nonzero(~np.isnan(reading)) for reading in readings)
    fitting = [reading for reading in readings if np.count_nonzero(~np.isnan(reading)) == most]
    if len({np.argsort(reading, kind="stable").tobytes() for reading in fitting}) > 1:
        fitting = [one for one in fitting if len(set(np.diff(one[~np.isnan(one)]) > 0)) == 1]
    if not fitting:
        raise ValueError(
            f"column {name!r} has dates such as {first!r:.40}, and nothing shows whether the day "
            "or the month comes first: write them as 2024-12-31"
        )
    return np.asarray(np.append(fitting[0], np.nan)[codes])


def _read(texts: Any, first: str, day_first: bool) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(first, day_first) or "mixed"
        dates = pd.to_datetime(texts, format=form, dayfirst=day_first, errors="coerce", utc=True)
        if len(rest := texts[dates.isna()]):
            others = pd.to_datetime(
                rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True
            )
            dates = pd.concat([dates.dropna(), others]).sort_index()
    counted = _since_1970(dates)
    if re.match(r"\d\d?(?=[-/.]\d)", first):  # pandas swaps a day and month that do not fit
        written = pd.to_numeric(texts.str.extract(r"^(\d\d?)[-/.]\d", expand=False))
        read = dates.dt.day if day_first else dates.dt.month
        counted[np.asarray(written.notna() & (written != read))] = np.nan
    return counted


def _since_1970(dates: Any) -> Floats:
    return np.array((dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1), dtype=float)
