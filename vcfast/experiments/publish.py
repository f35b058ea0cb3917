"""Turn a run's curves into its report."""

from collections.abc import Sequence
from typing import Any

from vcfast.curve.record import Record
from vcfast.experiments import registry
from vcfast.experiments.folders import Folder
from vcfast.report import terminal
from vcfast.report.escapes import printable
from vcfast.report.run import Run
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
    chapters = registry.load(manifest["command"], "chapter").chapters(run, manifest["notes"])
    about = {
        "command": manifest["line"],
        "seed": str(records[0].settings["seed"]),
        "δ": f"{delta:g}",
        "trials": "nested: each is one growing sample"
        if records[0].settings["nested"]
        else "a fresh sample at each size",
        "fits": f"{sum(record.errors.size for record in records):,}",
        "versions": ", ".join(
            f"{name} {version}" for name, version in manifest["versions"].items()
        ),
    }
    written = [f"curves/{name}.npz" for name in manifest["titles"]]
    for name, content in files.render(run, chapters, about, figure_format, worker_count(jobs)):
        folder.write(name, content)
        written.append(name)
    folder.remove(set(manifest["files"]) - set(written))
    folder.remove_checkpoints()
    folder.describe(manifest | {"files": written, "format": figure_format})
    terminal.show_report(run, chapters)
    print(printable(f"\nReport: {folder.path / 'report.html'}"))
