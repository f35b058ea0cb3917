"""The `vcfast` command line: it parses options and keeps run folders, and studies do the work."""

import argparse
import atexit
import errno
import gc
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, NoReturn

import vcfast
from vcfast.cli import commands

__all__ = ["main"]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)
        # As from Python 3.14 on, -1:1:1 and -9,-8 are values, not unknown flags.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def parser_for(command: str) -> argparse.ArgumentParser:
    """Build one command's parser. Options that are in no group are its common ones."""
    module = commands.load(command)
    examples = [f"  vcfast {command} {line}".rstrip() for line in module.EXAMPLES]
    parser = _Parser(
        prog=f"vcfast {command}",
        usage=f"%(prog)s {getattr(module, 'USAGE', '[options]')}",
        description="\n".join([commands.COMMANDS[command], "", "examples:", *examples]),
        allow_abbrev=False,
    )
    parser._positionals.title, parser._optionals.title = "arguments", "common options"
    module.add_arguments(parser)
    parser.set_defaults(command=command, default_of=parser.get_default)
    return parser


def _overview() -> argparse.ArgumentParser:
    """Build the parser that lists the commands, and imports none of them."""
    lines = [f"  {name:<11}{summary}" for name, summary in commands.COMMANDS.items()]
    about = "Measure learning curves, and set them beside the bounds of learning theory."
    parser = _Parser(
        prog="vcfast",
        usage="%(prog)s [COMMAND] [options]",
        description="\n".join(
            [about, "", "the three jobs:", *lines[:3], "", "other commands:", *lines[3:]]
        ),
        epilog="With no command it runs papers. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"vcfast {vcfast.__version__}")
    parser.add_argument("COMMAND", choices=commands.COMMANDS, help=argparse.SUPPRESS)
    return parser


def _run(words: list[str]) -> None:
    command = _overview().parse_args(words[:1]).COMMAND
    from vcfast.cli.options import with_commas  # it loads NumPy, which the overview does without

    args = parser_for(command).parse_args(with_commas(words[1:]))
    args.words = words
    commands.load(command).run(args)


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
    if argv is None:  # to search the libraries' objects for garbage would take a tenth of the time
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # no name is worth losing the answer
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _run(words)
    except KeyboardInterrupt as error:
        _print_message("interrupted", error)
        sys.stdout.flush()
        os._exit(130)  # a normal exit would wait for any fit that cannot be interrupted
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, MemoryError, BrokenExecutor) as error:
        _print_message(f"error: {str(error) or type(error).__name__}", error)
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return 2 if isinstance(error, ValueError | OSError) and not full else 1
    return 0


def _print_message(message: str, error: BaseException | None = None) -> None:
    from vcfast._utils.words import printable  # it loads NumPy, which --help does without

    lines = [f"vcfast: {message}", *getattr(error, "__notes__", ())]
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _print_message(f"warning: {message}")
