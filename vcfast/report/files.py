"""Write a report as files: its tables, its figures and one HTML page."""

import base64
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import jinja2

from vcfast._utils.files import require_none_kept, write_all
from vcfast.bounds.notation import explain_symbols
from vcfast.report import figures
from vcfast.report.page import Report

PAGE = "report.html"


def render(report: Report, figure_format: str = "png", cores: int = 1) -> dict[str, bytes]:
    """Return each file's content by its name. Figures are always written as PNG too."""
    contents, pictures, images = dict(report.files), report.pictures, {}
    for picture, drawn in zip(
        pictures, figures.draw_all(pictures, figure_format, cores), strict=True
    ):
        contents |= {f"figures/{picture.name}.{kind}": image for kind, image in drawn.items()}
        images[picture.name] = base64.b64encode(drawn["png"]).decode()
    return contents | {PAGE: _html(report, images)}


def save(report: Report, path: Path) -> Path:
    """Write the page alone to an HTML file, or all files into a folder. Return the page's path."""
    contents = render(report)
    page = path if path.suffix.lower() in (".html", ".htm") else path / PAGE
    written = {page: contents.pop(PAGE)}
    if page != path:
        written |= {path / name: content for name, content in contents.items()}
    require_none_kept(write_all(written.items()))
    return page


def _html(report: Report, images: Mapping[str, str]) -> bytes:
    """Return the HTML page, with all text escaped. Each image is shown where it is first used."""
    loader = jinja2.FunctionLoader(
        lambda name: (resources.files(__package__) / name).read_text("utf-8")
    )
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    page = environment.get_template("page.html").render(
        report=report,
        images=dict(images),
        kind=lambda block: type(block).__name__,
        explain_symbols=explain_symbols,
    )
    return page.encode(errors="replace")
