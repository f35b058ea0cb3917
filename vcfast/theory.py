"""What is known of a problem and a learner, in the words that bounds understand."""

from collections.abc import Iterable, Set
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum, auto

from vcfast import _checks


class Fact(StrEnum):
    """Something that holds. Files store its name in lower case, which it also equals.

    NOISE_FREE says that a *halfspace* gives the labels. Do not state it of any other target, or
    bounds will take that target to be in a linear learner's class.
    """

    # Of a problem.
    INDEPENDENT = auto()  #: the examples are independent draws from one distribution
    NOISE_FREE = auto()  #: a halfspace gives the labels, without noise
    NORMAL_TARGETS = auto()  #: each trial's target has N(0, 1) weights
    TABLE = auto()  #: the examples are a finite table's rows
    MANY_CLASSES = auto()  #: there are more than two, so that no bound speaks of the error

    # Of a learner.
    IN_CLASS = auto()  #: each fit is a member of the class whose VC dimension is used
    HAS_HALFSPACES = auto()  #: that class holds every halfspace of the inputs
    CONSISTENT = auto()  #: a finished fit has no training error
    COMPRESSES = auto()  #: each fit reports the number of examples that fix it
    STABLE = auto()  #: dropping the other examples leaves the fit as it is
    ORDER_FREE = auto()  #: the order of those examples does not matter
    MAX_MARGIN = auto()  #: it is the hard-margin SVM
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
    """Keep the words that are facts. No bound can ask for any other."""
    return frozenset(_FACTS[word] for word in words if word in _FACTS)


@dataclass(frozen=True)
class Theory:
    """What is proved of a learner; by default, nothing.

    Parameters
    ----------
    facts : set of Fact
    vc_dim : int, optional
        Of the class from which it picks its fits.
    max_compression_size : int, optional
        The most examples that it takes to fix a fit.
    is_halfspace : bool
        Whether each fit is one halfspace of the inputs themselves, so that a problem with
        geometry can give its error exactly.
    """

    facts: Set[Fact] = frozenset()
    _: KW_ONLY
    vc_dim: int | None = None
    max_compression_size: int | None = None
    is_halfspace: bool = False

    def __post_init__(self) -> None:
        facts = frozenset(_FACTS[_checks.choice("facts", fact, _FACTS)] for fact in self.facts)
        object.__setattr__(self, "facts", facts)
        for name, value in self.constants.items():
            if value is not None:
                object.__setattr__(self, name, _checks.whole(name, value, 0))

    @property
    def constants(self) -> dict[str, int | None]:
        """The numbers that a bound can ask for by name; None where one is unknown."""
        return {"vc_dim": self.vc_dim, "max_compression_size": self.max_compression_size}

    def plus(self, *facts: Fact) -> "Theory":
        """Add facts."""
        return replace(self, facts={*self.facts, *facts})

    def minus(self, *facts: Fact) -> "Theory":
        """Take facts away."""
        return replace(self, facts=self.facts - set(facts))
