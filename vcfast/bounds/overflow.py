"""Keep a formula's overflow from passing as a bound of 1.

Textbooks write ``log((n**2)**h)``, whose inner part is infinite in double precision. A formula that
overflows is tried again in the platform's widest floats, which reach 1e4932 on x86. If that fails
too, a result of 0, 1 or beyond is refused. Any other is kept with a warning, since an overflow can
be harmless, as in ``minimum(2**n, g)``, and nothing shows whether it was. SciPy's `gamma` and
`factorial` overflow without a signal, so an infinity that no division explains is warned of too.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from vcfast._utils.types import Floats

_Formula: TypeAlias = Callable[..., Any]
_Arguments: TypeAlias = Mapping[str, np.ndarray]
_ADVICE = "Work with logarithms: write h * log(n) for log(n**h)"
#: It stands for any greater value, and leaves room to sum over the trials.
HUGE = 1e290


def apply(name: str, formula: _Formula, arguments: _Arguments, count: int) -> Floats:
    """Apply a formula to flat arrays of `count` numbers."""
    values, sound = _in_either_precision(formula, arguments, count)
    if sound:
        if np.isposinf(values).any():
            warnings.warn(
                f"{name} is infinite at {place(arguments, np.isposinf(values).argmax())}, which "
                f"counts as 1. If that is meant, give 1. If it is an overflow: {_ADVICE.lower()}",
                stacklevel=4,
            )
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
        values, events = _watch(formula, arguments)
    except (TypeError, ValueError):  # written for one number at a time, with math or if
        values, events = _watch(np.vectorize(formula, otypes=[float]), arguments)
    values = np.broadcast_to(np.asarray(values, dtype=float), count).copy()
    if _left_the_range(events):
        if (wider := _in_wide_floats(formula, arguments, count)) is not None:
            return wider, True
        # Sound formulas also underflow in one term and take log(0) in another, but end finite.
        if "overflow" in events or not np.isfinite(values).all():
            return values, False
    return (np.minimum(values, HUGE) if "divide by zero" in events else values), True


def _in_wide_floats(formula: _Formula, arguments: _Arguments, count: int) -> Floats | None:
    # Each entry is there twice, or `math` could take a lone one and round it to a double.
    wide = {key: np.tile(array, 2).astype(np.longdouble) for key, array in arguments.items()}
    try:
        values, events = _watch(formula, wide)
    except (TypeError, ValueError):
        return None
    if _left_the_range(events) or values.dtype != np.longdouble:
        return None
    return np.asarray(np.clip(np.broadcast_to(values, 2 * count)[:count], -1, HUGE), dtype=float)


def _left_the_range(events: set[str]) -> bool:
    """An underflow is harmless, unless the 0 that it left is divided by or has its log taken."""
    undefined = not events.isdisjoint({"divide by zero", "invalid value"})
    return "overflow" in events or ("underflow" in events and undefined)


def _watch(formula: _Formula, arguments: _Arguments) -> tuple[np.ndarray, set[str]]:
    """Call the formula, and collect its floating-point events by NumPy's names for them."""
    events: set[str] = set()
    with np.errstate(all="call", call=lambda event, _: events.add(event)):
        try:
            try:
                with special.errstate(overflow="raise"):
                    return np.asarray(formula(**arguments)), events
            except special.SpecialFunctionError:
                events.add("overflow")
                return np.asarray(formula(**arguments)), events
        except OverflowError:  # from Python's own floats
            return np.asarray(np.nan), {"overflow"}
