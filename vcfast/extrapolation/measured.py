"""A metric at the measured sizes, with the luck of the trials and of the table."""

from __future__ import annotations

import warnings
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from vcfast._types import Floats
from vcfast.extrapolation.scales import Band, angle, rate_at, scale_in

if TYPE_CHECKING:
    from vcfast.curve.record import Record

Z = 1.96
#: The trials' spread understates a table's luck a little, since their training rows overlap too.
_OVERLAP = 1.15
#: Few trials show their spread poorly, so sizes within this factor of each other pool theirs.
_NEAR = 2.1
#: The standard deviation, as an angle, of changes in the future that no period has shown.
_NEW_CHANGE = 0.06
_QUARTILES_APART = 1.349  # in standard deviations of a normal distribution


class Measured:
    """One metric of a record, as a loss, at the sizes where it is defined."""

    def __init__(self, record: Record, metric: str) -> None:
        self.record, self.metric, self.scale = record, metric, scale_in(record, metric)
        counts = np.count_nonzero(~np.isnan(record.columns[metric]), axis=0)
        #: Indices of the record's sizes.
        self.columns = np.flatnonzero(counts)
        self.sizes, self.trials = record.sizes[self.columns], counts[self.columns]
        self.losses = self.scale.loss(record.columns[metric][:, self.columns])
        self.mean, self.variance = self._moments()

    def _moments(self) -> tuple[Floats, Floats]:
        """Give each size's centre, and the variance of its trials; 0 where there is just one."""
        if self.scale.two_sided and self.columns.size:
            low, middle, high = np.nanquantile(self.losses, [0.25, 0.5, 0.75], axis=0)
            return middle, ((high - low) / _QUARTILES_APART) ** 2
        with warnings.catch_warnings(action="ignore"):
            variance = np.nanvar(self.losses, axis=0, ddof=1)
        return np.nanmean(self.losses, axis=0), np.nan_to_num(variance)

    @property
    def now(self) -> Band:
        """The metric's own value at the largest size, with its 95% range."""
        return Band(*(float(part[-1]) for part in self.scale.values(self.band)))

    @cached_property
    def band(self) -> Band:
        """The mean loss at each size, with its 95% range."""
        if self.scale.rate and self.record.luck:
            centre, half = angle(self.mean), self.luck_in_angles()
            # Clopper and Pearson's interval is the wider one where errors are few.
            errors, rest = self.mean * self._rows_worth, (1 - self.mean) * self._rows_worth
            low = np.nan_to_num(special.betaincinv(errors, rest + 1, 0.025), nan=0) * (errors > 0)
            high = np.where(rest > 0, special.betaincinv(errors + 1, rest, 0.975), 1)
            low, high = (
                np.minimum(low, rate_at(centre - half)),
                np.maximum(high, rate_at(centre + half)),
            )
            return Band(self.mean, low, high)
        share, freedom = 1 / self.trials, self.trials - 1.0
        if luck := self.record.luck:
            share = share + _OVERLAP * luck.spread
            freedom = np.minimum(freedom, luck.freedom(luck.units / 2))
        variance = share * self.variance + self._luck_of_shares()
        half = special.stdtrit(np.maximum(freedom, 1), 0.975) * np.sqrt(variance)
        half = np.where(self.trials > 1, half, np.inf)
        floor = 0 if self.scale.rate or self.metric == "log_loss" else -np.inf
        ceiling = 1 if self.scale.rate else np.inf
        return Band(
            self.mean, np.maximum(self.mean - half, floor), np.minimum(self.mean + half, ceiling)
        )

    def _luck_of_shares(self) -> Floats | float:
        """Give the log-loss's variance from the classes' shares, which stratified trials hide.

        It is that of guessing, shrunk as the loss is.
        """
        luck, sampling = self.record.luck, self.record.settings.get("sampling")
        if not (
            self.metric == "log_loss" and sampling == "stratified" and luck and luck.class_rows
        ):
            return 0.0
        rows = sum(luck.class_rows)
        shares = np.array(luck.class_rows) / rows
        guessing, square = -shares @ np.log(shares), shares @ np.log(shares) ** 2
        return np.asarray((self.mean / guessing) ** 2 * max(square - guessing**2, 0) / rows)

    @cached_property
    def _tested_rows(self) -> int:
        assert self.record.luck and self.record.table_rows
        return self.record.luck.rows or self.record.table_rows

    @cached_property
    def _rows_worth(self) -> float:
        """The draws of a binomial rate that has the least luck that this table can have."""
        luck, rate = self.record.luck, self.scale.rate
        assert luck and rate
        is_even = rate.even or self.record.settings.get("sampling") == "balanced"
        return self._tested_rows * (luck.evenness if is_even else 1) / rate.luck

    def luck_in_angles(self) -> Floats:
        """Give half the 95% range of a table's rate at each size, on the scale of `angle`.

        Test sets vary among trials as tables vary in the world, whether the cause is rare events,
        groups or periods. That cannot show what the table happens to lack, so it is at least a
        binomial's luck, with one bad group more, and in time order a change to come.
        """
        luck = self.record.luck
        assert luck
        spread, stretch = _OVERLAP * luck.spread, self.stretch() ** 2
        first, last = np.searchsorted(self.sizes, [self.sizes / _NEAR, self.sizes * _NEAR])
        sums = np.cumsum(np.append(0, self.variance / stretch))
        among_trials = (sums[last] - sums[first]) / (last - first)
        least = 1 / (4 * self._rows_worth)
        bad_group = (1 / luck.units - 1 / self._tested_rows) ** 2 / stretch / 4
        # Groups that have had errors enough, and differ no more than their rows do, are alike.
        unseen = np.exp(-self.mean * self._tested_rows / luck.units)
        bad_group *= np.clip((spread * among_trials / least - 1) / 2, unseen, 1)
        unknown = bad_group + _NEW_CHANGE**2 * (luck.periods > 0)
        each = np.maximum(spread * among_trials, least) + unknown
        # Small training samples differ more, but that averages away over the trials.
        table = np.minimum(each, max(spread * among_trials[-1], least) + unknown)
        # Groups' rates have heavy tails, so a few of them show their spread poorly.
        z = special.stdtrit(luck.freedom(max(luck.units, 2)), 0.975)
        return np.asarray(z * np.sqrt(table + each / (luck.spread * self.trials)))

    def stretch(self) -> Floats:
        """Give how fast a rate moves with its angle. A table without errors has had luck too."""
        assert self.record.luck
        units = self.record.luck.units
        padded = (self.mean * units + 1) / (units + 2)
        return np.asarray(2 * np.sqrt(padded * (1 - padded)))
