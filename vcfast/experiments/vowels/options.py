"""The options of `vcfast vowels`."""

import argparse

from vcfast.experiments import arguments

TRIALS, SIZES = 40, range(50, 791, 20)
DEFAULTS = str(TRIALS), arguments.written(SIZES)
NETWORKS = ("poly2", "poly4", "poly5", "imq15", "imq70", "imq126")
SAMPLINGS = {"balanced": "balanced", "replacement": "with replacement"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    arguments.add_list(parser, "--network", NETWORKS, "default: all")
    arguments.add_list(parser, "--sampling", SAMPLINGS, "default: both")
    parser.add_argument(
        "--fresh-centres",
        action="store_true",
        help="also run each imq network with new centres for every trial",
    )
