"""Which of a curve's sizes its extension may rest on."""

import numpy as np

from vcfast._types import Indices, Settings
from vcfast.extrapolation.measured import Measured, Z
from vcfast.theory import Fact

FEWEST_SIZES = 4
#: A table's extension rests on the sizes from this share of the largest.
_RECENT = 1 / 8
#: A rise counts if it is more than this share of the loss, and on a table more than this much too.
_RISE, _LEAST_RISE = 0.1, 0.02
#: Up to this share of a table's rows, a sample drawn with replacement repeats few of them.
_FEW_REPEATS = 1 / 5
#: The fewest rows in a leaf, as scikit-learn and LightGBM call that option.
_LEAF_OPTIONS = ("min_samples_leaf", "min_child_samples")


class CannotExtendError(ValueError):
    """A curve gives no sound extension."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"cannot tell: {reason}")
        self.reason = reason


def usable(measured: Measured, count: int) -> Indices:
    """Index those of the first `count` sizes that show how the curve goes on, or refuse."""
    record, sizes = measured.record, measured.sizes[:count]
    theory, rows = record.theory, record.table_rows
    if measured.scale.rate is None:
        raise CannotExtendError(f"no law is known to extend {measured.metric} soundly")
    if count < FEWEST_SIZES:
        raise CannotExtendError(
            f"an extension takes {FEWEST_SIZES} sizes at which {measured.metric} is defined, and "
            f"there are {count}"
        )
    if record.settings.get("sampling") == "population":
        raise CannotExtendError(
            "a population's curve changes its law once the samples hold most of its rows; measure "
            "larger sizes, or hold rows out"
        )
    if (
        rows
        and record.settings.get("sampling") == "replacement"
        and sizes[-1] > _FEW_REPEATS * rows
    ):
        raise CannotExtendError(
            "drawn with replacement, the samples run out of new rows, so the curve levels off too "
            "soon; draw them without"
        )
    splits_from = _first_split(record.settings)
    begun = int(np.searchsorted(sizes, splits_from))
    if count - begun < FEWEST_SIZES:
        raise CannotExtendError(
            f"its trees split no sample of under {splits_from:,} examples, and fewer than "
            f"{FEWEST_SIZES} sizes have that many"
        )
    recent = min(np.searchsorted(sizes, np.floor(_RECENT * sizes[-1])), count - FEWEST_SIZES)
    first = max(begun, int(recent) if rows else 0)
    settled = int(np.searchsorted(sizes, 2 * (theory.vc_dim or 0)))
    if Fact.PEAKS in theory.facts and theory.vc_dim:
        first = max(first, settled)
        reason = (
            f"fewer than {FEWEST_SIZES} sizes lie beyond the curve's peak, from "
            f"{2 * theory.vc_dim:,} examples on; a ridge removes that peak"
        )
    elif not rows and theory.vc_dim and count - settled >= FEWEST_SIZES:
        first = max(first, settled)  # where a power law sets in
    else:
        first = _after_last_peak(measured, first, count)
        reason = f"the curve rises, and fewer than {FEWEST_SIZES} sizes lie beyond its peak"
        interpolates = not record.columns["mistakes"][:, measured.columns[count - 1]].any()
        if Fact.PEAKS in theory.facts and interpolates and not _after_last_peak(measured, 0, count):
            first, reason = count, "the curve's peak may lie ahead; a ridge removes that peak"
    if count - first < FEWEST_SIZES:
        raise CannotExtendError(reason)
    return np.arange(first, count)


def _first_split(settings: Settings) -> int:
    """Give the fewest examples that fill two leaves, for a learner that limits its leaves' rows."""
    limits = (str(value) for name, value in settings.items() if name.endswith(_LEAF_OPTIONS))
    return 2 * max((int(rows) for rows in limits if rows.isdecimal()), default=0)


def _after_last_peak(measured: Measured, first: int, count: int) -> int:
    mean = measured.mean[first:count]
    noise = Z * np.sqrt(2 * measured.variance / measured.trials)[first:count]
    lowest = np.minimum.accumulate(mean)
    rise = np.maximum(_RISE * lowest, _LEAST_RISE if measured.record.table_rows else 0)
    # A size belongs to a climb if some smaller size has a clearly lower loss.
    climbs = np.flatnonzero(mean - noise > lowest + rise)
    return first + int(climbs[np.argmax(mean[climbs])]) + 1 if climbs.size else first
