"""The report of curves that were measured from Python, and not by a command."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from vcfast._utils import files, words
from vcfast.curve.record import Record
from vcfast.report import html, metrics
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Listing

_PAGE = "report.html"


def write_report(path: Path, curves: Mapping[str, Record], delta: float) -> Path:
    """Report on some curves, and return the page's path."""
    titles = {files.file_name(title): title for title in curves}
    run = Run.of(dict(zip(titles, curves.values(), strict=True)), titles, delta)
    pictures = [run.picture(name) for name in run.curves]
    each = Chapter("The curves", "", [], pictures, [_settings(run, name) for name in run.curves])
    chapters = [*metrics.chapters(run, paired=True), each]
    about = about_python(run.curves, delta)
    return write_files(path, dict(html.render(run, chapters, about, "png", cores=1)))


def about_python(curves: Mapping[str, Record], delta: float | None = None) -> dict[str, str]:
    """Describe the sweeps, for the foot of the page."""
    return html.about(curves, delta) | {"versions": f"vcfast {metadata.version('vcfast')}"}


def write_files(path: Path, contents: dict[str, bytes]) -> Path:
    """Write the page alone, or all of a report's files into a folder. Return the page's path."""
    page = path if path.suffix.lower() in (".html", ".htm") else path / _PAGE
    written = {page: contents.pop(_PAGE)}
    if page != path:
        written |= {path / name: content for name, content in contents.items()}
    for place, content in written.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(place, durable=False) as file:
            file.write(content)
    return page


def _settings(run: Run, name: str) -> Listing:
    curve = run.curves[name]
    shown = {"trials": curve.trials, **words.readable(curve.settings)}
    rows = [[key, f"{value!s:.300}"] for key, value in shown.items()]
    return Listing(f"The settings of {run.titles[name]}", "", (), rows)
