"""The command `vcfast audit`."""

import argparse
from typing import Any

import vcfast
from vcfast._utils import checks, words
from vcfast.cli import options
from vcfast.cli.options import imported
from vcfast.curve.gaps import one_bound
from vcfast.experiments.learners import LEARNERS
from vcfast.report import terminal
from vcfast.report.page import Listing, Text

USAGE = "NAME [options]"
EXAMPLES = ("bayes_mean_half", "scenario --learner svm --delta 0.05")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast audit`."""
    add = parser.add_argument
    add(
        "name",
        metavar="NAME",
        help="a built-in bound, such as scenario, or your own as MODULE:NAME, such as "
        "mine:conjecture for the Bound conjecture in mine.py",
    )
    add(
        "--learner",
        metavar="NAME",
        help=f"try only this learner: {', '.join(LEARNERS)}, or your own as MODULE:NAME",
    )
    add(
        "--delta",
        type=options.share,
        help="a quantile bound's chance of failing (default: 0.25, 0.05, 0.01 and 0.001)",
    )
    group = parser.add_argument_group("the trials")
    group.add_argument(
        "--observe",
        action="append",
        default=[],
        metavar="MODULE:NAME",
        help="a Quantity that your bound takes; repeat it for more",
    )
    options.add_seed_and_jobs(group)


def run(args: argparse.Namespace) -> None:
    """Audit the bound, and print each case, the verdict and how to replay the worst trial."""
    if ":" in args.name:
        bound = _import_instance("NAME", args.name, vcfast.Bound)
    else:
        bound = one_bound(args.name, "NAME, unless it is MODULE:NAME,")
    observe = [_import_instance("--observe", address, vcfast.Quantity) for address in args.observe]
    learner, as_code = _learner(args.learner)
    found = vcfast.audit(
        bound, args.seed, learner=learner, delta=args.delta, observe=observe, n_jobs=args.jobs
    )

    has_delta = bound.statistic == "quantile"
    rows = [
        [
            row["case"],
            *(f"{row[count]:,}" for count in ("vc_dim", "n", "trials")),
            *[f"{row['delta']:g}"] * has_delta,
            words.number(row["bound"]),
            words.number(row["constant"], 4),
            words.number(row["low"], 4),
            "yes" if row["confirmed"] else "",
        ]
        for row in found.table.to_dict("records")
    ]
    header = (
        "case",
        "h",
        "n",
        "trials",
        *["δ"] * has_delta,
        "bound",
        "ratio",
        "at least",
        "confirmed",
    )
    note = (
        "The ratio is the measurement over the bound. Cases rank by the least ratio that their "
        "trials allow,\nand those in which a bound of 0.5 or more holds come last."
        + "\nThe bound and the measurement are both less the training error."
        * bound.has_penalty
    )
    table = Listing("Each case at its nearest size", note, header, rows, wrap=0)
    print(terminal.render([table, Text(""), Text(str(found))]))
    call = [args.name.partition(":")[2] or repr(args.name), f"seed={args.seed}"]
    if learner is not None:
        call.append(f"learner={as_code}")
    if args.delta is not None:
        call.append(f"delta={args.delta}")
    if observe:
        call.append(f"observe=[{', '.join(one.partition(':')[2] for one in args.observe)}]")
    replay = f"vcfast.audit({', '.join(call)}).witness.replay({found.trial}, {found.n})"
    print(f"Its worst trial, in Python: {replay}")


def _learner(name: str | None) -> tuple[Any, str]:
    """Return the learner that --learner names, if any, and the Python that stands for it."""
    if name is None:
        return None, ""
    if ":" not in name:
        kind = LEARNERS[checks.choice("--learner, unless it is MODULE:NAME,", name, LEARNERS)][1]
        return kind(), f"vcfast.{kind.__name__}()"
    with imported("--learner", name, "mine:rule") as found:
        is_class = isinstance(found, type)
        return found() if is_class else found, name.partition(":")[2] + "()" * is_class


def _import_instance(option: str, address: str, kind: type) -> Any:
    with imported(option, address, "mine:conjecture") as found:
        if not isinstance(found, kind):
            raise TypeError(f"it must be a vcfast.{kind.__name__}, not {type(found).__name__}")
        return found
