"""Search a battery of cases for a counterexample to a bound."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from vcfast._utils import checks
from vcfast._utils.values import Value
from vcfast.analysis import lower_bounds, verdict
from vcfast.analysis.search import Found, Search
from vcfast.bounds import Bound, bayes_mean_half
from vcfast.bounds.mean import REALIZABLE
from vcfast.curve import Curve, gaps
from vcfast.learners import as_learner
from vcfast.sweeps.batch import Observe

if TYPE_CHECKING:
    from pandas import DataFrame

#: The number of cases that are run again for confirmation.
_FINALISTS = 3
#: A formula that takes delta is tried at each of these, and any other at the first.
_DELTAS = (0.05, 0.25, 0.01, 0.001)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Value):
    """A counterexample to a bound, or else the case that comes nearest. Print it for the verdict.

    Attributes
    ----------
    bound : Bound
    refuted : bool
        Whether the witness is above the bound, or a lower bound is above a proved upper one. A true
        bound is refuted in under 1% of audits.
    constant : float
        The factor by which the bound must be multiplied to meet the witness. Where a bound adds a
        penalty to some training error, it is the factor for that penalty.
    case : str
        The witness, in words.
    n, trial : int
        The witness's size and worst trial, for ``witness.replay(trial, n)``.
    delta : float
        The delta at which the witness comes nearest.
    witness : Curve
        That case at that size, on a seed that had no part in choosing them.
    table : DataFrame
        A row for each case that meets the bound's assumptions, the nearest first. Its columns are
        case, vc_dim, n, trials, bound (the median there of what `constant` multiplies), constant,
        low, high (a 95% interval, which allows for the choice of n only in a confirmed row),
        confirmed and delta.
    """

    bound: Bound = field(repr=False)
    refuted: bool
    constant: float
    case: str
    n: int
    trial: int = field(repr=False)
    delta: float = field(repr=False)
    witness: Curve = field(repr=False)
    table: DataFrame = field(repr=False)
    _verdict: str = field(repr=False)

    def __str__(self) -> str:
        return self._verdict


def audit(
    bound: Bound | str,
    seed: int = 0,
    *,
    learner: Any = None,
    delta: float | None = None,
    observe: Observe = (),
    n_jobs: int | None = -1,
) -> Audit:
    """Try to refute a bound, on each problem and learner of a battery that meets its assumptions.

    Parameters
    ----------
    bound : Bound or str
        The claim to test, or a built-in bound's name. One that states no assumptions is tried on
        everything, noise included.
    seed : int
        The random seed.
    learner : vcfast learner, LearningRule or scikit-learn classifier, optional
        Try only this one, on the battery's kinds of problem. Facts that you declared are trusted.
    delta : float, optional
        For a bound on a quantile. By default, a formula that takes it is tried at 0.25, 0.05, 0.01
        and 0.001, and any other at 0.05.
    observe : list of Quantity
        Any of your own that the bound takes. The built-in ones are observed automatically.
    n_jobs : int or None
        The cores to use: -1 is all, None is one.

    Returns
    -------
    Audit
        With `refuted`, `constant`, `table` and `witness`.

    Raises
    ------
    ValueError
        If no case meets the bound's assumptions and has its arguments.

    Examples
    --------
    >>> import vcfast
    >>> print(vcfast.audit("bayes_mean_half"))  # doctest: +ELLIPSIS
    bayes_mean_half survives ...
    """
    bound = _as_meant(gaps.one_bound(bound))
    seed = checks.whole("seed, unless you mean learner=,", seed, 0, 2**64)
    deltas = _DELTAS if "delta" in bound.arguments else _DELTAS[:1]
    if delta is not None:
        deltas = (checks.real("delta", delta, 0, 1, closed=False),)
    search = Search(
        bound, None if learner is None else as_learner(learner), deltas, observe, n_jobs
    )
    screened = search.screen(2 * seed)
    ranked = sorted(screened, key=Found.rank)
    finalists = [search.confirm(found, 2 * seed + 1) for found in ranked[:_FINALISTS]]
    refuting = [found for found in finalists if search.refutes(found)]
    nearest = min(refuting or finalists, key=Found.rank)
    others = [found for found in (*finalists, *ranked[_FINALISTS:]) if found is not nearest]
    conflict = lower_bounds.conflict(bound, deltas) if bound.side == "lower" else ""
    is_refuted = bool(refuting or (conflict and not lower_bounds.allows_noise(bound)))

    import pandas as pd

    table = pd.DataFrame(map(_row, [nearest, *sorted(others, key=Found.rank)]))
    return Audit(
        bound=bound,
        refuted=is_refuted,
        constant=nearest.at.value,
        case=nearest.case.name,
        n=nearest.at.n,
        trial=nearest.at.worst_trial,
        delta=nearest.delta,
        witness=nearest.curve,
        table=table,
        _verdict=" ".join(verdict.sentences(search, screened, nearest, is_refuted, conflict)),
    )


def _as_meant(bound: Bound) -> Bound:
    """Return the bound with the assumptions under which it is conjectured."""
    if bound is bayes_mean_half:
        return replace(bound, assumptions=(*REALIZABLE, "bayes_learner"))
    if set(bound.assumptions) == {"conjecture"}:
        raise ValueError(
            f"nothing in the battery meets the assumption 'conjecture' of {bound.name}: say "
            "what it is conjectured of, as in assumptions=['noise_free', 'consistent']"
        )
    return bound


def _row(found: Found) -> dict[str, object]:
    case, curve, at, delta, is_confirmed = found
    return {
        "case": case.name,
        "vc_dim": curve.vc_dim or 0,
        "n": at.n,
        "trials": len(curve.errors),
        "bound": at.median,
        "constant": at.value,
        "low": at.low,
        "high": at.high,
        "confirmed": is_confirmed,
        "delta": delta,
    }
