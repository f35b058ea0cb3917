"""What `vcfast vowels` measures."""

import argparse

import vcfast
from vcfast.experiments import arguments, learners
from vcfast.experiments.plans import Plan, Planned
from vcfast.experiments.vowels.options import DEFAULTS, NETWORKS, SAMPLINGS

TEST_ROWS = 350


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
                basis = learners.basis(network, fresh)
                weights = basis.width(X.shape[1]) + 1
                kind = "Inverse multiquadrics" if radial else f"Degree-{network[4:]} polynomial"
                curves.append(
                    Planned(
                        f"vowels-{network}-{how}" + "-fresh" * fresh,
                        f"{kind}, {weights} weights, {SAMPLINGS[how]}" + ", fresh centres" * fresh,
                        table,
                        vcfast.LeastSquares(basis=basis),
                        arguments.sizes(DEFAULTS[1]),
                        int(DEFAULTS[0]),
                        weights - 1 if radial else None,  # as the paper takes it
                    )
                )
    return Plan(curves)
