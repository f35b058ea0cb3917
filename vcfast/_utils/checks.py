"""Checks of users' arguments. Each returns a clean value or raises a ValueError that names it."""

import inspect
import math
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels.features import magnitude
from vcfast._utils import machine
from vcfast._utils.types import Floats, Indices, Labels, is_array_of

#: Trainers sum products of features, and of weights that grow with them.
LARGEST_FEATURE = 1e140
MOST_SIZES = 100_000
LARGEST_SIZE = 10**9


def whole(name: str, value: Any, least: int = 1, most: int = 2**62) -> int:
    """Return a whole number within its limits."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number = int(cast(float, value))
    if not least <= number <= most:
        limit = f"at least {least:,}" if number < least else f"at most {most:,}"
        raise ValueError(f"{name} must be {limit}, not {number:,}")
    return number


def real(name: str, value: Any, low: float, high: float, *, closed: bool = True) -> float:
    """Return a finite number between two limits, which it may equal if `closed`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and (low <= number <= high if closed else low < number < high):
            return number
    span = f"from {low:g} to {high:g}" if closed else f"above {low:g} and below {high:g}"
    raise ValueError(f"{name} must be a number {span}, not {value!r}")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return one of the named options."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def quoted(names: Sequence[object], most: int = 20) -> str:
    """Return the first `most` names, quoted and joined, with a count of the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"{name!r:.60}" for name in names[:most]) + more


def one_or_many(given: Any) -> list[Any]:
    """Return an iterable as a list, and wrap a single item in one. A string is a single item."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def is_builtin(thing: object) -> bool:
    """Return whether a function or class is defined in vcfast, and so needs no checking."""
    return str(getattr(thing, "__module__", "")).startswith("vcfast.")


def function(name: str, value: Any, *arguments: str) -> Callable[..., Any]:
    """Return a function that can be called with these arguments."""
    call = f"{name}({', '.join(arguments)})"
    if not callable(value):
        raise ValueError(f"{name} must be a function, {call}, not {value!r:.80}")
    try:
        inspect.signature(value).bind(*arguments)
    except TypeError as error:
        raise ValueError(f"{name} must take the call {call}: {error}") from None
    except ValueError:
        pass  # a compiled function may show no signature
    return cast(Callable[..., Any], value)


def require_memory(what: str, size: int) -> None:
    """Raise a ValueError if the machine does not have `size` bytes free. Nothing is allocated."""
    if size > 2**26:
        free = machine.free_memory()
        if size > free:
            needed = f"{size / 2**30:,.1f}" if size < 2**80 else "more than 10^15"
            raise ValueError(
                f"{what} would need {needed} GiB of memory, and {free / 2**30:,.1f} GiB is free"
            )


def floats(name: str, values: ArrayLike, trainable: bool = False) -> Floats:
    """Return a non-empty, finite, contiguous array, which may have to be `trainable` too."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is sparse: pass {name}.toarray()")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values: fill or drop them")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype}")
        if array.dtype != np.float64 or not array.flags.c_contiguous:
            require_memory(f"a copy of {name}", 8 * array.size)
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if not array.flags.aligned:
        array = array.copy()
    if math.isnan(largest := magnitude(array.reshape(-1))):
        place = tuple(np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist())
        forms = {2: "row {}, column {}", 3: "sample {}, row {}, column {}"}
        where = forms.get(len(place), "index {}").format(*place)
        value = "NaN" if np.isnan(np.atleast_1d(array)[place]) else "infinity"
        raise ValueError(f"{name} must be finite, but has {value} at {where}")
    if trainable:
        _require_small(name, largest)
    return array


def matrix(name: str, values: ArrayLike, columns: int | None = None) -> Floats:
    """Return a finite matrix with a row for each example."""
    array = floats(name, values)
    if array.ndim != 2 or columns not in (None, array.shape[1]):
        raise ValueError(
            f"{name} must be 2-D, of shape (rows, {columns or 'columns'}), not {array.shape}"
        )
    return array


def trainable(name: str, array: Floats) -> Floats:
    """Return features that are small enough to train on."""
    _require_small(name, magnitude(array.reshape(-1)))
    return array


def _require_small(name: str, largest: float) -> None:
    if not largest <= LARGEST_FEATURE:
        raise ValueError(
            f"{name} would overflow in training: {largest:.3g} is beyond "
            f"{LARGEST_FEATURE:g}, so scale the inputs"
        )


def weights(name: str, values: ArrayLike, inputs: int) -> Floats:
    """Return one vector of weights, bias first."""
    array = floats(name, values)
    if array.shape != (inputs + 1,):
        raise ValueError(
            f"{name} must have shape ({inputs + 1},), a bias and then a weight for each input, "
            f"not {array.shape}"
        )
    return array


def label_shape(found: tuple[int, ...], rows: tuple[int, ...], name: str = "y") -> None:
    """Raise a ValueError unless there is a label for each row."""
    if found != rows:
        raise ValueError(f"{name} must have shape {rows}, a label for each row of X, not {found}")


def binary_labels(values: ArrayLike, *rows: int, name: str = "y") -> Labels:
    """Return 0/1 labels of the shape `rows`, from 0/1, booleans or -1/+1."""
    expected = f"{name} must hold two labels, as 0/1, booleans or -1/+1"
    try:
        y = values if is_array_of(values, "biu") else floats(name, values)
    except ValueError:
        if words := {
            str(cell) for cell in np.asarray(values, object).flat if isinstance(cell, str)
        }:
            raise ValueError(f"{expected}, but has {quoted(sorted(words), 6)}") from None
        raise
    label_shape(y.shape, rows, name)
    positive = y.view(np.uint8) != 0 if y.dtype == bool else y == 1
    count = y.size - np.count_nonzero(positive)
    if y.dtype != bool and count not in (np.count_nonzero(y == other) for other in (0, -1)):
        found = ", ".join(f"{label:g}" for label in np.unique(y)[:6])
        raise ValueError(f"{expected}, but has {found}")
    return np.ascontiguousarray(positive).view(np.uint8)


def sizes(values: ArrayLike) -> Indices:
    """Return strictly increasing sample sizes."""
    if (count := operator.length_hint(values)) > MOST_SIZES:
        raise ValueError(f"sizes may have at most {MOST_SIZES:,} entries, not {count:,}")
    array = np.atleast_1d(floats("sizes", values))
    if array.ndim != 1:
        raise ValueError(f"sizes must be a flat list, not of shape {array.shape}")
    for wrong in array[array != np.clip(np.rint(array), 1, LARGEST_SIZE)].tolist():
        whole("sizes", wrong, 1, LARGEST_SIZE)
    result = array.astype(np.intp)
    if (falls := np.diff(result) <= 0).any():
        i = falls.argmax()
        raise ValueError(f"sizes must increase, but {result[i + 1]} follows {result[i]}")
    return result
