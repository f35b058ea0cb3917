"""Format numbers, lists and users' text for messages, terminals and spreadsheets."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
#: The keys of the settings that are hashes, or that only checkpoints use.
_UNREADABLE = (
    "data", "contents", "code", "inputs", "examples", "concepts", "probabilities", "weights",
    "replaces_seeds", "order", "user_code",
)  # fmt: skip


def printable(text: str) -> str:
    """Return text with control characters escaped, so that it cannot steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def as_text(cell: str) -> str:
    """Return a cell's text, with a leading quote if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def number(value: float, digits: int = 3) -> str:
    """Return a number to a few significant digits, without an exponent unless it is tiny."""
    if 0 < abs(value) < 1e-6:
        return f"{value:.{digits - 1}e}"
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def two_figures(count: float) -> int:
    """Return a count rounded to two significant figures, and at least 1."""
    return max(1, round(float(f"{count:.2g}")))


def percent(share: float) -> str:
    """Return a share as a percentage, such as "12.5%"."""
    return f"{number(100 * share, 2 if share < 0.01 else 3)}%"


def signed(value: float) -> str:
    """Return a number to two decimals, with a true minus sign."""
    return f"{value:.2f}".replace("-", "−")


def spelled(count: int) -> str:
    """Return a count as a word up to ten, and in digits beyond. Zero is "no"."""
    return _COUNTS[count] if count < len(_COUNTS) else f"{count:,}"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 row" or "3 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def counted_classes(labels: Iterable[str], rows: Iterable[int], most: int) -> str:
    """Return the first `most` class labels as text, each with its number of rows."""
    pairs = list(zip(labels, rows, strict=True))
    more = f" and {len(pairs) - most:,} more" if pairs[most:] else ""
    return ", ".join(f"{label!r:.60} ({count:,})" for label, count in pairs[:most]) + more


def times(ratio: float) -> str:
    """Return a ratio as text, such as "2.5×"."""
    return "∞" if math.isinf(ratio) else f"{number(ratio, 3 if 1 <= ratio < 2 else 2)}×"


def rank(delta: float) -> str:
    """Return 100 (1 - delta) as an ordinal, such as "95th"."""
    digits = f"{100 * (1 - delta):.12g}"
    last = "" if digits[-2:-1] == "1" or "." in digits else digits[-1]
    return digits + {"1": "st", "2": "nd", "3": "rd"}.get(last, "th")


def percentile(delta: float) -> str:
    """Return the name of the quantile at 1 - delta, such as "95th percentile"."""
    return f"{rank(delta)} percentile"


def listed(items: Iterable[str]) -> str:
    """Return items joined as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def span(ends: Iterable[str]) -> str:
    """Return a range as "a to b", or one value if its ends read the same."""
    return " to ".join(dict.fromkeys(ends))


def capitalized(text: str) -> str:
    """Return text with its first letter in upper case, and the rest unchanged."""
    return text[:1].upper() + text[1:]


def readable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings without those that are hashes, or that only checkpoints use."""
    return {key: value for key, value in settings.items() if key not in _UNREADABLE}
