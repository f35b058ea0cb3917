"""Splits of a table's rows into a test set and a growing training sample.

A *unit* is a set of rows that no split may part: a group, or a row with its duplicates.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vcfast._kernels import sampling
from vcfast._utils.types import Flags, Indices, Labels
from vcfast.streams import Streams, Use

SAMPLINGS = ("shuffle", "balanced", "stratified", "replacement", "groups")
#: The class from which each row is drawn.
Turns = NDArray[np.uint16]
# A group that exceeds both limits below is never held out. It would leave few rows to train on, and
# every trial takes the same sizes.
_LARGE_SHARE = 0.15  # of the table's rows
_LARGE_TIMES = 3  # times the median size of the groups other than the largest


class Split(Protocol):
    """The interface between a table and its split."""

    #: The most rows in a test set, and in a training sample.
    test_rows: int
    max_size: int | None
    #: The rows that some trial may test on, and the share of them that one trial does.
    tested: Flags
    held_out: float

    def test(self, streams: Streams) -> Indices:
        """Draw each trial's test rows, padded with -1."""

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Draw n rows for each trial. A smaller n gives a prefix of them."""


class RowSplit:
    """Test rows and then training rows, drawn one at a time from all rows or class by class."""

    def __init__(self, labels: Labels, how: str, test_rows: int) -> None:
        self.how, self.test_rows = how, test_rows
        by_class = how in ("balanced", "stratified")
        self.members = np.argsort(labels, kind="stable") if by_class else np.arange(len(labels))
        self.counts = np.bincount(labels) if by_class else np.array([len(labels)])
        self.tested, self.held_out = np.ones(len(labels), dtype=bool), test_rows / len(labels)
        even = np.ones_like(self.counts)
        self.test_turns = _turns(even if how == "balanced" else self.counts, test_rows)
        left = self.counts - self._taken(np.bincount(self.test_turns, minlength=len(self.counts)))
        self.training_shares = even if how == "balanced" else left
        self.max_size: int | None = None if how == "replacement" else int(left.sum())
        if how == "balanced":  # it ends at the first turn of a class that has run out
            first_round = _turns(even, len(even))
            self.max_size = int(len(even) * left.min() + left[first_round].argmin())
            if self.max_size < 1:
                raise ValueError(
                    f"test_size: a balanced test set of {test_rows:,} rows uses up a class. The "
                    f"smallest has {self.counts.min():,} rows, so try a test size of "
                    f"{len(even) * max(1, self.counts.min() // 4):,}, or stratified sampling"
                )
            self.held_out = test_rows / len(even) / int(self.counts.min())

    def _taken(self, test_counts: Indices) -> Indices:
        """Return the most rows of each class that a test set keeps from training."""
        return test_counts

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


class _Units:
    """Some of a table's rows, listed unit by unit, as the kernels take them."""

    def __init__(self, units: Indices, rows: Indices) -> None:
        self.names, unit_of_row, self.sizes = np.unique(units[rows], False, True, True)
        self.members = rows[np.argsort(unit_of_row, kind="stable")]
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])

    def recruit(self, address: NDArray[np.uint64], n: int, barred: Indices) -> Indices:
        """Draw n rows for each trial, a unit at a time. The last unit may be cut short."""
        places = np.searchsorted(self.names, barred).clip(max=len(self.names) - 1)
        barred_units = np.where(self.names[places] == barred, places, -1)
        out, each = np.empty((len(barred), n), dtype=np.intp), np.arange(len(self.names))
        sampling.recruit_groups(address, each, self.members, self.starts, barred_units, out)
        return out


class UnitSplit(RowSplit):
    """A `RowSplit` that draws whole units. A unit's class is that of its first row."""

    def __init__(self, labels: Labels, how: str, test_rows: int, units: Indices) -> None:
        firsts = np.unique(units, return_index=True)[1]
        classes = np.unique(labels[firsts] * (how != "shuffle"), return_inverse=True)[1][units]
        self.units, self.sizes = units, np.bincount(units)
        by_class = np.split(np.argsort(classes, kind="stable"), np.cumsum(np.bincount(classes)))
        self.classes = [_Units(units, rows) for rows in by_class[:-1]]
        super().__init__(classes.astype(labels.dtype), how, test_rows)

    def _taken(self, test_counts: Indices) -> Indices:
        largest = [units.sizes.max() for units in self.classes]
        return np.where(test_counts > 0, np.maximum(test_counts, largest), 0)

    def test(self, streams: Streams) -> Indices:
        """Draw the test rows. Drop a class's last unit if it is cut short and not the only one."""
        test = super().test(streams)
        for k in np.unique(self.test_turns):
            rows = test[:, self.test_turns == k]
            last = self.units[rows[:, -1:]]
            is_last = self.units[rows] == last
            is_cut = (is_last.sum(axis=1, keepdims=True) < self.sizes[last]) & ~is_last[:, :1]
            test[:, self.test_turns == k] = np.where(is_last & is_cut, -1, rows)
        return np.take_along_axis(test, np.argsort(test < 0, axis=1, kind="stable"), axis=1)

    def _draw(self, streams: Streams, use: Use, turns: Turns, barred: Indices) -> Indices:
        out = np.empty((len(barred), len(turns)), dtype=np.intp)
        barred = np.where(barred < 0, -1, self.units[barred])
        for k in np.unique(turns).tolist():
            address = streams.address(use)
            address[-1] += np.uint64(k << 40)  # each class has a stream of its own
            out[:, turns == k] = self.classes[k].recruit(address, np.sum(turns == k), barred)
        return out


class GroupSplit(RowSplit):
    """Whole groups held out until the test set is full. Training draws rows, or whole groups."""

    def __init__(
        self, labels: Labels, how: str, wanted: int, groups: Indices, is_share: bool
    ) -> None:
        """With `is_share`, the `wanted` test rows shrink with the rows that can be tested."""
        super().__init__(labels, how, wanted)
        self.groups, self.all = groups, _Units(groups, np.arange(len(groups)))
        sizes = self.all.sizes
        usual = np.median(np.sort(sizes)[: max(len(sizes) - 1, 1)])
        is_large = sizes > max(_LARGE_SHARE * len(labels), _LARGE_TIMES * usual)
        self.testable, self.tested = np.flatnonzero(~is_large), ~is_large[groups]
        rows = int(self.tested.sum())
        self.wanted = max(1, round(wanted * rows / len(labels))) if is_share else min(wanted, rows)
        self.held_out = self.wanted / rows
        self.test_rows = _largest_test_set(sizes[self.testable], self.wanted)
        if self.test_rows >= len(labels):
            raise ValueError(
                f"groups: holding out whole groups for {wanted:,} test rows can leave none to "
                f"train on (there are {len(sizes):,} groups, the largest of {sizes.max():,} rows)"
            )
        self.max_size = None if how == "replacement" else len(labels) - self.test_rows

    def test(self, streams: Streams) -> Indices:
        """Draw each trial's test rows, padded with -1."""
        out = np.empty((len(streams.trials), self.test_rows), dtype=np.intp)
        address, groups = streams.address(Use.TEST), self.all
        sampling.draw_groups(
            address, self.testable, groups.members, groups.starts, self.wanted, out
        )
        return out

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Draw n rows for each trial. A group that is cut short gives rows chosen at random."""
        if self.how != "groups":
            return super().training(streams, n, test)
        barred = np.where(test < 0, -1, self.groups[test])
        return self.all.recruit(streams.address(Use.TRAINING), n, barred)


class TimeSplit:
    """A cut at a random time in the later half: test on the next rows, train on the last before.

    Rows of one time come in a random order. A row is not tested if its unit began before the cut.
    """

    def __init__(self, time: Indices, test_rows: int, units: Indices | None) -> None:
        rows = len(time)
        self.order, self.test_rows = np.argsort(time, kind="stable"), test_rows
        self.times, self.most_ties = time[self.order], int(np.bincount(time).max())
        #: Where each row's unit begins, in that order.
        self.begins = np.arange(rows)
        if units is not None:
            self.begins = np.unique(units[self.order], return_index=True)[1][units[self.order]]
        self.cuts = self._cuts()
        self.max_size: int | None = int(self.cuts[0])
        self.tested = np.zeros(rows, dtype=bool)
        self.tested[self.order[self.cuts[0] :]] = self.begins[self.cuts[0] :] >= self.cuts[0]
        #: How many test sets without a common row there are.
        self.periods = max(1, min(len(self.cuts), round((rows - self.cuts[0]) / test_rows)))
        self.held_out = 1 / max(self.periods, 2)

    def _cuts(self) -> Indices:
        """Return the positions in time order at which a trial may cut."""
        rows, cuts = len(self.times), np.flatnonzero(np.diff(self.times)) + 1
        if not cuts.size:
            raise ValueError("time has only one value, so no row comes after another")
        # A row is tested by the cuts from `opens` to where its unit begins.
        opens = np.maximum(np.arange(rows) - self.test_rows + 1, 0)
        closes = np.maximum(self.begins + 1, opens)
        new = np.cumsum(
            np.bincount(opens, minlength=rows + 1) - np.bincount(closes, None, rows + 1)
        )
        cuts = cuts[10 * new[cuts] >= np.minimum(self.test_rows, rows - cuts)]
        last = rows - self.test_rows
        first = min(rows // 2, (5 * last + 8) // 9)
        if not np.any(2 * cuts >= first) and np.any(self.begins < np.arange(rows)):
            raise ValueError(
                "time: hardly any late row is new, since its group or a duplicate of it came "
                "before. Split by time alone or by groups alone; if you gave no groups, remove "
                "the duplicates"
            )
        within = cuts[(first <= cuts) & (cuts <= last)]
        return within if within.size else cuts[[np.argmin(abs(cuts - (first + last) / 2))]]

    def _cut(self, streams: Streams) -> Indices:
        return np.asarray(self.cuts[(streams.uniform(Use.TEST, 1) * len(self.cuts)).astype(int)])

    def test(self, streams: Streams) -> Indices:
        """Return the rows that follow each trial's cut, padded with -1."""
        cut = self._cut(streams)
        places = cut + np.arange(self.test_rows + self.most_ties - 1)
        inside = places.clip(max=len(self.times) - 1)
        is_new = (places == inside) & (self.begins[inside] >= cut)
        ties = streams.uniform(Use.TEST_NOISE, places.shape[1])
        soonest = np.argsort(np.where(is_new, self.times[inside] + ties, np.inf), axis=1)
        rows = np.where(is_new, self.order[inside], -1)
        return np.take_along_axis(rows, soonest[:, : self.test_rows], axis=1)

    def training(self, streams: Streams, n: int, test: Indices) -> Indices:
        """Return the n rows before each trial's cut, the latest first."""
        places = self._cut(streams) - 1 - np.arange(n + self.most_ties - 1)
        ties = streams.uniform(Use.TRAINING, places.shape[1])
        inside = places.clip(min=0)
        latest = np.argsort(np.where(places < 0, np.inf, ties - self.times[inside]), axis=1)
        return np.take_along_axis(self.order[inside], latest[:, :n], axis=1)


def _turns(shares: Indices, count: int) -> Turns:
    """Return a sequence of `count` classes in which each has about its share of every prefix."""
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
    """Return the most rows held out: groups just short of `wanted`, then one at least as large."""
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
