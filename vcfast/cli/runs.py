"""Run a study in a folder, so that it can be stopped at any moment and resumed.

Until a curve is stored whole, it has a checkpoint. A run that overwrites another is measured in a
staging folder, so that the earlier run stays intact until its replacement is complete.
"""

import argparse
import platform
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import metadata
from typing import Any

from vcfast._utils.files import is_device
from vcfast._utils.words import printable
from vcfast.cli import resume
from vcfast.cli.run_folder import Manifest, RunFolder
from vcfast.curve.record import Record
from vcfast.exceptions import FitError
from vcfast.experiments.study import CurveSpec, Setup, Study
from vcfast.report import terminal
from vcfast.sweeps import Sweep, SweepOptions, checkpoints
from vcfast.sweeps.workers import worker_count

#: Options that may differ when a run is resumed. A table is compared by its content.
_MAY_DIFFER = {
    "words", "default_of", "out", "overwrite", "resume", "jobs", "scheduler", "format", "trials",
    "file", "encoding",
}  # fmt: skip
#: A new run that raises ValueError within this time is discarded, and leaves no files behind.
_WORTH_KEEPING_SECONDS = 20


def run(
    args: argparse.Namespace,
    make_study: Callable[[argparse.Namespace], Study],
    free: Collection[str] = (),
) -> None:
    """Measure a command's study, then show and write its report.

    `free` names the options that change only the report, so that a resumed run may give others.
    """
    folder = _choose_folder(args)
    with folder.locked(), resume.advised(args, folder), _cluster(args.scheduler) as executor:
        work = _workplace(folder, args)
        before = work.read() if args.resume and not work.is_empty() else None
        inherited = resume.inherit(args, before["options"] if before else {})
        study, options = make_study(args), _sweep_options(args, work, executor)
        setup = study.setup(options)
        if setup.remarks:
            print(terminal.render(setup.remarks), flush=True)
        manifest = _manifest(args, setup, before, free)
        if before:
            resume.require_same_options(work, before, manifest, args.default_of)
            if "sampling" in inherited and manifest["notes"]["question"]["split"]["leak"]:
                raise ValueError(
                    f"{work.path} holds trials of a split that leaks, so the run stays as it is: "
                    "measure anew with another --out"
                )
        sweeps = [
            (spec, _prepare(spec, options, work, manifest, args.resume)) for spec in setup.curves
        ]
        if before:
            resume.require_no_fewer_trials(work, before, manifest)
        else:  # what an earlier, unfinished run has left
            folder.staging.discard()
            work.remove_checkpoints()
        curves = _measure_all(sweeps, work, manifest, args)
        manifest["notes"] = setup.final_notes(curves)
        if work is not folder:
            manifest = _replace_run(folder, manifest, curves)
        publish(folder, type(study), manifest, curves, args.delta, manifest["format"], args.jobs)


def publish(
    folder: RunFolder,
    study: type[Study],
    manifest: Manifest,
    curves: Mapping[str, Record],
    delta: float,
    figure_format: str,
    jobs: int = -1,
) -> None:
    """Print the report's summary, and write the report's files in place of any earlier ones."""
    from vcfast.report import files  # it loads Matplotlib, which a refused run can do without

    report = study.make_report(curves, manifest["titles"], manifest["notes"], delta)
    versions = ", ".join(f"{name} {version}" for name, version in manifest["versions"].items())
    report = replace(
        report, about={"command": manifest["line"], **report.about, "versions": versions}
    )
    with suppress(BrokenPipeError):  # before the figures, which take a while
        print(terminal.render(report.summary), flush=True)
    contents = files.render(report, figure_format, worker_count(jobs))
    folder.save_report(manifest | {"format": figure_format}, contents)
    print(printable(f"\nReport: {folder.path / files.PAGE}"))


def _choose_folder(args: argparse.Namespace) -> RunFolder:
    if args.out is None:
        if args.resume:
            raise ValueError("--resume needs --out, the folder of the run")
        return RunFolder.numbered(args.command)
    if any(map(is_device, args.out.parts)):
        raise ValueError(f"--out {args.out}: Windows keeps such names as con and nul for devices")
    if args.out.exists() and not args.out.is_dir():
        raise ValueError(f"--out {args.out} is a file, not a folder")
    return RunFolder(args.out)


def _workplace(folder: RunFolder, args: argparse.Namespace) -> RunFolder:
    """Return where to measure: the folder itself, or its staging folder if a run is replaced."""
    if args.resume:
        return folder.staging if folder.staging.has_run() else folder
    if not (args.overwrite or folder.is_empty()):
        raise ValueError(
            f"--out {folder.path} is not empty: add --overwrite to replace vcfast's files there"
            + (", or --resume to go on with its run" if folder.has_run() else "")
        )
    if folder.has_run():
        folder.read()  # to refuse a damaged one now, and not after the trials
        return folder.staging
    return folder


def _sweep_options(args: argparse.Namespace, work: RunFolder, executor: Any) -> SweepOptions:
    return SweepOptions(
        sizes=args.sizes,
        trials=args.trials,
        seed=args.seed,
        nested=not args.fresh_samples,
        vc_dim=getattr(args, "vc_dim", None),
        metrics=args.metric or (),
        n_jobs=args.jobs,
        progress=sys.stderr.isatty(),
        executor=executor,
        checkpoint=work.checkpoints,
    )


def _manifest(
    args: argparse.Namespace, setup: Setup, before: Manifest | None, free: Collection[str]
) -> Manifest:
    options = {
        name: value for name, value in vars(args).items() if name not in {*_MAY_DIFFER, *free}
    }
    begun = before["trials"] if before else {}
    packages = ["vcfast", "numpy", "scipy", *(["scikit-learn"] if "sklearn" in sys.modules else [])]
    return {
        "command": args.command,
        "line": resume.command_line(args),
        "options": options | {"data": setup.notes.get("sha256")},
        "format": args.format or (before["format"] if before else "png"),
        "versions": {"Python": platform.python_version()}
        | {package: metadata.version(package) for package in packages},
        "titles": setup.titles,
        "trials": {
            s.name: args.trials or max(s.trials, begun.get(s.name, 0)) for s in setup.curves
        },
        "notes": (before["notes"] if before else {}) | setup.notes,
        "finished": list(before["finished"]) if before else [],
        "files": before["files"] if before else [],
    }


def _prepare(
    spec: CurveSpec, options: SweepOptions, work: RunFolder, manifest: Manifest, resumes: bool
) -> Sweep:
    """Return a curve's sweep, after checking that any stored trials belong to the same sweep."""
    name = spec.name
    options = replace(options, trials=manifest["trials"][name])
    options = replace(options, progress=options.progress or spec.is_slow)
    if name in manifest["finished"]:
        stored: checkpoints.Stored | None = checkpoints.Stored.of(work.load_curve(name))
    else:
        stored = checkpoints.read(work.checkpoints / name) if resumes else None
    sweep = spec.prepare(options, stored)
    if stored is None:
        return sweep
    try:
        checkpoints.require_same_trials(work.path, stored, sweep.job)
    except checkpoints.DifferentRun as error:
        raise ValueError(
            f"{work.path} holds a different run of {name}, from before a correction or a change of "
            f"your code: {error.reason}. The two cannot be mixed, so the run stays as it is: "
            "measure anew with another --out"
        ) from None
    return sweep


def _measure_all(
    sweeps: Sequence[tuple[CurveSpec, Sweep]],
    work: RunFolder,
    manifest: Manifest,
    args: argparse.Namespace,
) -> dict[str, Record]:
    """Finish and store each curve. A new run that is refused at once is discarded."""
    started = time.monotonic()
    work.path.mkdir(exist_ok=True)
    work.write_manifest(manifest)
    try:
        return {spec.name: _measure(spec, sweep, work, manifest, args) for spec, sweep in sweeps}
    except ValueError:
        if not args.resume and time.monotonic() - started < _WORTH_KEEPING_SECONDS:
            work.discard()
        raise


def _measure(
    spec: CurveSpec, sweep: Sweep, work: RunFolder, manifest: Manifest, args: argparse.Namespace
) -> Record:
    """Finish, store and return one curve. A stored curve is extended by way of a checkpoint."""
    was_finished = spec.name in manifest["finished"]
    if was_finished:
        stored = work.load_curve(spec.name)
        is_same_code = stored.settings.get("user_code") == sweep.job.settings.get("user_code")
        if stored.trials == sweep.record.trials and is_same_code:
            return stored
        checkpoints.start_from(work.checkpoints / spec.name, stored)
    try:
        record = spec.measure(sweep, may_drop_sizes=not (args.sizes or was_finished)).record
    except FitError as error:
        if args.sizes or error.works_from:
            error.add_note("If it needs more examples than that, start --sizes higher.")
        raise
    work.save_curve(manifest, spec.name, record)
    return record


def _replace_run(folder: RunFolder, manifest: Manifest, curves: Mapping[str, Record]) -> Manifest:
    """Replace the folder's run with the staged curves. Return the folder's new manifest."""
    manifest = manifest | {"finished": [], "files": folder.read()["files"]}
    folder.remove_checkpoints()
    folder.write_manifest(manifest)
    for name, record in curves.items():
        folder.save_curve(manifest, name, record)
    folder.staging.discard()
    return manifest


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask: install vcfast with its dask extra") from None
    try:
        client = Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ValueError(f"--scheduler {address}: {error}") from None
    with client:
        try:
            yield client
        except (KilledWorker, CancelledError) as error:
            raise BrokenExecutor(f"the cluster lost a block for good: {error}") from None
