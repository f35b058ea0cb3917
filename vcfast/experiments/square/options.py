"""The options of `vcfast square`."""

import argparse

from vcfast.experiments import arguments

TRIALS, SIZES = 2000, range(10, 151, 10)
DEFAULTS = str(TRIALS), arguments.written(SIZES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    arguments.add_list(parser, "--learner", ("perceptron", "svm"), "default: both")
    parser.add_argument(
        "--init",
        choices=("zero", "random"),
        default="zero",
        help="the perceptron's starting weights (default: zero)",
    )
