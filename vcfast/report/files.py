"""Write a report's figures, tables and page."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

import jinja2
import pandas as pd

from vcfast.bounds import CATALOGUE, assumptions
from vcfast.report import figures, looseness
from vcfast.report.content import Chapter


def render(
    chapters: Sequence[Chapter], about: Mapping[str, str], figure_format: str, cores: int
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. Figures are always written as PNG too."""
    results = [result for chapter in chapters for result in chapter.results]
    for name, tables in (
        ("curves.csv", {result.name: result.summary for result in results}),
        ("gaps.csv", {result.name: result.gaps for result in results}),
    ):
        joined = pd.concat(tables, names=["curve", None]).reset_index(level=0)
        yield name, joined.to_csv(index=False, lineterminator="\n").encode()

    pictures = {picture.name: picture for chapter in chapters for picture in chapter.pictures}
    images: dict[str, str] = {}
    for name, drawn in zip(
        pictures, figures.draw_all(list(pictures.values()), figure_format, cores), strict=True
    ):
        for kind, content in drawn.items():
            yield f"figures/{name}.{kind}", content
            images.setdefault(name, base64.b64encode(content).decode())

    template = (resources.files(__package__) / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    used = {name for result in results for name in result.last_gaps}
    page = environment.from_string(template).render(
        chapters=chapters,
        pictures=pictures,
        images=images,
        overview=looseness.overview(results),
        views={result.name: looseness.view(result) for result in results},
        bounds=[(b, assumptions.in_words(b)) for b in CATALOGUE.values() if b.name in used],
        about=about,
    )
    yield "report.html", page.encode(errors="replace")
