"""The SVM as a learner, with a hard margin or a soft one."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import soft_margin, svm
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices, Labels
from vcfast.learners.base import (
    NO_PROBABILITIES,
    PREVIEW_ROWS,
    Draw,
    Learner,
    Memory,
    Needs,
    linear_memory,
)
from vcfast.learners.linear import (
    LinearFits,
    Part,
    blank_fits,
    hessian_cells,
    linear_theory,
    solve_in_parts,
)
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

#: A score this near 0 is a tie. The margin is at 1, and the weights have 12 digits or so.
TIE = 1e-10
#: Whole categories can lie on the margin, with scores that only those last digits tell apart.
_RESOLUTION = 2.0**-27
#: The hard margin orthogonalizes rows, which loses a feature that is this much narrower than
#: another. In the plane it has a closed form, which holds at any scales.
_MOST_SCALE_RATIO = 1e21


@dataclass(frozen=True, kw_only=True)
class SVM(Learner):
    """The linear support vector machine, with a free bias.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    C : float, optional
        The weight of the summed hinge loss, as in ``SVC(kernel="linear")``. Of several best biases
        it takes the middle one. None is the exact hard margin, for which a sample that cannot be
        separated raises `NotSeparableError`.
    """

    C: float | None = None
    needs = Needs(outputs=NO_PROBABILITIES)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.C is not None:
            name = "C, unless it is None for the hard margin,"
            object.__setattr__(self, "C", checks.real(name, self.C, 1e-12, 1e12))

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a halfspace, and for a hard margin that of a compression scheme.

        The rows on a hard margin fix the result in any order; one for each weight is enough.
        """
        theory = linear_theory(self.basis, n_features)
        if self.C is not None:
            return theory
        theory = theory.plus(
            Fact.CONSISTENT, Fact.COMPRESSES, Fact.STABLE, Fact.ORDER_FREE, Fact.MAX_MARGIN
        )
        return replace(theory, max_compression_size=n_features + 1)

    def prepare(self, draw: Draw, sizes: Indices) -> Learner:
        """Return the learner, or refuse features on which the hard margin would be wrong."""
        if self.C is None:
            require_comparable_scales(draw(0, min(int(sizes[-1]), PREVIEW_ROWS)))
        return self

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with the hard margin's active set or the soft margin's Hessian."""
        n, d = int(sizes[-1]), n_features
        scratch = 3 * d * min(n, d) if self.C is None else hessian_cells(d, n)
        return linear_memory(d, sizes, outputs, scratch)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        if self.C is None:
            return fit_svms(train, sizes, streams.trials)
        return fit_soft_margins(train, sizes, self.C)


class NotSeparableError(ValueError):
    """No hyperplane separates the two classes by more than rounding error."""

    __module__ = "vcfast"


def fit_svms(
    train: Examples, sizes: Indices, trials: range | None, on_margin: Labels | None = None
) -> LinearFits:
    """Return hard-margin fits at every size. Compression sizes count the rows on the margin."""
    fits = blank_fits(train, sizes)
    support = np.empty(fits.unfinished.shape, dtype=np.int64)
    failure = svm.train(
        train.matrix, train.rows, train.labels, sizes, fits.voters[:, :, 0], support, on_margin
    )
    if failure is None:
        return replace(
            fits, compression=support, consistent=True, slack=TIE, resolution=_RESOLUTION
        )
    if trials is None or on_margin is not None:  # a user's own samples
        whose = "" if trials is None else f" of sample {trials[failure[0]]}"
        raise NotSeparableError(f"the two classes{whose} are not separable by a hyperplane")
    raise NotSeparableError(
        f"trial {trials[failure[0]]} is not separable at size n = {failure[1]}: "
        "use a richer basis, or a learner that allows training errors, such as least squares or "
        "the soft margin (C=1, or --C 1)"
    )


def require_comparable_scales(examples: Examples) -> None:
    """Refuse features whose scales in some trial lie too far apart for the hard margin."""
    if (fault := _incomparable_scales(examples)) is not None:
        raise ValueError(
            f"the features' scales lie too far apart for the hard margin ({fault}, and the limit "
            f"is a ratio of {_MOST_SCALE_RATIO:g}): scale the inputs"
        )


def _incomparable_scales(examples: Examples) -> str | None:
    if examples.matrix.shape[1] < 3:
        return None
    low, high = examples.ranges()
    each = high - low
    varying = np.where(each > 0, each, np.inf)
    faulty = np.flatnonzero(each.max(axis=1) / _MOST_SCALE_RATIO > varying.min(axis=1))
    if not faulty.size:
        return None
    spreads = each[faulty[0]]
    wide, narrow = spreads.argmax(), varying[faulty[0]].argmin()
    names = examples.columns or range(len(spreads))
    return " and ".join(f"feature {names[j]!r} spans {spreads[j]:.2g}" for j in (wide, narrow))


def is_separable(examples: Examples) -> bool:
    """Return whether a hyperplane separates one trial's classes. Growing prefixes fail early."""
    if _incomparable_scales(examples):  # scaling a feature keeps the answer
        points = examples.matrix[examples.rows]
        spreads = np.ptp(points, axis=1)
        examples = Examples.stacked(points / np.where(spreads > 0, spreads, 1), examples.labels)
    count = examples.rows.shape[1]
    sizes = np.unique(np.geomspace(1, count, 12).round().astype(np.intp))
    try:
        fit_svms(examples, sizes, None)
    except NotSeparableError:
        return False
    return True


def fit_soft_margins(
    train: Examples, sizes: Indices, C: float, multipliers: Floats | None = None
) -> LinearFits:
    """Return soft-margin fits at every size. `multipliers` gets each last fit's dual solution."""
    slack = TIE * min(C, 1)  # a small C shrinks the scores
    fits = replace(blank_fits(train, sizes), slack=slack, resolution=_RESOLUTION)
    unfinished = fits.unfinished.view(np.uint8)

    def solve(matrix: Floats, rows: Indices, part: Part, weights: Floats) -> None:
        y, ns = train.labels[part[0]], sizes[part[1]]
        dual = None if multipliers is None else multipliers[part[0]]
        soft_margin.train(matrix, rows, y, ns, C, weights, unfinished[part], dual)

    solve_in_parts(train, sizes, fits.voters, solve)
    return fits
