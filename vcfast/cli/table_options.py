"""The options of the commands that learn from a file."""

import argparse
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from vcfast.cli import learners, options
from vcfast.experiments.learners import LEARNERS
from vcfast.learners import Logistic
from vcfast.planning.design import Request
from vcfast.problems.rows import SCALES
from vcfast.problems.splits import SAMPLINGS
from vcfast.reading.remarks import option

#: The defaults of --trials and --sizes, in words, for the help.
TRIALS = "80 for all, but up to 20 for an estimator; fewer on a large table"
SIZES = "about 10, up to all the rows that are not held out"
#: The options that change only the report.
FREE = ("target", "target_error", "at", "assurance", "within")


def add_table_arguments(
    parser: argparse.ArgumentParser,
    default_learners: str,
    samplings: Collection[str] = SAMPLINGS,
    needs_file: bool = True,
) -> Any:
    """Add the options of a command that learns from a file.

    Return the mutually exclusive group of the options that treat missing values.
    """
    add = parser.add_argument
    add(
        "file",
        type=Path,
        nargs=None if needs_file else "?",
        metavar="FILE",
        help="text such as CSV, a workbook, or an SPSS, Stata, Parquet, ARFF or LIBSVM file",
    )
    add("--label", required=needs_file, metavar="COLUMN", help="the column to predict")
    add(
        "--target-error",
        type=options.share,
        metavar="RATE",
        help="the mean error that you want, such as 0.05",
    )
    of_table = parser.add_argument_group("the table")
    add, missing_values = of_table.add_argument, of_table.add_mutually_exclusive_group()
    for flag, help in (
        (
            "--positive",
            "the labels of class 1 (default: the later of two; more are as many classes)",
        ),
        ("--features", "the columns to learn from (default: all the others)"),
        ("--drop", "columns to leave out"),
        ("--keep", "columns to use even if they look like identifiers, free text or dates"),
        ("--categorical", "columns that hold categories, not numbers"),
        ("--as-written", "columns of names in which no spellings are merged"),
    ):
        add(flag, action="append", default=[], metavar="A,B", help=help)
    missing_values.add_argument(
        "--drop-missing", action="store_true", help="leave out rows with a missing value"
    )
    add(
        "--missing",
        action="append",
        metavar="A,B",
        help="what marks a missing value, beside an empty cell (default: usual, for NA, ? etc.)",
    )
    add("--no-header", action="store_true", help="the columns are called 1, 2, ... and last")
    add("--encoding", help="of a text file that is not UTF-8, UTF-16 or cp1252, such as cp1251")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help=". or , where the file leaves it in doubt",
    )
    add("--sheet", metavar="NAME", help="of a workbook in which several have the label")
    add = parser.add_argument_group(
        "the split, which by default is chosen from the data"
    ).add_argument
    add(
        "--group",
        action="append",
        metavar="A,B",
        help="keep rows that agree in all these columns on one side of the split",
    )
    add(
        "--time",
        metavar="COLUMN",
        help="train on the past and test what follows, by these dates or numbers; order takes the "
        "rows as they stand",
    )
    add("--independent", action="store_true", help="split by rows, whatever the table shows")
    add(
        "--sampling",
        choices=samplings,
        help="how rows are drawn (default: stratified, or with groups a whole one at a time)"
        + "; population holds no rows out, so that theorems apply" * ("population" in samplings),
    )
    add(
        "--scale",
        choices=SCALES,
        default="auto",
        help="default: auto, which z-scores except for an estimator",
    )
    add(
        "--test-size",
        type=options.any_number,
        help="test rows, as a count or a share (default: 0.25, or 0.1 in time order)",
    )
    add(
        "--vc-dim",
        type=options.whole(1, 10**9),
        help="the learner's VC dimension, for the bounds",
    )
    names = [name for name in LEARNERS if name not in ("gibbs", "bayes")]
    learners.add_learner_arguments(parser, names, default_learners)
    return missing_values


def study_keywords(args: argparse.Namespace, default_learners: str, **asked: Any) -> dict[str, Any]:
    """Return the keywords of a `TableStudy` that the parsed options give, except `target`."""
    chosen = learners.chosen(args, default_learners)
    for i, one in enumerate(chosen):
        if isinstance(one.learner, Logistic) and args.ridge is None:
            chosen[i] = one._replace(learner=replace(one.learner, ridge="auto"))
    names = {field.name for field in fields(Request)} - {"label", "target", "metric"}
    given = {name: value for name, value in vars(args).items() if name in names}
    return {
        "table": args.file,
        "label": args.label,
        "learners": chosen,
        "options": given | asked,
        "spell": option,
    }
