"""Carry out a plan in a folder, so that it can be stopped at any moment and resumed."""

import argparse
import platform
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from importlib import metadata
from typing import Any

from vcfast.experiments import measuring, registry
from vcfast.experiments.folders import MANIFEST, Folder
from vcfast.experiments.plans import Plan
from vcfast.experiments.publish import publish
from vcfast.sweeps import checkpoint

#: Options that may differ when a run is resumed. A table is compared by its content.
_FREE = {
    "words", "default_of", "out", "overwrite", "resume", "jobs", "scheduler", "format", "trials",
    "file", "encoding",
}  # fmt: skip
#: A run that is refused sooner than this leaves the folder as it was.
_GRACE_SECONDS = 20


def run(args: argparse.Namespace) -> None:
    """Measure a command's curves, then write and show the report."""
    folder = _choose_folder(args)
    with folder.held():
        before = _earlier_run(folder, args)
        inherited = _inherit(args, before["options"] if before and args.resume else {})
        plan: Plan = registry.load(args.command, "plan").plan(args)
        if "sampling" in inherited and plan.leaks:
            raise ValueError(
                f"{folder.path} holds trials of a split that leaks, so the run stays as it is: "
                "measure anew with another --out"
            )
        manifest = _manifest(args, plan, before)
        if before is not None and args.resume:
            _check_resumable(folder, before, manifest, plan, args.default_of)
        else:
            # The first sweep checks itself in time, unless an earlier run is at stake.
            measuring.check(plan.curves[1:] if before is None else plan.curves, manifest, args)
            folder.remove_checkpoints()
        started = time.monotonic()
        try:
            with _cluster(args.scheduler) as executor:
                folder.describe(manifest)
                replaces = before is not None and not args.resume
                records = measuring.measure(folder, manifest, plan, args, executor, replaces)
                curves = dict(zip(manifest["titles"], records, strict=True))
                for follow_up in plan.follow_ups:
                    manifest["notes"] |= follow_up(curves, executor)
            publish(folder, manifest, records, args.delta, args.format, args.jobs)
        except BaseException as error:
            at_once = time.monotonic() - started < _GRACE_SECONDS and not manifest["finished"]
            if isinstance(error, ValueError) and at_once and not args.resume:
                _undo(folder, before)
            elif isinstance(error, KeyboardInterrupt | OSError | MemoryError | BrokenExecutor):
                line = _resume_line(args, folder)
                error.add_note(f"Finished blocks are kept. To go on:\n  {line}")
            raise


def _choose_folder(args: argparse.Namespace) -> Folder:
    if args.out is None:
        if args.resume:
            raise ValueError("--resume needs --out, the folder of the run")
        return Folder.numbered(args.command)
    if args.out.exists() and not args.out.is_dir():
        raise ValueError(f"--out {args.out} is a file, not a folder")
    return Folder(args.out)


def _earlier_run(folder: Folder, args: argparse.Namespace) -> dict[str, Any] | None:
    if folder.is_empty():
        return None
    if args.resume:
        return folder.read()
    if not args.overwrite:
        raise ValueError(
            f"--out {folder.path} is not empty: add --overwrite to replace vcfast's files there"
            + (", or --resume to go on with its run" if folder.has_run() else "")
        )
    return folder.read() if folder.has_run() else None


def _inherit(args: argparse.Namespace, stored: dict[str, Any]) -> list[str]:
    """Go on with a run's way of drawing rows, where the options leave it to vcfast."""
    open_now = [name for name in ("sampling", "test_size") if getattr(args, name, "") is None]
    inherited = [name for name in open_now if isinstance(stored.get(name), str | int | float)]
    vars(args).update({name: stored[name] for name in inherited})
    return inherited


def _manifest(
    args: argparse.Namespace, plan: Plan, before: dict[str, Any] | None
) -> dict[str, Any]:
    options = {name: value for name, value in vars(args).items() if name not in _FREE | plan.free}
    begun = before["trials"] if before and args.resume else {}
    packages = ["vcfast", "numpy", "scipy"]
    if "sklearn" in sys.modules:
        packages.append("scikit-learn")
    return {
        "command": args.command,
        "line": shlex.join(["vcfast", *args.words]),
        "options": options | {"data": plan.notes.get("sha256")},
        "format": args.format,
        "versions": {"Python": platform.python_version()}
        | {p: metadata.version(p) for p in packages},
        "titles": {planned.name: planned.title for planned in plan.curves},
        "trials": {
            one.name: args.trials or max(one.trials, begun.get(one.name, 0)) for one in plan.curves
        },
        "notes": plan.notes,
        "finished": list(before["finished"]) if before and args.resume else [],
        "files": before["files"] if before else [],
    }


def _check_resumable(
    folder: Folder,
    before: dict[str, Any],
    now: dict[str, Any],
    plan: Plan,
    default_of: Callable[[str], Any],
) -> None:
    def flags(options: dict[str, Any]) -> dict[str, Any]:
        if isinstance(options.get("learner"), str):  # as it was stored before it took a list
            options = options | {"learner": [options["learner"]]}
        if options.get("keep_missing"):  # which, as it was stored, overruled this
            options = options | {"drop_missing": False}
        return {
            name if name == "data" else f"--{name.replace('_', '-')}": value
            for name, value in options.items()
        }

    # Another command differs in all its options, so name that difference alone.
    checkpoint.require_same(
        folder.path, {"command": before["command"]}, {"command": now["command"]}, {}
    )
    defaults = {name: default_of(name) for name in now["options"]}
    stored, given = flags(before["options"]), flags(now["options"])
    stored = {name: value for name, value in stored.items() if name in given}
    checkpoint.require_same(folder.path, stored, given, flags(defaults))
    measuring.require_same_meaning(folder, before, plan)
    for name, trials in now["trials"].items():
        if trials < before["trials"].get(name, 0):
            raise ValueError(
                f"--trials was {before['trials'][name]:,} for {name} in {folder.path} and is now "
                f"{trials:,}: a resumed run cannot have fewer"
            )


def _undo(folder: Folder, before: dict[str, Any] | None) -> None:
    folder.remove_checkpoints()
    if before is None:
        (folder.path / MANIFEST).unlink(missing_ok=True)
    else:
        folder.describe(before)


def _resume_line(args: argparse.Namespace, folder: Folder) -> str:
    words = [word for word in args.words if word not in ("--overwrite", "--resume")]
    out = ["--out", str(folder.path)] if args.out is None else []
    as_module = sys.argv[0].endswith("__main__.py")
    python = [sys.executable, "-P"] if sys.flags.safe_path else [sys.executable]
    program = [*python, "-m", "vcfast.experiments"]
    return shlex.join([*(program if as_module else sys.argv[:1]), *words, *out, "--resume"])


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
