"""Turn a run's curves into its report."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from vcfast._utils.words import printable
from vcfast.curve.record import Record
from vcfast.experiments import registry
from vcfast.experiments.folders import Folder
from vcfast.experiments.opening import opening
from vcfast.report import metrics, terminal
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter
from vcfast.sweeps.workers import worker_count


def publish(
    folder: Folder,
    manifest: dict[str, Any],
    records: Sequence[Record],
    delta: float,
    figure_format: str,
    jobs: int = -1,
) -> None:
    """Show the report's summary, and write its files in place of any earlier ones."""
    from vcfast.report import html  # it loads Matplotlib, which a refused run can do without

    curves, command = dict(zip(manifest["titles"], records, strict=True)), manifest["command"]
    has_own = command in registry.OWN_REPORT
    versions = ", ".join(f"{name} {version}" for name, version in manifest["versions"].items())
    sweeps = html.about(curves, None if has_own else delta)
    about = {"command": manifest["line"], **sweeps, "versions": versions}
    if has_own:
        report = registry.load(command, "report")
        contents, show = report.report(curves, manifest["notes"], about, figure_format, delta)
    else:
        run = Run.of(curves, manifest["titles"], delta)
        chapters = _chapters(run, command, manifest["notes"])
        answer = opening(run, chapters)
        contents = html.render(run, chapters, about, figure_format, worker_count(jobs), answer)
        show = partial(terminal.show_report, run, chapters, answer)
    with suppress(BrokenPipeError, SystemExit):  # a closed pipe, on which rich exits
        show()  # before the figures, which are drawn as `contents` is read
        sys.stdout.flush()
    _write(folder, manifest | {"format": figure_format}, contents)
    print(printable(f"\nReport: {folder.path / 'report.html'}"))


def _write(folder: Folder, manifest: dict[str, Any], contents: Iterable[tuple[str, bytes]]) -> None:
    written = [f"curves/{name}.npz" for name in manifest["titles"]]
    for name, content in contents:
        folder.write(name, content)
        written.append(name)
    folder.remove(set(manifest["files"]) - set(written))
    folder.remove_checkpoints()
    folder.describe(manifest | {"files": written})


def _chapters(run: Run, command: str, notes: dict[str, Any]) -> list[Chapter]:
    chapters: list[Chapter] = registry.load(command, "chapter").chapters(run, notes)
    for chapter in metrics.chapters(run, paired=notes.get("paired", False)):
        chapters.insert(0 if chapter.findings else len(chapters), chapter)  # a comparison leads
    return chapters
