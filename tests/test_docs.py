"""The examples in the README, the docs and the docstrings run, and print what they show."""

import doctest
import importlib
import pkgutil
import re
import sys
import types

import pytest
from oracles import ROOT
from sklearn.metrics import recall_score
from sklearn.neighbors import NearestCentroid

import vcfast
from vcfast.cli import commands

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINKED = [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, cli):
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
            for line in re.findall(r"^(?:uv run )?vcfast (.*)", text, re.MULTILINE):
                assert cli(line)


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
    files = [path for top in ("vcfast", "tests", "src") for path in (ROOT / top).glob("**/*")]
    tails = {"/".join(path.parts[-n:]) for path in (*files, *ROOT.iterdir()) for n in range(1, 5)}
    assert [name for name in named if name.rstrip("/") not in tails] == []


@pytest.mark.slow
def test_the_docstrings_examples_run():
    names = [module.name for module in pkgutil.walk_packages(vcfast.__path__, "vcfast.")]
    modules = [importlib.import_module(name) for name in names if "__main__" not in name]
    failed, attempted = zip(*map(doctest.testmod, modules), strict=True)
    assert sum(failed) == 0 < sum(attempted)


@pytest.mark.parametrize("page", LINKED, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_page_bound_and_public_name_is_listed():
    assert all(f"(docs/{page.name})" in read("README.md") for page in PAGES[1:])
    assert all(f"| `{name}` |" in read("docs/bounds.md") for name in vcfast.bounds.CATALOGUE)
    manual = read("docs/python.md") + read("docs/bounds.md")
    public = [*vcfast.__all__, *(name for name in vcfast.experiments.__all__ if name[0].isupper())]
    assert [name for name in public if not re.search(rf"\b{name}\b", manual)] == []


def test_the_gallerys_figures_are_those_that_its_examples_save():
    saved, shown = (
        re.findall(p, read("docs/gallery.md")) for p in (r'savefig\("(.*)"\)', r"\(gallery/(.*)\)")
    )
    assert saved == shown and {*saved} == {path.name for path in ROOT.glob("docs/gallery/*.png")}


def test_the_citation_names_this_version():
    assert f"\nversion: {vcfast.__version__}\n" in read("CITATION.cff")
