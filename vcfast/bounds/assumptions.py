"""What bounds need, which facts meet each need, and the caveats that follow.

Problems and learners state facts:

independent     the examples are independent draws from one distribution
noise_free      a halfspace gives the labels, without noise
normal_targets  each trial's target has N(0, 1) weights
table           the examples are a finite table's rows
in_class        the classifier is a member of the class whose VC dimension is used
has_halfspaces  that class holds every halfspace of the inputs
consistent      a finished fit has no training error
compresses      each fit reports the number of examples that fix it
stable          dropping the other examples leaves the fit as it is
order_free      the order of those examples does not matter
max_margin      the learner is the hard-margin SVM
posterior       the learner draws from a posterior, and `vote` that it takes a majority
normal_prior    its prior gives halfspaces of the inputs N(0, 1) weights
peaks           its error peaks where n is near the number of weights

A sweep adds `exact` (no test examples were needed), and `vc_given` or `vc_estimated`. A comparison
adds `erred` at a size where some fit has training errors.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from vcfast.bounds.bound import Bound


class Assumption(NamedTuple):
    """A need in plain words, the caveat where it is unmet, and the sets of facts that meet it."""

    words: str
    caveat: str
    met_by: tuple[set[str], ...] = ()


ASSUMPTIONS = {
    "independent": Assumption(
        "independent draws", "the draws are not independent", ({"independent"},)
    ),
    "noise_free": Assumption("noise-free labels", "the labels may be noisy", ({"noise_free"},)),
    "target_in_class": Assumption(
        "a target in the class", "the class may lack the target", ({"has_halfspaces"},)
    ),
    "in_class": Assumption(
        "a classifier from the class", "a vote lies outside the class", ({"in_class"},)
    ),
    "consistent": Assumption(
        "no training errors", "the learner is not always consistent", ({"consistent"},)
    ),
    "stable": Assumption("a stable compression set", "no stable compression set", ({"stable"},)),
    "order_free": Assumption(
        "a compression set free of order", "the examples' order matters", ({"order_free"},)
    ),
    "convex": Assumption(
        "a convex program with one solution, such as the hard-margin SVM",
        "not a convex program with one solution",
        ({"max_margin"},),
    ),
    "bayes": Assumption(
        "the Bayes learner on targets from its own prior, or the hard-margin SVM",
        "not the Bayes learner on its own prior",
        ({"vote", "normal_prior", "normal_targets"}, {"max_margin"}),
    ),
    "gibbs": Assumption(
        "the Gibbs learner on targets from its own prior, or any that meets bayes_mean",
        "not the Gibbs learner on its own prior",
        ({"posterior", "normal_prior", "normal_targets"}, {"max_margin"}),
    ),
    "conjecture": Assumption("a conjecture, false in general", "a conjecture, not a theorem"),
    "estimate": Assumption("a rule of thumb that can fail", "a rule of thumb, not a theorem"),
    "unstated": Assumption("not stated", "its assumptions are not stated"),
}

HARDEST = "speaks only of the hardest distribution"
HELD_OUT = "held-out rows only estimate the error"
TEST_POINTS = "test points only estimate the error"
ERRED = "some fits have training errors"
VC_GIVEN = "the VC dimension was given, not derived"
VC_ESTIMATED = "the VC dimension is an estimate"
#: Caveats about the measurement, which do not fault the match of theorem and learner.
_OF_MEASUREMENT = {HELD_OUT, TEST_POINTS, VC_GIVEN, VC_ESTIMATED, ASSUMPTIONS["independent"].caveat}


def caveat(bound: Bound, facts: frozenset[str]) -> str:
    """Say why a bound may not apply; nothing where its assumptions are known to hold."""
    needs = [ASSUMPTIONS[name] for name in bound.assumptions]
    reasons = [HARDEST] if bound.side == "lower" else []
    reasons += [need.caveat for need in needs if not any(met <= facts for met in need.met_by)]
    # A quantile bound allows for a fit that stopped short, by being 1 there. A mean bound cannot.
    if bound.statistic == "mean" and "consistent" in bound.assumptions:
        reasons += [ERRED] if {"consistent", "erred"} <= facts else []
    if "vc_dim" in bound.arguments:
        reasons += [VC_GIVEN] if "vc_given" in facts else []
        reasons += [VC_ESTIMATED] if "vc_estimated" in facts else []
    if "table" in facts:
        reasons.append(HELD_OUT)
    elif "exact" not in facts and bound.statistic == "quantile":
        reasons.append(TEST_POINTS)
    return "; ".join(reasons)


def applies(caveat: str) -> bool:
    """Whether a caveat is empty, or speaks of the measurement alone."""
    return not caveat or set(caveat.split("; ")) <= _OF_MEASUREMENT


def in_words(bound: Bound) -> str:
    """List a bound's assumptions, but for the independent draws that every theorem needs."""
    if bound.side == "lower":
        return f"any learner; {HARDEST}"
    needs = [name for name in bound.assumptions if name != "independent"]
    allows_noise = "independent" in bound.assumptions and "noise_free" not in needs
    return "; ".join(["noise allowed"] * allows_noise + [ASSUMPTIONS[name].words for name in needs])
