"""Evaluate a user's formula on arrays, so that a mistake in it cannot pass for a value.

Two mistakes are common. A formula may be written for one number at a time, or mix its entries as
``np.max([a, b])`` does: it is then applied entry by entry. Or it may overflow, as the textbooks'
``log((n**2)**h)`` does, which a cap would turn into a bound of 1: that is an error.

SciPy's `gamma` and `factorial` overflow without a signal, so the arguments themselves watch for
infinities, and pass the watch on to all that is computed from them. A watched array is infinite
only at a pole, such as ``1 / 0``. Any other infinity that it meets is an overflow.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from vcfast._utils.types import Floats

Formula: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = Mapping[str, Floats]
#: These take a constant infinity to mean "no limit".
_CAPS = ("minimum", "maximum", "clip")


class _Watched(np.ndarray[Any, Any]):
    """An array that raises `OverflowError` if a computation with it leaves the floats' range."""

    #: Whether it has a 0 in place of a tiny number. That is harmless, unless it makes a pole.
    has_underflowed = False

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        _refuse_infinities(x for x in inputs if type(x) is not float or ufunc.__name__ not in _CAPS)
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        operands, events = [np.asarray(x) for x in inputs], set[str]()
        # NumPy signals a pole. SciPy does not, but its poles lie at 1, and at 0 or below.
        is_regular = np.all(
            np.broadcast_arrays(*((x > 0) & (x != 1) & (x < np.inf) for x in operands)), axis=0
        )
        with np.errstate(all="call", call=lambda event, _: events.add(event)):
            result = _watched(getattr(ufunc, method)(*map(_plain, inputs), **options))
        if not isinstance(result, _Watched):
            return result
        is_tiny = any(getattr(x, "has_underflowed", False) for x in inputs)
        is_silent_overflow = np.any(np.isinf(_plain(result)) & is_regular)
        if "overflow" in events or is_silent_overflow or (is_tiny and "divide by zero" in events):
            raise OverflowError
        result.has_underflowed = (is_tiny or "underflow" in events) and not _plain(result).all()
        return result

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        _refuse_infinities(x for x in inputs if type(x) is not float)
        return _watched(super().__array_function__(function, types, inputs, options))


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Watched) else value


def _watched(value: Any) -> Any:
    is_float = isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"
    return (
        value if not is_float or isinstance(value, _Watched) else np.asarray(value).view(_Watched)
    )


def _refuse_infinities(values: Iterable[Any]) -> None:
    """Raise `OverflowError` if a number or an array that is not watched is infinite."""
    for value in values:
        is_plain = isinstance(value, float | np.ndarray) and not isinstance(value, _Watched)
        if is_plain and np.asarray(value).dtype.kind == "f" and np.isinf(value).any():
            raise OverflowError


def _call(formula: Formula, arguments: Mapping[str, Any]) -> Floats:
    """Return a formula's values, or raise `OverflowError` if it leaves the range of floats."""
    try:
        with np.errstate(all="ignore", over="raise"):
            values = formula(**arguments)
    except FloatingPointError:
        raise OverflowError from None
    _refuse_infinities([values])
    return np.asarray(values, dtype=float)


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
