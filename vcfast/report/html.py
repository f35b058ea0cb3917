"""Write a report's figures, tables and page."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from itertools import groupby
from typing import Any

import jinja2
import pandas as pd

from vcfast._utils import words
from vcfast._utils.words import as_text
from vcfast.bounds import display
from vcfast.curve.record import Record
from vcfast.report import figures
from vcfast.report import gaps as looseness
from vcfast.report.curve_set import Run
from vcfast.report.gaps import overview, view
from vcfast.report.page import Chapter, Finding, Opening, Picture

_METRIC_COLUMNS = (
    "n", "trials", "mean", "mean_low", "mean_high", "sd", "quantile", "worst", "undefined",
    "unfinished",
)  # fmt: skip


def about(curves: Mapping[str, Record], delta: float | None = None) -> dict[str, str]:
    """Describe the sweeps, for the foot of the page."""
    settings = next(iter(curves.values())).settings
    return {
        "seed": str(settings["seed"]),
        **({} if delta is None else {"δ": f"{delta:g}"}),
        "trials": "nested: each is one growing sample"
        if settings["nested"]
        else "a fresh sample at each size",
        "fits": f"{sum(curve.errors.size for curve in curves.values()):,}",
    }


def render(
    run: Run,
    chapters: Sequence[Chapter],
    about: Mapping[str, str],
    figure_format: str,
    cores: int,
    opening: Opening | None = None,
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. Figures are always written as PNG too."""
    summaries = {name: {m: run.summary(name, m) for m in run.metrics} for name in run.curves}
    yield from summary_tables(summaries)
    yield "gaps.csv", _joined({name: gaps.printed() for name, gaps in run.gaps.items()})

    pictures = {opening.picture.name: opening.picture} if opening else {}
    laid_out = [_lay_out(chapter, pictures) for chapter in chapters]
    images: dict[str, str] = {}
    for name, drawn in zip(
        pictures, figures.draw_all(list(pictures.values()), figure_format, cores), strict=True
    ):
        for kind, content in drawn.items():
            yield f"figures/{name}.{kind}", content
            images.setdefault(name, base64.b64encode(content).decode())

    entries = looseness.entries({name for gaps in run.gaps.values() for name in gaps.last})
    families = groupby(entries.values(), lambda entry: words.capitalized(entry.family))
    page = fill(
        "page.html",
        opening=opening,
        chapters=chapters,
        laid_out=laid_out,
        images=images,
        has_bounds=run.has_bounds,
        overview=overview(run),
        titles=run.titles,
        views={name: view(run, name) for name in run.curves},
        glossary=entries,
        families={family: list(members) for family, members in families},
        symbols=entries and display.symbols(" ".join(e.formula for e in entries.values())),
        about=about,
    )
    yield "report.html", page


def _lay_out(
    chapter: Chapter, shown: dict[str, Picture]
) -> tuple[Chapter, list[tuple[Finding, bool]], list[Picture]]:
    """Show each figure once: beside the first finding that has it, or else after them all."""

    def take(picture: Picture | None) -> bool:
        if picture is None or picture.name in shown:
            return False
        shown[picture.name] = picture
        return True

    findings = [(finding, take(finding.picture)) for finding in chapter.findings]
    return chapter, findings, [picture for picture in chapter.pictures if take(picture)]


def fill(template: str, **content: Any) -> bytes:
    """Write a page, in which all text stays text."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(template).render(**content).encode(errors="replace")


def _template(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def summary_tables(
    summaries: Mapping[str, Mapping[str, pd.DataFrame]],
) -> Iterator[tuple[str, bytes]]:
    """Yield the two tables of each curve's summary of each metric."""
    yield "curves.csv", _joined({name: each["error"] for name, each in summaries.items()})
    yield "metrics.csv", _joined({name: _metric_rows(each) for name, each in summaries.items()})


def _joined(tables: Mapping[str, pd.DataFrame]) -> bytes:
    named = {as_text(name): table for name, table in tables.items()}
    joined = pd.concat(named, names=["curve", None]).reset_index(level=0)
    return joined.to_csv(index=False, lineterminator="\n").encode(errors="replace")


def _metric_rows(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    tables = {
        as_text(metric): summary.reindex(columns=_METRIC_COLUMNS, fill_value=0)
        for metric, summary in summaries.items()
    }
    return pd.concat(tables, names=["metric", None]).reset_index(level=0)
