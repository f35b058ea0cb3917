"""The command `vcfast vowels`."""

import argparse

from vcfast.cli import options, runs
from vcfast.experiments.vowels.networks import LEARNERS, LINEAR, NETWORKS, POPULATION, SAMPLINGS
from vcfast.experiments.vowels.repeats import MORE_REPEATS, REPEATS
from vcfast.experiments.vowels.study import SIZES, SLOW_LEARNERS, TRIALS, Vowels

STUDY = Vowels
EXAMPLES = ("--network poly4,imq70 --sampling balanced",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast vowels`."""
    options.add_list(
        parser,
        "--network",
        (LINEAR, *NETWORKS),
        "the networks, by polynomial degree or by number of radial weights "
        "(default: all but poly1)",
    )
    options.add_list(
        parser,
        "--sampling",
        (*SAMPLINGS, POPULATION),
        "how rows are drawn (default: the first two)",
    )
    options.add_list(
        parser, "--learner", LEARNERS, "the learners (default: least-squares)", spaces=False
    )
    add = parser.add_argument_group("the repeats").add_argument
    add(
        "--fresh-centres",
        action="store_true",
        help="also run each imq network with new centres for every trial",
    )
    add(
        "--repeats",
        type=options.whole(1, 1000),
        metavar="N",
        help="runs of the whole study, with new trials and centres, of which a verdict needs "
        f"{REPEATS} "
        f"(default: {REPEATS}, or {MORE_REPEATS} where they disagree; 1 for "
        f"{' and '.join(SLOW_LEARNERS)}, which are slow)",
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
