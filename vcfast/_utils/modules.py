"""Questions about the modules that are loaded. Asking them loads no other."""

import sys
import sysconfig
from importlib.machinery import ModuleSpec
from types import ModuleType

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def module_specs() -> dict[str, ModuleSpec]:
    """Say where each loaded module came from. A reload gives a module a new spec."""
    modules = [(name, m) for name, m in sys.modules.copy().items() if isinstance(m, ModuleType)]
    # Asking a lazy module for any attribute would load it.
    specs = ((name, object.__getattribute__(m, "__dict__").get("__spec__")) for name, m in modules)
    return {name: spec for name, spec in specs if spec is not None}


def is_installed(file: str) -> bool:
    """Whether a file belongs to a library, and so is not one that a user edits."""
    return file.startswith(_STANDARD_LIBRARY) or "site-packages" in file or "dist-packages" in file


def is_sparse(thing: object) -> bool:
    """Whether this is one of SciPy's sparse matrices."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(thing))


def is_pandas(thing: object, kind: str = "DataFrame") -> bool:
    """Whether this is of one of pandas' classes."""
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))
