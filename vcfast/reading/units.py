"""Convert a column's numbers to its commonest unit."""

import re
from decimal import Decimal
from typing import Any

from vcfast.reading.cells import MONEY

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
