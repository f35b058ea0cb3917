"""Imports point one way, and the heavy libraries wait until they are needed."""

import ast
import inspect
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import vcfast

PACKAGE = Path(__file__).parents[1] / "vcfast"
HELP = "from vcfast.experiments import main; main(['--help'])"
#: A part may import only from those after it. A module that is named stands apart from its folder.
ORDER = (
    "blocks", "trials", "experiments", "planning", "reading", "leakage", "auditing", "capacity",
    "sweeps", "curve.comparison", "curve.curve", "curve.replay", "report",
    "extrapolation", "curve", "learners.estimator",
    "sklearn", "backend", "problems", "learners", "metrics", "quantities", "bases", "samples",
    "user_data", "contents", "mishaps", "streams", "bounds", "theory", "data", "_files", "_checks",
    "_values", "_machine", "_modules", "_kernels", "_types",
)  # fmt: skip
#: The two imports that hide those modules behind their folders.
FACES = {("curve", "curve.curve"), ("learners", "learners.estimator")}


def part_of(name):
    return max((part for part in ORDER if f"{name}.".startswith(f"{part}.")), key=len)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    upward = set()
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        part = part_of(".".join(path.relative_to(PACKAGE).with_suffix("").parts))
        # The whole package, as users import it, is for the commands alone.
        names = ("vcfast.experiments" if name == "vcfast" else name for name in imports(path))
        used = {part_of(name[7:]) for name in names if name.startswith("vcfast.")}
        upward |= {(part, other) for other in used if ORDER.index(other) < ORDER.index(part)}
    assert upward == FACES


def test_a_sweep_loads_no_heavy_library(tmp_path):
    code = (
        "import sys, vcfast; vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [9]);"
        "print(*{'pandas', 'matplotlib', 'sklearn', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b""


@pytest.mark.parametrize("code", ["import vcfast", HELP], ids=["import", "help"])
def test_starting_loads_no_numerical_library(tmp_path, code):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    output = subprocess.check_output([sys.executable, "-c", f"{report}; {code}"], cwd=tmp_path)
    loaded = set(output.decode().splitlines()[-1].split())
    assert "vcfast" in loaded and not {"numpy", "scipy", "rich"} & loaded


EACH_FIRST = """
import importlib, sys
for part in sys.argv[1:]:
    for name in [name for name in sys.modules if name.startswith("vcfast")]:
        if not name.startswith("vcfast._kernels."):  # compiled modules load only once
            del sys.modules[name]
    importlib.import_module(f"vcfast.{part}")
"""


def test_any_part_can_be_imported_first(tmp_path):
    assert subprocess.call([sys.executable, "-c", EACH_FIRST, *ORDER], cwd=tmp_path) == 0


def test_a_star_gives_the_public_names_and_no_other_module():
    exec("from vcfast import *", names := {})
    assert {name for name, thing in names.items() if inspect.ismodule(thing)} == {"bounds"}
    assert {"sweep", "SVM", "load"} <= set(names) & set(dir(vcfast))
    bounds = {thing for thing in vars(vcfast.bounds).values() if isinstance(thing, vcfast.Bound)}
    assert bounds == set(vcfast.bounds.BY_NAME.values())


def test_the_version_is_the_packages():
    assert vcfast.__version__ == metadata.version("vcfast")
