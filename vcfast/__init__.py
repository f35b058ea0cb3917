"""Exact, fast learning curves, set beside the bounds of learning theory.

`__init__.pyi` lists the public names. Each is imported when it is first used.
"""

import importlib.util
import pkgutil

import lazy_loader

if importlib.util.find_spec("vcfast._kernels.features") is None:
    raise ImportError(
        "this is vcfast's source folder, which has no compiled kernels. Start the command with "
        "`uv run`; or, after `pip install .`, use `python -P` or another folder."
    )

__version__ = "0.2.0"

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# Of the modules, `import *` gives only the catalogue of bounds.
_modules = {module.name for module in pkgutil.iter_modules(__path__)} - {"bounds"}
__all__ = [name for name in _names if name not in _modules]
