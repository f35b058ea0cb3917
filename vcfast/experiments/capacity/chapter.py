"""An estimate of a learner's VC dimension."""

from __future__ import annotations

from functools import partial
from typing import Any

from vcfast.analysis.capacity import draw_fit
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Finding, Picture


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Give the estimate, and the curve whose bounds use it."""
    estimate, weights = notes["estimate"], notes["weights"]
    evidence = (
        "The effective VC dimension is about {value:,} (95% interval: {low:,} to {high:,}).".format(
            **estimate
        )
        + (f" The learner has {weights:,} weights." if weights else "")
        + " It is an estimate, so a bound that uses it is no guarantee."
    )
    fit = Picture(
        "capacity-fit",
        "How well the learner fits coin flips",
        "The law's constants are an empirical fit, and the interval does not cover their bias.",
        partial(draw_fit, **estimate),
    )
    chapter = Chapter(
        "Capacity",
        "By the procedure of Vapnik, Levin and LeCun, “Measuring the VC-Dimension of a Learning "
        "Machine”: train on random labels, and see how fast the learner's power to fit them fades.",
        [Finding("What is this learner's VC dimension?", "estimated", evidence, fit)],
        [run.picture(name) for name in run.names],
        answers=True,
    )
    return [chapter]
