"""A column of numbers, in one convention and one unit, with limits of detection kept in order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast._types import Floats
from vcfast.reading.cells import MISSING, MONEY, Number, number, spelled

#: Up to so many values may be categories, whatever they look like.
FEW_VALUES = 20
#: Up to this share of a column's rows are strays.
_STRAYS = 0.05
#: Values beyond a limit that is not stated, as in <LOD.
_BEYOND = re.compile(r"(< ?[a-z.]+|b[dq]l|blq|-inf)|> ?[a-z.]+|\+?inf")
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
#: Units that convert, with their sizes.
_UNITS: list[dict[str, float]] = [
    {"kg": 1, "g": 1e-3, "mg": 1e-6, "lb": 0.45359237, "oz": 0.028349523125},
    {"m": 1, "cm": 0.01, "mm": 1e-3, "km": 1e3, "in": 0.0254, "ft": 0.3048},
    {"day": 1, "d": 1, "week": 7, "month": 30.4375, "year": 365.25, "yr": 365.25, "y": 365.25},
    {"min": 1, "minute": 1, "s": 1 / 60, "sec": 1 / 60, "h": 60, "hr": 60, "hour": 60},
    *[{"usd": 1.0, "$": 1}, {"eur": 1.0, "€": 1}, {"gbp": 1.0, "£": 1}],
]


class Marks(NamedTuple):
    """The decimal mark that the user gave, that the file's cells show, and that is usual there."""

    given: str = ""
    shown: str = ""
    usual: str = "."


@dataclass
class Numbers:
    """A column's values, with NaN for a gap or a word, and what it took to read them."""

    values: Floats
    words: Any = None
    unit: str = ""
    notes: list[str] = field(default_factory=list)
    #: A cell that may be read in two ways, and the units that cannot be made one.
    doubtful: str = ""
    mixed: list[str] = field(default_factory=list)


def shown_mark(cells: Iterable[str]) -> str:
    """Give the decimal mark of the first number that can have no other."""
    for one in filter(None, map(number, (cell for cell in cells if "." in cell or "," in cell))):
        if np.isnan(one.with_point + one.with_comma):
            return "," if np.isnan(one.with_point) else "."
    return ""


def read_numbers(
    cells: Any, markers: Sequence[str] = ("", *MISSING), marks: Marks | None = None
) -> Numbers | None:
    """Read a series as numbers, or give None if it holds names, text or dates."""
    gaps, codes_for_gaps = _gaps(*markers)
    if cells.dtype.kind in "biuf":
        values = cells.to_numpy(float, na_value=np.nan)
        if codes_for_gaps:
            values = np.where(np.isin(values, codes_for_gaps), np.nan, values)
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
    are_twins = found["text"].str.match(r"0\d[\d.]*$") & found["value"].duplicated(keep=False)
    if are_twins.any() and len(distinct) <= len(cells) / 5:
        return None  # codes, as 042.1 beside 42.1
    is_gap = found["value"].isin(codes_for_gaps)
    others = {i for i, text in enumerate(texts) if text.lower() not in gaps} - {
        *found.index[is_gap]
    }
    is_few = len(others) <= min(FEW_VALUES, rows[list(others)].sum() / 2)
    found = _in_one_unit(found[~is_gap], is_few, read)
    values[found.index] = found["value"]
    others -= set(found.index)
    sides = {i: -1 if of[1] else 1 for i in others if (of := _BEYOND.fullmatch(texts[i].lower()))}
    words = sorted(others - sides.keys())
    if not _are_strays(rows[words], len(found), len(cells)) or (is_few and found["side"].all()):
        return None  # <40 and >=40 are names too
    if sides := sides | dict(found["side"][found["side"] != 0].items()):
        _place_beyond_limits(values, sides)
        limits = _checks.quoted([texts[i] for i in sorted(sides)], 4)
        read.notes.append(f"with {limits} just beyond the limit")
    read.values, read.words = values[codes], cells[np.isin(codes, words)] if words else None
    return read


@cache
def _gaps(*markers: str) -> tuple[set[str], list[float]]:
    """Give the markers of missing values as text, and those that are numbers as such."""
    plain = [one.with_point for one in map(number, markers) if one and not any(one[2:])]
    return set(map(str.lower, markers)), plain


def _are_strays(rows_of_words: Any, numbers: int, rows: int) -> bool:
    """Whether some words stand in a column of numbers: in few rows, or of few kinds."""
    kinds, share = len(rows_of_words), (rows_of_words.sum() - 1) / rows
    if numbers > FEW_VALUES:
        return bool(kinds <= 10 or share <= 4 * _STRAYS)
    return bool(numbers > 2 * kinds and (share <= _STRAYS or numbers > min(10, rows / 3)))


def _in_one_convention(found: Any, marks: Marks, read: Numbers) -> Any:
    """Give the values, by the decimal mark that the column shows or, failing that, the file."""
    point, comma = found["with_point"], found["with_comma"]
    points, commas = comma.isna().sum(), point.isna().sum()  # a few of the other are slips
    shown = "." * bool(points > commas / 10) + "," * bool(commas > points / 10)
    doubtful, mark = found[abs(point - comma) > 0], shown if len(shown) == 1 else marks.given
    if len(doubtful) and not mark:
        has_comma = abs(doubtful["with_point"]) > abs(doubtful["with_comma"])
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
        read.doubtful = "" if mark else doubtful["text"].iloc[0]
    values = comma.fillna(point) if mark == "," else point.fillna(comma)
    for i in doubtful.index[abs(values[doubtful.index]) >= 1000][:1]:
        read.notes.append(f"with {found['text'][i]!r} as {values[i]:.0f}")
    return values


def _in_one_unit(found: Any, is_few: bool, read: Numbers) -> Any:
    """Give the cells that are numbers in the column's unit. The others count as words."""
    unit = found["unit"].map({name: _plain(name) for name in set(found["unit"])})
    suffixes = set(unit)
    if (
        len(suffixes) > 1
        and suffixes <= _MULTIPLES.keys()
        and ("k" in suffixes or any(found["money"]))
    ):
        found, unit = _scaled(found, unit.map(_MULTIPLES)), ""
        read.notes.append("with k for thousands and M for millions")
    unit, is_zero = found["money"] + unit, found["value"] == 0  # 0 needs no unit
    units = list(found["rows"][~is_zero].groupby(unit).sum().sort_values(ascending=False).index)
    if not (main := next(filter(None, units), "")):
        return found
    if units[0] == "" and found["text"][unit != ""].str.endswith((" H", " L")).all():
        return found  # a laboratory's flags for high and low
    family = next((family for family in _UNITS if main in family), {main: 1})
    factors = {name: size / family[main] for name, size in family.items()}
    if is_few and not factors.keys() >= set(units):  # as 2, 2a and 2b are
        return found[:0]
    if "" in units:  # such numbers are in the unit too, if they are of the same size
        sizes = [abs(found["value"][~is_zero & (unit == name)]) for name in ("", main)]
        common, rare = sizes if units[0] == "" else sizes[::-1]
        fits = common.quantile(0.02) <= rare.median() <= common.quantile(0.98)
        if re.fullmatch(MONEY, main) or (fits and not (units[0] == "" and _is_letter(main))):
            factors[""] = 1
        elif units[0] == "":
            main, factors = "", {"": 1}
    is_kept = unit.isin(factors) | (is_zero & (unit == ""))
    is_mixed = found["rows"][~is_kept].sum() > max(1, _STRAYS * found["rows"].sum())
    if is_mixed and len(units) <= 5 and not all(map(_is_letter, filter(None, units))):
        read.mixed = list(found["text"].groupby(unit).first())
        return found
    read.unit = main
    read.notes += [f"in {'the form ' * (':' in main)}{main}"] if main not in ("", "%") else []
    return _scaled(found, unit.map(factors).fillna(1) / (100 if main == "%" else 1))[is_kept]


def _plain(unit: str) -> str:
    """Spell a unit in one way: kgs. as kg, and (µg / l) as ug/l."""
    return re.sub(r"(?<=\w\w)s?\.?$|[()]| (?=/)|(?<=/) ", "", re.sub("[µμ]", "u", unit))


def _is_letter(unit: str) -> bool:
    """Whether it may as well be part of a code, or a slip of the hand."""
    return len(unit) == 1 and unit.isalpha()


def _scaled(found: Any, factors: Any) -> Any:
    """Multiply in decimals, so that 0.7% is exactly 0.007."""
    if (factors == 1).all():
        return found
    pairs = zip(found["value"].tolist(), factors.tolist(), strict=True)
    return found.assign(value=[float(Decimal(str(a)) * Decimal(str(b))) for a, b in pairs])


def _place_beyond_limits(values: Floats, sides: dict[int, int]) -> None:
    """Move each by half its limit, as laboratories do, but by half a deviation at most."""
    low, high, spread = np.nanmin(values), np.nanmax(values), np.nanstd(values) or np.inf
    for i, side in sides.items():
        limit = (low if side < 0 else high) if np.isnan(values[i]) else values[i]
        values[i] = limit + side * min(abs(limit) or 1, spread) / 2
