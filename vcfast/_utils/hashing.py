"""Tell things apart by what they hold, in a way that lasts from one process to the next.

A `repr` hides the middle of a long array and all of a lambda. A pickle holds accidents, such as the
order of a set, and only names a function.
"""

import copyreg
import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from vcfast._utils.modules import is_installed, is_pandas, is_sparse
from vcfast._utils.values import Portable

UNKNOWN = "unknown"
#: State that differs between equal objects: a SciPy distribution copies NumPy's global generator.
_ACCIDENTS = ("_random_state", "_sklearn_version", "__slotnames__", "__firstlineno__", "_abc_impl")


def digest(thing: object, *, with_code: bool = False) -> str:
    """Hash a thing's contents. A function counts by its own code, and a class by its name.

    `with_code` adds the rest of what would run: the members of a user's classes, the globals that
    a user's functions name, and the versions of libraries. If any of that cannot be read, the
    result is `UNKNOWN`.
    """
    walk = _Walk(with_code)
    text = walk.text([thing])
    return UNKNOWN if with_code and walk.met_opaque else text


def imported_code(thing: object) -> str | None:
    """Hash the user's code in a thing that another process would import; None if it has none."""
    walk = _Walk(with_code=True)
    walk.text([thing])
    imported = {name: part for part, _ in walk.seen.values() if (name := _import_name(part))}
    return digest(sorted(imported.items()), with_code=True) if imported else None


def _import_name(part: object) -> str | None:
    """Name a user's module, or a member of one. What a script or a function defines has no name."""
    if not (isinstance(part, type | FunctionType | ModuleType) and _is_users(part)):
        return None
    module = inspect.getmodule(part)
    if module is None or module.__name__.startswith("__"):
        return None
    if part is module:
        return module.__name__
    is_member = vars(module).get(part.__name__) is part
    return f"{module.__name__}:{part.__name__}" if is_member else None


class _Walk:
    def __init__(self, with_code: bool) -> None:
        self.with_code, self.met_opaque = with_code, False
        self.seen: dict[int, tuple[object, str]] = {}  # it holds each thing, to keep its id taken

    def text(self, thing: Any) -> str:
        if thing is None or isinstance(thing, int | float | complex | str | bytes | np.generic):
            return repr(thing)
        if id(thing) not in self.seen:
            self.seen[id(thing)] = thing, "a cycle"
            parts = "\0".join(self._parts(thing)).encode(errors="backslashreplace")
            self.seen[id(thing)] = thing, hashlib.sha256(parts).hexdigest()
        return self.seen[id(thing)][1]

    def _parts(self, thing: Any) -> list[str]:
        if type(thing) in (set, frozenset):
            return ["set", *sorted(map(self.text, thing))]
        if type(thing) is dict:
            kept = (item for item in thing.items() if not _is_accident(item[0]))
            return ["dict", *sorted(f"{self.text(key)}:{self.text(value)}" for key, value in kept)]
        if type(thing) in (list, tuple):
            return [type(thing).__name__, *map(self.text, thing)]
        try:
            return [self.text(part) for part in self._members(thing)]
        except Exception:  # it holds a lock or a connection, or is too deep: nothing to compare
            self.met_opaque = True
            return [type(thing).__qualname__]

    def _members(self, thing: Any) -> list[Any]:
        if isinstance(thing, np.ndarray):
            if thing.dtype.hasobject:
                return [thing.tolist()]
            cells = np.ascontiguousarray(thing).reshape(-1).view(np.uint8)
            return [str(thing.dtype), thing.shape, hashlib.sha256(cells.data).hexdigest()]
        if is_sparse(thing):
            rows = thing.tocsr()
            return [rows.shape, rows.data, rows.indices, rows.indptr]
        if is_pandas(thing):
            return [thing.index, *thing.items()]
        if is_pandas(thing, "Series") or is_pandas(thing, "Index"):
            return _column(thing)
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names]
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, type):
            return self._class(thing)
        if isinstance(thing, ModuleType):
            return [thing.__name__, self._module(thing)]
        if isinstance(thing, property):
            return [thing.fget]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        if "__wrapped__" in getattr(thing, "__dict__", ()):  # a cache, or another decorator
            return [dict(vars(thing))]
        if isinstance(thing, Portable):  # whose pickle is one string of bytes
            return [type(thing), dict(vars(thing))]
        reduce = copyreg.dispatch_table.get(type(thing))
        recipe = thing.__reduce_ex__(4) if reduce is None else reduce(thing)
        if isinstance(recipe, str):
            return [recipe]
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _function(self, function: FunctionType) -> list[Any]:
        name, code = function.__qualname__, function.__code__
        if not _is_users(function):
            if "<" not in name:  # neither a lambda nor a closure
                return self._library_name(function)
        elif self.with_code:
            scope = function.__globals__
            named = {word: scope[word] for word in _names(code) if word in scope}
            return [*_own_parts(function), named]
        return _own_parts(function)

    def _class(self, cls: type) -> list[Any]:
        if not _is_users(cls):
            return self._library_name(cls)
        return [cls.__qualname__, *([cls.__bases__, dict(vars(cls))] if self.with_code else [])]

    def _module(self, module: ModuleType) -> Any:
        if not (self.with_code and _is_users(module)):
            return None
        return {name: value for name, value in vars(module).items() if not name.startswith("__")}

    def _library_name(self, thing: Any) -> list[Any]:
        package = str(thing.__module__).partition(".")[0]  # the modules within it come and go
        version = getattr(sys.modules.get(package), "__version__", None) if self.with_code else None
        return [package, thing.__qualname__, str(version)]


def _is_accident(key: object) -> bool:
    return isinstance(key, str) and key in _ACCIDENTS


def _is_users(thing: Any) -> bool:
    """Whether a module, class or function is a user's: in a script, a notebook or a project."""
    module = inspect.getmodule(thing)
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return not (file is None or is_installed(file) or module.__name__.partition(".")[0] == "vcfast")


def _own_parts(function: FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, closure]


def _names(code: CodeType) -> Iterator[str]:
    """List the names that code looks up, also in its lambdas and comprehensions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _column(column: Any) -> list[Any]:
    import pandas as pd

    index = column.index if isinstance(column, pd.Series) else None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [index, column.array.codes, column.dtype.categories, column.dtype.ordered]
    if column.dtype.kind == "O":  # text, whose dtype depends on the version of pandas
        return [index, column.to_numpy(object, na_value=None)]
    cells = pd.util.hash_pandas_object(column, index=False)
    return [index, str(column.dtype), cells.to_numpy()]
