"""Merge misspelt group names. A patient who counts as two can be on both sides of a split."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast._utils.types import Indices

#: Groups with similar names must be closer than random groups by this many standard errors.
_SIGMAS = 3.5
#: The number of draws of random groups for that comparison.
_DRAWS = 20
#: A form of name is rare below this share of the rows.
_RARE = 0.2
#: Two parts of one group lie apart by a chi-square of up to about this many times its mean.
_WIDEST = 4
_MOST_NAMES = 50_000  # with more groups, none are merged
_LONGEST_NAME = 40  # characters of a name that are compared
_MOST_NEIGHBOURS = 30  # names compared for each shortened form


def _shortened(name: str) -> set[str]:
    """Return a name and its one-letter deletions. Names that are one typo apart share one."""
    return {name[:i] + name[i + 1 :] for i in range(len(name) + 1)}


def are_one_typo_apart(a: str, b: str) -> bool:
    """Return whether two labels differ by one typo inside one word, as benign and bengin do."""
    one, other = ([w.lower() for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|.", x)] for x in (a, b))
    differing = [(x, y) for x, y in zip_longest(one, other, fillvalue="") if x != y]
    return len(differing) == 1 and all(
        x[:1] == y[:1]
        and (min(len(x), len(y)) >= 4 or sorted(x) == sorted(y))
        and _shortened(x) & _shortened(y)
        for x, y in differing
    )


def joined(groups: Indices, names: Any, columns: Sequence[Any], messages: list[str]) -> Indices:
    """Return `groups` with each misspelt group merged into the most similar one a typo away.

    Groups are merged only if the data agrees. In `columns`, which include the label, they must be
    closer to each other than to random groups, and about as close as two parts of one group.
    `names` has each row's group as spelled. A note of the merges is appended to `messages`.
    """
    sizes, firsts = np.bincount(groups), np.unique(groups, return_index=True)[1]
    if len(sizes) > _MOST_NAMES:
        return groups
    spelled = [str(name).removesuffix(".0") for name in np.asarray(names, object)[firsts]]
    if not (neighbours := _neighbours(spelled, sizes)):
        return groups
    centres = np.transpose([np.bincount(groups, _scores(column)) / sizes for column in columns])
    # A score's squares sum to 1 a row. What the centres do not explain lies within the groups.
    within = (len(groups) - sizes @ centres**2) / max(len(groups) - len(sizes), 1) + 1e-9
    random, target = np.random.default_rng(0), np.arange(len(sizes))
    lead, variance = 0.0, 1e-9
    for i, near in neighbours.items():
        others = (i + random.integers(1, len(sizes), (_DRAWS, len(near)))) % len(sizes)
        distances = np.linalg.norm(centres[np.vstack([near, others])] - centres[i], axis=2)
        nearest, *by_chance = distances.min(axis=1)
        lead, variance = lead + np.mean(by_chance) - nearest, variance + np.var(by_chance)
        j = near[distances[0].argmin()]
        chi_square = np.sum((centres[i] - centres[j]) ** 2 / within) / (1 / sizes[i] + 1 / sizes[j])
        if chi_square <= _WIDEST * (len(columns) + 2):
            target[i] = j
    pairs = [f"{spelled[i]} = {spelled[j]}" for i, j in enumerate(target) if i != j]
    if lead < _SIGMAS * variance**0.5 or not pairs:
        return groups
    messages.append(
        f"groups whose names and rows are alike count as one: {checks.quoted(pairs, 8)}"
    )
    return np.unique(target[target][groups], return_inverse=True)[1]


def _neighbours(names: list[str], sizes: Indices) -> dict[int, list[int]]:
    """Return, for each group that may be misspelt, the groups whose names are one typo away.

    P001 and P002 are two patients. So a name must have a rarer form than its neighbours, as PO01
    has, or else be the only neighbour of a name with more rows.
    """
    if all(map(str.isdecimal, names)) and np.ptp(np.array(names, float)) < 10 * len(names):
        return {}  # a dense series, in which every number has neighbours
    shapes = pd.factorize(np.array([re.sub(r"\d", "0", name.lower()) for name in names], object))[0]
    share = np.bincount(shapes, sizes)[shapes] / sizes.sum()
    rank = np.argsort(np.lexsort([sizes, share]))
    forms, having = [_shortened(name.lower()[:_LONGEST_NAME]) for name in names], defaultdict(list)
    for i in np.argsort(-rank).tolist():
        for form in forms[i]:
            having[form].append(i)
    found, usual = {}, 0.8 * (sizes @ sizes) / sizes.sum()
    for i in (i for i, name in enumerate(names) if len(name) > 2 and sizes[i] < usual):
        near = sorted({j for form in forms[i] for j in having[form][:_MOST_NEIGHBOURS]} - {i})
        if not (len(near) == 1 and sizes[near[0]] > sizes[i] and rank[near[0]] > rank[i]):
            near = [
                j for j in near if share[i] < _RARE and shapes[j] != shapes[i] and rank[j] > rank[i]
            ]
        if near:
            found[i] = near
    return found


def _scores(column: Any) -> Any:
    """Return a column's ranks, scaled to a mean of 0 and a variance of 1."""
    ranks = pd.Series(pd.factorize(column, sort=column.dtype.kind in "iuf")[0]).rank().to_numpy()
    return (ranks - ranks.mean()) / (ranks.std() + 1e-9)
