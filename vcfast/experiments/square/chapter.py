"""The chapter on Marques de Sá, Sereno and Alexandre."""

from dataclasses import replace
from functools import partial
from typing import Any

from vcfast._utils import words
from vcfast.experiments.square import claims, figures
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Picture, Study

_AUTHORS = "Marques de Sá, Sereno and Alexandre"
_PAPER_DELTA = 0.05


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Judge the paper's claims, and redraw its figures."""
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
        f"{_AUTHORS}, “Neural Network Learning: Testing Bounds on Sample Complexity”. Points are "
        "uniform on the square, class 1 lies above the diagonal, and a line's true error is an "
        f"area. Lines have the VC dimension h = {claims.VC_DIM}. The claims are in our words. A "
        f"verdict allows for the luck of the trials, at 95% confidence.{_departures(run)}",
        [
            replace(finding, section="sections 3 and 4", is_of_paper=True)
            for finding in claims.judge(run, notes)
        ],
        pictures,
        study=Study(_AUTHORS, "on the unit square", run.names),
    )
    return [chapter]


def _departures(run: Run) -> str:
    """Say what this run chose where the paper is silent, or chose otherwise."""
    said = ""
    for curve in run.where("learner", "Perceptron").curves.values():
        start = "zero, which favours it" if curve.settings["init"] == "zero" else "random weights"
        said += f" The paper does not say where its perceptron starts; ours starts from {start}."
    if run.delta != _PAPER_DELTA:
        said += f" The paper speaks of δ = {_PAPER_DELTA}; we try its claims at {run.delta:g}."
    return said
