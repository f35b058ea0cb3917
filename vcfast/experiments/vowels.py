"""Reproduce the study of Holden and Niranjan on the vowel data."""

import argparse
from collections.abc import Sequence
from typing import Any

import vcfast
from vcfast.experiments import options
from vcfast.experiments.plans import Plan, Planned
from vcfast.report.chapters import vowels
from vcfast.report.content import Chapter, Result

DEFAULTS = "40", "50:790:20"
NETWORKS = ("poly2", "poly4", "poly5", "imq15", "imq70", "imq126")
SAMPLINGS = {"balanced": "balanced", "replacement": "with replacement"}
TEST_ROWS = 350


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    options.add_list(parser, "--network", NETWORKS, "default: all")
    options.add_list(parser, "--sampling", SAMPLINGS, "default: both")
    parser.add_argument(
        "--fresh-centres",
        action="store_true",
        help="also run each imq network with new centres for every trial",
    )


def plan(args: argparse.Namespace) -> Plan:
    """Sweep each network under each sampling."""
    networks, samplings = args.network or NETWORKS, args.sampling or SAMPLINGS
    if args.fresh_centres and not any(network.startswith("imq") for network in networks):
        raise ValueError("--fresh-centres needs a --network that has centres, such as imq70")
    X, y = vcfast.load_vowels()
    tables = {how: vcfast.Table(X, y, test_size=TEST_ROWS, sampling=how) for how in samplings}
    curves = []
    for network in networks:
        radial = network.startswith("imq")
        for how, table in tables.items():
            for fresh in (False, True)[: 1 + (radial and args.fresh_centres)]:
                basis = options.basis(network, fresh)
                weights = basis.width(X.shape[1]) + 1
                kind = "Inverse multiquadrics" if radial else f"Degree-{network[4:]} polynomial"
                curves.append(
                    Planned(
                        f"vowels-{network}-{how}" + "-fresh" * fresh,
                        f"{kind}, {weights} weights, {SAMPLINGS[how]}" + ", fresh centres" * fresh,
                        table,
                        vcfast.LeastSquares(basis=basis),
                        options.sizes(DEFAULTS[1]),
                        int(DEFAULTS[0]),
                        weights - 1 if radial else None,  # as the paper takes it
                    )
                )
    return Plan(curves)


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what was found."""
    return [vowels.chapter(results, notes)]
