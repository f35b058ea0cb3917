"""How a plan writes a metric's values and a number of rows."""

from typing import Any

from vcfast._utils import words
from vcfast.extrapolation import Extrapolation
from vcfast.extrapolation.measured import Band
from vcfast.metrics import Metric
from vcfast.planning.question import Question


class MetricFormat:
    """Formats a metric's values: error rates as percentages, and their differences as points."""

    def __init__(self, metric: Metric) -> None:
        self.title, self.in_percent = metric.title, metric.in_percent

    def value(self, value: float, exact: bool = False) -> str:
        """Format a value, with all its digits if `exact`, as for a user's target."""
        if exact:
            return f"{100 * value:.10g}%" if self.in_percent else f"{value:.10g}"
        return _percent(value) if self.in_percent else _decimal(value)

    def named(self, value: float, exact: bool = False) -> str:
        """Format a value with the metric's name."""
        article = "an" if self.title[0] in "aeiouA" else "a"
        return f"{article} {self.title} of {self.value(value, exact)}"

    def span(self, band: Any) -> str:
        """Format a band's range, from `low` to `high`."""
        return f"{self.value(band.low)} to {self.value(band.high)}"

    def ranged(self, band: Any) -> str:
        """Format a band's `mean` with its range."""
        return f"{self.value(band.mean)} ({self.span(band)})"

    def differences(self, band: Band) -> list[str]:
        """Format a difference and the ends of its range, without their unit."""
        factor, digits = (100, 1) if self.in_percent else (1, 3)
        # One more digit for a small difference, and for a range that only just leaves out 0.
        digits += max(map(abs, band)) < 0.005 or 0 < band.low < 0.0005
        return [f"{factor * part:z,.{digits}f}".replace("inf", "∞") for part in band]

    def difference(self, band: Band, kind: str = "") -> str:
        """Format a difference with its range, which `kind` may name."""
        mean, low, high = self.differences(band)
        return f"{mean}{' points' * self.in_percent} ({kind}{low} to {high})"

    def gain(self, ahead: Extrapolation) -> str:
        """Format an extrapolation's gain with its range."""
        return self.difference(Band(ahead.gain, ahead.gain_low, ahead.gain_high))


def _decimal(value: float) -> str:
    """Format with three decimals, and up to two more where three would show a false 0 or 1."""
    digits = next((d for d in (3, 4, 5) if round(value, d) not in (0, 1)), 3)
    return f"{value:z,.{digits}f}".replace("inf", "∞")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else words.percent(share)


def rounded(count: float) -> str:
    """Format an estimated count, to two figures."""
    return f"{words.two_figures(count):,}"


def span(low: int, high: int | None) -> str:
    """Format a range of sizes, which may lack its upper end."""
    return f"{rounded(low)} to {rounded(high)}" if high else f"{rounded(low)} or more"


def events(question: Question) -> str:
    """Return what follows a count of the events, or else of the smallest class's rows."""
    if question.event is not None or not question.classes:
        return "events"
    return "of the rarer class" if len(question.classes) == 2 else "of the rarest class"


def contents(question: Question, n: int) -> dict[str, int]:
    """Return the events, and any groups, that n rows hold, by the words for them."""
    counts = {events(question): n * question.share}
    if question.groups:
        counts["groups"] = n * question.groups / question.rows
    return {what: words.two_figures(count) for what, count in counts.items()}


def rows(question: Question, n: int, exact: bool = False) -> str:
    """Format a number of rows with its events and groups. It is rounded unless `exact`."""
    n = n if exact else words.two_figures(n)
    held = (
        f"{count:,} {what.removesuffix('s') if count == 1 and ' ' not in what else what}"
        for what, count in contents(question, n).items()
    )
    return f"{words.counted(n, 'row')} ({', '.join(held)})"
