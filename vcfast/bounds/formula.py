"""Evaluate a user's formula on arrays, so that a mistake in it cannot pass for a value.

Two mistakes are common. A formula may be written for one number at a time, or mix its entries as
``np.max([a, b])`` does: it is then applied entry by entry. Or it may overflow, as the textbooks'
``log((n**2)**h)`` does, which a cap would turn into a bound of 1: that is an error. SciPy's `gamma`
and `factorial` overflow without a signal, so the arguments themselves watch for infinities.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeAlias

import numpy as np

from vcfast._utils.types import Floats

Formula: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = Mapping[str, Floats]
#: NumPy's names for the floating-point events of the formula that is being evaluated.
_events: ContextVar[set[str]] = ContextVar("events")
_POLE = "divide by zero"


class _Watched(np.ndarray[Any, Any]):
    """An array that raises `OverflowError` at any infinity which no division by zero explains."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        is_finite: Any = True
        for operand in (one for one in inputs if isinstance(one, np.ndarray)):
            _require_no_overflow(_plain(operand))
            is_finite = is_finite & np.isfinite(_plain(operand))
        if ufunc.__name__ not in dir(np) and np.any(np.isinf(result) & is_finite):
            raise OverflowError  # in one of SciPy's functions, which signal nothing
        return _watched(result)

    def __array_function__(self, *call: Any) -> Any:
        return _watched(super().__array_function__(*call))


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Watched) else value


def _watched(value: Any) -> Any:
    is_float = isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"
    return np.asarray(value).view(_Watched) if is_float else value


def _require_no_overflow(values: np.ndarray) -> None:
    if _POLE not in _events.get() and values.dtype.kind == "f" and np.isinf(values).any():
        raise OverflowError


def _call(formula: Formula, arguments: Mapping[str, Any]) -> Floats:
    """Return a formula's values, or raise `OverflowError` if it leaves the range of floats."""
    events: set[str] = set()
    token = _events.set(events)
    try:
        with np.errstate(all="call", call=lambda event, _: events.add(event)):
            values = np.asarray(formula(**arguments), dtype=float)
        # An underflow is harmless, unless the 0 that it left is divided by or has its log taken.
        if "overflow" in events or {"underflow", _POLE} <= events:
            raise OverflowError
        _require_no_overflow(values)
        return values
    finally:
        _events.reset(token)


def _on_arrays(formula: Formula, arguments: Arguments, entries: slice) -> Floats:
    return _call(formula, {name: _watched(a[entries].copy()) for name, a in arguments.items()})


def _on_entry(formula: Formula, arguments: Arguments, i: int) -> float:
    with suppress(TypeError):  # it may want true floats, as `round` does
        return _call(formula, {name: _watched(a[i]) for name, a in arguments.items()}).item()
    return _call(formula, {name: a[i].item() for name, a in arguments.items()}).item()


def evaluate(name: str, formula: Formula, arguments: Arguments, count: int) -> Floats:
    """Return the values of the formula of the bound `name`, on flat arrays of `count` numbers."""
    # Trust the vectorized result if single entries agree at each argument's minimum and maximum.
    probes = {int(i) for array in arguments.values() for i in (array.argmin(), array.argmax())}
    with suppress(TypeError, ValueError, ArithmeticError):
        values = np.broadcast_to(_on_arrays(formula, arguments, slice(None)), count)
        alone = ((_on_arrays(formula, arguments, slice(i, i + 1)), values[i]) for i in probes)
        if all(np.allclose(*pair, rtol=1e-9, atol=0, equal_nan=True) for pair in alone):
            return values
    values = np.empty(count)
    for i in range(count):
        try:
            values[i] = _on_entry(formula, arguments, i)
        except OverflowError:
            raise ValueError(
                f"{name} has an overflow in its formula at {place(arguments, i)}. Work with "
                "logarithms: write h * log(n) for log(n**h), and gammaln for log(gamma). Where the "
                "bound says nothing, have it give 1, and not infinity"
            ) from None
        except TypeError as error:
            error.add_note(f"This is in the formula of {name}, whose arguments are floats.")
            raise
    return values


def place(arguments: Arguments, i: int | np.integer[Any]) -> str:
    """Return entry `i` of the arguments as text, such as "n = 10, vc_dim = 3"."""
    return ", ".join(f"{name} = {array[i]:g}" for name, array in arguments.items())
