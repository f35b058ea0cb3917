"""The options of `vcfast bounds`."""

import argparse
import math

from vcfast._utils import checks
from vcfast.bounds.bound import LARGEST_N
from vcfast.experiments import arguments
from vcfast.theory import LARGEST_CLASS


def _class_size(text: str) -> int:
    base, power = (*text.replace("**", "^").split("^", 1), "1")[:2]
    members = checks.whole("it", arguments.number(base), 1, LARGEST_CLASS)
    times = checks.whole("its power", arguments.number(power), 0)
    if times * math.log10(members) > math.log10(LARGEST_CLASS):
        raise ValueError(f"it must be at most {LARGEST_CLASS:.0e}")
    return int(members**times)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add = parser.add_argument
    add("--vc-dim", type=arguments.whole(1, 10**9), help="the VC dimension")
    add(
        "--class-size",
        type=arguments.reading(_class_size),
        help="the members of a finite class, such as 59049, 1e12 or 3^10",
    )
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either(
        "--n",
        type=arguments.whole(1, LARGEST_N),
        help="list each bound's error at this many examples",
    )
    either("--error", type=arguments.share, help="list the examples that each bound asks for")
    arguments.add_delta(parser)
    add("--mistakes", type=arguments.whole(0), default=0, help="training errors, with --n")
    add(
        "--train-error",
        type=arguments.reading(arguments.number),
        default=0,
        help="their rate, with --error",
    )
    add(
        "--compression-size",
        type=arguments.whole(0, 10**9),
        help="examples that fix the model (default: the VC dimension, as for the SVM)",
    )
