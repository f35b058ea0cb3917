"""Estimate a learner's VC dimension, and set its curve beside the bounds that use it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import vcfast
from vcfast._utils import checks
from vcfast.analysis.capacity import draw_fit
from vcfast.experiments.halfspace import INPUTS
from vcfast.experiments.learners import as_named
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter, Finding, Picture
from vcfast.sweeps import Sweep, SweepOptions


@dataclass(frozen=True, kw_only=True)
class Capacity(Study):
    """A learner's effective VC dimension, from how well it fits random labels.

    Parameters
    ----------
    inputs : {"gaussian", "cube"}
        The inputs' distribution.
    dimension : int
        The number of inputs.
    learner : str, vcfast learner or scikit-learn classifier
        One that can be trained on random labels.
    """

    inputs: str = "gaussian"
    dimension: int = 20
    learner: Any = "least-squares"

    def setup(self, options: SweepOptions) -> Setup:
        """Estimate the VC dimension, and return a curve on true labels whose bounds use it."""
        problem = INPUTS[checks.choice("inputs", self.inputs, INPUTS)](self.dimension)
        named, *others = as_named(self.learner)
        if others:
            raise ValueError("capacity measures one learner or one estimator, and not several")
        Sweep(problem, named.learner, replace(options, sizes=[2], trials=1))  # checks options early
        estimate = vcfast.estimate_vc_dim(
            problem,
            named.learner,
            options.seed,
            n_jobs=options.n_jobs,
            progress=bool(options.progress),
        )
        notes = {
            "estimate": {
                key: np.asarray(value).tolist() for key, value in asdict(estimate).items()
            },
            "weights": named.theory(self.dimension).vc_dim,
        }
        name, title = (
            f"capacity-{named.name}",
            f"{named.title}: {self.inputs}, d = {self.dimension}",
        )
        sizes = (2 * estimate.sizes).tolist()
        return Setup([CurveSpec(name, title, problem, named.learner, sizes, 100, estimate)], notes)

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter with the estimate, and the curve whose bounds use it."""
        estimate, weights = notes["estimate"], notes["weights"]
        value, low, high = (estimate[end] for end in ("value", "low", "high"))
        evidence = (
            f"The effective VC dimension is about {value:,} (95% interval: {low:,} to {high:,})."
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
            "By the procedure of Vapnik, Levin and LeCun, “Measuring the VC-Dimension of a "
            "Learning Machine”: train on random labels, and see how fast the learner's power to "
            "fit them fades.",
            [Finding("What is this learner's VC dimension?", "estimated", evidence, fit)],
            [run.picture(name) for name in run.names],
        )
        return [chapter]
