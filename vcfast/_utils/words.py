"""Numbers and lists as a reader wants them.

Users' text on a terminal.
"""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def printable(text: str) -> str:
    """Show control characters as escapes, so that users' text cannot steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a user's text for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_UNREADABLE = (
    "data", "contents", "code", "inputs", "examples", "concepts", "weights", "replaces_seeds",
    "order", "user_code",
)  # fmt: skip


def number(value: float, digits: int = 3) -> str:
    """Write a few significant digits, without an exponent unless it is tiny."""
    if 0 < abs(value) < 1e-6:
        return f"{value:.{digits - 1}e}"
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def percent(share: float) -> str:
    """Write a share as a percentage."""
    return f"{number(100 * share, 2 if share < 0.01 else 3)}%"


def signed(value: float) -> str:
    """Write two decimals, with a true minus sign."""
    return f"{value:.2f}".replace("-", "−")


def spelled(count: int) -> str:
    """Write a small count as a word."""
    return _COUNTS[count] if count < len(_COUNTS) else f"{count:,}"


def counted(count: int, noun: str) -> str:
    """Write a count of things."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def counted_classes(labels: Iterable[str], rows: Iterable[int], most: int) -> str:
    """List the first of many classes, with their rows."""
    pairs = list(zip(labels, rows, strict=True))
    more = f" and {len(pairs) - most:,} more" if pairs[most:] else ""
    return ", ".join(f"{label!r:.60} ({count:,})" for label, count in pairs[:most]) + more


def times(ratio: float) -> str:
    """Write a ratio."""
    return "∞" if math.isinf(ratio) else f"{number(ratio, 3 if 1 <= ratio < 2 else 2)}×"


def rank(delta: float) -> str:
    """Write 1 - delta as an ordinal, such as 95th."""
    digits = f"{100 * (1 - delta):.12g}"
    last = "" if digits[-2:-1] == "1" or "." in digits else digits[-1]
    return digits + {"1": "st", "2": "nd", "3": "rd"}.get(last, "th")


def percentile(delta: float) -> str:
    """Name the quantile at 1 - delta."""
    return f"{rank(delta)} percentile"


def listed(items: Iterable[str]) -> str:
    """Join items as in a sentence."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def span(ends: Iterable[str]) -> str:
    """Write a range, or one value where its ends read the same."""
    return " to ".join(dict.fromkeys(ends))


def capitalized(text: str) -> str:
    """Begin with a capital, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def readable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the settings that are hashes, or for checkpoints alone."""
    return {key: value for key, value in settings.items() if key not in _UNREADABLE}
