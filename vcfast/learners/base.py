"""What a sweep asks of a learner."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields

from vcfast._types import Indices, Settings
from vcfast.bases import Basis
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A rule from examples to a classifier. By default it is linear in its basis."""

    basis: Basis | None = None

    #: Whether it runs in kernels: these release the GIL, and want scaled inputs.
    compiled = True

    def __post_init__(self) -> None:
        if not isinstance(self.basis, Basis | None):
            raise ValueError(
                "basis must be None, a vcfast.Polynomial or a vcfast.InverseMultiquadric, "
                f"not {self.basis!r}"
            )

    @abstractmethod
    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""

    @property
    def facts(self) -> frozenset[str]:
        """What holds of this learner, in the words of `vcfast.bounds.assumptions`."""
        keeps = self.basis is None or self.basis.keeps_halfspaces
        return frozenset({"in_class", "has_halfspaces"} if keeps else {"in_class"})

    @property
    def is_halfspace(self) -> bool:
        """Whether each fit is one halfspace of the inputs themselves."""
        return self.basis is None

    def vc_dim(self, features: int) -> int | None:
        """Give the VC dimension, if it is known: the number of weights."""
        return features + 1

    def max_compression(self, features: int) -> int | None:
        """Give the most examples that it takes to fix a fit, if that is known in advance."""
        return None

    def cells(self, features: int, sizes: Indices) -> int:
        """Count the numbers that one trial's fits hold."""
        return len(sizes) * (features + 1)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the numbers that training holds for a whole batch."""
        return 2 * n * (features + 3)

    def settings(self) -> Settings:
        """Say what sets this learner apart."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return {"learner": type(self).__name__, **options, "basis": repr(self.basis)}
