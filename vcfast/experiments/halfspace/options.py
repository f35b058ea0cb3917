"""The options of `vcfast halfspace`."""

import argparse

import vcfast
from vcfast._utils import checks
from vcfast.experiments import arguments, learners

TRIALS = 400
DEFAULTS = str(TRIALS), "1 to 20 examples for each weight; with noise, up to 2000"
INPUTS: "dict[str, type[vcfast.UnitCube | vcfast.Gaussian]]" = {
    "cube": vcfast.UnitCube,
    "gaussian": vcfast.Gaussian,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    parser.add_argument(
        "--inputs", choices=INPUTS, default="cube", help="their distribution (default: cube)"
    )
    arguments.add_list(parser, "--dim", arguments.whole(), "numbers of inputs (default: 5)")
    arguments.add_list(
        parser,
        "--target",
        _target,
        "fixed (the inputs' sum), random (new in each trial), or weights with the bias first, such "
        "as 0:-1:1; default: fixed in the cube, random for gaussian",
    )
    arguments.add_list(
        parser, "--learner", learners.LEARNERS, "default: svm, or least-squares with noise"
    )
    arguments.add_list(
        parser,
        "--noise",
        lambda text: checks.real("it", arguments.number(text), 0, 0.5),
        "chances that a label is flipped (default: 0)",
    )
    add = parser.add_argument
    learners.add_learner_options(parser)
    add(
        "--draws",
        type=arguments.whole(),
        default=101,
        help="voters of the bayes learner (default: 101)",
    )
    add(
        "--test-size",
        type=arguments.whole(),
        default=10_000,
        help="points that estimate an error which is not exact (default: 10000)",
    )


def _target(text: str) -> str:
    if ":" in text:
        return ":".join(repr(float(arguments.number(part))) for part in text.split(":"))
    return checks.choice("it, unless it is weights,", text.lower(), ("fixed", "random", "default"))
