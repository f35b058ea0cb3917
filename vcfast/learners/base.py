"""The interface between a sweep and a learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, TypeAlias

from vcfast._utils.types import Indices, Settings
from vcfast.bases import Basis
from vcfast.learners.linear import linear_theory
from vcfast.samples import OUTPUTS, Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Theory

#: ``draw(trial, n)`` returns a trial's first n training examples, as the learner will get them.
Draw: TypeAlias = Callable[[int, int], Examples]
#: The number of examples that `prepare` draws to check the scales of their features.
PREVIEW_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What a learner needs from a sweep. The defaults suit a kernel, or plain NumPy.

    Parameters
    ----------
    numbers_only : bool
        The learner takes only finite numbers, small enough to multiply and sum.
    scaling : bool
        A table with ``scale="auto"`` is z-scored for it.
    gil : bool
        It holds the GIL, so its trials go to processes and not to threads.
    all_sizes : bool
        A fit's last bits depend on the other sizes, so a replay fits them all again.
    raw_inputs : bool
        It takes a table's rows as the user gave them, and not as a matrix of numbers.
    two_classes : bool
        It takes no more than two classes.
    population : bool
        It knows a `Finite` problem's rows by their positions.
    counts : bool
        For built-in learners: its ``fit_tally(tally, streams)`` gives the fits of `fit` from how
        often each row came with each label.
    one_at_a_time : bool
        A fit may spoil the one before, so each is measured before the next is made.
    keeps_scores : bool
        Each fit holds its scores of all the test and training rows.
    transforms_inputs : bool
        It trains on features of its own, which a sweep cannot see.
    outputs : tuple of str
        Which of "labels", "scores" and "probabilities" its fits may give. A metric that needs
        another is refused before any fit.
    """

    numbers_only: bool = True
    scaling: bool = True
    gil: bool = False
    all_sizes: bool = True
    raw_inputs: bool = False
    two_classes: bool = True
    population: bool = False
    counts: bool = False
    one_at_a_time: bool = False
    keeps_scores: bool = False
    transforms_inputs: bool = False
    outputs: tuple[str, ...] = OUTPUTS


#: The needs of a model that is written in Python, and prepares its own inputs.
PYTHON_NEEDS = Needs(numbers_only=False, scaling=False, gil=True, all_sizes=False)
#: The outputs of a classifier without probabilities.
NO_PROBABILITIES = ("labels", "scores")


class Memory(NamedTuple):
    """The memory that a learner takes, in float64 values. It decides how trials are batched."""

    fits: int  #: for one trial's fits at all its sizes
    scratch: int  #: during training, however many trials the batch has


def linear_memory(n_features: int, sizes: Indices, outputs: int, scratch: int = 0) -> Memory:
    """Return the memory of one weight vector for each output, a copy of the rows, and `scratch`."""
    rows = 2 * int(sizes[-1]) * (n_features + 3)
    return Memory(len(sizes) * outputs * (n_features + 1), rows + scratch)


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A rule from training examples to a classifier. Its dataclass fields are its options.

    A subclass defines `fit`. It adds `theory` if anything is proved of it, and `needs` if it is
    not a kernel or plain NumPy. The other members have defaults that suit most learners.
    """

    basis: Basis | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.basis, Basis | None):
            raise ValueError(
                "basis must be None, a vcfast.Polynomial or a vcfast.InverseMultiquadric, "
                f"not {self.basis!r}"
            )

    @abstractmethod
    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on the first n examples of each trial, for each n of `sizes`.

        Parameters
        ----------
        train : Examples
            The training examples of a batch of trials.
        sizes : ndarray of int
            The training sizes.
        streams : Streams
            The source of all randomness.
        """

    def theory(self, n_features: int) -> Theory:
        """Return what is proved of `fit`.

        A sweep believes only a theory that is defined beside `fit`, or in a subclass. Otherwise it
        keeps the constants that one fit bears out, and gives each bound a caveat.

        Parameters
        ----------
        n_features : int
            The number of features, after any basis.
        """
        return linear_theory(self.basis, n_features)

    @property
    def needs(self) -> Needs:
        """What the learner needs of a sweep's inputs, workers and batches."""
        return Needs()

    def settings(self) -> Settings:
        """Return the learner's name and options, which curves and checkpoints store."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return {"learner": type(self).__name__, **options, "basis": repr(self.basis)}

    def prepare(self, draw: Draw, sizes: Indices) -> "Learner":
        """Inspect a sweep's examples before the trials, and return the learner to run them.

        It may raise a ValueError, to refuse examples on which its fits would be wrong.

        Parameters
        ----------
        draw : callable
            Gives training examples to inspect.
        sizes : ndarray of int
            The training sizes.
        """
        return self

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return an estimate of the learner's memory, where each row gets `outputs` scores."""
        return linear_memory(n_features, sizes, outputs)

    def realizes(self, examples: Examples) -> bool | None:
        """Return whether the learner's class can fit one trial's labels; None if unknown.

        A sweep finds that out by itself for a learner whose theory `is_linear`.
        """
        return None

    def n_features(self, inputs: int) -> int:
        """Return the number of features that the learner trains on, after its basis."""
        return inputs if self.basis is None else self.basis.n_features(inputs)

    @property
    def user_functions(self) -> Sequence[object]:
        """The user's functions or estimator, which identify the learner in a checkpoint."""
        return ()

    @property
    def cautions(self) -> Sequence[str]:
        """The warnings that a sweep issues before its trials, once `prepare` has been called."""
        return ()
