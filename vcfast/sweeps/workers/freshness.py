"""Notice that a worker, which outlives its sweep, holds a module that has been edited since."""

import os
import sys
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from importlib.machinery import ModuleSpec

from vcfast._utils.modules import is_installed, module_specs

#: For each of the user's modules, its spec, and its file's time and size when we first saw it.
_loaded: dict[str, tuple[ModuleSpec, tuple[int, int] | None]] = {}
_modules_seen = 0


class StaleWorker(BrokenExecutor):
    """A worker would run old code."""


def note_new_modules() -> None:
    """Remember the state of any module's file that was loaded since the last call."""
    if len(sys.modules) != _modules_seen:
        _note_modules()


def require_fresh_modules() -> None:
    """Refuse to go on with a module whose file has changed."""
    _note_modules()
    for spec, stamp in list(_loaded.values()):
        if _stamp(spec) not in (stamp, None):
            raise StaleWorker(
                f"a worker loaded {spec.origin} before its last edit: restart the workers"
            )


def _note_modules() -> None:
    global _modules_seen
    _modules_seen = len(sys.modules)
    for name, spec in module_specs().items():
        # A script's own classes travel whole, and so are never old.
        is_users = spec.has_location and not is_installed(str(spec.origin)) and name[:2] != "__"
        if is_users and (name not in _loaded or _loaded[name][0] is not spec):
            _loaded[name] = spec, _stamp(spec)


def _stamp(spec: ModuleSpec) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(str(spec.origin))
        return status.st_mtime_ns, status.st_size
    return None
