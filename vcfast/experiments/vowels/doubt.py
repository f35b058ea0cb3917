"""The authors' own main doubt: whose VC dimension belongs in the bound."""

from functools import partial

import numpy as np

from vcfast import bounds
from vcfast._utils import words
from vcfast._utils.types import Floats
from vcfast.data import load_vowels
from vcfast.experiments import claims
from vcfast.experiments.vowels import figures, networks
from vcfast.learners.svm import is_separable
from vcfast.report.curve_set import Run
from vcfast.report.page import MEASURED, Finding, Picture
from vcfast.samples import Examples

#: The VC dimension of the planes in the vowels' four inputs.
PLANES = networks.INPUTS + 1


def ratios(run: Run, vc_dim: int | None = None) -> Floats:
    """Divide the Bayes bound by each curve's mean error, at its own VC dimension or this one."""
    parts = [
        claims.ratios(
            bounds.bayes_mean(curve.sizes, vc_dim=vc_dim or curve.theory.vc_dim),
            run.summaries[name]["mean"],
        )
        for name, curve in run.curves.items()
    ]
    return np.concatenate(parts)


def separability(run: Run) -> Finding:
    """Put the targets' VC dimension in the place of the networks'."""
    X, y = load_vowels()
    has_plane = is_separable(Examples.stacked(X[None], y.astype(np.uint8)[None]))
    own, least = ratios(run), ratios(run, PLANES)
    groups = networks.by_network(run.names)
    series = {
        label: [np.median(ratios(run.only(names), h), keepdims=True) for names in groups.values()]
        for label, h in (("the network's VC dimension", None), (f"a plane's: {PLANES}", PLANES))
    }
    return Finding(
        "How much of the gap comes from using the network's VC dimension?",
        MEASURED,
        "This is the authors' own main doubt, for which they urge caution about their first claim. "
        "The bound needs the VC dimension of the class of targets, and they put the network's in "
        f"its place. {'One' if has_plane else 'No'} plane separates all {len(y):,} vowels, and "
        f"planes have a VC dimension of {PLANES}. With that, the median ratio to the mean error "
        f"in the first repeat goes from {words.times(np.median(own))} to "
        f"{words.times(np.median(least))}, and the mean is above the bound at "
        f"{(least < 1).mean():.0%} of the sizes.",
        Picture(
            "vowels-separability",
            "The Bayes bound's ratio to the mean error, for two VC dimensions",
            "A dot is a median over the sizes. The bound is no theorem about least squares with "
            "either dimension.",
            partial(figures.draw_ratios, rows=list(groups), series=series, mark=1),
        ),
        section="section 5.2",
    )
