"""The layers of the package, and the heavy libraries that wait until they are needed."""

import ast
import graphlib
import inspect
import subprocess
import sys
from importlib import metadata

import pytest
from oracles import ROOT

import vcfast

#: A part imports only from its own layer, or from those before it.
LAYERS = [
    {"_kernels", "_utils"},
    {"exceptions", "theory", "streams", "user_data", "samples", "bases", "data"},
    {"bounds", "metrics", "learners", "problems", "backend", "stacks", "sklearn"},
    {"curve", "extrapolation", "plotting", "report"},
    {"sweeps"},
    {"analysis", "leakage", "reading"},
    {"planning"},
    {"experiments"},
    {"cli"},
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("vcfast/**/*.py")
    if path.stem != "__main__"
}


def imports(nodes):
    """Name the modules of vcfast that some statements import."""
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vcfast"):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def layer(module):
    part = module.split(".")[1]
    return next(i for i, parts in enumerate(LAYERS) if part in parts)


def test_no_part_imports_from_a_later_layer():
    for module, path in MODULES.items():
        used = imports(ast.walk(ast.parse(path.read_bytes())))
        assert [name for name in used if "." in name and layer(name) > layer(module)] == [], module


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        name: set(imports(ast.parse(path.read_bytes()).body)) for name, path in MODULES.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= MODULES.keys()


def test_only_the_command_line_parses_arguments():
    parsing = [name for name, path in MODULES.items() if b"argparse" in path.read_bytes()]
    assert parsing and all(name.startswith("vcfast.cli") for name in parsing)


@pytest.mark.slow
def test_a_sweep_loads_no_heavy_library(tmp_path):
    code = (
        "import sys, vcfast; vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [9]);"
        "print(*{'pandas', 'matplotlib', 'sklearn', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b""


@pytest.mark.parametrize(
    "code",
    ["import vcfast", "from vcfast.cli import main; main(['--help'])"],
    ids=["import", "help"],
)
def test_starting_loads_no_numerical_library(tmp_path, code):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    output = subprocess.check_output([sys.executable, "-c", f"{report}; {code}"], cwd=tmp_path)
    loaded = set(output.decode(errors="replace").splitlines()[-1].split())
    assert "vcfast" in loaded and not {"numpy", "scipy", "rich"} & loaded


EACH_FIRST = """
import importlib, sys
for part in sys.argv[1:]:
    for name in [name for name in sys.modules if name.startswith("vcfast")]:
        if not name.startswith("vcfast._kernels."):  # compiled modules load only once
            del sys.modules[name]
    importlib.import_module(f"vcfast.{part}")
"""


@pytest.mark.slow
def test_any_part_can_be_imported_first(tmp_path):
    assert (
        subprocess.call(
            [
                sys.executable,
                "-c",
                EACH_FIRST,
                *(m[7:] for m in MODULES if m.count(".") == 1 or "plotting" in m),
            ],
            cwd=tmp_path,
        )
        == 0
    )


def test_a_star_gives_the_public_names_and_no_other_module():
    exec("from vcfast import *", names := {})
    assert {name for name, thing in names.items() if inspect.ismodule(thing)} == {"bounds"}
    assert {"sweep", "SVM", "load"} <= set(names) & set(dir(vcfast))
    bounds = {thing for thing in vars(vcfast.bounds).values() if isinstance(thing, vcfast.Bound)}
    assert bounds == set(vcfast.bounds.CATALOGUE.values())


def test_the_version_is_the_packages():
    assert vcfast.__version__ == metadata.version("vcfast")
