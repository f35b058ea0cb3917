"""The examples in the README, the docs and the docstrings run, and print what they show."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shutil
import sys
import types
from pathlib import Path

import pytest
from oracles import ROOT
from sklearn.metrics import recall_score
from sklearn.neighbors import NearestCentroid

import vcfast
import vcfast.sklearn
from vcfast.cli import commands

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LINKED = [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
FIGURE = re.compile(r"!\[.*\]\(.*figures/(.*)\)")


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def short(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def generate():
    return types.SimpleNamespace(**runpy.run_path(str(ROOT / "docs/generate.py")))


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=short)
def test_the_examples_run_and_make_the_pages_figures(page, cli, request):
    names = {}
    for kind, text in re.findall(r"^```(\w+)\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL):
        if kind == "python":
            exec(text, names)
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif kind == "console":
            line, shown = text.removeprefix("$ vcfast ").split("\n", 1)
            assert " ".join(shown.split()) in " ".join(cli(line).split())
        elif kind == "sh" and page.name != "findings.md":  # benchmarks.findings runs those
            for line in re.findall(r"^(?:uv run )?vcfast ([^#\n]*)", text, re.MULTILINE):
                assert cli(line)
    for name in FIGURE.findall(read(page)):
        made = min(Path().rglob(name))
        if request.config.getoption("redraw"):
            shutil.copy(made, ROOT / "docs/figures")


def test_what_contributing_shows_can_be_added(cli, undrawn, monkeypatch):
    blocks = re.findall(
        r"(?:`(vcfast/.*?)\.py`:\n\n)?```python\n([\s\S]*?)```", read("CONTRIBUTING.md")
    )
    names = {}
    for path, code in blocks:
        module = types.ModuleType(path.replace("/", ".") or "vcfast.metrics.example")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(code, vars(module))
        names |= vars(module)
    monkeypatch.setitem(commands.COMMANDS, "ridges", "")
    assert "supported" in cli("ridges --ridge 5 --out run") and "ridge of 5" in cli("report run")
    table = vcfast.Table(*vcfast.load_vowels())
    curve = vcfast.sweep(table, names["Centroid"](), [40], 2, metrics=names["specificity"])
    fit = curve.replay(1, 40)
    predicted = NearestCentroid().fit(fit.X, fit.y).predict(fit.X_test)
    assert curve.values("specificity")[1, 0] == recall_score(fit.y_test, predicted, pos_label=0)


def test_the_paths_that_contributing_names_exist():
    named = re.findall(
        r"`([\w/]+(?:/|\.py|\.pyi|\.pyx|\.html|\.csv))`(?!:)", read("CONTRIBUTING.md")
    )
    tops = "vcfast", "tests", "src", "docs"
    files = [path for top in tops for path in (ROOT / top).glob("**/*")]
    tails = {"/".join(path.parts[-n:]) for path in (*files, *ROOT.iterdir()) for n in range(1, 5)}
    assert [name for name in named if name.rstrip("/") not in tails] == []


@pytest.mark.slow
def test_the_docstrings_examples_run():
    names = [module.name for module in pkgutil.walk_packages(vcfast.__path__, "vcfast.")]
    modules = [importlib.import_module(name) for name in names if "__main__" not in name]
    failed, attempted = zip(*map(doctest.testmod, modules), strict=True)
    assert sum(failed) == 0 < sum(attempted)


@pytest.mark.parametrize("page", LINKED, ids=short)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_links_to_every_page():
    written = [page for page in PAGES[1:] if "```{include}" not in read(page)]
    assert [page for page in written if f"({short(page)}" not in read("README.md")] == []


def test_the_generated_reference_is_up_to_date(generate):
    assert list(generate.stale_pages()) == [], "build the site to renew these"


def test_the_reference_lists_every_exported_name(generate):
    listed = set(generate.public_names())
    exported = {f"vcfast.{name}" for name in vcfast.__all__ if name != "bounds"}
    exported |= {f"vcfast.experiments.{n}" for n in vcfast.experiments.__all__ if n[0].isupper()}
    exported |= {f"vcfast.sklearn.{name}" for name in vcfast.sklearn.__all__}
    assert exported <= listed
    assert all(pkgutil.resolve_name(name) is not None for name in listed)


def test_the_examples_import_only_listed_names(generate):
    pages = "\n".join(map(read, PAGES))
    imports = re.findall(r"from (vcfast[\w.]*) import (.*)", pages)
    used = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert used and used <= set(generate.public_names())


def test_each_bounds_constants_are_accounted_for():
    verified = read("docs/method/audit.md").rpartition("\n## ")[2]
    assert [name for name in vcfast.bounds.CATALOGUE if f"`{name}`" not in verified] == []


def test_every_figure_is_shown():
    shown = {name for page in PAGES for name in FIGURE.findall(read(page))}
    assert shown == {path.name for path in ROOT.glob("docs/figures/*")}


def test_the_citation_names_this_version():
    assert f"\nversion: {vcfast.__version__}\n" in read("CITATION.cff")
