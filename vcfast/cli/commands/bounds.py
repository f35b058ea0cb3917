"""The command `vcfast bounds`."""

import argparse
import math
from contextlib import suppress

from vcfast._utils import checks, words
from vcfast.bounds import CATALOGUE, Bound, calculator
from vcfast.bounds.bound import LARGEST_N, OutsideDomain
from vcfast.cli import options
from vcfast.report import terminal
from vcfast.report.page import Listing
from vcfast.theory import LARGEST_CLASS

USAGE = "(--n N | --error RATE) [options]"
EXAMPLES = ("--vc-dim 3 --n 150", "--class-size 3^10 --error 0.1", "--n 1000 --mistakes 42")


def _class_size(text: str) -> int:
    base, power = (*text.replace("**", "^").split("^", 1), "1")[:2]
    members = checks.whole("it", options.number(base), 1, LARGEST_CLASS)
    times = checks.whole("its power", options.number(power), 0)
    if times * math.log10(members) > math.log10(LARGEST_CLASS):
        raise ValueError(f"it must be at most {LARGEST_CLASS:.0e}")
    return int(members**times)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast bounds`."""
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either(
        "--n",
        type=options.whole(1, LARGEST_N),
        help="list each bound's error at this many examples",
    )
    either(
        "--error",
        type=options.share,
        metavar="RATE",
        help="list the examples that each bound asks for, to reach this error",
    )
    add = parser.add_argument
    add("--vc-dim", type=options.whole(1, 10**9), metavar="N", help="the class's VC dimension")
    add(
        "--class-size",
        type=options.converter(_class_size),
        metavar="N",
        help="the members of a finite class, such as 59049, 1e12 or 3^10",
    )
    options.add_delta(parser)
    add = parser.add_argument_group("the fit").add_argument
    add(
        "--mistakes",
        type=options.whole(0),
        default=0,
        metavar="N",
        help="its training errors, with --n; without a class, its errors on a test set",
    )
    add(
        "--train-error",
        type=options.any_number,
        default=0,
        metavar="RATE",
        help="the rate of those errors, with --error",
    )
    add(
        "--compression-size",
        type=options.whole(0, 10**9),
        metavar="N",
        help="the examples that determine it (default: the VC dimension, as for the SVM)",
    )


def _in_words(bound: Bound) -> str:
    return f"{bound.heading}: {bound.assumed}"


def _title(bound: Bound, args: argparse.Namespace) -> str:
    """Return the heading of the table in which a bound belongs."""
    if "fixed" in bound.assumptions:
        return "For a test set, and not for the examples that chose the classifier"
    statistic = "mean" if bound.statistic == "mean" else words.percentile(args.delta)
    of = "" if bound.of == "error" else f" {bound.subject}"
    if bound.of == "excess":
        of += ", beyond the best in the class"
        of += "" if args.error is None else f": {args.error - args.train_error:g}"
    return f"{bound.side.capitalize()} bounds on the {statistic}{of}"


def _place(pair: tuple[Bound, float]) -> tuple[object, ...]:
    """Return a sort key: upper bounds first, each kind together, and then the tightest."""
    bound, value = pair
    is_lower = bound.side == "lower"
    kind = is_lower, bound.of != "error", bound.statistic, "fixed" in bound.assumptions
    return *kind, -value if is_lower else value


def _count(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"{count:.3g}"


def run(args: argparse.Namespace) -> None:
    """Print the bounds, grouped by what they bound, the tightest first."""
    if args.mistakes if args.n is None else args.train_error:
        raise ValueError("--mistakes goes with --n, and --train-error with --error")
    has_errors = args.mistakes or args.train_error
    if args.vc_dim is None and args.class_size is None and not has_errors:
        raise ValueError(
            "give --vc-dim, or --class-size for a finite class; that is 1 for a fixed classifier"
        )
    size = args.vc_dim if args.compression_size is None else args.compression_size
    given = {
        "vc_dim": args.vc_dim,
        "delta": args.delta,
        "compression_size": size,
        "max_compression_size": size,
        "class_size": args.class_size,
    }
    possible = [b for b in CATALOGUE.values() if not b.lacking(given | {"n": 1, "mistakes": 0})]
    bounds = [b for b in possible if not (has_errors and b.is_noise_free)]
    found: list[tuple[Bound, float]] = []
    if args.n is None:
        found = calculator.sample_sizes(bounds, args.error, train_error=args.train_error, **given)
        print(f"Examples for an error of {args.error:g}", end="")
    else:
        for bound in bounds:
            with suppress(OutsideDomain):
                found.append(
                    (
                        bound,
                        bound(
                            args.n,
                            **calculator.accepted_arguments(bound, given),
                            mistakes=args.mistakes,
                        ),
                    )
                )
        print(f"Error at n = {args.n:,} (1 says nothing)", end="")
    counts = {"VC dimension": args.vc_dim, "compression size": size, "class size": args.class_size}
    stated = [f"{name} {_count(count)}" for name, count in counts.items() if count is not None]
    print(f", with {words.listed([*stated, f'delta {args.delta:g}'])}.")

    write = calculator.format_size if args.n is None else words.number
    groups: dict[str, list[tuple[Bound, float]]] = {}
    for bound, value in sorted(found, key=_place):
        groups.setdefault(_title(bound, args), []).append((bound, value))
    header = ("bound", "examples" if args.n is None else "error", "its name, and what it assumes")
    for title, group in groups.items():
        rows = [(bound.name, write(value), _in_words(bound)) for bound, value in group]
        print(terminal.render([Listing(title, "", header, rows, wrap=2)]))
    print("\nThe theorems all assume independent draws from one distribution.")
    for bound in (b for b in bounds if b.domain and b not in dict(found)):
        print(f"Left out: {bound.outside_domain()}.")
    if has_errors:
        print("Left out: the bounds that need noise-free labels, since there are training errors.")
    if args.vc_dim is None and args.class_size is None:
        print("For a classifier that was trained on these examples, give --vc-dim or --class-size.")
