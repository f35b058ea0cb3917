"""The command `vcfast papers`."""

import argparse

from vcfast.cli import options, runs
from vcfast.experiments.papers import Papers
from vcfast.experiments.square import study as square
from vcfast.experiments.vowels import study as vowels

STUDY = Papers
EXAMPLES = ("", "--seed 1 --format pdf --out papers")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast papers`."""
    trials = f"{square.TRIALS} on the square, {vowels.TRIALS} on the vowels"
    sizes = "{} on the square, {} on the vowels".format(
        *map(options.format_sizes, (square.SIZES, vowels.SIZES))
    )
    options.add_sweep_arguments(parser, trials, sizes)


def run(args: argparse.Namespace) -> None:
    """Run the `Square` and `Vowels` studies in one run folder."""
    runs.run(args, lambda _: Papers())
