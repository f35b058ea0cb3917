"""The command `vcfast halfspace`."""

import argparse

from vcfast._utils import checks
from vcfast.cli import learners, options, runs
from vcfast.experiments.halfspace import INPUTS, TRIALS, Halfspaces
from vcfast.experiments.learners import LEARNERS

STUDY = Halfspaces
EXAMPLES = ("--dim 2,5 --noise 0,0.1 --learner least-squares",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast halfspace`."""
    parser.add_argument(
        "--inputs", choices=INPUTS, default="cube", help="the inputs' distribution (default: cube)"
    )
    options.add_list(parser, "--dim", options.whole(), "numbers of inputs (default: 5)")
    options.add_list(
        parser, "--learner", LEARNERS, "the learners (default: svm, or least-squares with noise)"
    )
    options.add_list(
        parser,
        "--noise",
        lambda text: checks.real("it", options.number(text), 0, 0.5),
        "chances that a label is flipped; noise leaves out the learners that need separable "
        "labels (default: 0)",
    )
    learners.add_learner_options(parser).add_argument(
        "--draws",
        type=options.whole(),
        default=101,
        metavar="N",
        help="voters of the bayes learner (default: 101)",
    )
    group = parser.add_argument_group("the problem")
    options.add_list(
        group,
        "--target",
        _target,
        "fixed (the inputs' sum), random (new in each trial), or weights with the bias first, such "
        "as 0:-1:1 (default: fixed in the cube, random for gaussian)",
    )
    group.add_argument(
        "--test-size",
        type=options.whole(),
        metavar="N",
        default=10_000,
        help="points that estimate an error which is not exact (default: 10000)",
    )
    options.add_sweep_arguments(
        parser, TRIALS, "1 to 20 examples for each weight; with noise, up to 2000"
    )


def run(args: argparse.Namespace) -> None:
    """Run the `Halfspaces` study in a run folder."""
    runs.run(args, _study)


def _study(args: argparse.Namespace) -> Halfspaces:
    noises, usual = args.noise or [0.0], "fixed" if args.inputs == "cube" else "random"
    targets = dict.fromkeys(usual if one == "default" else one for one in args.target or [usual])
    return Halfspaces(
        inputs=args.inputs,
        dimensions=args.dim or 5,
        targets=[list(map(float, one.split(":"))) if ":" in one else one for one in targets],
        learners=learners.chosen(args, "least-squares" if any(noises) else "svm"),
        noises=noises,
        test_size=args.test_size,
    )


def _target(text: str) -> str:
    if ":" in text:
        return ":".join(repr(float(options.number(part))) for part in text.split(":"))
    return checks.choice("it, unless it is weights,", text.lower(), ("fixed", "random", "default"))
