"""How names, labels and numbers may be spelled."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast import _checks

#: What programs write in place of an empty cell: Stata's dot and a spreadsheet's errors too.
MISSING = "NA N/A NaN null <null> ? . #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!".split()  # noqa: SIM905
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]{1,4})?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Form(NamedTuple):
    """How an amount is written. Its mark is `certain` unless it could also separate thousands."""

    kind: str
    mark: str = ""
    certain: bool = False


def spelled(cell: Any) -> str:
    """Write a cell of any type as text."""
    text = "" if pd.isna(cell) is True else str(cell).strip()
    return text.removesuffix(".0") if isinstance(cell, float | np.floating) else text


def folded(text: str) -> str:
    """Ignore letter case, stray spaces, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def is_comment(cell: str) -> bool:
    """Whether a line that starts so is a comment. "#1" and "#N/A" are cells."""
    return bool(re.match(r"#+(\s|$)", cell))


def label_key(text: str) -> tuple[int, Decimal | str]:
    """Tell labels apart and sort them: numbers by value, so that 1 is 1.0, and then text."""
    text = folded(text)
    return (0, Decimal(text.replace(",", "."))) if _NUMBER.fullmatch(text) else (1, text)


def amount(cell: str) -> tuple[float, Form]:
    """Read a number, a percentage or a boolean. Any other text is infinite."""
    text = cell.strip().lower().replace("\u2212", "-")
    if text in ("true", "false"):
        return float(text == "true"), Form("boolean")
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits) or math.isinf(value := float(digits.replace(",", "."))):
        return math.inf, Form("text")
    mark = "," if "," in digits else "." if "." in digits else ""
    certain = bool(mark) and not _THOUSANDS.fullmatch(digits)
    if digits == text:
        return value, Form("number", mark, certain)
    return float(Decimal(repr(value)) / 100), Form("percentage", mark, certain)


def decimal_mark(forms: Iterable[Form]) -> str:
    """Give the first mark that cannot separate thousands."""
    return next((form.mark for form in forms if form.certain), "")


def suggestion(wanted: str, names: Sequence[str]) -> str:
    """Offer the nearest of some names, or else list them."""
    spellings = {folded(name): name for name in names if name}
    if near := difflib.get_close_matches(folded(wanted), spellings, 1):
        return f"did you mean {spellings[near[0]]!r}?"
    return f"there are {_checks.quoted(list(spellings.values()))}"
