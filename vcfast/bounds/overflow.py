"""Keep a formula's overflow from passing as a bound of 1.

Textbooks write ``log((n**2)**h)``, whose inner part is infinite in double precision. A formula that
overflows is tried again in the platform's widest floats, which reach 1e4932 on x86. If that fails
too, a result of 0, 1 or beyond is refused. Any other is kept with a warning, since an overflow can
be harmless, as in ``minimum(2**n, g)``, and nothing shows whether it was.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from vcfast._types import Floats

_Formula: TypeAlias = Callable[..., Any]
_Arguments: TypeAlias = Mapping[str, np.ndarray]
_ADVICE = "Work with logarithms: write h * log(n) for log(n**h)"


def apply(name: str, formula: _Formula, arguments: _Arguments, count: int) -> Floats:
    """Apply a formula to flat arrays of `count` numbers."""
    values, sound = _in_either_precision(formula, arguments, count)
    if sound:
        return values
    doubtful = np.flatnonzero(~((values > 0) & (values < 1)))
    if doubtful.size:  # they may be right, with the overflow in other entries
        subset = {key: array[doubtful] for key, array in arguments.items()}
        values[doubtful], sound = _in_either_precision(formula, subset, doubtful.size)
        if not sound:
            where = place(subset, _first_overflow(formula, subset, doubtful.size))
            raise ValueError(f"{name} has an overflow in its formula at {where}. {_ADVICE}")
    warnings.warn(
        f"{name} has an overflow within its formula, so its value may be wrong. {_ADVICE}",
        stacklevel=4,
    )
    return values


def place(arguments: _Arguments, i: int | np.integer[Any]) -> str:
    """Write out one entry of the arguments."""
    return ", ".join(f"{name} = {array[i]:g}" for name, array in arguments.items())


def _first_overflow(formula: _Formula, arguments: _Arguments, count: int) -> int:
    """Bisect for the shortest prefix that overflows, since NumPy reports on whole arrays."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        prefix = {key: array[:middle] for key, array in arguments.items()}
        _, sound = _in_either_precision(formula, prefix, middle)
        low, high = (middle, high) if sound else (low, middle)
    return low


def _in_either_precision(
    formula: _Formula, arguments: _Arguments, count: int
) -> tuple[Floats, bool]:
    """Give the values, and whether they were found without an overflow."""
    try:
        values, sound = _watch(formula, arguments)
    except (TypeError, ValueError):  # written for one number at a time, with math or if
        values, sound = _watch(np.vectorize(formula, otypes=[float]), arguments)
    values = np.broadcast_to(np.asarray(values, dtype=float), count).copy()
    if sound:
        return values, True

    # Each entry is there twice, or `math` could take a lone one and round it to a double.
    wide = {key: np.tile(array, 2).astype(np.longdouble) for key, array in arguments.items()}
    try:
        wider, sound = _watch(formula, wide)
    except (TypeError, ValueError):
        return values, False
    if sound and wider.dtype == np.longdouble:
        return np.clip(np.broadcast_to(wider, 2 * count)[:count], -1, 1).astype(float), True
    return values, False


def _watch(formula: _Formula, arguments: _Arguments) -> tuple[np.ndarray, bool]:
    """Call the formula, and say whether all its numbers stayed in range."""
    events: set[str] = set()
    with np.errstate(all="call", call=lambda event, _: events.add(event)):
        try:
            try:
                with special.errstate(overflow="raise"):
                    values = np.asarray(formula(**arguments))
            except special.SpecialFunctionError:
                events.add("overflow")
                values = np.asarray(formula(**arguments))
        except OverflowError:  # from Python's own floats
            return np.asarray(np.nan), False
    # An underflow is harmless, unless the 0 that it left was divided by or had its logarithm taken.
    blown_up = "underflow" in events and values.dtype.kind == "f" and not np.isfinite(values).all()
    return values, not ("overflow" in events or blown_up)
