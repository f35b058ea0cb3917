"""Evaluate a user's formula on arrays, so that a mistake in it cannot pass for a value.

Two mistakes are common. A formula may be written for one number at a time, or mix its entries as
``np.max([a, b])`` does: it is then applied entry by entry. Or it may overflow, as the textbooks'
``log((n**2)**h)`` does, which a cap would turn into a bound of 1: that is an error.

SciPy's `gamma` and `factorial` overflow without a signal, so the arguments themselves watch for
infinities, and pass the watch on to all that is computed from them. A watched array is infinite
only at a pole, such as ``1 / 0``. Any other infinity that it meets is an overflow, and so is a
number that underflowed to 0 where that matters. Such an entry is *lost*. It travels on as NaN, and
only `numpy.where` may drop it, which computes both branches: any other use of it is an error.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from vcfast._utils.types import Floats

Formula: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = Mapping[str, Floats]
#: These take a constant infinity to mean "no limit".
_CAPS = ("minimum", "maximum", "clip")


class _Watched(np.ndarray[Any, Any]):
    """An array that raises `OverflowError` if an entry that left the floats' range is used."""

    #: Whether its NaNs are lost entries, and whether its zeros may stand for tiny numbers.
    has_overflowed = has_underflowed = False

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        compute, out = getattr(ufunc, method), options.pop("out", None)
        inputs = tuple(
            x if type(x) is float and ufunc.__name__ in _CAPS else _met(x) for x in inputs
        )
        events = set[str]()
        with np.errstate(all="call", call=lambda event, _: events.add(event)):
            values = np.asarray(compute(*map(_plain, inputs), **options))
        was_lost = reduce(np.logical_or, map(_lost, inputs))
        if np.any(was_lost & (values == values)):  # a comparison or a cap has swallowed it
            raise OverflowError
        if values.dtype.kind != "f":
            return values[()]
        # NumPy signals a pole. SciPy does not, but its poles lie at 1, and at 0 or below.
        operands = map(np.asarray, inputs)
        is_regular = reduce(np.logical_and, ((x > 0) & (x != 1) & (x < np.inf) for x in operands))
        is_regular = is_regular if method == "__call__" else is_regular.any()
        is_lost = np.isinf(values) & ("overflow" in events or is_regular)
        if is_tiny := any(getattr(x, "has_underflowed", False) for x in inputs):
            with np.errstate(all="ignore"):
                other = compute(*map(_without_zeros, inputs), **options)
                is_lost |= ~np.isclose(values, other, rtol=1e-12, atol=1e-100, equal_nan=True)
        result = _watched(np.where(is_lost, np.nan, values))
        if out is not None:
            np.copyto(_plain(out[0]), _plain(result))
            result = _watched(out[0])
        result.has_overflowed = bool(is_lost.any() or np.any(was_lost))
        result.has_underflowed = (is_tiny or "underflow" in events) and not values.all()
        return result

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        inputs = tuple(x if type(x) is float else _met(x) for x in inputs)
        has_overflowed = any(np.any(_lost(x)) for x in inputs)
        if has_overflowed and function is not np.where:
            raise OverflowError
        result = _watched(super().__array_function__(function, types, inputs, options))
        if isinstance(result, _Watched):
            result.has_overflowed |= has_overflowed
            result.has_underflowed |= any(getattr(x, "has_underflowed", False) for x in inputs)
        return result

    def __float__(self) -> float:
        if np.any(_lost(self)):
            raise OverflowError
        return super().__float__()

    def __index__(self) -> int:
        float(self)  # from Python 3.15 on, `math.log` asks this of a number that overflows
        return super().__index__()


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Watched) else value


def _watched(value: Any) -> Any:
    is_float = isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"
    return (
        value if not is_float or isinstance(value, _Watched) else np.asarray(value).view(_Watched)
    )


def _met(value: Any) -> Any:
    """Return an operand. If it was computed unwatched, its entries that are not finite are lost."""
    is_plain = isinstance(value, float | np.ndarray) and not isinstance(value, _Watched)
    if not is_plain or np.asarray(value).dtype.kind != "f" or np.isfinite(value).all():
        return value
    watched = _watched(np.where(np.isfinite(value), value, np.nan))
    watched.has_overflowed = True
    return watched


def _lost(value: Any) -> Any:
    return getattr(value, "has_overflowed", False) and np.isnan(_plain(value))


def _without_zeros(value: Any) -> Any:
    is_tiny, plain = getattr(value, "has_underflowed", False), _plain(value)
    return np.where(plain == 0, np.finfo(float).smallest_subnormal, plain) if is_tiny else plain


def _call(formula: Formula, arguments: Mapping[str, Any]) -> Floats:
    """Return a formula's values, or raise `OverflowError` if it leaves the range of floats."""
    try:
        with np.errstate(all="ignore", over="raise"):
            values = formula(**arguments)
    except FloatingPointError:
        raise OverflowError from None
    plain = np.asarray(values, dtype=float)
    if np.any(_lost(values) if isinstance(values, _Watched) else np.isinf(plain)):
        raise OverflowError
    return plain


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
            error.add_note(
                f"This is in the formula of {name}, whose arguments are floats. Write int(n) where "
                "an integer is needed."
            )
            raise
    return values


def place(arguments: Arguments, i: int | np.integer[Any]) -> str:
    """Return entry `i` of the arguments as text, such as "n = 10, vc_dim = 3"."""
    return ", ".join(f"{name} = {array[i]:g}" for name, array in arguments.items())
