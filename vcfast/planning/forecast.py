"""The numbers of an answer: a learner's score, its extrapolation, and the examples needed."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from vcfast.curve.record import Record
from vcfast.curve.summary import differences
from vcfast.extrapolation import ExamplesNeeded, Extrapolation, examples_needed, extrapolate
from vcfast.extrapolation.extension import BackTest, back_test, why_no_law
from vcfast.extrapolation.measured import Band, Measured, against_guessing, baseline
from vcfast.planning.enough import Enough
from vcfast.planning.question import Question


class Forecast:
    """One learner's part of an answer.

    Its curve is of rows with the pilot's prevalence. `simulated` is what a simulation found of
    this learner, if there was one.
    """

    def __init__(
        self, name: str, record: Record, question: Question, simulated: Enough | None = None
    ) -> None:
        self.name, self.record, self._question, self._simulated = name, record, question, simulated
        metric = question.metric
        self.measured = Measured(record, metric)
        if record.sizes[-1] not in self.measured.sizes:
            raise ValueError(
                f"{metric} is undefined in every trial of {name}, as where no test set has the "
                "rarest class: choose another metric, or merge that class with another"
            )
        self.n, self.scale = int(record.sizes[-1]), self.measured.scale
        self.band, self.now = self.scale.values(self.measured.band), self.measured.now
        self.baseline = baseline(record, metric, list(question.classes.values()))
        self.against_guessing = against_guessing(self.measured, self.baseline)
        self.no_extension = why_no_law(self.measured)
        self.ahead = {} if self.no_extension else {n: self.at(n) for n in question.at}
        self.doubled = None if self.no_extension else self.at(2 * self.n)

    def at(self, n: Any) -> Extrapolation:
        """Return the prediction for n training rows."""
        return extrapolate(self.record, n, self._question.metric)

    @cached_property
    def so_far(self) -> dict[int, Band]:
        """The measured values at about a quarter, a half and all of the largest size."""
        sizes = self.measured.sizes
        nearest = sorted({int(abs(np.log(sizes * times / self.n)).argmin()) for times in (4, 2, 1)})
        return {int(sizes[i]): Band(*(float(part[i]) for part in self.band)) for i in nearest}

    @property
    def shortfall(self) -> float:
        """The learner's distance from a perfect score, at the largest size."""
        loss = float(self.measured.mean[-1])
        return abs(loss) if self.scale.two_sided else loss

    @property
    def guessing_suffices(self) -> bool:
        """Whether a model that ignores the inputs meets the target."""
        target = self._question.target
        return (
            target is not None
            and self.baseline is not None
            and self.scale.meets(self.baseline, target)
        )

    @cached_property
    def needed(self) -> ExamplesNeeded | None:
        """The examples needed for the target; None without a target, or if guessing meets it."""
        question = self._question
        if question.target is None or self.guessing_suffices:
            return None
        simulated = self._simulated or Enough()
        if simulated.for_slope:
            return ExamplesNeeded(**simulated.for_slope, status="extrapolated")
        found = examples_needed(self.record, question.target, question.metric, question.assurance)
        if found.outlook and simulated.auc and question.metric == "auc":
            # The headline names the AUC with ample data, and the outlook must agree with it.
            is_below = question.target < simulated.auc[0]
            found = replace(found, outlook="likely" if is_below else "unlikely")
        if question.unused and (found.status == "unreachable" or found.outlook == "unlikely"):
            reason = "the columns that were left out may hold what it takes"
            return ExamplesNeeded(None, None, None, "cannot tell", reason)
        if question.prevalence and (found.n or found.outlook or found.status == "unreachable"):
            outlook = found.outlook or ("likely" if found.n else "unlikely")
            return ExamplesNeeded(None, None, None, "cannot tell", outlook=outlook)
        return found

    @cached_property
    def back_test(self) -> BackTest | None:
        """The value at the largest size as predicted from smaller ones, if the curve extends."""
        return None if self.no_extension else back_test(self.measured)

    def on_shared_trials(self, other: "Forecast") -> "Forecast":
        """Return this learner's forecast from only the trials that `other` had too."""
        if self.record.trials <= other.record.trials:
            return self
        return Forecast(self.name, self.record.first(other.record.trials), self._question)

    def lead_over(self, other: "Forecast") -> Band:
        """Return this learner's lead over `other` at the largest size, with its range."""
        table = differences(other.record, self.record, self._question.metric)
        mean, *ends = np.sign(self.scale.step) * table[["difference", "low", "high"]].iloc[-1]
        return Band(float(mean), float(min(ends)), float(max(ends)))
