"""Which bounds label noise breaks, and where."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from vcfast.bounds import BY_NAME, descriptions
from vcfast.curve import gaps
from vcfast.plotting import ratios
from vcfast.report.curve_set import Run
from vcfast.report.page import Finding, Listing, Picture, verdict

_UPPER = [b for b in BY_NAME.values() if b.side == "upper" and "independent" in b.assumptions]
_NOISE_FREE = [bound.name for bound in _UPPER if "noise_free" in bound.assumptions]
_TOLERANT = [bound.name for bound in _UPPER if bound.name not in _NOISE_FREE]


class Noise:
    """Noisy curves beside the upper bounds, whose formulas are taken at face value."""

    def __init__(self, run: Run) -> None:
        self.run, self.gaps = run, {}
        #: The first size at which each curve is above each of its bounds; None where it never is.
        self.breaks: dict[str, dict[str, int | None]] = {}
        for name, curve in run.curves.items():
            present = [replace(b, assumptions=()) for b in _UPPER if b.name in run.gaps[name].last]
            found = self.gaps[name] = gaps.compare(curve, run.summaries[name], present, run.delta)
            first = found.rows[found.rows["verdict"] == "above"].groupby("bound")["n"].min()
            self.breaks[name] = {bound.name: first.get(bound.name) for bound in present}

    def _pairs(self, bounds: Sequence[str]) -> list[int | None]:
        return [n for found in self.breaks.values() for name, n in found.items() if name in bounds]

    def _picture(self, name: str, title: str, bounds: Sequence[str]) -> Picture:
        curve = self.run.names[-1]
        caption = f"{self.run.titles[curve]}. Below 1× a formula has failed."
        draw = partial(ratios.draw_gaps, gaps=self.gaps[curve].only(bounds), settings={})
        return Picture(f"halfspace-{name}", title, caption, draw)

    def findings(self) -> list[Finding]:
        """Judge the two kinds of bound."""
        strict, tolerant = self._pairs(_NOISE_FREE), self._pairs(_TOLERANT)
        broken = [n for n in strict if n]
        undecided = any(
            (found.of(*_TOLERANT)["verdict"] == "undecided").any() for found in self.gaps.values()
        )
        return [
            Finding(
                "With label noise, the noise-free bounds stop holding.",
                verdict(bool(broken), False),
                f"{len(broken)} of the {len(strict)} pairs of a noise-free bound and a noisy curve "
                "fail within these sizes"
                + (f", the first at n = {min(broken):,}" if broken else "")
                + ". The error cannot fall below the noise, while each of these bounds falls to 0.",
                self._picture("noise-free", "The noise-free bounds, under noise", _NOISE_FREE),
            ),
            Finding(
                "The bounds that allow noise still hold.",
                verdict(not undecided, any(tolerant)),
                f"{sum(map(bool, tolerant)) or 'None'} of the {len(tolerant)} pairs of such a "
                "bound and a noisy curve fail. They count each trial's own training errors."
                + (" More trials are needed to show that they hold." if undecided else ""),
                self._picture("noise-allowed", "The bounds that allow noise", _TOLERANT),
            ),
        ]

    def listing(self) -> Listing:
        """List where each bound fails for each curve."""

        def cell(bound: str, found: dict[str, int | None]) -> str:
            if bound not in found:
                return ""
            return f"n = {n:,}" if (n := found[bound]) else "holds"

        rows = [
            [
                descriptions.heading(bound.name),
                "no" if bound.name in _NOISE_FREE else "yes",
                *(cell(bound.name, found) for found in self.breaks.values()),
            ]
            for bound in _UPPER
            if self._pairs([bound.name])
        ]
        return Listing(
            "Where each bound stops holding under noise",
            "The first size at which the measurement is above the formula, at 95% confidence; "
            "“holds” speaks of these sizes only. Formulas are taken at face value here. In the "
            "gaps, a quantile bound that needs a consistent learner is 1 for a trial with training "
            "errors.",
            ("bound", "allows noise", *(self.run.titles[name] for name in self.breaks)),
            rows,
        )
