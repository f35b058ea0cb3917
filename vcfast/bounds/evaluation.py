"""Apply a bound's formula to arguments that are found by their names."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast.bounds import overflow

if TYPE_CHECKING:
    from vcfast.bounds.bound import Bound


class OutsideDomain(ValueError):
    """The formula does not hold for these arguments."""


def broadcast(arrays: Mapping[str, Any]) -> dict[str, Floats]:
    """Give all the arguments one shape, as floats."""
    try:
        together = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {np.shape(a)}" for name, a in arrays.items() if np.ndim(a))
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
    return dict(zip(arrays, together, strict=True))


def lacking(bound: Bound, given: Mapping[str, Any]) -> list[str]:
    """List the bound's arguments that are absent or None."""
    return [name for name in bound.arguments if given.get(name) is None]


def select(bound: Bound, given: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the bound's arguments."""
    if names := lacking(bound, given):
        raise ValueError(f"{bound.name} needs {' and '.join(names)}")
    return {name: given[name] for name in bound.arguments}


def outside(bound: Bound) -> OutsideDomain:
    """Make the error that states a bound's domain."""
    assert bound.domain is not None
    return OutsideDomain(f"{bound.name} holds only for {bound.domain[0]}")


def _for_arrays(formula: Callable[..., Any], arguments: Mapping[str, Floats]) -> Callable[..., Any]:
    """Apply a formula entry by entry if it mixes its entries up, as ``np.max([a, b])`` does."""
    count = max(map(len, arguments.values()), default=0)
    if count < 2 or checks.is_ours(formula):
        return formula
    # It is tried where each argument is least and greatest, beside the rest and then alone.
    probes = {int(i) for array in arguments.values() for i in (array.argmin(), array.argmax())}
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            together = np.broadcast_to(formula(**arguments), count)
            for i in probes:
                alone = formula(**{name: array[i : i + 1] for name, array in arguments.items()})
                if not np.allclose(alone, together[i], rtol=1e-9, atol=0, equal_nan=True):
                    return np.vectorize(formula, otypes=[float])
    except (TypeError, ValueError, ArithmeticError):
        pass  # `overflow.apply` meets the same failure, and deals with it
    return formula


def where_defined(bound: Bound, given: Mapping[str, Any], cap: float = 1.0) -> Floats:
    """Give the formula, at most `cap`, or NaN outside its domain. Nothing is checked."""
    arrays = broadcast({"n": np.ones(1), **given})
    arguments = select(bound, arrays)
    defined = True if bound.domain is None else bound.domain[1](**arguments)
    inside = np.broadcast_to(np.asarray(defined, dtype=bool), arrays["n"].shape)
    values = np.full(inside.shape, np.nan)
    if not inside.any():
        return values
    arguments = {name: array[inside] for name, array in arguments.items()}
    try:
        formula = _for_arrays(bound.formula, arguments)
        found = overflow.apply(bound.name, formula, arguments, int(inside.sum()))
    except TypeError as error:
        error.add_note(f"This is in the formula of {bound.name}, whose arguments are floats.")
        raise
    if not (found >= 0).all():
        i = np.argmin(found >= 0)
        raise ValueError(
            f"{bound.name} gives {found[i]:g}, which is no error rate, at "
            f"{overflow.place(arguments, i)}. Where it says nothing, have it give 1"
        )
    values[inside] = np.minimum(found, cap)
    return values
