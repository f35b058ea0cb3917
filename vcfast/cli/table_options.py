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
TRIALS = "up to 80, or up to 20 for an estimator; down to 6 as the table grows"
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
    _add_names(
        parser,
        "--positive",
        "the labels of the positive class (default: the later of two labels; more labels are as "
        "many classes)",
    )
    add(
        "--group",
        action="append",
        metavar="A,B",
        help="columns that identify a patient or another group, whose rows stay on one side of "
        "the split (default: found from the data)",
    )
    add(
        "--time",
        metavar="COLUMN",
        help="train on the past and test on what follows, by this column's dates or numbers; "
        "'order' takes the rows as they stand (default: found from the data)",
    )
    _add_names(parser, "--drop", "columns to leave out")
    _add_names(
        parser,
        "--categorical",
        "columns of numeric codes that are categories; name the label to make each of its values "
        "a class",
    )
    names = [name for name in LEARNERS if name not in ("gibbs", "bayes")]
    learners.add_learner_arguments(parser, names, default_learners).add_argument(
        "--vc-dim",
        type=options.whole(1, 10**9),
        metavar="N",
        help="the learner's VC dimension, where it cannot be inferred",
    )
    _add_split_arguments(parser, samplings)
    return _add_reading_arguments(parser)


def _add_names(group: Any, flag: str, help: str) -> None:
    group.add_argument(flag, action="append", default=[], metavar="A,B", help=help)


def _add_split_arguments(parser: argparse.ArgumentParser, samplings: Collection[str]) -> None:
    add = parser.add_argument_group("the split").add_argument
    add("--independent", action="store_true", help="split by rows, whatever the table shows")
    add(
        "--test-size",
        type=options.any_number,
        metavar="SIZE",
        help="test rows, as a count or a share (default: 0.25, or 0.1 in time order)",
    )
    add(
        "--sampling",
        choices=samplings,
        help="how rows are drawn (default: stratified, or with groups a whole one at a time)"
        + "; population holds no rows out, so that theorems apply" * ("population" in samplings),
    )


def _add_reading_arguments(parser: argparse.ArgumentParser) -> Any:
    """Add the options that say how to read the file, and return those for missing values."""
    add = (group := parser.add_argument_group("the file and its columns")).add_argument
    _add_names(group, "--features", "the columns to learn from (default: all the others)")
    _add_names(group, "--keep", "columns to use though they look like identifiers, text or dates")
    _add_names(group, "--as-written", "columns in which no spellings are merged")
    add(
        "--scale",
        choices=SCALES,
        default="auto",
        help="standard gives z-scores; auto, the default, clips outliers first, and scales only "
        "for the built-in linear learners",
    )
    add("--no-header", action="store_true", help="the columns are called 1, 2, ... and last")
    add("--sheet", metavar="NAME", help="the sheet, if several have the label")
    add("--encoding", help="such as cp1251, if the text is not UTF-8, UTF-16 or cp1252")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal point or comma, where the file leaves it in doubt",
    )
    add(
        "--missing",
        action="append",
        metavar="A,B",
        help="what marks a missing value, beside an empty cell (default: usual, for NA, ? etc.)",
    )
    missing_values = group.add_mutually_exclusive_group()
    missing_values.add_argument(
        "--drop-missing", action="store_true", help="leave out rows with a missing value"
    )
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
