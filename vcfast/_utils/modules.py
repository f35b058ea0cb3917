"""Tell pandas and sparse objects by type, without the second that importing those takes."""

import sys


def is_sparse(thing: object) -> bool:
    """Whether this is one of SciPy's sparse matrices."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(thing))


def is_pandas(thing: object, kind: str = "DataFrame") -> bool:
    """Whether this is of one of pandas' classes."""
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))
