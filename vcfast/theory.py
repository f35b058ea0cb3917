"""What is known of a problem and a learner: the facts and constants that bounds rely on."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum, auto

from vcfast._utils import checks

#: The largest `class_size`, since bounds get it as a float.
LARGEST_CLASS = 10**300


class Fact(StrEnum):
    """A property of a problem, a learner or a measurement that a bound may rely on.

    Files store its value, a string that it also equals.
    """

    # Of a problem.
    INDEPENDENT = auto()  #: the examples are independent draws from one distribution
    HALFSPACE_TARGET = "noise_free"  #: a halfspace gives the labels, without noise
    NORMAL_TARGETS = auto()  #: each trial's target has N(0, 1) weights
    OTHER_TARGET = auto()  #: its target need not be a halfspace
    CLEAN_LABELS = auto()  #: some function of the inputs gives the labels, without noise
    BOX_TARGET = auto()  #: its target is a box with sides along the axes
    STUMP_TARGET = auto()  #: its target is a threshold on one input
    TARGET_IN_CLASS = auto()  #: its target, the best of all classifiers, is in this class
    TABLE = auto()  #: the errors are measured on a table's held-out rows
    MANY_CLASSES = auto()  #: there are more than two classes, so no bound applies to the error

    # Of a learner.
    IN_CLASS = auto()  #: each fit is a member of the class whose VC dimension is used
    HAS_HALFSPACES = auto()  #: that class holds every halfspace of the inputs
    HAS_BOXES = auto()  #: that class holds every such box
    STUMPS = auto()  #: that class is the thresholds on any one input, in either direction
    FIXED = auto()  #: that class has one member, so the examples choose nothing
    MINIMIZES = auto()  #: no member of that class has fewer training errors than the fit
    CONSISTENT = auto()  #: a finished fit has no training error
    COMPRESSES = auto()  #: each fit reports the number of examples that fix it
    STABLE = auto()  #: dropping the other examples leaves the fit as it is
    ORDER_FREE = auto()  #: the order of those examples does not matter
    MAX_MARGIN = auto()  #: it is the hard-margin SVM
    CONVEX = auto()  #: it solves a convex program with one solution, and a constraint for each row
    LEAVE_ONE_OUT = auto()  #: of any n + 1 examples, at most h are wrong when each is left out
    POSTERIOR = auto()  #: it draws from a posterior
    VOTE = auto()  #: it takes the majority of three such draws or more
    NORMAL_PRIOR = auto()  #: its prior gives halfspaces of the inputs N(0, 1) weights
    PEAKS = auto()  #: its error peaks where n is near the number of weights

    # Of a measurement.
    EXACT = auto()  #: no test examples were needed for the errors
    UNPROVED = auto()  #: the learner states no theory for its own `fit`
    VC_GIVEN = auto()  #: the user gave the VC dimension
    VC_ESTIMATED = auto()  #: the VC dimension is an estimate
    ERRED = auto()  #: at the size in question, some fit has training errors


_FACTS = {fact.value: fact for fact in Fact}


def known_facts(words: Iterable[str]) -> frozenset[Fact]:
    """Return the facts that these strings name, and ignore the other strings."""
    return frozenset(_FACTS[word] for word in words if word in _FACTS)


def declared_facts(words: Iterable[str] | str, meanings: Mapping[str, Fact]) -> frozenset[Fact]:
    """Return the facts that a user declares by name. Raise for a name not in `meanings`."""
    listed = checks.one_or_many(words)
    return frozenset(meanings[checks.choice("facts", word, meanings)] for word in listed)


@dataclass(frozen=True)
class Theory:
    """What is proved of a learner; by default, nothing.

    Parameters
    ----------
    facts : set of Fact
        What holds of every fit.
    vc_dim : int, optional
        The VC dimension of the class from which the learner picks its fits.
    max_compression_size : int, optional
        The most examples that it takes to fix a fit.
    class_size : int, optional
        The number of members, if that class is finite.
    is_halfspace, is_box : bool
        Whether each fit is one halfspace, or one box, of the inputs themselves, so that a problem
        with geometry can give its error exactly.
    is_linear : bool
        Whether that class is all the halfspaces of the learner's features.
    declared : set of Fact
        Those of the facts that rest on a user's word alone.
    contradicted : set of Fact
        What a user declared and the run showed to be false. These are not among the facts.
    """

    facts: Set[Fact] = frozenset()
    _: KW_ONLY
    vc_dim: int | None = None
    max_compression_size: int | None = None
    class_size: int | None = None
    is_halfspace: bool = False
    is_box: bool = False
    is_linear: bool = False
    declared: Set[Fact] = frozenset()
    contradicted: Set[Fact] = frozenset()

    def __post_init__(self) -> None:
        facts = frozenset(_FACTS[checks.choice("facts", fact, _FACTS)] for fact in self.facts)
        facts |= {Fact.FIXED} if self.class_size == 1 else set()
        object.__setattr__(self, "facts", facts)
        object.__setattr__(self, "declared", facts.intersection(self.declared))
        limits = {"vc_dim": (0,), "max_compression_size": (0,), "class_size": (1, LARGEST_CLASS)}
        for name, span in limits.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, checks.whole(name, value, *span))

    @property
    def constants(self) -> dict[str, float | None]:
        """The numbers that a bound can ask for by name; None where one is unknown."""
        return {
            "vc_dim": self.vc_dim,
            "max_compression_size": self.max_compression_size,
            "class_size": self.class_size and float(self.class_size),
        }

    def plus(self, *facts: Fact) -> "Theory":
        """Return the theory with these facts added as known, and not merely declared."""
        return replace(self, facts={*self.facts, *facts}, declared=self.declared - set(facts))

    def declaring(self, *facts: Fact) -> "Theory":
        """Return the theory with these facts added on a user's word."""
        new = set(facts) - self.facts
        return replace(self, facts=self.facts | new, declared=self.declared | new)

    def contradicting(self, *facts: Fact) -> "Theory":
        """Return the theory with those of these facts that were declared marked as false."""
        false = self.declared & set(facts)
        return replace(self.minus(*false), contradicted=self.contradicted | false)

    def minus(self, *facts: Fact) -> "Theory":
        """Return the theory without these facts."""
        return replace(self, facts=self.facts - set(facts))
