"""Write a report's figures, tables and page."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

import jinja2
import pandas as pd

from vcfast.bounds import CATALOGUE, assumptions
from vcfast.report import figures, looseness
from vcfast.report.content import Chapter
from vcfast.report.escapes import as_text
from vcfast.report.run import Run

_METRIC_COLUMNS = (
    "n", "trials", "mean", "mean_low", "mean_high", "sd", "quantile", "worst", "undefined",
    "unfinished",
)  # fmt: skip


def about(run: Run) -> dict[str, str]:
    """Describe the sweeps, for the foot of the page."""
    settings = next(iter(run.curves.values())).settings
    return {
        "seed": str(settings["seed"]),
        "δ": f"{run.delta:g}",
        "trials": "nested: each is one growing sample"
        if settings["nested"]
        else "a fresh sample at each size",
        "fits": f"{sum(curve.errors.size for curve in run.curves.values()):,}",
    }


def render(
    run: Run, chapters: Sequence[Chapter], about: Mapping[str, str], figure_format: str, cores: int
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. Figures are always written as PNG too."""
    for name, tables in (
        ("curves.csv", dict(run.summaries)),
        ("gaps.csv", {name: gaps.printed() for name, gaps in run.gaps.items()}),
        ("metrics.csv", {name: _metric_rows(run, name) for name in run.curves}),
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
    used = {name for gaps in run.gaps.values() for name in gaps.last}
    page = environment.from_string(template).render(
        chapters=chapters,
        pictures=pictures,
        images=images,
        has_bounds=run.has_bounds,
        overview=looseness.overview(run),
        titles=run.titles,
        views={name: looseness.view(run, name) for name in run.curves},
        bounds=[(b, assumptions.in_words(b)) for b in CATALOGUE.values() if b.name in used],
        about=about,
    )
    yield "report.html", page.encode(errors="replace")


def _metric_rows(run: Run, curve: str) -> pd.DataFrame:
    tables = {
        as_text(metric): run.summary(curve, metric).reindex(columns=_METRIC_COLUMNS, fill_value=0)
        for metric in run.metrics
    }
    return pd.concat(tables, names=["metric", None]).reset_index(level=0)
