"""The command `vcfast plan`."""

import argparse

from vcfast.cli import options, runs, table_options
from vcfast.experiments.table import PlanStudy

STUDY = PlanStudy
USAGE = "[FILE --label COLUMN] [options]"
EXAMPLES = (
    "pilot.csv --label outcome",
    "pilot.csv --label outcome --group patient --within 0.01",
    "--parameters 15 --prevalence 0.2 --auc 0.8",
)
_LEARNERS = "logistic,forest"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast plan`."""
    _add_assumed_figures(parser)
    _add_target(parser)
    table_options.add_table_arguments(parser, _LEARNERS, needs_file=False)
    add = parser.add_argument
    add(
        "--prevalence",
        type=options.any_number,
        metavar="SHARE",
        help="the share of events in the rows to collect, from 0.0001 (default: the pilot's)",
    )
    add(
        "--within",
        type=options.any_number,
        metavar="AUC",
        help="how near to its best AUC logistic regression must come, from 0.001 to 0.2 "
        "(default: 0.02)",
    )
    add(
        "--assurance",
        type=options.any_number,
        metavar="SHARE",
        help="the share of training samples that must come that near (default: 0.8), and must "
        "meet a --target (default: their mean must)",
    )
    options.add_sweep_arguments(
        parser, table_options.TRIALS, table_options.SIZES, with_metric=False
    )


def _add_assumed_figures(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("without a pilot, beside --prevalence").add_argument
    add(
        "--parameters",
        type=options.whole(),
        metavar="N",
        help="the model's coefficients apart from the intercept, up to 10000; a category has one "
        "for each level but the first",
    )
    add(
        "--auc",
        type=options.any_number,
        help="the AUC that the model would reach with ample data, from 0.55 to 0.999",
    )


def _add_target(parser: argparse.ArgumentParser) -> None:
    add = (group := parser.add_argument_group("targets and predictions")).add_argument
    metrics = "metrics, of which the first judges the learners and the target"
    default = "(default: error, or auc where a class is rare)"
    options.add_list(group, "--metric", options.METRICS, f"{metrics} {default}", spaces=False)
    add(
        "--target",
        type=options.any_number,
        metavar="VALUE",
        help="the value of --metric that you want, such as 0.05 for error or 0.8 for auc",
    )
    add(
        "--target-error",
        type=options.share,
        metavar="RATE",
        help="short for --metric error --target RATE",
    )
    add(
        "--at",
        type=options.converter(lambda text: [options.number(n) for n in text.split(",")]),
        action="extend",
        metavar="A,B",
        help="training sizes to predict for (default: 2, 4 and 10 times the table)",
    )


def run(args: argparse.Namespace) -> None:
    """Run the `PlanStudy` of a file, or of assumed figures, in a run folder."""
    runs.run(args, _study, table_options.FREE)


def _study(args: argparse.Namespace) -> PlanStudy:
    metric, target = args.metric[0] if args.metric else None, args.target
    if args.target_error is not None:
        if target is not None or metric not in (None, "error"):
            raise ValueError(
                "--target-error stands for --metric error --target: give one or the other"
            )
        metric, target = "error", args.target_error
    keywords = table_options.study_keywords(args, _LEARNERS, metric=metric)
    if args.file is None and not (args.learner or args.estimator or args.ridge or args.basis):
        keywords["learners"] = None
    return PlanStudy(**keywords, target=target)
