"""What `--resume` takes from a stored run, what it refuses, and the command that goes on."""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from vcfast._utils import shell
from vcfast.cli.run_folder import Manifest, RunFolder
from vcfast.sweeps import checkpoints


def inherit(args: argparse.Namespace, stored: dict[str, Any]) -> list[str]:
    """Fill an unset --sampling or --test-size from the stored run. Return the names filled."""
    open_now = [name for name in ("sampling", "test_size") if getattr(args, name, "") is None]
    inherited = [name for name in open_now if isinstance(stored.get(name), str | int | float)]
    vars(args).update({name: stored[name] for name in inherited})
    return inherited


def require_same_options(
    work: RunFolder, before: Manifest, now: Manifest, default_of: Callable[[str], Any]
) -> None:
    """Refuse to resume with other options. An option that was not stored counts as its default."""

    def flag(name: str) -> str:
        return name if name == "data" else f"--{name.replace('_', '-')}"

    # Another command differs in all its options, so name that difference alone.
    checkpoints.require_same(work.path, *({"command": one["command"]} for one in (before, now)))
    stored = {flag(name): before["options"].get(name, default_of(name)) for name in now["options"]}
    given = {flag(name): value for name, value in now["options"].items()}
    checkpoints.require_same(work.path, stored, given)


def require_no_fewer_trials(work: RunFolder, before: Manifest, now: Manifest) -> None:
    """Refuse to resume with fewer trials than the run was begun with."""
    for name, trials in now["trials"].items():
        if trials < before["trials"].get(name, 0):
            raise ValueError(
                f"--trials was {before['trials'][name]:,} for {name} in {work.path} and is now "
                f"{trials:,}: a resumed run cannot have fewer"
            )


@contextmanager
def advised(args: argparse.Namespace, folder: RunFolder) -> Iterator[None]:
    """Add the command that resumes to an interruption, once this run has begun."""
    try:
        yield
    except (KeyboardInterrupt, OSError, MemoryError, BrokenExecutor) as error:
        if any(
            one.has_run() and one.read()["line"] == command_line(args)
            for one in (folder, folder.staging)
        ):
            error.add_note(f"Finished blocks are kept. To go on:\n  {_resume_line(args, folder)}")
        raise


def command_line(args: argparse.Namespace) -> str:
    """Return the command as it was typed."""
    return shell.join(["vcfast", *args.words])


def _resume_line(args: argparse.Namespace, folder: RunFolder) -> str:
    words = [word for word in args.words if word not in ("--overwrite", "--resume")]
    out = ["--out", str(folder.path)] if args.out is None else []
    as_module = sys.argv[0].endswith("__main__.py")
    python = [sys.executable, "-P"] if sys.flags.safe_path else [sys.executable]
    program = [*python, "-m", "vcfast.experiments"]
    return shell.join([*(program if as_module else sys.argv[:1]), *words, *out, "--resume"])
