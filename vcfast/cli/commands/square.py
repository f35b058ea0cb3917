"""The command `vcfast square`."""

import argparse

from vcfast.cli import options, runs
from vcfast.experiments.square.study import LEARNERS, SIZES, TRIALS, Square

STUDY = Square
EXAMPLES = ("--learner svm --trials 100000",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast square`."""
    options.add_list(parser, "--learner", LEARNERS, "the learners (default: both)")
    parser.add_argument(
        "--init",
        choices=("zero", "random"),
        default="zero",
        help="the perceptron's starting weights (default: zero)",
    )
    options.add_sweep_arguments(parser, TRIALS, options.format_sizes(SIZES))


def run(args: argparse.Namespace) -> None:
    """Run the `Square` study in a run folder."""
    runs.run(args, _study)


def _study(args: argparse.Namespace) -> Square:
    return Square(learners=args.learner or LEARNERS, init=args.init)
