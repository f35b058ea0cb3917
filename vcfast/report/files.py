"""Write a report's figures, tables and page."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

import jinja2
import matplotlib
import pandas as pd

from vcfast.bounds import CATALOGUE, assumptions
from vcfast.report import looseness, style
from vcfast.report.content import Chapter, Picture


def render(
    chapters: Sequence[Chapter], about: Mapping[str, str], figure_format: str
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
    images = {}
    for name, picture in pictures.items():
        for kind, content in _draw(picture, figure_format).items():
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


def _draw(picture: Picture, figure_format: str) -> dict[str, bytes]:
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse the default Type 3
        figure, ax = style.new_figure()
        picture.draw(ax)
        ax.set_title(picture.title, fontsize=11, y=1.01, parse_math=False)
        style.legend_below(ax)
        files = {}
        for kind in dict.fromkeys(["png", figure_format]):
            figure.savefig(buffer := io.BytesIO(), format=kind)
            files[kind] = buffer.getvalue()
    return files
