"""The command `vcfast vowels`."""

import argparse

from vcfast.cli import options, runs
from vcfast.experiments.vowels.networks import LEARNERS, LINEAR, NETWORKS, POPULATION, SAMPLINGS
from vcfast.experiments.vowels.repeats import MORE_REPEATS, REPEATS
from vcfast.experiments.vowels.study import SIZES, SLOW_LEARNERS, TRIALS, Vowels

STUDY = Vowels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast vowels`."""
    options.add_list(parser, "--network", (LINEAR, *NETWORKS), "default: all but poly1")
    options.add_list(parser, "--sampling", (*SAMPLINGS, POPULATION), "default: the first two")
    options.add_list(parser, "--learner", LEARNERS, "default: least-squares", spaces=False)
    parser.add_argument(
        "--fresh-centres",
        action="store_true",
        help="also run each imq network with new centres for every trial",
    )
    parser.add_argument(
        "--repeats",
        type=options.whole(1, 1000),
        help="runs of the whole study, with new trials and centres, on which the verdicts rest "
        f"(default: {REPEATS}, or {MORE_REPEATS} where they disagree; 1 for "
        f"{' and '.join(SLOW_LEARNERS)})",
    )
    options.add_sweep_arguments(parser, TRIALS, options.format_sizes(SIZES))


def run(args: argparse.Namespace) -> None:
    """Run the `Vowels` study in a run folder."""
    runs.run(args, _study, free=["repeats"])


def _study(args: argparse.Namespace) -> Vowels:
    return Vowels(
        networks=args.network or Vowels.networks,
        samplings=args.sampling or Vowels.samplings,
        learners=args.learner or Vowels.learners,
        fresh_centres=args.fresh_centres,
        repeats=args.repeats,
    )
