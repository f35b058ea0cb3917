"""Ways to split a table's rows into a test set and a growing training sample."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vcfast._kernels import sampling
from vcfast._types import Indices, Labels
from vcfast.streams import Streams, Use

SAMPLINGS = ("shuffle", "balanced", "stratified", "replacement", "groups")
#: The class from which each row is drawn.
Turns = NDArray[np.uint16]


def split_for(how: str, labels: Labels, groups: Indices | None, test_size: int) -> "RowSplit":
    """Choose the split for a table's options."""
    if groups is None:
        if how == "groups":
            raise ValueError("sampling 'groups' needs groups: each row's patient, speaker or site")
        return RowSplit(labels, how, test_size)
    if how not in ("shuffle", "groups"):
        raise ValueError(f"sampling must be 'shuffle' with groups, or 'groups', not {how!r}")
    return (GroupSplit if how == "shuffle" else WholeGroupSplit)(labels, groups, test_size)


class RowSplit:
    """Test rows and then training rows, drawn one at a time from all rows or class by class."""

    def __init__(self, labels: Labels, how: str, test_rows: int) -> None:
        self.how, self.test_rows = how, test_rows
        by_class = how in ("balanced", "stratified")
        self.members = np.argsort(labels, kind="stable") if by_class else np.arange(len(labels))
        self.counts = np.bincount(labels) if by_class else np.array([len(labels)])
        even = np.ones_like(self.counts)
        self.test_turns = _turns(even if how == "balanced" else self.counts, test_rows)
        left = self.counts - np.bincount(self.test_turns, minlength=len(self.counts))
        self.training_shares = even if how == "balanced" else left
        self.max_size: int | None = None if how == "replacement" else len(labels) - test_rows
        if how == "balanced":  # it ends at the first turn of a class that has run out
            first_round = _turns(even, len(even))
            self.max_size = int(len(even) * left.min() + left[first_round].argmin())
            if self.max_size < 1:
                raise ValueError(
                    f"test_size: a balanced test set of {test_rows:,} rows uses up a class. The "
                    f"smallest has {self.counts.min():,} rows, so try a test size of "
                    f"{len(even) * max(1, self.counts.min() // 4):,}, or stratified sampling"
                )

    def test(self, streams: Streams) -> Indices:
        """Draw each trial's test rows."""
        nothing = np.empty((len(streams.trials), 0), dtype=np.intp)
        return self._draw(streams, Use.TEST, self.test_turns, nothing)

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Draw n rows for each trial, none of them among its test rows."""
        return self._draw(streams, Use.TRAINING, _turns(self.training_shares, n), test)

    def _draw(self, streams: Streams, use: Use, turns: Turns, barred: Indices) -> Indices:
        out = np.empty((len(barred), len(turns)), dtype=np.intp)
        replace = self.how == "replacement"
        sampling.draw_rows(
            streams.address(use), self.members, self.counts.tolist(), turns, replace, barred, out
        )
        return out


class GroupSplit(RowSplit):
    """Whole groups held out until the test set is full; the other rows shuffled."""

    def __init__(self, labels: Labels, groups: Indices, wanted: int) -> None:
        super().__init__(labels, "shuffle", wanted)
        sizes = np.bincount(groups)
        self.groups, self.wanted = groups, wanted
        self.by_group = np.argsort(groups, kind="stable")
        self.starts = np.concatenate([[0], np.cumsum(sizes)])
        self.test_rows = _largest_test_set(sizes, wanted)
        self.max_size = len(labels) - self.test_rows
        if self.max_size < 1:
            raise ValueError(
                f"groups: holding out whole groups for {wanted:,} test rows can leave none to "
                f"train on (there are {len(sizes):,} groups, the largest of {sizes.max():,} rows)"
            )

    def test(self, streams: Streams) -> Indices:
        """Draw each trial's test rows, padded with -1."""
        out = np.empty((len(streams.trials), self.test_rows), dtype=np.intp)
        groups = np.arange(len(self.starts) - 1)
        sampling.draw_groups(
            streams.address(Use.TEST), groups, self.by_group, self.starts, self.wanted, out
        )
        return out


class WholeGroupSplit(GroupSplit):
    """The same test set; the other groups recruited one by one, until the sample is full."""

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Draw n rows for each trial. The last group gives as many as fit, chosen at random."""
        out = np.empty((len(test), n), dtype=np.intp)
        barred = np.where(test < 0, -1, self.groups[test])
        groups = np.arange(len(self.starts) - 1)
        sampling.recruit_groups(
            streams.address(Use.TRAINING), groups, self.by_group, self.starts, barred, out
        )
        return out


class StratifiedGroupSplit(GroupSplit):
    """Whole groups on both sides, drawn class by class. A group has its first row's class."""

    def __init__(self, labels: Labels, groups: Indices, wanted: int) -> None:
        super().__init__(labels, groups, wanted)
        classes = np.unique(labels[self.by_group[self.starts[:-1]]], return_inverse=True)[1]
        self._of_groups = RowSplit(classes.astype(labels.dtype), "stratified", len(classes))

    def test(self, streams: Streams) -> Indices:
        """Draw each trial's test rows, padded with -1."""
        out = np.full((len(streams.trials), self.test_rows), -1, dtype=np.intp)
        for test, order in zip(out, self._of_groups.test(streams), strict=True):
            count = np.searchsorted(np.cumsum(np.diff(self.starts)[order]), self.wanted) + 1
            rows = self._rows_of(order[:count])
            test[: len(rows)] = rows
        return out

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Draw n rows for each trial. The last group gives as many as fit."""
        out, split = np.empty((len(test), n), dtype=np.intp), self._of_groups
        for trial, held_out in enumerate(test):
            # The test set took the first turns, so the classes go on from there.
            barred = np.unique(self.groups[held_out[held_out >= 0]])
            one = replace(streams, trials=streams.trials[trial : trial + 1])
            order = split._draw(one, Use.TRAINING, split.test_turns[len(barred) :], barred[None])
            out[trial] = self._rows_of(order[0])[:n]
        return out

    def _rows_of(self, order: Indices) -> Indices:
        sizes = np.diff(self.starts)[order]
        shifts = np.repeat(self.starts[order] - (np.cumsum(sizes) - sizes), sizes)
        return np.asarray(self.by_group[np.arange(len(shifts)) + shifts])


def _turns(shares: Indices, count: int) -> Turns:
    """Order the classes so that each has about its share of every prefix."""
    if len(shares) == 1:
        return np.zeros(count, dtype=np.uint16)
    if len(shares) == 2:  # class 1 has its share, rounded; a seed's samples rest on this form
        ones = np.floor(shares[1] / shares.sum() * np.arange(count + 1) + 0.5)
        return np.asarray(np.diff(ones), dtype=np.uint16)
    # Webster's rule, of which that is a case: a class's jth row is due at (j + 1/2) / its share.
    most = np.ceil(shares * (count + len(shares)) / shares.sum()).astype(int)
    classes = np.repeat(np.arange(len(shares), dtype=np.uint16), most)
    j = np.arange(len(classes)) - np.repeat(np.cumsum(most) - most, most)
    order: Indices = np.argsort((j + 0.5) / shares[classes], kind="stable")
    return classes[order[:count]]


def _largest_test_set(sizes: Indices, wanted: int) -> int:
    """Find the most rows held out: groups that fall just short, and then one at least as large."""
    short = (1 << wanted) - 1
    sums, most = 1, 0  # bit i says that the groups so far can total i rows
    for size, count in np.column_stack(np.unique(sizes, return_counts=True)).tolist():
        others, batch = count - 1, 1
        while others:
            batch = min(batch, others)
            sums = (sums | sums << size * batch) & short
            others, batch = others - batch, 2 * batch
        most = max(most, sums.bit_length() - 1 + size)
        sums = (sums | sums << size) & short
    return most
