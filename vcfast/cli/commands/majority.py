"""The command `vcfast majority`."""

import argparse

from vcfast.cli import options, runs
from vcfast.experiments.majority import TASKS, Majority

STUDY = Majority
EXAMPLES = ("--task majority,threshold",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast majority`."""
    options.add_list(parser, "--task", TASKS, "the tasks (default: all)")
    options.add_sweep_arguments(
        parser, "100, and 40 for the XOR tasks", "40:500:20, and 40 to 1,000 for the XOR tasks"
    )


def run(args: argparse.Namespace) -> None:
    """Run the `Majority` study in a run folder."""
    runs.run(args, _study)


def _study(args: argparse.Namespace) -> Majority:
    return Majority(tasks=args.task or TASKS)
