"""Find how many examples your own table needs."""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import vcfast
from vcfast.experiments import options
from vcfast.experiments.plans import Plan, Planned
from vcfast.learners import as_learner
from vcfast.problems.splits import SAMPLINGS
from vcfast.problems.table import SCALES
from vcfast.report.chapters import table
from vcfast.report.content import Chapter, Result

DEFAULTS = "200, or fewer where fits are slow", "about 20, up to all the rows that are not held out"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="a CSV, TSV or .xlsx file with a row of column names",
    )
    add("--label", required=True, metavar="COLUMN", help="the column to predict")
    add(
        "--target-error",
        type=options.share,
        metavar="RATE",
        help="the mean error that you want, such as 0.05",
    )
    add = parser.add_argument_group("the table").add_argument
    for flag, help in (
        ("--positive", "the labels of class 1 (default: the one of two that sorts last)"),
        ("--features", "the columns to learn from (default: all the others)"),
        ("--drop", "columns to leave out"),
        ("--categorical", "columns that hold categories, not amounts"),
    ):
        add(flag, action="append", default=[], metavar="A,B", help=help)
    add(
        "--group", metavar="COLUMN", help="keep rows that share this value on one side of the split"
    )
    add("--drop-missing", action="store_true", help="leave out rows with an empty cell")
    add(
        "--encoding",
        default="utf-8-sig",
        help="of a text file, such as cp1252 or utf-16 (default: UTF-8)",
    )
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help=". or , where the file leaves it in doubt",
    )
    add("--sheet", metavar="NAME", help="of a workbook in which several have the label")
    add(
        "--sampling",
        choices=SAMPLINGS,
        default="shuffle",
        help="how rows are drawn (default: shuffle)",
    )
    add(
        "--scale",
        choices=SCALES,
        default="auto",
        help="default: auto, which z-scores except for an estimator",
    )
    add(
        "--test-size",
        type=options.reading(options.number),
        default=0.25,
        help="test rows, as a count or a share (default: 0.25)",
    )
    add("--vc-dim", type=options.whole(1, 10**9), help="the learner's VC dimension, for the bounds")
    options.add_learner_arguments(parser, ("least-squares", "perceptron", "svm"))


def plan(args: argparse.Namespace) -> Plan:
    """Read the file, and choose sizes and trials to suit it."""
    from vcfast.reading import read_table

    name, title, learner = options.one_learner(args)
    data = read_table(args)
    for message in data.notes["warnings"]:
        warnings.warn(message, stacklevel=1)
    problem = vcfast.Table(
        data.X,
        data.y,
        groups=data.groups,
        test_size=args.test_size,
        sampling=args.sampling,
        scale=args.scale,
    )
    built, largest = as_learner(learner), problem.max_size or len(data.y) - problem.test_rows
    width = problem.d if built.basis is None else built.basis.width(problem.d)
    sizes = _sizes(largest, args.vc_dim or built.vc_dim(width))
    # More trials than this would not narrow a range that the table's own luck sets.
    most = 200 if isinstance(learner, vcfast.LeastSquares | vcfast.SVM) else 40
    trials = int(
        min(max(10**11 // (largest * (width + 30) ** 2), 10), max(10, 2 * 10**7 // largest), most)
    )
    planned = Planned(f"table-{name}", title, problem, learner, sizes, trials, args.vc_dim)
    return Plan([planned], data.notes | {"target_error": args.target_error})


def _sizes(largest: int, vc_dim: int | None) -> list[int]:
    """Spread sizes evenly on a logarithmic axis, and more closely where the extension is fitted."""
    smallest = min(10, max(1, largest // 8))
    past_peak = max(2 * (vc_dim or 0), smallest)
    if not smallest < past_peak < largest:
        sizes = np.geomspace(smallest, largest, 20)
    else:
        sizes = np.append(
            np.geomspace(smallest, past_peak, 7), np.geomspace(past_peak, largest, 16)
        )
    return list(np.unique(sizes.round()).astype(int).tolist())


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what was found."""
    return [table.chapter(results, notes)]
