"""Sphinx's settings for the manual."""

import inspect
import pkgutil
import re
import sys
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

import vcfast

sys.path.append(str(Path(__file__).parent))
import generate

project = "vcfast"
release = vcfast.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_copybutton",
]
templates_path = ["_templates"]
myst_heading_anchors = 3
smartquotes = False  # it would turn the two hyphens of an option into a dash

PUBLIC = generate.public_names()
#: Classes such as results, which list no parameters since users do not construct them.
UNCONSTRUCTED = [
    name
    for name in PUBLIC
    if inspect.isclass(thing := pkgutil.resolve_name(name)) and "Parameters\n" not in thing.__doc__
]
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autosummary_context = {"public": PUBLIC}
numpydoc_show_class_members = False
# Each public name has a docstring that describes each of its parameters.
numpydoc_validation_checks = {"GL08", "PR01", "PR02", "PR07"}
numpydoc_validation_exclude = {f"{name}$" for name in UNCONSTRUCTED}

html_theme = "furo"
html_title = f"vcfast {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_copy_source = False
copybutton_exclude = ".gp, .go"  # prompts and output


def link_public_names(_: Sphinx, page: nodes.document) -> None:
    """Link code such as `sweep` or `Curve.gaps` to its reference, so pages stay plain Markdown."""
    targets = {re.sub(r"^[a-z_.]+\.(?=[A-Z])|^vcfast\.", "", name): name for name in PUBLIC[::-1]}
    targets |= {name: name for name in PUBLIC}
    for command in ("plan", "audit"):  # without "vcfast.", these may be commands
        del targets[command]
    for code in list(page.findall(nodes.literal)):
        target = targets.get(code.astext().partition("(")[0])
        if target and isinstance(code.parent, nodes.paragraph):
            link = pending_xref("", code.deepcopy(), refdomain="py", reftype="obj")
            link["reftarget"] = target
            code.replace_self(link)


def hide_constructor(_: Sphinx, what: str, name: str, *others: object) -> tuple[str, None] | None:
    """Show no signature for a class that users do not construct."""
    return ("", None) if what == "class" and name in UNCONSTRUCTED else None


def setup(app: Sphinx) -> None:
    """Bring the generated pages up to date, and add the two hooks."""
    generate.write()
    app.connect("doctree-read", link_public_names)
    app.connect("autodoc-process-signature", hide_constructor, priority=0)
