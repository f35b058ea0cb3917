"""The command `vcfast table`."""

import argparse

from vcfast.cli import options, runs, table_options
from vcfast.experiments.table import TableStudy
from vcfast.problems.splits import SAMPLINGS

STUDY = TableStudy
USAGE = "FILE --label COLUMN [options]"
EXAMPLES = ("pilot.csv --label outcome --learner logistic,svm --C 1",)
_LEARNERS = "least-squares"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast table`."""
    missing = table_options.add_table_arguments(parser, _LEARNERS, (*SAMPLINGS, "population"))
    missing.add_argument(
        "--keep-missing",
        action="store_true",
        help="give an estimator NaN, and not the median, unless --scale is standard",
    )
    parser.add_argument(
        "--target-error",
        type=options.share,
        metavar="RATE",
        help="the mean error that you want, such as 0.05",
    )
    options.add_sweep_arguments(parser, table_options.TRIALS, table_options.SIZES)


def run(args: argparse.Namespace) -> None:
    """Run the `TableStudy` of a file in a run folder."""
    runs.run(args, _study, table_options.FREE)


def _study(args: argparse.Namespace) -> TableStudy:
    keywords = table_options.study_keywords(args, _LEARNERS)
    return TableStudy(**keywords, target=args.target_error, keep_missing=args.keep_missing)
