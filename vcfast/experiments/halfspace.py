"""Halfspaces in any dimension: the Bayes learner, the lower bound's match, and label noise."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

import vcfast
from vcfast import exceptions
from vcfast._utils import checks, words
from vcfast.bounds import CATALOGUE, assumptions, average_case
from vcfast.curve import gaps
from vcfast.curve.record import Record
from vcfast.experiments import claims
from vcfast.experiments.learners import NamedLearner, as_named
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study
from vcfast.plotting import ratios, style
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter, Finding, Listing, Picture, verdict
from vcfast.sweeps import SweepOptions
from vcfast.theory import Fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TRIALS = 400
_MOST_CURVES = 200  #: in one report
INPUTS: dict[str, type[vcfast.UnitCube | vcfast.Gaussian]] = {
    "cube": vcfast.UnitCube,
    "gaussian": vcfast.Gaussian,
}
#: The default sizes, in examples for each weight.
_LOADS = (1, 2, 3, 5, 7, 10, 14, 20)
_NOISY_LOADS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
#: Each learner's mean error in many dimensions, as a function of the examples for each weight.
_PREDICTIONS = {
    "Gibbs": average_case.gibbs,
    "BayesOptimal": average_case.bayes,
    "SVM": average_case.max_margin,
}
_NAMES = {"Gibbs": "Gibbs", "BayesOptimal": "the Bayes vote", "SVM": "the SVM"}
_UPPER = [b for b in CATALOGUE.values() if b.side == "upper" and "independent" in b.assumptions]
_NOISE_FREE = [bound.name for bound in _UPPER if "noise_free" in bound.assumptions]
#: The upper bounds that allow label noise.
_TOLERANT = [bound.name for bound in _UPPER if bound.name not in _NOISE_FREE]
_HALVED = "bayes_mean_half"


@dataclass(frozen=True, kw_only=True)
class Halfspaces(Study):
    """Learners of a halfspace, with a curve for every combination of the lists.

    Parameters
    ----------
    inputs : {"cube", "gaussian"}
        The inputs' distribution.
    dimensions : list of int
        The numbers of inputs.
    targets : list, optional
        Each is "fixed", "random" (new in each trial), or weights with the bias first. By default
        fixed in the cube, and random for Gaussian inputs.
    learners : list, optional
        Names such as "svm" or "bayes", vcfast learners or scikit-learn classifiers. By default the
        SVM, or least squares if there is noise.
    noises : list of float
        The chances that a label is flipped.
    test_size : int
        The points that estimate an error which is not exact.
    """

    inputs: str = "cube"
    dimensions: Sequence[int] | int = 5
    targets: Sequence[Any] | None = None
    learners: Any = None
    noises: Sequence[float] | float = 0.0
    test_size: int = 10_000

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve for each combination, except noise with a consistent learner."""
        checks.choice("inputs", self.inputs, INPUTS)
        dimensions = [checks.whole("dimensions", d) for d in checks.one_or_many(self.dimensions)]
        noises = [checks.real("noises", one, 0, 0.5) for one in checks.one_or_many(self.noises)]
        usual_target = "fixed" if self.inputs == "cube" else "random"
        targets = checks.one_or_many(usual_target if self.targets is None else self.targets)
        usual_learner = "least-squares" if any(noises) else "svm"
        learners = as_named(usual_learner if self.learners is None else self.learners)
        numbered = list(enumerate(targets, start=1))
        lists: list[Sequence[Any]] = [dimensions, numbered, learners, noises]
        if not 0 < (count := math.prod(map(len, lists))) <= _MOST_CURVES:
            raise ValueError(
                f"these lists make {count:,} curves; one report takes 1 to {_MOST_CURVES}"
            )
        curves, skipped = {}, set()
        for d, (number, target), named, noise in itertools.product(*lists):
            if noise and Fact.CONSISTENT in named.theory(d).facts:
                skipped.add(f"{named.title} needs separable labels, so it is not run with noise.")
                continue
            spec = self._curve(d, number, target, named, noise)
            curves[spec.name] = spec
        if not curves:
            raise ValueError(
                f"{' '.join(sorted(skipped))} Use another learner, or a soft margin (C)."
            )
        for message in sorted(skipped):
            exceptions.warn(message)
        return Setup(list(curves.values()), {"skipped": sorted(skipped)})

    def _curve(
        self, d: int, number: int, target: Any, named: NamedLearner, noise: float
    ) -> CurveSpec:
        kind = f"given{number}"
        if isinstance(target, str):
            kind = checks.choice("targets, unless it is weights,", target, ("fixed", "random"))
            target = None if kind == "fixed" else kind
        name = f"halfspace-{self.inputs}{d}-{kind}-{named.name}"
        title = f"{named.title}: {self.inputs}, d = {d}, {kind} target"
        if noise:
            name, title = f"{name}-noise{noise}", f"{title}, noise {noise:g}"
        problem = INPUTS[self.inputs](d, target=target, noise=noise, test_size=self.test_size)
        sizes = [load * (d + 1) for load in (_NOISY_LOADS if noise else _LOADS)]
        return CurveSpec(name, title, problem, named.learner, sizes, TRIALS)

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter with a finding for each open question that the curves bear on."""
        bounded = {name: curve for name, curve in run.curves.items() if curve.theory.vc_dim}
        clean = run.only(
            n for n, curve in bounded.items() if Fact.HALFSPACE_TARGET in curve.theory.facts
        )
        noisy = run.only(name for name in bounded if name not in clean.curves)
        predicted = clean.only(name for name, curve in clean.curves.items() if _prediction(curve))
        dotted = " Dotted lines are predicted for many dimensions." if predicted.curves else ""
        comparison = Picture(
            "halfspace-comparison",
            "Mean errors compared",
            f"Markers are measured.{dotted}",
            partial(_draw_comparison, run=run),
        )
        pictures = [comparison]
        for name, curve in run.curves.items():
            draw = partial(run.draw, name, _shown(run, name))
            pictures.append(Picture(name, run.titles[name], _caption(curve), draw))
            pictures += run.noise_pictures(name)

        findings, listings = [], []
        for name, curve in clean.curves.items():
            if Fact.VOTE in curve.theory.facts:
                findings += [_judge_mean(run, name), _judge_worst_trial(run, name)]
        if predicted.curves:
            findings.append(_matches_prediction(predicted, comparison))
        for d in sorted({curve.settings["d"] for curve in clean.curves.values()}):
            group, picture = clean.where("d", d), f"halfspace-lower-bound-{d}"
            findings.append(
                claims.close_to_lower_bound(group, _labels(group), picture, f" at d = {d}")
            )
        if noisy.curves:
            under_noise = _NoisyCurves(noisy)
            findings += under_noise.findings()
            listings.append(under_noise.listing())
        introduction = " ".join(
            ["A halfspace labels independent points in d dimensions.", *notes["skipped"]]
        )
        return [Chapter("Halfspaces", introduction, findings, pictures, listings)]


def _halved_claim(run: CurveSet, name: str, what: str) -> str:
    d = run.curves[name].settings["d"]
    return f"The halved Bayes bound holds for the Bayes learner's {what} (d = {d})."


def _judge_mean(run: CurveSet, name: str) -> Finding:
    """Judge Haussler, Kearns and Schapire's conjecture: the halved Bayes bound holds on average."""
    rows, caveats = run.gaps[name].of(_HALVED), run.gaps[name].last["bayes_mean"]["caveat"]
    counts = rows["verdict"].value_counts()
    below, above, undecided = (counts.get(word, 0) for word in ("below", "above", "undecided"))
    return Finding(
        _halved_claim(run, name, "mean error"),
        verdict(below > 0 and not undecided, above > 0),
        f"Haussler, Kearns and Schapire conjectured this. The mean is below it at {below} sizes, "
        f"above it at {above} and undecided at {undecided}; the median ratio is "
        f"{claims.spread(rows['ratio'].to_numpy())}. "
        + (
            f"The theory's conditions do not hold: {assumptions.printed(caveats)}."
            if caveats
            else "The targets come from the learner's own prior, as the theory asks."
        ),
        claims.BoundRatios(run.only([name]), _HALVED, run.titles).picture(f"{name}-mean"),
        [CATALOGUE[_HALVED]],
    )


def _judge_worst_trial(run: CurveSet, name: str) -> Finding:
    """Judge Holden and Niranjan's conjecture: the halved Bayes bound holds for the worst trial.

    Each set of 40 trials counts as one repeat.
    """
    curve = run.curves[name]
    share = claims.Interval.of_median(
        claims.share_above_halved_bound(claims.worst_trials(curve), curve)
    )
    needed = claims.FEWEST_REPEATS * claims.PAPER_TRIALS
    return Finding(
        _halved_claim(run, name, "worst trial"),
        share.at_most(claims.VERY_FEW),
        f"Holden and Niranjan conjectured this. The worst of {claims.PAPER_TRIALS} trials is "
        f"typically above it at {words.percent(share.value)} of the sizes, and "
        f"{words.percent(run.gaps[name].last[_HALVED]['exceeded'])} of all trials are above it at "
        "the largest size. Up to 5% of sizes counts as very few."
        + (f" A verdict takes {needed} trials." if curve.trials < needed else ""),
        Picture(
            f"{name}-worst",
            "The halved Bayes bound beside the worst trial",
            f"{run.titles[name]}. A dot is the worst of one set of {claims.PAPER_TRIALS} trials.",
            partial(_draw_worst, run=run, name=name),
        ),
    )


def _draw_worst(ax: Axes, run: CurveSet, name: str) -> None:
    curve = run.curves[name]
    worst = claims.worst_trials(curve)
    n, label = curve.sizes.repeat(len(worst)), f"worst of {claims.PAPER_TRIALS} trials"
    ax.plot(n, worst.T.ravel(), "s", color=style.VERMILION, ms=3, alpha=0.6, label=label)
    style.draw_bound(ax, curve.sizes, run.gaps[name].column(_HALVED), CATALOGUE[_HALVED].heading)
    style.finish_sizes(ax, "error rate")
    style.error_axis(ax)


class _NoisyCurves:
    """Curves with label noise, compared with the upper bounds regardless of their assumptions."""

    def __init__(self, run: CurveSet) -> None:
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
        """Judge whether the noise-free bounds fail, and whether those that allow noise hold."""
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
                + (" More trials are needed to show that they hold." if undecided else "")
                + self._looseness(),
                self._picture("noise-allowed", "The bounds that allow noise", _TOLERANT),
            ),
        ]

    def _looseness(self) -> str:
        """Return a sentence on the least penalty at the curves' largest sizes, if there is one."""
        least = [
            min(ratios)
            for found in self.gaps.values()
            if (
                ratios := [
                    row["penalty_ratio"]
                    for name, row in found.last.items()
                    if name in _TOLERANT and row["verdict"] != "vacuous"
                ]
            )
        ]
        if not least:
            return ""
        span = " to ".join(dict.fromkeys(map(words.times, (min(least), max(least)))))
        return f" At the largest size, the least penalty is {span} the generalization gap."

    def listing(self) -> Listing:
        """Return a table of the first size at which each bound fails for each curve."""

        def cell(bound: str, found: dict[str, int | None]) -> str:
            if bound not in found:
                return ""
            return f"n = {n:,}" if (n := found[bound]) else "holds"

        rows = [
            [
                bound.heading,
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


def _labels(run: CurveSet) -> dict[str, str]:
    return {name: f"“{run.titles[name]}”" for name in run.names}


def _shown(run: CurveSet, name: str) -> list[str]:
    clean = Fact.HALFSPACE_TARGET in run.curves[name].theory.facts
    lines = ["bayes_mean_half", "blumer_lower"] if clean else []
    return [*run.gaps[name].tightest.values(), *lines]


def _caption(curve: Record) -> str:
    if Fact.EXACT in curve.theory.facts:
        return f"Exact errors over {curve.trials:,} trials."
    points = curve.settings["test_size"]
    return f"Errors estimated on {points:,} fresh points in each of {curve.trials:,} trials."


def _prediction(curve: Record) -> Any:
    """Return the curve's large-d prediction, a function of examples per weight, or None."""
    is_soft = curve.settings.get("C") is not None
    if {Fact.NORMAL_TARGETS, Fact.HALFSPACE_TARGET} <= curve.theory.facts and not is_soft:
        return _PREDICTIONS.get(curve.settings["learner"])
    return None


def _examples_per_weight(curve: Record) -> np.ndarray:
    return np.asarray(curve.sizes / (curve.settings["d"] + 1))


def _matches_prediction(run: CurveSet, picture: Picture) -> Finding:
    d = max(curve.settings["d"] for curve in run.curves.values())
    inside, outside, parts = True, False, []
    for name, curve in run.where("d", d).curves.items():
        expected = _prediction(curve)(_examples_per_weight(curve))
        high, middle, low = (
            run.summaries[name][c].to_numpy() / expected - 1 for c in claims.MEAN_INTERVAL
        )
        inside &= bool(np.all((low >= -0.05) & (high <= 0.05)))
        outside |= bool(np.any((high < -0.05) | (low > 0.05)))
        parts.append(
            f"{middle.min():+.1%} to {middle.max():+.1%} for {_NAMES[curve.settings['learner']]}"
        )
    return Finding(
        f"At d = {d} the mean errors are within 5% of the predictions for many dimensions.",
        verdict(inside, outside),
        f"Over the sizes they differ by {words.listed(parts)}. The verdict allows for each mean's "
        "95% interval.",
        picture,
    )


def _draw_comparison(ax: Axes, run: CurveSet) -> None:
    predictions: dict[str, tuple[Any, str]] = {}
    for name, colour, marker in zip(run.curves, style.colours(), cycle(style.MARKERS)):
        curve = run.curves[name]
        prediction = _prediction(curve)
        ax.plot(
            _examples_per_weight(curve),
            run.summaries[name]["mean"],
            color=colour,
            marker=marker,
            markersize=4,
            linewidth=0 if prediction else 1,
            label=run.titles[name],
        )
        if prediction:
            predictions.setdefault(curve.settings["learner"], (prediction, colour))
    loads = [
        load
        for curve in run.curves.values()
        if _prediction(curve)
        for load in _examples_per_weight(curve)
    ]
    for name, (prediction, colour) in predictions.items():
        alpha = np.geomspace(min(loads), max(loads), 24)
        ax.plot(alpha, prediction(alpha), ":", color=colour, label=f"predicted for {_NAMES[name]}")
    style.finish(ax, "training examples for each weight, n / (d + 1)", "mean error rate", log="x")
    style.error_axis(ax)
