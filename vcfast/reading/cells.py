"""How names, labels and numbers may be spelled."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from vcfast import _checks

#: What programs write in place of an empty cell, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
NUMBER = r"[+-]?(?:[0-9]+{0}?[0-9]*|{0}[0-9]+)(?:[eE][+-]?[0-9]{{1,4}})?"
_THOUSANDS = r"[+-]?[1-9][0-9]{{0,2}}{0}[0-9]{{3}}"


def folded(text: str) -> str:
    """Ignore letter case, stray spaces, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def label_key(text: str) -> tuple[int, Decimal | str]:
    """Tell labels apart and sort them: numbers by value, so that 1 is 1.0, and then text."""
    text = folded(text)
    if re.fullmatch(NUMBER.format("[.,]"), text):
        return 0, Decimal(text.replace(",", "."))
    return 1, text


def suggestion(wanted: str, names: Sequence[str]) -> str:
    """Offer the nearest of some names, or else list them."""
    spellings = {folded(name): name for name in names}
    for near in difflib.get_close_matches(folded(wanted), spellings, 1):
        return f"did you mean {spellings[near]!r}?"
    return f"there are {_checks.quoted(names)}"


def decimal_mark(cells: Iterable[tuple[int, str, str]], usual: str) -> str:
    """Find the decimal mark among (row, column, text) cells, or refuse if it may mark thousands."""
    doubtful: dict[str, tuple[int, str, str]] = {}
    certain = {".": 0, ",": 0}
    for cell in cells:
        for mark in certain:
            if mark in cell[2] and re.fullmatch(NUMBER.format(f"[{mark}]"), cell[2]):
                if re.fullmatch(_THOUSANDS.format(f"[{mark}]"), cell[2]):
                    doubtful.setdefault(mark, cell)
                else:
                    certain[mark] += 1
    if any(certain.values()):
        return max(certain, key=certain.__getitem__)
    for mark, (row, column, text) in doubtful.items():
        if mark != usual:
            raise ValueError(
                f"row {row:,}, column {column!r}: {text!r} may have a decimal mark or a thousands "
                f"separator. Pass --decimal {mark} if it is a decimal; otherwise save the file "
                "without thousands separators"
            )
    return usual
