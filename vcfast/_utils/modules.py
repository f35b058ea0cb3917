"""Recognize pandas and sparse objects without importing their libraries, which is slow."""

import sys


def is_sparse(thing: object) -> bool:
    """Return whether an object is a SciPy sparse matrix or array."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(thing))


def is_pandas(thing: object, kind: str = "DataFrame") -> bool:
    """Return whether an object is an instance of the pandas class named `kind`."""
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))
