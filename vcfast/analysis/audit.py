"""Search a battery of cases for a counterexample to a bound.

The audit screens every case that meets the bound's assumptions, then confirms the nearest on a
fresh seed. Screening picks from many cases and sizes, so chance flatters the nearest. Only the
confirmation decides, by one test of each of a few cases, at a size that is fixed by then.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from vcfast import exceptions
from vcfast._utils import checks
from vcfast._utils.values import Value
from vcfast._utils.words import counted, number
from vcfast.analysis.battery import Case, battery
from vcfast.bounds import Bound, bayes_mean, bayes_mean_half
from vcfast.bounds.assumptions import Caveat
from vcfast.bounds.bound import ARGUMENTS
from vcfast.curve import Curve, bound_values, gaps, least_constant
from vcfast.curve.least_constant import AtSize
from vcfast.curve.record import STANDARD, Record
from vcfast.metrics.quantities import BUILT_IN, OF_WEIGHTS
from vcfast.sweeps import Sweep, SweepOptions, runner, workers
from vcfast.sweeps.batch import Observe, Observed

if TYPE_CHECKING:
    from pandas import DataFrame

#: The number of cases that are run again for confirmation.
_FINALISTS = 3
#: Each finalist's risk of a false alarm. The risks add up to well under 1%, since the test of a
#: mean is only approximate.
_RISK = 0.001
#: A confirmation has this many times the trials of the screening.
_MORE_TRIALS = 10
#: A bound that is attained exactly must not be refuted by rounding.
_ROUNDING = 1e-9
#: The most trials in screening, where Python computes a quantity for each fit.
_SLOW_TRIALS = 500
#: These caveats speak of the bound itself, and no case could remove them.
_OF_BOUND = frozenset({Caveat.HARDEST, Caveat.CONJECTURE, Caveat.RULE_OF_THUMB, Caveat.UNSTATED})
#: These assumptions admit more cases than a user may have meant.
_NOTES = {
    "unstated": "It states no assumptions, so every case counts.",
    "bayes": "The assumption 'bayes' admits more learners than 'bayes_learner' does.",
    "gibbs": "The assumption 'gibbs' admits more learners than 'gibbs_learner' does.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Value):
    """A counterexample to a bound, or else the case that comes nearest. Print it for the verdict.

    Attributes
    ----------
    bound : Bound
    refuted : bool
        Whether the witness is above the bound. A true bound is refuted in under 1% of audits.
    constant : float
        The factor by which the bound must be multiplied to meet the witness.
    case : str
        The witness, in words.
    n, trial : int
        The witness's size and worst trial, for ``witness.replay(trial, n)``.
    witness : Curve
        That case at that size, on a seed that had no part in choosing them.
    table : DataFrame
        A row for each case that meets the bound's assumptions, the nearest first. Its columns are
        case, vc_dim, n, trials, bound (its median value there), constant, low, high (a 95%
        interval, which allows for the choice of n only in a confirmed row) and confirmed.
    """

    bound: Bound = field(repr=False)
    refuted: bool
    constant: float
    case: str
    n: int
    trial: int = field(repr=False)
    witness: Curve = field(repr=False)
    table: DataFrame = field(repr=False)
    _largest_size: int = field(repr=False)

    def __str__(self) -> str:
        name, first = self.bound.name, self.table.iloc[0]
        what = "mean error" if self.bound.statistic == "mean" else "quantile"
        constant, low, high = (number(first[end], 4) for end in ("constant", "low", "high"))
        evidence = (
            f"{self.case}, at n = {self.n:,}, where the {what} is {constant} times "
            f"the bound ({low} to {high}, in "
            f"{first['trials']:,} fresh trials)."
        )
        if self.bound.side == "lower":
            return f"{name} is a lower bound, which no battery can refute. Hardest: {evidence}"
        if not self.refuted:
            scope = (
                f"{counted(len(self.table), 'case')}, with n up to {self._largest_size:,} and h up "
                f"to {self.table['vc_dim'].max():,}"
            )
            return f"{name} survives {scope}, which is no proof. Nearest: {evidence}"
        notes = [note for word, note in _NOTES.items() if word in self.bound.assumptions]
        return " ".join([f"{name} is refuted: {evidence}", *notes])


class _Found(NamedTuple):
    """A case, at the size where it comes nearest to the bound."""

    case: Case
    curve: Curve
    at: AtSize
    is_confirmed: bool = False

    def rank(self) -> tuple[bool, float, float]:
        """Return a sort key, the nearest case first. The low end discounts a chance high estimate.

        Any bound is near where it promises no more than a coin does, so those cases come last.
        """
        return self.at.median >= 0.5 and self.at.value <= 1, -self.at.low, -self.at.value


def audit(
    bound: Bound | str,
    seed: int = 0,
    *,
    delta: float = 0.05,
    observe: Observe = (),
    n_jobs: int | None = -1,
) -> Audit:
    """Try to refute a bound, on each problem and learner of a battery that meets its assumptions.

    Parameters
    ----------
    bound : Bound or str
        If it states no assumptions, it is tried on everything, noise included.
    seed : int
    delta : float
        For a bound on a quantile.
    observe : list of Quantity
        Any of your own that the bound takes. The built-in ones are observed automatically.
    n_jobs : int or None
        As for `sweep`.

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
    bayes_mean_half is refuted: tightest ...
    """
    bound, seed = gaps.one_bound(bound), checks.whole("seed", seed, 0, 2**64)
    search = _Search(bound, checks.real("delta", delta, 0, 1, closed=False), observe, n_jobs)
    screened = sorted(search.screen(2 * seed), key=_Found.rank)
    finalists = [search.confirm(found, 2 * seed + 1) for found in screened[:_FINALISTS]]
    refuting = [found for found in finalists if search.refutes(found)]
    nearest = min(refuting or finalists, key=_Found.rank)
    others = [found for found in (*finalists, *screened[_FINALISTS:]) if found is not nearest]

    import pandas as pd

    table = pd.DataFrame(map(_row, [nearest, *sorted(others, key=_Found.rank)]))
    case, witness, at, _ = nearest
    largest = max(found.case.sizes[-1] for found in screened)
    verdict = bool(refuting), at.value, case.name, at.n, at.worst_trial
    return Audit(bound, *verdict, witness, table, largest)


def _row(found: _Found) -> dict[str, object]:
    case, curve, at, is_confirmed = found
    return {
        "case": case.name,
        "vc_dim": curve.vc_dim,
        "n": at.n,
        "trials": len(curve.errors),
        "bound": at.median,
        "constant": at.value,
        "low": at.low,
        "high": at.high,
        "confirmed": is_confirmed,
    }


class _Search:
    """The search for a counterexample to one bound, with the options that its sweeps share."""

    def __init__(self, bound: Bound, delta: float, observe: Observe, n_jobs: int | None) -> None:
        if bound is bayes_mean_half:  # it is conjectured where the whole of it is proved
            bound = replace(bound, assumptions=bayes_mean.assumptions)
        if set(bound.assumptions) == {"conjecture"}:
            raise ValueError(
                f"nothing in the battery meets the assumption 'conjecture' of {bound.name}: say "
                "what it is conjectured of, as in assumptions=['noise_free', 'consistent']"
            )
        self.bound, self.delta, self.n_jobs = bound, delta, workers.worker_count(n_jobs)
        self.user_quantities = [
            one for one in Observed(observe).user if one.name in bound.arguments
        ]
        known = {
            *STANDARD,
            *BUILT_IN,
            *ARGUMENTS,
            "class_size",
            *(one.name for one in self.user_quantities),
        }
        if unknown := [name for name in bound.arguments if name not in known]:
            raise ValueError(
                f"{bound.name} needs {' and '.join(unknown)}"
                + bound_values.what_to_observe(unknown, "audit")
            )
        self.built_in = {*bound.arguments} & {*BUILT_IN} - {
            one.name for one in self.user_quantities
        }
        self.observe: Observe = [*self.built_in, *self.user_quantities]

    def screen(self, seed: int) -> list[_Found]:
        """Return each suitable case at the size where it comes nearest to the bound."""
        suitable, screened, name = list(self._suitable()), [], self.bound.name
        if not suitable:
            raise ValueError(
                f"nothing in the battery meets the assumptions of {name} "
                f"({', '.join(self.bound.assumptions) or 'none'}) and has all its arguments "
                f"({', '.join(self.bound.arguments)}): sweep a problem and a learner of your own, "
                "and see their curve's least_constant"
            )
        for case in suitable:
            curve = self._sweep(case, case.sizes, case.trials, seed)
            if self._applies(curve.record) and (sizes := self._sizes(case, curve, 0.025)):
                screened.append(min((_Found(case, curve, at) for at in sizes), key=_Found.rank))
        if not screened:
            domain = self.bound.domain[0] if self.bound.domain else "fits without training errors"
            raise ValueError(
                f"nothing in the battery meets the domain of {name} at delta = {self.delta:g}: it "
                f"holds only for {domain}"
            )
        return screened

    def confirm(self, found: _Found, seed: int) -> _Found:
        """Return a case run again at its nearest size, with more trials."""
        curve = self._sweep(found.case, [found.at.n], _MORE_TRIALS * found.case.trials, seed)
        at = next(iter(self._sizes(found.case, curve, 0.025)), None)
        return found if at is None else _Found(found.case, curve, at, is_confirmed=True)

    def refutes(self, found: _Found) -> bool:
        """Return whether a confirmed case is above the bound, at the false-alarm risk `_RISK`."""
        counts = self.bound.side == "upper" and found.is_confirmed
        if not (counts and self._applies(found.curve.record)):
            return False
        return self._sizes(found.case, found.curve, _RISK)[0].low > 1 + _ROUNDING

    def _suitable(self) -> Iterator[Case]:
        needs_weights = not self.built_in.isdisjoint(OF_WEIGHTS)
        for case in battery():
            if self.bound.side == "lower" and not case.is_hard_for_all:
                continue
            options = SweepOptions(sizes=case.sizes, trials=1, observe=self.observe)
            prepared = Sweep(case.problem, case.learner, options)
            job, record = prepared.job, prepared.record
            lacks_weights = needs_weights and not record.theory.is_halfspace
            lacking = self.bound.lacking(bound_values.arguments(record, self.delta))
            if lacks_weights or lacking or not self._applies(record):
                continue
            if not self.user_quantities:
                yield case
                continue
            try:
                job.run(range(1))
            except ValueError as error:  # as where a quantity wants weights, and a box has none
                exceptions.warn(f"{case.name} is left out: {error}")
            else:
                yield case._replace(trials=min(case.trials, _SLOW_TRIALS))

    def _applies(self, record: Record) -> bool:
        return _OF_BOUND.issuperset(least_constant.caveats(record, self.bound))

    def _sweep(self, case: Case, sizes: Sequence[int], trials: int, seed: int) -> Curve:
        with warnings.catch_warnings(action="ignore"):  # of fits that stop short, which is allowed
            return runner.sweep(
                case.problem,
                case.learner,
                sizes,
                trials,
                seed=seed,
                n_jobs=self.n_jobs,
                observe=self.observe,
            )

    def _sizes(self, case: Case, curve: Curve, risk: float) -> list[AtSize]:
        try:
            return least_constant.at_each_size(curve.record, self.bound, self.delta, risk)
        except ValueError as error:
            raise ValueError(f"{error} (in the case: {case.name})") from error
