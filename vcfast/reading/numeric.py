"""Read a column of numbers in one convention and one unit, with limits of detection in order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast.reading.cells import MISSING, MONEY, Number, number, spelled

_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
#: A letter on a number may be part of a code, or a typo, as 3l is for 31.
SLIP = r"\d+[a-zA-Z]"
#: Units that convert, with their relative sizes.
_FAMILIES: list[dict[str, float]] = [
    {"kg": 1, "g": 1e-3, "mg": 1e-6, "lb": 0.45359237, "oz": 0.028349523125},
    {"m": 1, "cm": 0.01, "mm": 1e-3, "km": 1e3, "in": 0.0254, "ft": 0.3048},
    {"day": 1, "d": 1, "week": 7, "month": 30.4375, "year": 365.25, "yr": 365.25, "y": 365.25},
    {"min": 1, "minute": 1, "sec": 1 / 60, "second": 1 / 60, "hr": 60, "hour": 60},
    {"g/l": 1, "g/dl": 10, "mg/dl": 0.01, "mg/l": 1e-3, "ug/l": 1e-6, "ng/ml": 1e-6},
    *[{"usd": 1.0, "$": 1}, {"eur": 1.0, "€": 1}, {"gbp": 1.0, "£": 1}],
]
#: A column with at most this many distinct values may be categorical, whatever they look like.
FEW_VALUES = 20
#: Cells that do not fit a column count as stray values up to this share of its rows.
STRAYS = 0.05
#: Values beyond a limit that is not stated, as in <LOD.
_BEYOND = re.compile(r"(< ?[a-z.]+|b[dq]l|blq|-inf)|> ?[a-z.]+|\+?inf")


def in_one_unit(found: Any) -> tuple[Any, str]:
    """Return the numbers converted to the column's unit, and that unit.

    `found` has the fields of `Number`, with `value`, `text` and a count of `rows`. The result also
    has each number's full `unit`, and whether that `fits` the column's.
    """
    unit = found["unit"].map({name: _plain(name) for name in set(found["unit"])})
    suffixes = set(unit)
    if len(suffixes) > 1 and suffixes <= {*_MULTIPLES} and ("k" in suffixes or any(found["money"])):
        found, unit = _scaled(found, unit.map(_MULTIPLES)), ""
    unit = found["money"] + unit
    if any(unit.str.endswith(("h", "l"))):  # a laboratory flags what is high or low
        is_flagged = found["text"].str.contains(r" \(?[HL]\)?$")
        unflagged = unit.str[:-1].str.strip()
        unit = unit.mask(is_flagged & unflagged.isin(unit[~is_flagged]), unflagged)
    needs_unit = (found["value"] != 0) & (found["side"] == 0)  # 0 and <5 need no unit
    units = list(found["rows"][needs_unit].groupby(unit).sum().sort_values(ascending=False).index)
    main = next(filter(None, units), "")
    family = next((family for family in _FAMILIES if main in family), {main: 1})
    factors = {name: size / family[main] for name, size in family.items()}
    if main and "" in units:  # such numbers are in the unit too, if they are of the same size
        sizes = [abs(found["value"][needs_unit & (unit == name)]) for name in ("", main)]
        common, rare = sizes if units[0] == "" else sizes[::-1]
        are_alike = common.quantile(0.02) <= rare.median() <= common.quantile(0.98)
        is_typo = units[0] == "" and found["text"][unit == main].str.fullmatch(SLIP).all()
        if re.fullmatch(MONEY, main) or (are_alike and not is_typo):
            factors[""] = 1
        elif units[0] == "":
            main, factors = "", {"": 1}
    found = found.assign(unit=unit.where(needs_unit, main), fits=unit.isin(factors) | ~needs_unit)
    return _scaled(found, unit.map(factors).fillna(1) / (100 if main == "%" else 1)), main


def _plain(unit: str) -> str:
    """Return a unit's standard spelling: kgs. as kg, and (µg / l) as ug/l."""
    return re.sub(r"(?<=\w\w)s?\.?$|[()]| (?=/)|(?<=/) ", "", re.sub("[µμ]", "u", unit))


def _scaled(found: Any, factors: Any) -> Any:
    """Return `found` with its values scaled in decimal arithmetic, so 0.7% is exactly 0.007."""
    if (factors == 1).all():
        return found
    pairs = zip(found["value"].tolist(), factors.tolist(), strict=True)
    return found.assign(value=[float(Decimal(str(a)) * Decimal(str(b))) for a, b in pairs])


class Marks(NamedTuple):
    """Decimal marks: the one the user gave, the one the cells show, and the format's usual one."""

    given: str = ""
    shown: str = ""
    usual: str = "."


@dataclass
class Numbers:
    """A numeric column's values, with NaN for a missing value or a word, and how they were read."""

    values: Floats
    words: Any = None
    unit: str = ""
    notes: list[str] = field(default_factory=list)
    #: A cell whose point or comma may be a decimal mark or a thousands separator.
    ambiguous: str = ""
    #: One cell in each unit, if the units cannot be converted to one.
    mixed: list[str] = field(default_factory=list)


def shown_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark of the first number that allows only one, or "" if none does."""
    for one in filter(None, map(number, (cell for cell in cells if "." in cell or "," in cell))):
        if np.isnan(one.with_point + one.with_comma):
            return "," if np.isnan(one.with_point) else "."
    return ""


def read_numbers(
    cells: Any, markers: Sequence[str] = ("", *MISSING), marks: Marks | None = None
) -> Numbers | None:
    """Return a series parsed as numbers, or None if it holds names, text or dates."""
    missing_texts, missing_codes = _missing_markers(*markers)
    if cells.dtype.kind in "biuf":
        values = cells.to_numpy(float, na_value=np.nan)
        if missing_codes:
            values = np.where(np.isin(values, missing_codes), np.nan, values)
        if not np.isinf(values).any():
            return Numbers(values)
    # Each distinct cell is read once. The last place of `values` is for the cells that are NaN.
    codes, distinct = pd.factorize(cells)
    if not any(map(number, distinct[:: 1 + len(distinct) // 1000].tolist())):
        return None
    parsed = {i: one for i, one in enumerate(map(number, distinct.tolist())) if one}
    texts, rows = list(map(spelled, distinct.tolist())), np.bincount(codes + 1)[1:]
    found = pd.DataFrame(list(parsed.values()), list(parsed), Number._fields)
    found["rows"], found["text"] = rows[found.index], [texts[i] for i in parsed]
    read = Numbers(values := np.full(len(distinct) + 1, np.nan))
    found["value"] = _in_one_convention(found, marks or Marks(), read)
    are_padded_codes = found["text"].str.match(r"0\d[\d.]*$") & found["value"].duplicated(
        keep=False
    )
    if are_padded_codes.any() and len(distinct) <= len(cells) / 5:
        return None  # codes, as 042.1 beside 42.1
    is_missing = found["value"].isin(missing_codes)
    others = {i for i, text in enumerate(texts) if text.lower() not in missing_texts}
    others -= set(found.index[is_missing])
    is_few = len(others) <= min(FEW_VALUES, rows[list(others)].sum() / 2)
    found = _of_one_unit(found[~is_missing], is_few, read)
    values[found.index] = found["value"]
    others -= set(found.index)
    sides = {i: -1 if of[1] else 1 for i in others if (of := _BEYOND.fullmatch(texts[i].lower()))}
    words = sorted(others - sides.keys())
    if not _are_strays(rows[words], len(found), len(cells)) or (is_few and found["side"].all()):
        return None  # <40 and >=40 are names too
    is_plain = abs(found["value"]) == abs(found[["with_point", "with_comma"]]).min(axis=1)
    for i in found.index[(~is_plain | (found["unit"] != "")) & (found["side"] == 0)][:1]:
        read.notes.append(f"{texts[i]!r:.40} as {values[i]:.15g}")
    if sides := sides | dict(found["side"][found["side"] != 0].items()):
        _place_beyond_limits(values, sides)
        limits = checks.quoted([texts[i] for i in sorted(sides)], 4)
        read.notes.append(f"{limits} as just beyond the limit")
    read.values, read.words = values[codes], cells[np.isin(codes, words)] if words else None
    return read


@cache
def _missing_markers(*markers: str) -> tuple[set[str], list[float]]:
    """Return the markers of missing values as lower-case text, and the numeric ones as floats."""
    plain = [one.with_point for one in map(number, markers) if one and not any(one[2:])]
    return set(map(str.lower, markers)), plain


def _are_strays(rows_of_words: Any, numbers: int, rows: int) -> bool:
    """Return whether a column is numeric despite its words, which are rare or of few kinds."""
    kinds, share = len(rows_of_words), (rows_of_words.sum() - 1) / rows
    if numbers > FEW_VALUES:
        return bool(kinds <= 10 or share <= 4 * STRAYS)
    return bool(numbers > 2 * kinds and (share <= STRAYS or numbers > min(10, rows / 3)))


def _in_one_convention(found: Any, marks: Marks, read: Numbers) -> Any:
    """Return the values under the decimal mark that the column shows or, failing that, the file."""
    point, comma = found["with_point"], found["with_comma"]
    points, commas = comma.isna().sum(), point.isna().sum()  # a few of the other are typos
    shown = "." * bool(points > commas / 10) + "," * bool(commas > points / 10)
    ambiguous, mark = found[abs(point - comma) > 0], shown if len(shown) == 1 else marks.given
    if len(ambiguous) and not mark:
        has_comma = abs(ambiguous["with_point"]) > abs(ambiguous["with_comma"])
        written, other = ",." if has_comma.iloc[0] else ".,"
        # Beside 950, 120 and 300, 1,394 is no decimal. Nor is 51,509 as a price, or beside 0.25.
        whole, is_long = point[point == comma], np.fmin(abs(point), abs(comma)).max() >= 10
        unit = "".join({*found["money"], *found["unit"]})
        is_price = re.fullmatch(MONEY, unit) and (is_long or unit + written in ("$,", "£,"))
        if shown or has_comma.nunique() > 1:
            mark = ""
        elif np.sum(abs(whole) >= 100) >= 3 or (is_price and marks.shown != written):
            mark = other
        elif (marks.shown or marks.usual) == written:
            mark = written
        elif is_long or len(whole):
            mark = marks.shown
        read.ambiguous = "" if mark else ambiguous["text"].iloc[0]
    return comma.fillna(point) if mark == "," else point.fillna(comma)


def _of_one_unit(found: Any, is_few: bool, read: Numbers) -> Any:
    """Return the numbers that fit the column's unit. The other cells count as words."""
    found, read.unit = in_one_unit(found)
    if is_few and (not found["fits"].all() or {read.unit, ""} == set(found["unit"]) != {""}):
        return found[:0]  # names, as 2, 2a and 2b are
    odd = found[~found["fits"]]
    are_codes = odd["text"].str.fullmatch(f"{SLIP}?").all() and not read.unit[1:]
    is_mixed = odd["rows"].sum() > max(1, STRAYS * found["rows"].sum())
    if is_mixed and found["unit"].nunique() <= 5 and not are_codes:
        read.mixed = list(found.groupby("unit")["text"].first())
        return found
    return found[found["fits"]]


def _place_beyond_limits(values: Floats, sides: dict[int, int]) -> None:
    """Move each value such as "<5" past its limit, in place.

    The step is half the limit, as in laboratories, but at most half a standard deviation.
    """
    low, high, spread = np.nanmin(values), np.nanmax(values), np.nanstd(values) or np.inf
    for i, side in sides.items():
        limit = (low if side < 0 else high) if np.isnan(values[i]) else values[i]
        values[i] = limit + side * min(abs(limit) or 1, spread) / 2
