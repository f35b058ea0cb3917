"""What bounds assume, which facts of `vcfast.theory` meet each assumption, and the caveats."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from vcfast.theory import Fact


class Caveat(StrEnum):
    """A reason why a bound may not apply. Its value is how it is printed."""

    HARDEST = "speaks only of the hardest distribution"
    UNPROVED = "the learner states no theory for its own fit"
    DEPENDENT = "the draws are not independent"
    NOISE = "the labels may be noisy"
    TARGET_OUTSIDE = "the class may lack the target"
    FIT_OUTSIDE = "the classifier may lie outside the class"
    VOTE_OUTSIDE = "a vote lies outside the class"
    INCONSISTENT = "the learner is not always consistent"
    NOT_ERM = "the learner may not have the fewest training errors"
    FITTED = "the classifier was fitted to these examples"
    UNSTABLE = "no stable compression set"
    ORDERED = "the examples' order matters"
    NOT_CONVEX = "not a convex program with one solution"
    NOT_SVM = "not the hard-margin SVM"
    NO_LEAVE_ONE_OUT = "no limit on its leave-one-out errors"
    NOT_BAYES = "not the Bayes learner on its own prior"
    NOT_GIBBS = "not the Gibbs learner on its own prior"
    CONJECTURE = "a conjecture, not a theorem"
    RULE_OF_THUMB = "a rule of thumb, not a theorem"
    UNSTATED = "its assumptions are not stated"
    ERRED = "some fits have training errors"
    VC_GIVEN = "the VC dimension was given, not derived"
    VC_ESTIMATED = "the VC dimension is an estimate"
    HELD_OUT = "held-out rows only estimate the error"
    TEST_POINTS = "test points only estimate the error"


@dataclass(frozen=True)
class Declared:
    """The caveat that some assumptions were only declared by the user, and not proved."""

    assumptions: tuple[str, ...]
    is_contradicted: bool

    def __str__(self) -> str:
        how = "declared, but contradicted by the run" if self.is_contradicted else "declared"
        return f"{how}: {', '.join(self.assumptions)}"


#: Caveats about the measurement, which do not mean that the theorem is wrong for the learner.
_OF_MEASUREMENT = frozenset(
    {Caveat.HELD_OUT, Caveat.TEST_POINTS, Caveat.VC_GIVEN, Caveat.VC_ESTIMATED, Caveat.DEPENDENT}
)


class Assumption(NamedTuple):
    """An assumption in words, the caveat where it is unmet, and the sets of facts that meet it."""

    words: str
    caveat: Caveat
    met_by: tuple[set[Fact], ...] = ()
    spoilt_by: Fact | None = None


_OWN_PRIOR = {Fact.NORMAL_PRIOR, Fact.NORMAL_TARGETS}
_BAYES, _GIBBS = {Fact.VOTE, *_OWN_PRIOR}, {Fact.POSTERIOR, *_OWN_PRIOR}
_LEAVES_ONE_OUT = ({Fact.MAX_MARGIN}, {Fact.LEAVE_ONE_OUT})
ASSUMPTIONS = {
    "independent": Assumption("independent draws", Caveat.DEPENDENT, ({Fact.INDEPENDENT},)),
    "noise_free": Assumption(
        "noise-free labels", Caveat.NOISE, ({Fact.HALFSPACE_TARGET}, {Fact.CLEAN_LABELS})
    ),
    "target_in_class": Assumption(
        "a target in the class",
        Caveat.TARGET_OUTSIDE,
        (
            {Fact.TARGET_IN_CLASS},
            {Fact.HAS_HALFSPACES},
            {Fact.HAS_BOXES, Fact.BOX_TARGET},
            {Fact.STUMPS, Fact.STUMP_TARGET},
        ),
    ),
    "in_class": Assumption("a classifier from the class", Caveat.FIT_OUTSIDE, ({Fact.IN_CLASS},)),
    "consistent": Assumption("no training errors", Caveat.INCONSISTENT, ({Fact.CONSISTENT},)),
    "erm": Assumption(
        "a member of the class with the fewest training errors", Caveat.NOT_ERM, ({Fact.MINIMIZES},)
    ),
    "fixed": Assumption(
        "one classifier, fixed before these examples were drawn",
        Caveat.FITTED,
        ({Fact.FIXED, Fact.IN_CLASS},),
    ),
    "stable": Assumption("a stable compression set", Caveat.UNSTABLE, ({Fact.STABLE},)),
    "order_free": Assumption(
        "a compression set free of order", Caveat.ORDERED, ({Fact.ORDER_FREE},)
    ),
    "convex": Assumption(
        "a convex program with one solution, such as the hard-margin SVM",
        Caveat.NOT_CONVEX,
        ({Fact.MAX_MARGIN}, {Fact.CONVEX}),
    ),
    "max_margin": Assumption("the hard-margin SVM", Caveat.NOT_SVM, ({Fact.MAX_MARGIN},)),
    "leave_one_out": Assumption(
        "at most h leave-one-out errors", Caveat.NO_LEAVE_ONE_OUT, _LEAVES_ONE_OUT
    ),
    "bayes_learner": Assumption(
        "the Bayes learner on targets from its own prior", Caveat.NOT_BAYES, (_BAYES,)
    ),
    "gibbs_learner": Assumption(
        "the Gibbs learner on targets from its own prior", Caveat.NOT_GIBBS, (_GIBBS,), Fact.VOTE
    ),
    "bayes": Assumption(
        "the Bayes learner on targets from its own prior, or a rule with at most h leave-one-out "
        "errors, such as the hard-margin SVM",
        Caveat.NOT_BAYES,
        (_BAYES, *_LEAVES_ONE_OUT),
    ),
    "gibbs": Assumption(
        "the Gibbs learner on targets from its own prior, or any that meets the Bayes bound",
        Caveat.NOT_GIBBS,
        (_GIBBS, *_LEAVES_ONE_OUT),
    ),
    "conjecture": Assumption("a conjecture", Caveat.CONJECTURE),
    "estimate": Assumption("a rule of thumb that can fail", Caveat.RULE_OF_THUMB),
    "unstated": Assumption("not stated", Caveat.UNSTATED),
}


_OF_OWN_PRIOR = ("noise_free", "target_in_class", "consistent")
#: The assumptions that hold wherever another does.
_IMPLIED = {
    "bayes_learner": _OF_OWN_PRIOR,
    "gibbs_learner": (*_OF_OWN_PRIOR, "in_class"),
    "bayes": ("consistent",),
    "gibbs": ("consistent",),
    "max_margin": ("in_class", "consistent", "stable", "order_free"),
    "convex": ("stable", "order_free"),
    "erm": ("in_class",),
    "fixed": ("in_class",),
}


def implied(names: Iterable[str]) -> set[str]:
    """Return some assumptions, with those that follow from them."""
    return {one for name in names for one in (name, *_IMPLIED.get(name, ()))}


def is_met(name: str, facts: Set[Fact]) -> bool:
    """Return whether some facts meet the assumption of this name."""
    if Fact.OTHER_TARGET in facts and Fact.HALFSPACE_TARGET not in facts:
        facts = facts - {Fact.HAS_HALFSPACES}  # they help only if the target is a halfspace
    if {Fact.IN_CLASS, Fact.CONSISTENT} <= facts and Fact.ERRED not in facts:
        facts = facts | {Fact.MINIMIZES}
    need = ASSUMPTIONS[name]
    return need.spoilt_by not in facts and any(enough <= facts for enough in need.met_by)


def is_realizable(facts: Set[Fact]) -> bool:
    """Return whether a member of the learner's class gives the labels, without noise."""
    return is_met("noise_free", facts) and is_met("target_in_class", facts)


def assumptions_using(facts: Set[Fact]) -> list[str]:
    """Return the names of the assumptions that these facts help to meet."""
    return [name for name, need in ASSUMPTIONS.items() if any(facts & one for one in need.met_by)]


def suits(found: Iterable[Caveat | Declared]) -> bool:
    """Return whether a bound with these caveats suits the learner, trusting declared facts."""
    return all(
        not caveat.is_contradicted if isinstance(caveat, Declared) else caveat in _OF_MEASUREMENT
        for caveat in found
    )


def printed(found: Iterable[Caveat | Declared]) -> str:
    """Return caveats as one line of text."""
    return "; ".join(map(str, found))
