"""Write a report as files: its tables, its figures and one HTML page."""

import base64
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path

import jinja2

from vcfast._utils.files import replacing
from vcfast.bounds.notation import explain_symbols
from vcfast.report import figures
from vcfast.report.page import Report

PAGE = "report.html"


def render(
    report: Report, figure_format: str = "png", cores: int = 1
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. Figures are always written as PNG too."""
    yield from report.files.items()
    pictures, images = report.pictures, {}
    for picture, drawn in zip(
        pictures, figures.draw_all(pictures, figure_format, cores), strict=True
    ):
        yield from ((f"figures/{picture.name}.{kind}", content) for kind, content in drawn.items())
        images[picture.name] = base64.b64encode(drawn["png"]).decode()
    yield PAGE, _html(report, images)


def save(report: Report, path: Path) -> Path:
    """Write the page alone to an HTML file, or all files into a folder. Return the page's path."""
    contents = dict(render(report))
    page = path if path.suffix.lower() in (".html", ".htm") else path / PAGE
    written = {page: contents.pop(PAGE)}
    if page != path:
        written |= {path / name: content for name, content in contents.items()}
    for place, content in written.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        with replacing(place, durable=False) as file:
            file.write(content)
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
