"""Choose among the candidate splits, or check the user's split against them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vcfast._utils.types import Indices, Labels
from vcfast.leakage.candidates import (
    Candidate,
    Column,
    Likeness,
    dated_candidates,
    group_candidates,
    is_in_time_order,
    order_candidate,
)
from vcfast.leakage.probe import Gap, Probe

#: A wide table is judged by this many of its inputs, chosen at random.
_MOST_INPUTS = 63
#: A table with fewer distinct rows is not checked.
FEWEST_ROWS = 20
#: A candidate replaces a likelier one if it loses this many times as much.
_TIMES_WORSE = 1.5
#: The least rise in the Brier score at which a remaining leak is reported.
_REMAINS = 0.02


class Finding(NamedTuple):
    """A candidate split, and the probe's scores with and without that split."""

    candidate: Candidate
    gap: Gap


class Choice(NamedTuple):
    """The split to use, or None to split by rows, and any leak that remains."""

    split: Finding | None
    leak: Finding | None
    is_in_time_order: bool = False


def choose(
    columns: Sequence[Column],
    y: Labels,
    distinct: Indices,
    given: Candidate | None,
    allowed: Sequence[str],
) -> Choice:
    """Return the split that leaks least, of the `allowed` kinds, unless one is `given`.

    The probe gets only the `distinct` rows, since every split keeps duplicate rows together.
    """
    if len(distinct) < FEWEST_ROWS or not any(column.is_input for column in columns):
        return Choice(None, None)
    random = np.random.default_rng(0)
    inputs = [column for column in columns if column.is_input]
    if len(inputs) > _MOST_INPUTS:
        inputs = [inputs[j] for j in np.sort(random.permutation(len(inputs))[:_MOST_INPUTS])]
    probe = Probe(inputs, y, distinct, random)
    likeness = Likeness(inputs, y)

    def measured(candidate: Candidate, within: Candidate | None = None) -> Finding:
        return Finding(candidate, probe.gap(candidate, within))

    def best(nominees: Iterable[Candidate]) -> Finding | None:
        """Return the first candidate that reaches its threshold, unless a later loses far more."""
        chosen = None
        for one in map(measured, nominees):
            least = one.candidate.threshold + (_TIMES_WORSE * chosen.gap.loss if chosen else 0)
            if one.gap.loss >= least and (chosen is None or one.gap.loss > chosen.gap.loss + 0.01):
                chosen = one
        return chosen

    def remains(leak: Finding | None, split: Finding | None) -> Finding | None:
        if leak and split:
            if _respects(split.candidate, leak.candidate):
                return None
            leak = measured(leak.candidate, split.candidate)
        return leak if leak and leak.gap.loss >= max(_REMAINS, leak.candidate.threshold) else None

    groups = best(group_candidates(columns, likeness, random))
    order = best(dated_candidates(columns, likeness))
    if order is None:
        known = given if given and given.by == "groups" else groups and groups.candidate
        undated = order_candidate(columns, likeness, known and known.codes, random)
        order = best([undated] if undated else [])

    split = given and measured(given)
    if split is None:
        split = next((one for one in (order, groups) if one and one.candidate.by in allowed), None)
        if split is order and groups and _comes_first(groups, order, remains(groups, order)):
            split = groups if "groups" in allowed else None
    leaks = (remains(one, split) for one in (groups, order) if one is not split)
    return Choice(split, next(filter(None, leaks), None), is_in_time_order(columns))


def _comes_first(groups: Finding, order: Finding | None, leak: Finding | None) -> bool:
    """Return whether to split by groups where an order matters too.

    An order with a threshold of 0 gives way only to owners, and to keys that `leak` across it.
    """
    if order is None or groups.candidate.role == "owner":
        return True
    is_key = groups.candidate.role != "category" and not groups.gap.keeps_column
    if order.candidate.threshold == 0:
        return is_key and leak is not None
    return is_key or groups.gap.loss > order.gap.loss


def _respects(split: Candidate, other: Candidate) -> bool:
    """Return whether `split` keeps nearly all of `other`'s groups whole, or follows its order."""
    if other.by == "time":
        if split.by == "time":
            return bool(
                np.mean(np.diff(other.codes[np.argsort(split.codes, kind="stable")]) < 0) < 0.1
            )
        # Where the groups stand one after another, their rows are the neighbours that are alike.
        runs = np.count_nonzero(np.diff(split.codes[np.argsort(other.codes, kind="stable")]))
        return other.column is None and bool(runs < 2 * split.codes.max())
    sides = split.codes
    if split.by == "time":
        sides = np.where(sides > np.quantile(sides, 0.7), 1, 0)
    first = np.zeros(other.codes.max() + 1, sides.dtype)
    first[other.codes] = sides
    return bool(np.mean(first[other.codes] != sides) < 0.05)
