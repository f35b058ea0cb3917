"""How public objects compare, print and pickle, although they hold arrays and users' functions."""

import pickle
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, Self

import numpy as np

from vcfast._utils.types import is_pandas, is_sparse

#: The most characters in which an array's values are printed.
_LONGEST = 60


def same(a: Any, b: Any) -> bool:
    """Return whether two objects that may hold arrays or frames are equal. NaNs in arrays match."""
    if a is b:
        return True
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        are_floats = a.dtype.kind == b.dtype.kind == "f"
        return np.array_equal(a, b, equal_nan=are_floats)
    if is_pandas(a) or is_pandas(a, "Series"):
        return bool(a.equals(b))
    if is_sparse(a) and is_sparse(b):
        return bool(a.shape == b.shape and (a != b).nnz == 0)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    equal = a == b
    return isinstance(equal, bool | np.bool_) and bool(equal)


def brief(value: Any) -> str:
    """Return a short repr: few digits, and only the shape of a long array."""
    if isinstance(value, float):
        return f"{value:.4g}"
    if not isinstance(value, np.ndarray) or value.ndim == 0:
        return repr(value)
    if value.ndim == 1 and len(value) < _LONGEST:
        text = f"[{', '.join(map(brief, value.tolist()))}]"
        if len(text) <= _LONGEST:
            return text
    return f"<{' × '.join(f'{count:,}' for count in value.shape)} values>"


class Value:
    """An object that equals another of its class with the same contents.

    A dataclass inherits this with ``eq=False, repr=False``, and its fields are then its contents.
    """

    def contents(self) -> Any:
        """Return the values by which two objects of this class are compared."""
        assert is_dataclass(self)
        return [getattr(self, field.name) for field in fields(self) if field.compare]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(other) is not type(self):
            return NotImplemented
        return same(self.contents(), other.contents())

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        assert is_dataclass(self)
        shown = (f"{f.name}={brief(getattr(self, f.name))}" for f in fields(self) if f.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


class Portable:
    """An object that pickles even if it holds a lambda or a nested function."""

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            packed = pickle.dumps(vars(self))  # by name, so that a function comes back as itself
        except (pickle.PicklingError, AttributeError, TypeError):
            import cloudpickle

            packed = cloudpickle.dumps(vars(self))
        return object.__new__, (type(self),), packed

    def __setstate__(self, packed: bytes) -> None:
        vars(self).update(pickle.loads(packed))

    def __copy__(self) -> Self:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self))
        return clone
