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


def _class_size(text: str) -> int:
    base, power = (*text.replace("**", "^").split("^", 1), "1")[:2]
    members = checks.whole("it", options.number(base), 1, LARGEST_CLASS)
    times = checks.whole("its power", options.number(power), 0)
    if times * math.log10(members) > math.log10(LARGEST_CLASS):
        raise ValueError(f"it must be at most {LARGEST_CLASS:.0e}")
    return int(members**times)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast bounds`."""
    add = parser.add_argument
    add("--vc-dim", type=options.whole(1, 10**9), help="the VC dimension")
    add(
        "--class-size",
        type=options.converter(_class_size),
        help="the members of a finite class, such as 59049, 1e12 or 3^10",
    )
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either(
        "--n",
        type=options.whole(1, LARGEST_N),
        help="list each bound's error at this many examples",
    )
    either("--error", type=options.share, help="list the examples that each bound asks for")
    options.add_delta(parser)
    add("--mistakes", type=options.whole(0), default=0, help="training errors, with --n")
    add(
        "--train-error",
        type=options.converter(options.number),
        default=0,
        help="their rate, with --error",
    )
    add(
        "--compression-size",
        type=options.whole(0, 10**9),
        help="examples that fix the model (default: the VC dimension, as for the SVM)",
    )


def _needs_clean_labels(bound: Bound) -> bool:
    return bool({"noise_free", "conjecture"} & set(bound.assumptions))


def _in_words(bound: Bound) -> str:
    return f"{bound.heading}: {bound.assumed}"


def _count(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"{count:.3g}"


def run(args: argparse.Namespace) -> None:
    """Print the bounds, grouped by what they bound, the tightest first."""
    if args.mistakes if args.n is None else args.train_error:
        raise ValueError("--mistakes goes with --n, and --train-error with --error")
    if args.vc_dim is None and args.class_size is None:
        raise ValueError("give --vc-dim, or --class-size for a finite class")
    size = args.vc_dim if args.compression_size is None else args.compression_size
    given = {
        "vc_dim": args.vc_dim,
        "delta": args.delta,
        "compression_size": size,
        "max_compression_size": size,
        "class_size": args.class_size,
    }
    has_errors = args.mistakes or args.train_error
    possible = [b for b in CATALOGUE.values() if not b.lacking(given | {"n": 1, "mistakes": 0})]
    bounds = [b for b in possible if not (has_errors and _needs_clean_labels(b))]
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
    for side in ("upper", "lower"):
        for statistic, name in (("mean", "mean"), ("quantile", words.percentile(args.delta))):
            group = [(b, value) for b, value in found if (b.side, b.statistic) == (side, statistic)]
            group.sort(key=lambda pair: pair[1], reverse=side == "lower")
            rows = [(b.name, write(value), _in_words(b)) for b, value in group]
            header = (
                "bound",
                "examples" if args.n is None else "error",
                "its name, and what it assumes",
            )
            if rows:
                listing = Listing(
                    f"{side.capitalize()} bounds on the {name}", "", header, rows, wrap=2
                )
                print(terminal.render([listing]))
    print("\nThe theorems all assume independent draws from one distribution.")
    for bound in (b for b in bounds if b.domain and b not in dict(found)):
        print(f"Left out: {bound.outside_domain()}.")
    if has_errors:
        print("Left out: the bounds that need noise-free labels, since there are training errors.")
    if has_errors and args.vc_dim is None:
        print("Those that allow noise take --vc-dim, which is at most log2 of the class size.")
