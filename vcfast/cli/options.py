"""The options that several commands share, and the converters that parse their values."""

import argparse
import importlib
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vcfast._utils import checks
from vcfast.experiments.learners import LEARNERS
from vcfast.metrics import CATALOGUE

FORMATS = ("png", "pdf", "svg")
METRICS = ("error", *CATALOGUE)


def converter(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    """Wrap a converter so that argparse shows the message of its ValueError."""

    def read(text: str) -> Any:
        try:
            return convert(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


def number(text: str) -> int | float:
    """Parse a number, such as 100000, 1e5, 0.05 or 5%."""
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None


def whole(least: int = 1, most: int = 2**62) -> Callable[[str], Any]:
    """Return an argparse converter for integers from `least` to `most`."""
    return converter(lambda text: checks.whole("it", number(text), least, most))


any_number = converter(number)
share = converter(lambda text: checks.real("it", number(text), 0, 1, closed=False))


@converter
def sizes(text: str) -> list[int]:
    """Parse training sizes: a range such as 10:150:10, ends included, or a list like 10,20,50."""
    if ":" not in text:
        return list(checks.sizes([number(part) for part in text.split(",")]).tolist())
    parts = [checks.whole("each part", number(part)) for part in text.split(":")]
    if len(parts) != 3 or parts[0] > parts[1]:
        raise ValueError(f"write FIRST:LAST:STEP, such as 10:150:10, or a list, not {text!r}")
    steps = checks.sizes(range(parts[0], parts[1] + 1, parts[2])).tolist()
    return list(checks.sizes(sorted({*steps, parts[1]})).tolist())


def add_list(
    parser: Any,
    flag: str,
    item: Callable[[str], Any] | Collection[str],
    help: str,
    spaces: bool = True,
    default: Sequence[Any] | None = None,
) -> None:
    """Add an option that takes a list, separated by commas or, if `spaces`, by spaces too.

    `item` is a converter of one value, or the valid names. With spaces, argparse would take a FILE
    that follows for one of the values: see `with_commas`.
    """
    convert = item if callable(item) else lambda text: checks.choice("it", text.lower(), item)

    class Extend(argparse.Action):
        def __call__(self, _: Any, args: Any, lists: Any, flag: Any = None) -> None:
            given = getattr(args, self.dest)
            values = [*(() if given is default else given), *(v for part in lists for v in part)]
            setattr(args, self.dest, list(dict.fromkeys(values)))

    read = converter(lambda text: [convert(part.strip()) for part in text.strip(",").split(",")])
    choices = "" if callable(item) else f"; any of {', '.join(item)}"
    count = "+" if spaces else 1
    parser.add_argument(
        flag,
        nargs=count,
        type=read,
        action=Extend,
        default=default,
        metavar="A,B",
        help=help + choices,
    )


def with_commas(words: Sequence[str]) -> list[str]:
    """Join the known names that follow --learner or --metric, so that a FILE may follow them."""
    lists: dict[str, Collection[str]] = {"--learner": LEARNERS, "--metric": METRICS}
    joined: list[str] = []
    for word in words:
        names = lists.get(joined[-2], ()) if len(joined) > 1 else ()
        if all(part in names for part in word.lower().strip(",").split(",")):
            joined[-1] = f"{joined[-1].rstrip(',')},{word}"
        else:
            joined.append(word)
    return joined


def add_delta(group: Any) -> None:
    """Add --delta, for a command that has bounds but no report."""
    text = "a quantile bound's chance of failing (default: 0.05)"
    group.add_argument("--delta", type=share, default=0.05, help=text)


def add_seed_and_jobs(group: Any) -> None:
    """Add --seed and --jobs, for a command that runs trials."""
    add = group.add_argument
    add("--seed", type=whole(0), default=0, metavar="N", help="the random seed (default: 0)")
    add(
        "--jobs",
        type=whole(-1024, 1024),
        default=-1,
        metavar="N",
        help="cores to use (default: -1, all)",
    )


def add_report_arguments(group: Any, delta: float | None) -> None:
    """Add --delta and --format. A default of None stands for the value in the stored run."""
    group.add_argument(
        "--format", choices=FORMATS, help="write the figures in this format as well as PNG"
    )
    group.add_argument(
        "--delta",
        type=share,
        default=delta,
        help=f"the error's quantile is at 1 - DELTA (default: {delta or 'as it was run'})",
    )


def add_sweep_arguments(
    parser: argparse.ArgumentParser, trials: object, default_sizes: str, with_metric: bool = True
) -> None:
    """Add the options of every command that runs a study.

    `trials` and `default_sizes` go only into the help of --trials and --sizes.
    """
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="where to write the report (default: a new folder under results/)",
    )
    add("--trials", type=whole(), metavar="N", help=f"trials for each curve (default: {trials})")
    add(
        "--sizes",
        type=sizes,
        help="training sizes, as 10,20,50 or as FIRST:LAST:STEP with both ends "
        f"(default: {default_sizes})",
    )
    add = (group := parser.add_argument_group("the trials")).add_argument
    if with_metric:
        add_list(group, "--metric", METRICS, "metrics to measure beside the error", spaces=False)
    add_seed_and_jobs(group)
    add(
        "--fresh-samples",
        action="store_true",
        help="draw a new sample for each size, instead of growing one",
    )
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add_report_arguments(group := parser.add_argument_group("the output"), 0.05)
    add = group.add_mutually_exclusive_group().add_argument
    add("--overwrite", action="store_true", help="replace vcfast's own files in --out")
    add(
        "--resume",
        action="store_true",
        help="finish the run in --out, or extend it to more --trials",
    )


def format_sizes(steps: range) -> str:
    """Format a range of sizes as FIRST:LAST:STEP, the form that --sizes takes."""
    return f"{steps[0]}:{steps[-1]}:{steps.step}"


@contextmanager
def imported(option: str, address: str, example: str) -> Iterator[Any]:
    """Yield the object at a MODULE:NAME address, looking in the current folder too.

    Whatever fails within the block is raised as an error that names the option.
    """
    module, _, name = address.partition(":")
    if not (module and name.isidentifier()) or module.endswith(".py"):
        raise ValueError(f"{option} must be MODULE:NAME, such as {example}, not {address!r}")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        yield getattr(importlib.import_module(module), name)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{option} {address}: {type(error).__name__}: {error}") from error
