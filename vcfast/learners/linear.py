"""What linear learners share: their fits, their theory, and a faster solve for wide samples.

A sample that has fewer rows than features is fitted in the span of its rows, where that is cheaper.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from vcfast._kernels import scoring
from vcfast._kernels.span import Span
from vcfast._utils.types import Counts, Flags, Floats, Indices
from vcfast._utils.values import Value
from vcfast.bases import Basis
from vcfast.samples import Examples, Fits, probabilities_of
from vcfast.theory import Fact, Theory

#: A slice of a batch's trials, and a slice of its sizes.
Part = tuple[slice, slice]

#: With fewer features than this, finding the span costs more than it saves.
_FEWEST_FEATURES = 100
#: The same holds with more rows than this for each feature.
_MOST_ROWS_FOR_EACH = 0.75


@dataclass(eq=False, repr=False)
class LinearFits(Value, Fits):
    """Halfspaces, or majority votes of halfspaces; a tie goes to class 1.

    With more than two classes, each "voter" scores one of them.

    Attributes
    ----------
    voters : ndarray of shape (trials, sizes, voters, features + 1)
        The weights of each halfspace, bias first.
    """

    voters: Floats
    unfinished: Flags
    compression: Counts | None = None
    consistent: bool = False  #: whether a finished fit has no training error
    _: KW_ONLY
    #: How far below 0 rounding may have put a score that is truly 0.
    slack: float = 0.0
    by_class: bool = False  #: whether there are more than two classes
    gives_log_odds: bool = False
    resolution: float = 0.0
    #: (trials, sizes): the training errors, where the learner has counted them.
    mistakes: Counts | None = None

    @property
    def weights(self) -> Floats | None:
        """The weights of each fit; None if a fit is a vote of several halfspaces."""
        if self.by_class:
            return self.voters
        return self.voters[:, :, 0] if self.voters.shape[2] == 1 else None

    def scores(self, trial: int, size: int, features: Floats) -> Floats:
        """Return one fit's linear scores, or for a vote its share for class 1, less a half."""
        voters = self.voters[trial, size]
        scores: Floats = (voters[:, 0] + self.slack) + features @ voters[:, 1:].T
        if self.by_class:
            return scores
        return scores[:, 0] if len(voters) == 1 else np.mean(scores >= 0, axis=1) - 0.5

    def probabilities(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Return one fit's probabilities; None unless the scores are log-odds."""
        if not self.gives_log_odds:
            return None
        scores = self.scores(trial, size, features)
        return probabilities_of(scores.reshape(len(scores), -1), axis=1).reshape(scores.shape)

    def score_together(self, examples: Examples, trials: slice, sizes: slice) -> Floats | None:
        """Return many fits' scores; None for votes, or a subclass, which may score otherwise."""
        if self.weights is None or type(self) is not LinearFits:
            return None
        weights, rows = self._with_slack(self.voters[trials, sizes]), examples.rows[trials]
        out = np.empty((len(rows), weights.shape[1] * weights.shape[2], rows.shape[1]))
        scoring.score(examples.matrix, rows, weights.reshape(*out.shape[:2], -1), out)
        return out.reshape(*weights.shape[:3], -1)

    def sum_errors(self, examples: Examples, limits: Indices, mass: Floats | None) -> Floats:
        """Return each fit's weighted error count, from the kernel for halfspaces."""
        out, votes = np.zeros(limits.shape), not self.by_class
        labels, voters = examples.labels.astype(np.uint16), self._with_slack(self.voters)
        matrix, rows = examples.matrix, examples.rows
        scoring.count_errors(matrix, rows, labels, limits, voters, votes, mass, out)
        return out

    def _with_slack(self, voters: Floats) -> Floats:
        if self.slack:
            voters = voters.copy()
            voters[..., 0] += self.slack
        return np.ascontiguousarray(voters)

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Return training error counts. Finished fits of a consistent learner have none."""
        if self.mistakes is not None:
            return self.mistakes
        if not self.consistent:
            return super().count_mistakes(train, sizes)
        if self.unfinished.any():
            return self.count_errors(train, self.unfinished * sizes)
        return np.zeros(self.unfinished.shape, dtype=np.uint8)


def blank_fits(train: Examples, sizes: Indices, voters: int = 1) -> LinearFits:
    """Return uninitialized fits. The caller must fill in all the `voters`.

    Parameters
    ----------
    train : Examples
        The training examples of a batch of trials.
    sizes : ndarray of int
        The training sizes.
    voters : int
        The halfspaces in each fit, whose majority decides.
    """
    shape = (len(train.rows), len(sizes))
    return LinearFits(np.empty((*shape, voters, train.matrix.shape[1] + 1)), np.zeros(shape, bool))


def blank_fits_by_class(train: Examples, sizes: Indices) -> LinearFits:
    """Return uninitialized fits with a row of weights for each class, or one for two classes."""
    return replace(blank_fits(train, sizes, train.outputs), by_class=train.n_classes > 2)


def linear_theory(basis: Basis | None, n_features: int) -> Theory:
    """Return the theory of any rule that picks one halfspace of a basis's features.

    Parameters
    ----------
    basis : Polynomial, InverseMultiquadric or None
        The learner's feature map.
    n_features : int
        The number of features, after the basis.
    """
    theory = Theory(
        {Fact.IN_CLASS}, vc_dim=n_features + 1, is_halfspace=basis is None, is_linear=True
    )
    return theory.plus(Fact.HAS_HALFSPACES) if basis is None or basis.keeps_halfspaces else theory


def solve_in_parts(
    train: Examples,
    sizes: Indices,
    weights: Floats,
    solve: Callable[[Floats, Indices, Part, Floats], None],
    trials: slice = slice(None),
) -> None:
    """Fill some trials' `weights`, by calls of ``solve(matrix, rows, part, that part's weights)``.

    The solver must have a free bias, and penalize the slopes by their length alone.
    """
    wide = count_wide(sizes, train.matrix.shape[1])
    if not wide:
        solve(train.matrix, train.rows[trials], (trials, slice(None)), weights[trials])
        return
    if wide < len(sizes):
        tall = np.empty(weights[trials, wide:].shape)
        solve(train.matrix, train.rows[trials], (trials, slice(wide, None)), tall)
        weights[trials, wide:] = tall
    n = int(sizes[wide - 1])
    fitted = np.empty((1, wide, weights.shape[2], n + 1))
    for trial in range(len(train.rows))[trials]:
        coordinates = np.zeros((n, n))
        span = Span(train.matrix, train.rows[trial, :n], coordinates)
        solve(coordinates, np.arange(n)[None], (slice(trial, trial + 1), slice(wide)), fitted)
        span.restore(fitted.reshape(-1, n + 1), weights[trial, :wide].reshape(-1, weights.shape[3]))


def count_wide(sizes: Indices, features: int) -> int:
    """Return how many of the sizes are fitted in the span of their rows."""
    return int(np.count_nonzero(sizes <= _most_rows(features)))


def hessian_cells(features: int, n: int) -> int:
    """Return the number of float64 values in one Hessian and its factor."""
    return 3 * ((n if n <= _most_rows(features) else features) + 8) ** 2


def _most_rows(features: int) -> int:
    return int(_MOST_ROWS_FOR_EACH * features) if features >= _FEWEST_FEATURES else 0
