"""What `vcfast vowels` measures."""

import argparse

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.plans import Plan, Planned
from vcfast.experiments.vowels.options import NETWORKS, SAMPLINGS, SIZES, TRIALS

TEST_ROWS = 350


def curve_name(network: str, sampling: str, fresh: bool = False) -> str:
    """Name a curve."""
    return f"vowels-{network}-{sampling}" + ("-fresh" if fresh else "")


def plan(args: argparse.Namespace) -> Plan:
    """Sweep each network under each sampling."""
    networks, samplings = args.network or NETWORKS, args.sampling or SAMPLINGS
    radial = [n for n in networks if isinstance(learners.basis(n), vcfast.InverseMultiquadric)]
    if args.fresh_centres and not radial:
        raise ValueError("--fresh-centres needs a --network that has centres, such as imq70")
    X, y = vcfast.load_vowels()
    tables = {how: vcfast.Table(X, y, test_size=TEST_ROWS, sampling=how) for how in samplings}
    curves = []
    for network in networks:
        for table in tables.values():
            curves.append(_planned(network, table, fresh=False))
            if args.fresh_centres and network in radial:
                curves.append(_planned(network, table, fresh=True))
    return Plan(curves)


def _planned(network: str, table: vcfast.Table, fresh: bool) -> Planned:
    basis = learners.basis(network, fresh)
    weights = basis.n_features(table.d) + 1
    if isinstance(basis, vcfast.Polynomial):
        kind, vc_dim = f"Degree-{basis.degree} polynomial", None
    else:
        kind, vc_dim = "Inverse multiquadrics", weights - 1  # as the paper takes it
    title = f"{kind}, {weights} weights, {SAMPLINGS[table.sampling]}"
    return Planned(
        curve_name(network, table.sampling, fresh),
        f"{title}, fresh centres" if fresh else title,
        table,
        vcfast.LeastSquares(basis=basis),
        SIZES,
        TRIALS,
        vc_dim,
    )
