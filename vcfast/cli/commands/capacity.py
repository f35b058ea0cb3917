"""The command `vcfast capacity`."""

import argparse

from vcfast.cli import learners, options, runs
from vcfast.experiments.capacity import Capacity
from vcfast.experiments.halfspace import INPUTS
from vcfast.experiments.learners import LEARNERS

STUDY = Capacity
EXAMPLES = ("--dim 4 --basis poly2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast capacity`."""
    add = parser.add_argument
    add(
        "--inputs",
        choices=INPUTS,
        default="gaussian",
        help="the inputs' distribution (default: gaussian)",
    )
    add("--dim", type=options.whole(), default=20, help="the number of inputs (default: 20)")
    what = "one learner, which must be able to train on random labels"
    learners.add_learner_arguments(parser, LEARNERS, what=what)
    options.add_sweep_arguments(
        parser, "100; the estimate itself takes 40", "1 to 60 times the estimate"
    )


def run(args: argparse.Namespace) -> None:
    """Run the `Capacity` study in a run folder."""
    runs.run(args, _study)


def _study(args: argparse.Namespace) -> Capacity:
    learner = learners.chosen(args, "least-squares")
    return Capacity(inputs=args.inputs, dimension=args.dim, learner=learner)
