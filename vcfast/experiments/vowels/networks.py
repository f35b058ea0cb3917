"""The networks of Holden and Niranjan, and the names of their curves."""

import itertools
from collections.abc import Iterable

from vcfast.bases import Polynomial
from vcfast.experiments.learners import read_basis

NETWORKS = ("poly2", "poly4", "poly5", "imq15", "imq70", "imq126")
LINEAR = "poly1"  #: a network that is not in the paper
SAMPLINGS = {"balanced": "balanced", "replacement": "with replacement"}
#: A sampling that is not in the paper: independent draws, with the true error over all the rows.
POPULATION = "population"
LEARNERS = ("least-squares", "svm", "gibbs", "bayes")
INPUTS = 4
PAPERS_LEARNER = "least-squares"
#: The network that the authors name as an exception to their second claim, in their figure 11.
EXCEPTED = "imq15"


def curve_name(
    network: str, sampling: str, fresh: bool = False, learner: str = PAPERS_LEARNER
) -> str:
    """Return a curve's name, such as "vowels-imq70-balanced"."""
    other = "" if learner == PAPERS_LEARNER else f"-{learner}"
    return f"vowels-{network}-{sampling}{other}" + ("-fresh" if fresh else "")


_CURVES = list(itertools.product((LINEAR, *NETWORKS), (*SAMPLINGS, POPULATION)))
#: Each curve's network.
NETWORK_OF = {
    curve_name(network, how, fresh, learner): network
    for (network, how), fresh, learner in itertools.product(_CURVES, (False, True), LEARNERS)
}
#: For each curve with fixed centres, the name of the same curve with fresh centres.
WITH_FRESH_CENTRES = {curve_name(*curve): curve_name(*curve, fresh=True) for curve in _CURVES}


def weights(network: str) -> int:
    """Return a network's number of weights, counting the bias."""
    return read_basis(network).n_features(INPUTS) + 1


def is_radial(network: str) -> bool:
    """Return whether a network is made of radial functions, and so has centres."""
    return not isinstance(read_basis(network), Polynomial)


def title(network: str) -> str:
    """Return a network's name for use within a sentence."""
    return f"the {weights(network)}-weight {_kind(network)} network"


def row_label(network: str) -> str:
    """Return a network's two-line label for a row of a figure."""
    return f"{_kind(network)}\n{weights(network)} weights"


def _kind(network: str) -> str:
    return "radial" if is_radial(network) else "linear" if network == LINEAR else "polynomial"


def by_network(names: Iterable[str]) -> dict[str, list[str]]:
    """Group the names of curves by their network."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(NETWORK_OF[name], []).append(name)
    return groups
