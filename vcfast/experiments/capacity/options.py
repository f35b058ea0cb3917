"""The options of `vcfast capacity`."""

import argparse

from vcfast.experiments import arguments, learners
from vcfast.experiments.halfspace.options import INPUTS

DEFAULTS = "100; the estimate itself takes 40", "1 to 60 times the estimate"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add = parser.add_argument
    add(
        "--inputs",
        choices=INPUTS,
        default="gaussian",
        help="their distribution (default: gaussian)",
    )
    add("--dim", type=arguments.whole(), default=20, help="the number of inputs (default: 20)")
    learners.add_learner_arguments(parser, learners.LEARNERS)
