"""The command `vcfast audit`."""

import argparse
from typing import Any

import vcfast
from vcfast._utils import words
from vcfast.cli import options
from vcfast.cli.options import imported
from vcfast.curve.gaps import one_bound
from vcfast.report import terminal
from vcfast.report.page import Listing, Text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast audit`."""
    add = parser.add_argument
    add("name", metavar="NAME", help="a bound of the catalogue, or your own Bound as MODULE:NAME")
    add(
        "--observe",
        action="append",
        default=[],
        metavar="MODULE:NAME",
        help="a Quantity that your bound takes; repeat it for more",
    )
    options.add_delta(parser)
    options.add_seed_and_jobs(parser)


def run(args: argparse.Namespace) -> None:
    """Audit the bound, and print each case, the verdict and how to replay the worst trial."""
    if ":" in args.name:
        bound = _import_instance("NAME", args.name, vcfast.Bound)
    else:
        bound = one_bound(args.name, "NAME, unless it is MODULE:NAME,")
    observe = [_import_instance("--observe", address, vcfast.Quantity) for address in args.observe]
    found = vcfast.audit(bound, args.seed, delta=args.delta, observe=observe, n_jobs=args.jobs)

    rows = [
        [
            row["case"],
            *(f"{row[count]:,}" for count in ("vc_dim", "n", "trials")),
            words.number(row["bound"]),
            words.number(row["constant"], 4),
            "yes" if row["confirmed"] else "",
        ]
        for row in found.table.to_dict("records")
    ]
    header = ("case", "h", "n", "trials", "bound", "measured/bound", "run again")
    table = Listing("Each case at its nearest size", "", header, rows)
    print(terminal.render([table, Text(""), Text(str(found))]))
    call = [args.name.partition(":")[2] or repr(args.name), f"seed={args.seed}"]
    if bound.statistic == "quantile":
        call.append(f"delta={args.delta}")
    if observe:
        call.append(f"observe=[{', '.join(one.partition(':')[2] for one in args.observe)}]")
    replay = f"vcfast.audit({', '.join(call)}).witness.replay({found.trial}, {found.n})"
    print(f"Its worst trial, in Python: {replay}")


def _import_instance(option: str, address: str, kind: type) -> Any:
    with imported(option, address, "mine:conjecture") as found:
        if not isinstance(found, kind):
            raise TypeError(f"it must be a vcfast.{kind.__name__}, not {type(found).__name__}")
        return found
