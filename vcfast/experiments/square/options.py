"""The options of `vcfast square`."""

import argparse

from vcfast.experiments import arguments

DEFAULTS = "2000", "10:150:10"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    arguments.add_list(parser, "--learner", ("perceptron", "svm"), "default: both")
    parser.add_argument(
        "--init",
        choices=("zero", "random"),
        default="zero",
        help="the perceptron's starting weights (default: zero)",
    )
