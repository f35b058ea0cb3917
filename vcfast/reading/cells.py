"""Parse a single cell: a name, a missing value, or a number with its unit."""

import difflib
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast._utils import checks

#: What programs write in place of an empty cell: Stata's dot and a spreadsheet's errors too.
MISSING = "NA N/A NaN null <null> ? . #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!".split()  # noqa: SIM905
MONEY = (
    r"[a-z]{0,2}[$¢-¥฿₠-₿]|(?:rs?|rp|rm|kr|fr)\b|usd|eur|gbp|chf|jpy|cny|rmb|inr|cad|aud|nzd|sek|nok"
    r"|dkk|pln|czk|huf|ron|rub|try|brl|mxn|ars|clp|cop|zar|ngn|kes|aed|sar|ils|krw|hkd|sgd|thb|idr"
)
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]{1,4})?")
_NUMBER = re.compile(
    rf"""(?: (?P<below> [<≤] | =< | less\ than | below | under )
           | (?P<above> [>≥] | => | (?:more|greater)\ than | above | over ) | ['~≈] )? =?\ ?
    (?P<sign> [-+(]? )\ ? (?: (?P<money> {MONEY} ) \.? )??\ ? (?P<late_sign> [-(]? )
    (?P<digits> [.,]?[0-9] (?: [0-9.,'\ ]*? [0-9] )?? [.,]? ) (?P<power> e[+-]?[0-9]{{1,4}} )?
    (?: [.,]- | (?<=[.,]\d\d) (?P<last_sign> - ) | (?P<or_more> \+ ) | \*+ )? \)?\ ?
    (?P<unit> (?!q\d) (?: [(/]?[^\W\d_] | [%‰°"$¢-¥₠-₿] | (?<=\ )10\^ ) .{{0,23}} )?""",
    re.VERBOSE,
)
#: With a decimal point, thousands are set apart in threes, or in India's twos before the last.
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(([, ']\d{3})+|(,\d\d)+,\d{3}))(\.\d*)?")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_SEPARATORS = str.maketrans("", "", ", '")
#: Typeset signs, and the wide letters and digits of East Asian keyboards.
_TYPESET = str.maketrans("−–’", "--'") | {c + 0xFEE0: c for c in range(33, 127)}


class Number(NamedTuple):
    """A parsed number, under each decimal mark. A value is NaN if that mark cannot apply."""

    with_point: float
    with_comma: float
    money: str = ""
    unit: str = ""
    #: -1 for a cell such as "<5", 1 for one such as ">5", and 0 for an exact value.
    side: int = 0


def spelled(cell: Any) -> str:
    """Return a cell of any type as stripped text, which is empty for NaN or None."""
    text = "" if not isinstance(cell, str) and pd.isna(cell) is True else str(cell).strip()
    return text.removesuffix(".0") if isinstance(cell, float | np.floating) else text


def folded(text: str) -> str:
    """Return text in lower case, with its spaces, accents and signs normalized."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPESET).casefold().split())


def is_comment(cell: str) -> bool:
    """Return whether a line with this first cell is a comment. "#1" and "#N/A" are not."""
    return cell[:1] == "#" and bool(re.match(r"#+(\s|$)", cell))


def label_key(text: str) -> tuple[int, Decimal | str]:
    """Return a sort key for labels: numbers first, by value, so that 1 equals 1.0; then text."""
    text = folded(text)
    return (0, Decimal(text.replace(",", "."))) if _PLAIN.fullmatch(text) else (1, text)


def number(cell: Any) -> Number | None:
    """Parse a number with its currency, unit or limit, a boolean or a clock time; else None."""
    if isinstance(cell, int | float | np.number) and math.isfinite(cell):
        return Number(float(cell), float(cell))
    text = " ".join(str(cell).lower().split())
    text = text if text.isascii() else text.translate(_TYPESET)
    if text in ("true", "false"):
        return Number(float(text == "true"), float(text == "true"))
    if "-" in text and re.fullmatch(MONEY, text.strip("- ")):  # an accountant's zero
        return Number(0, 0)
    if ":" in text and (clock := _CLOCK.fullmatch(text)):
        hours = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        value = hours + float(clock[2]) / 60 + float(clock[3] or 0) / 3600
        return Number(value, value, unit="0:00:00" if clock[3] else "0:00")
    if len(text) > 99 or text.count("(") != text.count(")") or not (of := _NUMBER.fullmatch(text)):
        return None
    sign = "-" if of["last_sign"] or (of["sign"] + of["late_sign"]).strip("+") else ""
    with_point, with_comma = (
        float(sign + digits.translate(_DROP_SEPARATORS) + (of["power"] or ""))
        if _WITH_POINT.fullmatch(digits)
        else math.nan
        for digits in (of["digits"], of["digits"].translate(_SWAP_MARKS))
    )
    if not (math.isfinite(with_point) or math.isfinite(with_comma)):
        return None
    side = -1 if of["below"] else int(bool(of["above"] or of["or_more"]))
    return Number(with_point, with_comma, of["money"] or "", of["unit"] or "", side)


def suggestion(wanted: str, names: Sequence[str]) -> str:
    """Return a hint for an error message: the name nearest to `wanted`, or a list of `names`."""
    spellings = {folded(name): name for name in names if name}
    if near := difflib.get_close_matches(folded(wanted), spellings, 1):
        return f"did you mean {spellings[near[0]]!r}?"
    return f"there are {checks.quoted(list(spellings.values()))}"
