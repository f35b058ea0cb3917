"""The study of Marques de Sá, Sereno and Alexandre: its curves, and its chapter."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import vcfast
from vcfast._utils import words
from vcfast.curve.record import Record
from vcfast.curve.summary import quantile_interval
from vcfast.experiments.square import claims, figures
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study, chosen
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter, Paper, Picture
from vcfast.sweeps import SweepOptions

TRIALS, SIZES = 2000, range(10, 151, 10)
LEARNERS = ("perceptron", "svm")
_AUTHORS = "Marques de Sá, Sereno and Alexandre"
_PAPER_DELTA = 0.05
_SAMPLE_SIZE = 20  #: of the one sample that is drawn
#: Enough to place a median within a few percent.
_MARGIN_TRIALS = 2000


@dataclass(frozen=True, kw_only=True)
class Square(Study):
    """The study of Marques de Sá, Sereno and Alexandre, on the unit square.

    Parameters
    ----------
    learners : list of {"perceptron", "svm"}
        The learners to run.
    init : {"zero", "random"}
        The perceptron's starting weights.

    Examples
    --------
    >>> results = Square().run(trials=200)
    >>> results.findings[1].claim, results.findings[1].verdict
    ('The Blumer upper bound is very pessimistic.', 'supported')
    """

    learners: Sequence[str] = LEARNERS
    init: str = "zero"

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve for each learner, and notes with one fitted sample to draw."""
        learners = {
            "perceptron": (
                f"Perceptron, from {self.init} weights",
                vcfast.Perceptron(init=self.init),
            ),
            "svm": ("Hard-margin SVM", vcfast.SVM()),
        }
        problem = vcfast.UnitSquare()
        curves = [
            CurveSpec(
                f"square-{name}", f"{title}, on the unit square", problem, learner, SIZES, TRIALS
            )
            for name, (title, learner) in learners.items()
            if name in chosen("learners", self.learners, LEARNERS)
        ]
        with warnings.catch_warnings(action="ignore"):
            first = vcfast.sweep(problem, curves[-1].learner, _SAMPLE_SIZE, 1, seed=options.seed)
        fit = first.replay(0, _SAMPLE_SIZE)
        sample: dict[str, Any] = {
            name: getattr(fit, name).tolist() for name in ("X", "y", "weights")
        }
        learner = "SVM" if isinstance(curves[-1].learner, vcfast.SVM) else "perceptron"
        notes = {"sample": sample | {"error": first.errors.item(), "learner": learner}}
        return Setup(curves, notes, [partial(_margins, options)])

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter that judges the paper's claims and redraws its figures."""
        sample = notes["sample"]
        pictures = [
            Picture(
                "square-sample-sizes",
                "Examples that Blumer's bounds ask for (ε = 0.05, δ = 0.01)",
                "The upper bound is enough for any consistent learner. The lower bound is what the "
                "hardest distribution demands of every learner.",
                figures.draw_sample_sizes,
            ),
            Picture(
                "square-sample",
                f"One sample of {len(sample['y'])} examples, and the {sample['learner']}'s line",
                f"The first trial. The shaded area is its error, {words.number(sample['error'])}.",
                partial(figures.draw_sample, sample=sample),
            ),
            *(
                Picture(
                    name,
                    run.titles[name],
                    f"Exact errors over {curve.trials:,} trials. Open markers show what the first "
                    f"{figures.PAPER_TRIALS} give, the number that the paper ran.",
                    partial(figures.draw_curve, run=run, name=name),
                )
                for name, curve in run.curves.items()
            ),
        ]
        chapter = Chapter(
            "The unit square",
            f"{_AUTHORS}, “Neural Network Learning: Testing Bounds on Sample Complexity”. Points "
            "are uniform on the square, class 1 lies above the diagonal, and a line's true error "
            f"is an area. Lines have the VC dimension h = {claims.VC_DIM}. The claims are in our "
            "words. A verdict allows for the sampling error of the trials, at 95% "
            f"confidence.{_departures(run)}",
            [
                replace(finding, source=f"{_AUTHORS}, sections 3 and 4", is_of_paper=True)
                for finding in claims.judge(run, notes)
            ],
            pictures,
            paper=Paper(_AUTHORS, "on the unit square", run.names),
        )
        return [chapter]


def _margins(options: SweepOptions, curves: Mapping[str, Record]) -> Notes:
    """Refit the SVM's samples, and return notes with a row (n, low, median, high) of margins.

    The curve's sweep does not observe margins, since a stored run without them could not resume.
    """
    if (curve := curves.get("square-svm")) is None:
        return {}
    with warnings.catch_warnings(action="ignore"):  # of samples with one class
        again = vcfast.sweep(
            vcfast.UnitSquare(),
            vcfast.SVM(),
            curve.sizes,
            min(curve.trials, _MARGIN_TRIALS),
            seed=options.seed,
            nested=options.nested,
            n_jobs=options.n_jobs,
            executor=options.executor,
            observe="margin",
        )
    rows = []
    for n, column in zip(again.sizes.tolist(), again.values("margin").T, strict=True):
        if len(margins := column[~np.isnan(column)]):  # one class gives no margin
            low, high = quantile_interval(margins[:, None], 0.5).ravel().tolist()
            rows.append([n, low, float(np.median(margins)), high])
    return {"margins": rows}


def _departures(run: CurveSet) -> str:
    """Return sentences on this run's choices where the paper is silent or differs."""
    text = ""
    for curve in run.where("learner", "Perceptron").curves.values():
        start = "zero, which favours it" if curve.settings["init"] == "zero" else "random weights"
        text += f" The paper does not say where its perceptron starts; ours starts from {start}."
    if run.delta != _PAPER_DELTA:
        text += f" The paper speaks of δ = {_PAPER_DELTA}; we try its claims at {run.delta:g}."
    return text
