"""Short names for the arrays that pass between modules, and tests of a user's types.

The tests import neither pandas nor SciPy's sparse matrices, which takes a second.
"""

import sys
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
#: Class codes, from 0. They take one byte, unless there are more than 256 classes.
Labels: TypeAlias = NDArray[np.unsignedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = NDArray[np.integer[Any]]
#: Arrays of shape (trials, sizes), by name.
Columns: TypeAlias = dict[str, NDArray[Any]]
#: What identifies a run, as JSON values under flat names.
Settings: TypeAlias = dict[str, Any]


def is_array_of(thing: object, kinds: str) -> TypeGuard[NDArray[Any]]:
    """Return whether an object is a plain array, whose dtype is of one of these kinds."""
    return type(thing) is np.ndarray and thing.dtype.kind in kinds


def is_sparse(thing: object) -> bool:
    """Return whether an object is a SciPy sparse matrix or array."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(thing))


def is_pandas(thing: object, kind: str = "DataFrame") -> bool:
    """Return whether an object is an instance of the pandas class named `kind`."""
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))
