"""The options of `vcfast plan`."""

import argparse

from vcfast.experiments import arguments
from vcfast.experiments.table import options as table_options

LEARNERS = "logistic,forest"
DEFAULTS = (
    *table_options.DEFAULTS,
    "the first is planned for (default: error, or auc where a class is rare)",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add = parser.add_argument_group("the question").add_argument
    add(
        "--target",
        type=arguments.reading(arguments.number),
        metavar="VALUE",
        help="the value of --metric that you want, such as 0.05 for error or 0.8 for auc",
    )
    add(
        "--at",
        type=arguments.reading(lambda text: [arguments.number(n) for n in text.split(",")]),
        action="extend",
        metavar="A,B",
        help="training sizes to predict for (default: 2, 4 and 10 times the table)",
    )
    add(
        "--assurance",
        type=arguments.share,
        metavar="SHARE",
        help="the share of training samples that must meet the target (default: their mean must)",
    )
    table_options.add_table_arguments(parser, LEARNERS)
