"""Print the catalogue's bounds for the options given."""

import argparse
from contextlib import suppress

from vcfast._utils import words
from vcfast.bounds import BY_NAME, Bound, assumptions, calculator, descriptions
from vcfast.bounds.evaluation import OutsideDomain, lacking, outside
from vcfast.report import terminal
from vcfast.report.page import Listing


def _needs_clean_labels(bound: Bound) -> bool:
    return bool({"noise_free", "conjecture"} & set(bound.assumptions))


def _in_words(bound: Bound) -> str:
    return f"{descriptions.heading(bound.name)}: {assumptions.in_words(bound)}"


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
    erred = args.mistakes or args.train_error
    possible = [b for b in BY_NAME.values() if not lacking(b, given | {"n": 1, "mistakes": 0})]
    bounds = [b for b in possible if not (erred and _needs_clean_labels(b))]
    found: list[tuple[Bound, float]] = []
    if args.n is None:
        found = calculator.examples(bounds, args.error, train_error=args.train_error, **given)
        print(f"Examples for an error of {args.error:g}", end="")
    else:
        for bound in bounds:
            with suppress(OutsideDomain):
                found.append(
                    (bound, bound(args.n, **calculator.taken(bound, given), mistakes=args.mistakes))
                )
        print(f"Error at n = {args.n:,} (1 says nothing)", end="")
    counts = {"VC dimension": args.vc_dim, "compression size": size, "class size": args.class_size}
    stated = [f"{name} {_count(count)}" for name, count in counts.items() if count is not None]
    print(f", with {words.listed([*stated, f'delta {args.delta:g}'])}.")

    write = calculator.count if args.n is None else words.number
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
                listing = Listing(f"{side.capitalize()} bounds on the {name}", "", header, rows)
                terminal.show_listing(listing, wrap=2)
    print("\nThe theorems all assume independent draws from one distribution.")
    for bound in (b for b in bounds if b.domain and b not in dict(found)):
        print(f"Left out: {outside(bound)}.")
    if erred:
        print("Left out: the bounds that need noise-free labels, since there are training errors.")
    if erred and args.vc_dim is None:
        print("Those that allow noise take --vc-dim, which is at most log2 of the class size.")
