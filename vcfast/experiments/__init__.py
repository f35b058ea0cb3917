"""The command line: one module for each command."""

import argparse
import errno
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any, NoReturn

import vcfast
from vcfast.experiments import bounds, options, report, runs
from vcfast.experiments.registry import EXPERIMENTS
from vcfast.report.terminal import printable

__all__ = ["main"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="vcfast",
        description="Measure learning curves, and set them beside the bounds of learning theory.",
        epilog="With no command it runs papers. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"vcfast {vcfast.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in {**EXPERIMENTS, "bounds": bounds, "report": report}.items():
        summary = (module.__doc__ or "").splitlines()[0]
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.add_arguments(command)
        if name in EXPERIMENTS:
            options.add_sweep_arguments(command, module.DEFAULTS)
        command.set_defaults(run=partial(runs.run, module) if name in EXPERIMENTS else module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    Parameters
    ----------
    argv : sequence of str, optional
        The arguments; by default those of this process.

    Returns
    -------
    int
        0; 2 for bad input; 1 if the machine or a worker failed. Ctrl-C ends the process with 130.
    """
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "papers")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            args = _parser().parse_args(words)
            args.words = words
            args.run(args)
    except KeyboardInterrupt as error:
        _say("interrupted", error)
        sys.stdout.flush()
        os._exit(130)  # a normal exit would wait for any fit that cannot be interrupted
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, MemoryError, BrokenExecutor) as error:
        _say(f"error: {error or type(error).__name__}", error)
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return 2 if isinstance(error, ValueError | OSError) and not full else 1
    return 0


def _say(message: str, error: BaseException) -> None:
    lines = [f"vcfast: {message}", *getattr(error, "__notes__", ())]
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(printable(f"vcfast: warning: {message}"), file=sys.stderr)
