"""What a sweep asks of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from vcfast._utils import checks
from vcfast._utils.types import Indices, Settings
from vcfast.bases import Basis
from vcfast.learners.linear import linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Theory


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a learner needs from a sweep. The defaults suit a kernel, or plain NumPy.

    Parameters
    ----------
    numbers_only : bool
        It takes only finite numbers, small enough to multiply and sum.
    scaling : bool
        A table with ``scale="auto"`` is z-scored for it.
    gil : bool
        It holds the GIL, so its trials go to processes and not to threads.
    all_sizes : bool
        A fit's last bits depend on the other sizes, so a replay fits them all again.
    own_rows : bool
        It takes a table's rows as the user gave them, and not as a matrix of numbers.
    two_classes : bool
        It takes no more than two.
    population : bool
        It knows a `Finite` problem's rows by their positions, and its class must hold their labels.
    one_at_a_time : bool
        A fit may spoil the one before, so each is measured before the next is made.
    keeps_scores : bool
        Each fit holds its scores of all the test and training rows.
    """

    numbers_only: bool = True
    scaling: bool = True
    gil: bool = False
    all_sizes: bool = True
    own_rows: bool = False
    two_classes: bool = True
    population: bool = False
    one_at_a_time: bool = False
    keeps_scores: bool = False


#: The needs of a model that is written in Python, and prepares its own inputs.
PYTHON_NEEDS = Needs(numbers_only=False, scaling=False, gil=True, all_sizes=False)


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A rule from examples to a classifier. Its dataclass fields are its options."""

    basis: Basis | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.basis, Basis | None):
            raise ValueError(
                "basis must be None, a vcfast.Polynomial or a vcfast.InverseMultiquadric, "
                f"not {self.basis!r}"
            )

    @abstractmethod
    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""

    def theory(self, n_features: int) -> Theory:
        """Say what is proved of `fit`. A subclass with its own `fit` must say so anew."""
        return Theory()

    @property
    def needs(self) -> Needs:
        """What it needs from a sweep."""
        return Needs() if self.compiled else PYTHON_NEEDS

    def for_sweep(
        self, draw: Callable[[int, int], Examples], sizes: Indices, stored: Settings | None
    ) -> "Learner":
        """Return the learner as one sweep will run it.

        `draw(trial, n)` gives training examples, and `stored` are a checkpoint's settings.
        """
        return self

    @property
    def own_functions(self) -> Sequence[Callable[..., Any]]:
        """The user's plain functions that it calls."""
        return ()

    def realizes(self, examples: Examples) -> bool | None:
        """Say whether a member of its class gives one trial's labels; None if it cannot tell.

        A sweep finds that out by itself for a learner whose theory `is_linear`.
        """
        return None

    @property
    def transforms_inputs(self) -> bool:
        """Whether it trains on features of its own, which a sweep cannot see."""
        return False

    def caution(self, examples: Callable[[], Examples], n: int) -> str | None:
        """Give a warning, if fits of up to n such examples would mislead."""
        return None

    def lacks(self, output: str) -> bool:
        """Whether it is known, before any fit, not to give "scores" or "probabilities"."""
        return output == "probabilities" and checks.is_ours(self.fit)

    def n_features(self, inputs: int) -> int:
        """Count the features that it trains on."""
        return inputs if self.basis is None else self.basis.n_features(inputs)

    def cells(self, features: int, sizes: Indices) -> int:
        """Count the numbers that one trial's fits hold, with two classes or for each of more."""
        return len(sizes) * (features + 1)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the numbers that training holds for a whole batch."""
        return 2 * n * (features + 3)

    def class_cells(self, features: int, n: int) -> int:
        """Count those that it holds beside them, with two classes or for each of more."""
        return 0

    def settings(self) -> Settings:
        """Say what sets this learner apart."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return {"learner": type(self).__name__, **options, "basis": repr(self.basis)}

    # The rest is the released way to state `needs` and `theory`, a piece at a time. A subclass may
    # still override these; `inheritance` reads them, and decides how far to believe them.

    compiled = True

    @property
    def facts(self) -> frozenset[str]:
        """The facts of `theory`."""
        return frozenset(self._theory_or_linear(1).facts)

    @property
    def is_halfspace(self) -> bool:
        """Whether each fit is one halfspace of the inputs themselves."""
        return self._theory_or_linear(1).is_halfspace

    def vc_dim(self, features: int) -> int | None:
        """Give the VC dimension, if it is known."""
        return self._theory_or_linear(features).vc_dim

    def max_compression(self, features: int) -> int | None:
        """Give the most examples that it takes to fix a fit, if that is known in advance."""
        return self._theory_or_linear(features).max_compression_size

    def _theory_or_linear(self, n_features: int) -> Theory:
        """Released subclasses build on these members, and expect a linear learner's."""
        if type(self).theory is Learner.theory:
            return linear_theory(self.basis, n_features)
        return self.theory(n_features)
