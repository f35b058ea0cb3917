"""Imports point one way, and the heavy libraries wait until they are needed."""

import ast
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import vcfast

PACKAGE = Path(__file__).parents[1] / "vcfast"
#: A part may import only from those after it.
ORDER = (
    "experiments", "reading", "capacity", "sweeps", "workers", "jobs", "checkpoints", "curve",
    "report", "extrapolation", "gaps", "summary", "storage", "trials", "problems", "learners",
    "sklearn", "bases", "backend", "blocks", "samples", "streams", "data", "_checks", "_kernels",
    "_types", "bounds",
)  # fmt: skip


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vcfast"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)
        elif isinstance(node, ast.Import):
            names = (f"{alias.name}.experiments" for alias in node.names)
            yield from (name.split(".")[1] for name in names if name.startswith("vcfast."))


@pytest.mark.parametrize("part", sorted({p.stem for p in PACKAGE.glob("[!.]*")} - {"py"}))
def test_imports_point_one_way(part):
    paths = [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(f"{part}.py")]
    allowed = ORDER if part.startswith("__") else ORDER[ORDER.index(part) :]
    assert {name for path in paths for name in imports(path)} <= set(allowed)


def test_a_sweep_loads_no_heavy_library(tmp_path):
    code = (
        "import sys, vcfast; vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [9]);"
        "print(*{'pandas', 'matplotlib', 'sklearn', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b""


def test_the_version_is_the_packages():
    assert vcfast.__version__ == metadata.version("vcfast")
