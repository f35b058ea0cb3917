"""A metric's values in words."""

from typing import Any

from vcfast.extrapolation import Extrapolation
from vcfast.extrapolation.scales import Band
from vcfast.report import words


class Levels:
    """Writes error rates as percentages, and their differences as points."""

    def __init__(self, metric: str) -> None:
        self.title = words.metric(metric)
        self.in_percent = metric in ("error", "balanced_error")

    def value(self, value: float, exact: bool = False) -> str:
        """Write a value, with all its digits if it is `exact`, as a user's target is."""
        if exact:
            return f"{100 * value:.10g}%" if self.in_percent else f"{value:.10g}"
        return _percent(value) if self.in_percent else _decimal(value)

    def named(self, value: float, exact: bool = False) -> str:
        """Write a value with the metric's name."""
        article = "an" if self.title[0] in "aeiouA" else "a"
        return f"{article} {self.title} of {self.value(value, exact)}"

    def span(self, band: Any) -> str:
        """Write the range from `low` to `high`."""
        return f"{self.value(band.low)} to {self.value(band.high)}"

    def ranged(self, band: Any) -> str:
        """Write a `mean` with its range."""
        return f"{self.value(band.mean)} ({self.span(band)})"

    def difference(self, band: Band, kind: str = "") -> str:
        """Write a difference with its range, which `kind` may name."""
        factor, digits, unit = (100, 1, " points") if self.in_percent else (1, 3, "")
        # One more digit for a small difference, and for a range that only just leaves out 0.
        digits += max(map(abs, band)) < 0.005 or 0 < band.low < 0.0005
        mean, low, high = (f"{factor * part:z,.{digits}f}".replace("inf", "∞") for part in band)
        return f"{mean}{unit} ({kind}{low} to {high})"

    def gain(self, ahead: Extrapolation) -> str:
        """Write a gain with its range."""
        return self.difference(Band(ahead.gain, ahead.gain_low, ahead.gain_high))


def _decimal(value: float) -> str:
    """Write three decimals, and up to two more where those would show a false 0 or 1."""
    digits = next((d for d in (3, 4, 5) if round(value, d) not in (0, 1)), 3)
    return f"{value:z,.{digits}f}".replace("inf", "∞")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else words.percent(share)
