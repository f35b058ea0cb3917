"""Turn a run's curves into its report."""

from collections.abc import Sequence
from typing import Any

from vcfast.curve.record import Record
from vcfast.experiments import registry
from vcfast.experiments.folders import Folder
from vcfast.report import metrics, terminal
from vcfast.report.escapes import printable
from vcfast.report.run import Run
from vcfast.samples import Luck
from vcfast.sweeps.workers import worker_count


def publish(
    folder: Folder,
    manifest: dict[str, Any],
    records: Sequence[Record],
    delta: float,
    figure_format: str,
    jobs: int = -1,
) -> None:
    """Write the report's files in place of any earlier ones, and show its summary."""
    from vcfast.report import files  # it loads Matplotlib, which a refused run can do without

    run = Run.of(dict(zip(manifest["titles"], records, strict=True)), manifest["titles"], delta)
    notes = manifest["notes"]
    chapters = registry.load(manifest["command"], "chapter").chapters(run, notes)
    luck = Luck(*notes["luck"]) if "luck" in notes else None  # the curves share one table's rows
    for chapter in metrics.chapters(run, luck, paired=luck is not None):
        chapters.insert(0 if chapter.findings else len(chapters), chapter)  # a comparison leads
    versions = ", ".join(f"{name} {version}" for name, version in manifest["versions"].items())
    about = {"command": manifest["line"], **files.about(run), "versions": versions}
    written = [f"curves/{name}.npz" for name in manifest["titles"]]
    for name, content in files.render(run, chapters, about, figure_format, worker_count(jobs)):
        folder.write(name, content)
        written.append(name)
    folder.remove(set(manifest["files"]) - set(written))
    folder.remove_checkpoints()
    folder.describe(manifest | {"files": written, "format": figure_format})
    terminal.show_report(run, chapters)
    print(printable(f"\nReport: {folder.path / 'report.html'}"))
