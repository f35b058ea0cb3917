"""Hash objects by their contents, in a way that is the same in every process.

A `repr` hides the middle of a long array and all of a lambda. A pickle holds incidental state, such
as the order of a set, and only names a function. So does `joblib.hash`, which is why this module
walks objects itself. Checkpoints store these hashes, and cannot be resumed if the walk changes.
"""

import copyreg
import dis
import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast._utils.types import is_pandas, is_sparse
from vcfast._utils.values import Portable, Value

#: State that differs between equal objects: a SciPy distribution copies NumPy's global generator.
_INCIDENTAL = ("_random_state", "_sklearn_version", "__slotnames__", "__firstlineno__", "_abc_impl")
#: Members of a class that do not change what it does.
_INERT = ("__module__", "__doc__", "__annotations__", "__dataclass_fields__", "_value2member_map_")
#: Functions that look up globals by a text, as ``frame.query("age > @LIMIT")`` does.
_EVALUATORS = {"eval", "exec", "globals", "query"}
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def digest(thing: object) -> str:
    """Return a hash of data, such as an array or a frame. A class counts by its name alone."""
    return _Walk(with_code=False).text([thing])


def code_digest(thing: object) -> str:
    """Return a hash of an object and all the code that it would run.

    That is its attributes; the bytecode, defaults and closures of the user's functions and classes;
    the globals and modules that those use; and the names and versions of libraries' classes.
    Something that cannot be read, such as an open connection, counts by its type.
    """
    return _Walk(with_code=True).text([thing])


def imported_code_digests(thing: object) -> dict[str, str]:
    """Return a hash of each part of an object that another process imports from the user's files.

    The rest, which a script or a notebook defines, is pickled whole and cannot differ there.
    """
    walk = _Walk(with_code=True)
    walk.text([thing])
    parts = {name: part for part, _ in walk.seen.values() if (name := _import_name(part))}
    imported = {name: part for name, part in walk.globals.items() if not name.startswith("__")}
    walk = _Walk(with_code=True)  # in the order of the names, which every process shares
    return {name: walk.text([part]) for name, part in _by_name(parts | imported).items()}


def subclass_parts(instance: object) -> list[Any]:
    """Return what a user's subclass adds to vcfast's classes; nothing for one of those.

    That is the subclass, and the attributes that its code names. Other attributes belong to
    vcfast, and change from one release to the next.
    """
    kind = type(instance)
    if checks.is_builtin(kind):
        return []
    members = [m for cls in kind.__mro__ if not checks.is_builtin(cls) for m in vars(cls).values()]
    functions = (getattr(m, "fget", None) or getattr(m, "func", m) for m in members)
    codes = [inspect.unwrap(f).__code__ for f in functions if isinstance(f, FunctionType)]
    words = (word for code in codes for part in _nested(code) for word in _words(part))
    names = {name for name in words if not isinstance(getattr(kind, name, None), cached_property)}
    return [kind, {name: value for name, value in vars(instance).items() if name in names}]


def _import_name(part: object) -> str | None:
    """Return the import name of a user's module or its member; None if it cannot be imported."""
    if not (isinstance(part, type | FunctionType | ModuleType) and _is_users(part)):
        return None
    module = inspect.getmodule(part)
    if module is None or module.__name__.startswith("__"):
        return None
    if part is module:
        return module.__name__
    is_member = vars(module).get(part.__name__) is part
    return f"{module.__name__}.{part.__name__}" if is_member else None


class _Walk:
    """One pass over an object and all that it holds."""

    def __init__(self, with_code: bool) -> None:
        self.with_code = with_code
        self.seen: dict[int, tuple[object, str]] = {}  # it holds each thing, to keep its id taken
        self.modules: dict[str, ModuleType | None] = {}
        self.globals: dict[str, object] = {}  # those that the user's functions read, by full name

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
            kept = (item for item in thing.items() if not _is_incidental(item[0]))
            items = [f"{self.text(key)}:{self.text(value)}" for key, value in kept]
            return ["dict", *(items if self.with_code else sorted(items))]  # code may loop over it
        if type(thing) in (list, tuple):
            return [type(thing).__name__, *map(self.text, thing)]
        try:
            return [self.text(part) for part in self._members(thing)]
        except Exception:  # it holds a lock or a connection, or is too deep: nothing to compare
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
            whole = [thing.co_code, thing.co_consts, thing.co_names]
            return _instructions(thing) if self.with_code else whole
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
            return [_without_inert(vars(thing)) if self.with_code else dict(vars(thing))]
        if self.with_code and isinstance(thing, Value):
            return [type(thing), thing.contents()]
        if self.with_code and isinstance(thing, np.random.Generator):  # each draw changes it
            return [type(thing)]
        if isinstance(thing, cached_property):
            return [thing.func]
        if isinstance(thing, Portable):  # whose pickle is one string of bytes
            return [type(thing), _by_name(vars(thing))]
        reduce = copyreg.dispatch_table.get(type(thing))
        recipe = thing.__reduce_ex__(4) if reduce is None else reduce(thing)
        if isinstance(recipe, str):
            return [recipe]
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
        return [_by_name(part) if type(part) is dict else part for part in parts]

    def _function(self, function: FunctionType) -> list[Any]:
        name, code = function.__qualname__, function.__code__
        if not _is_users(function):
            if "<" not in name:  # neither a lambda nor a closure
                return self._library_name(function)
        elif self.with_code:
            scope, (loaded, imported) = function.__globals__, _globals_and_imports(code)
            named = dict(self._global(scope, path) for path in loaded if path[0] in scope)
            modules = {name: self._imported(name, scope.get("__package__")) for name in imported}
            return [*_function_parts(function), _by_name(vars(function)), named, modules]
        return _function_parts(function)

    def _global(self, scope: dict[str, Any], path: tuple[str, ...]) -> tuple[str, Any]:
        """Return the name and value of a global. Of ``settings.K`` only `K` counts."""
        name, *attributes = path
        found = [name]
        while attributes and isinstance(module := scope[name], ModuleType) and _is_users(module):
            if attributes[0] not in vars(module):
                break
            scope, name = vars(module), attributes.pop(0)
            found.append(name)
        self.globals[f"{scope.get('__name__', '__main__')}.{name}"] = scope[name]
        return ".".join(found), scope[name]

    def _class(self, cls: type) -> list[Any]:
        if not _is_users(cls):
            return self._library_name(cls)
        members = _without_inert(vars(cls))
        return [cls.__qualname__, *([cls.__bases__, members] if self.with_code else [])]

    def _module(self, module: ModuleType) -> Any:
        if not (self.with_code and _is_users(module)):
            return None
        return {name: one for name, one in _by_name(vars(module)).items() if name[:2] != "__"}

    def _imported(self, name: str, package: str | None) -> ModuleType | None:
        """Return a user's module that a function imports, as a call of it would find it now."""
        with suppress(Exception):  # the function may allow for a module that is missing
            name = importlib.util.resolve_name(name, package)
            if name not in self.modules:
                self.modules[name] = _users_module(name)
            return self.modules[name]
        return None

    def _library_name(self, thing: Any) -> list[Any]:
        package = str(thing.__module__).partition(".")[0]  # the modules within it come and go
        # An upgrade of vcfast refuses only the trials that it corrects, and does so by name.
        is_versioned = self.with_code and package != "vcfast"
        version = getattr(sys.modules.get(package), "__version__", None) if is_versioned else None
        return [package, thing.__qualname__, str(version)]


def _by_name(members: Mapping[Any, Any]) -> dict[Any, Any]:
    return {name: members[name] for name in sorted(members, key=str)}


def _without_inert(members: Mapping[str, Any]) -> dict[str, Any]:
    return {name: member for name, member in _by_name(members).items() if name not in _INERT}


def _is_incidental(key: object) -> bool:
    return isinstance(key, str) and key in _INCIDENTAL


def _is_users(thing: Any) -> bool:
    """Return whether a module, class or function is from a script, a notebook or a project."""
    module = inspect.getmodule(thing)
    if module is None or module.__name__ == "__main__":
        return True
    folders = vars(module).get("__path__", ())  # a package without __init__.py has no file
    return _is_users_file(
        module.__name__, vars(module).get("__file__") or next(iter(folders), None)
    )


def _is_users_file(module: str, file: str | None) -> bool:
    if file is None or module.partition(".")[0] == "vcfast" or file.startswith(_STANDARD_LIBRARY):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def _users_module(name: str) -> ModuleType | None:
    """Load a user's module, but do not keep it: a later edit of its file must still count."""
    package = name.partition(".")[0]
    spec = importlib.util.find_spec(package)
    file = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    if not (file and file not in ("built-in", "frozen") and _is_users_file(package, file)):
        return None
    was_loaded = package in sys.modules
    try:
        return importlib.import_module(name)
    finally:
        for loaded in () if was_loaded else list(sys.modules):
            if loaded.partition(".")[0] == package:
                del sys.modules[loaded]


def _function_parts(function: FunctionType) -> list[Any]:
    closure = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            closure.append(cell.cell_contents)
    return [function.__code__, function.__defaults__, function.__kwdefaults__, closure]


def _nested(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of the lambdas and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _words(code: CodeType) -> list[str]:
    return [word for word in (*code.co_names, *code.co_consts) if isinstance(word, str)]


@lru_cache(maxsize=1024)
def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def _instructions(code: CodeType) -> list[Any]:
    """Return what some code does, which leaves out its docstring and its line numbers."""
    steps = [(step.opcode, step.arg or 0, step.opcode in dis.hasconst) for step in _steps(code)]
    operations = [(opcode, 0 if is_constant else arg) for opcode, arg, is_constant in steps]
    constants = [code.co_consts[arg] for _, arg, is_constant in steps if is_constant]
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [str(operations), constants, code.co_names, parameters]


@lru_cache(maxsize=1024)
def _globals_and_imports(code: CodeType) -> tuple[list[tuple[str, ...]], list[str]]:
    """Return the globals that some code loads, with their attributes, and what it may import."""
    loaded: set[tuple[str, ...]] = set()
    imported, module = set(), ""
    for part in _nested(code):
        if _EVALUATORS.intersection(part.co_names):
            texts = " ".join(text for text in part.co_consts if isinstance(text, str))
            loaded.update((word,) for word in re.findall(r"\w+", texts))
        steps = _steps(part)
        for i, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                dots = takewhile(lambda s: s.opname in ("LOAD_ATTR", "LOAD_METHOD"), steps[i + 1 :])
                loaded.add((step.argval, *(dot.argval for dot in dots)))
            elif step.opname == "IMPORT_NAME":  # two steps before, its level is loaded
                imported.add(module := "." * steps[i - 2].argval + step.argval)
            elif step.opname == "IMPORT_FROM":
                imported.add(f"{module}{'' if module.endswith('.') else '.'}{step.argval}")
            elif step.argval == "import_module":  # its argument is loaded within two steps
                constants = (s.argval for s in steps[i + 1 : i + 3] if s.opname == "LOAD_CONST")
                imported.update(name for name in constants if isinstance(name, str))
    return sorted(loaded), sorted(imported)


def _column(column: Any) -> list[Any]:
    import pandas as pd

    index = column.index if isinstance(column, pd.Series) else None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [index, column.array.codes, column.dtype.categories, column.dtype.ordered]
    if column.dtype.kind == "O":  # text, whose dtype depends on the version of pandas
        return [index, column.to_numpy(object, na_value=None)]
    cells = pd.util.hash_pandas_object(column, index=False)
    return [index, str(column.dtype), cells.to_numpy()]
