"""`Answer`, the result of `plan`."""

import html
import math
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vcfast._utils.values import Value
from vcfast.curve.comparison import Comparison
from vcfast.planning import headline, page
from vcfast.planning.enough import Enough
from vcfast.planning.forecast import Forecast
from vcfast.planning.question import Question
from vcfast.planning.text import AnswerText, reading
from vcfast.report import terminal
from vcfast.report.page import Report, Text


class Answer(Value):
    """A plan for a study. Printing it gives the answer in a few lines.

    Attributes
    ----------
    comparison : Comparison
        The learners' curves; it has none without a pilot.
    """

    def __init__(self, question: Question, comparison: Comparison, found: Enough) -> None:
        self.comparison, self._question, self._found = comparison, question, found
        self._forecasts = [
            Forecast(name, curve.record, question, found if name == found.learner else None)
            for name, curve in comparison.curves.items()
        ]
        self._text = AnswerText(question, self._forecasts, found) if self._forecasts else None

    def contents(self) -> tuple[Question, Comparison, Enough]:
        """Return the question, the curves and what was simulated."""
        return self._question, self.comparison, self._found

    def __repr__(self) -> str:
        if size := self._found.enough:
            return f"<Answer: about {size['n']:,} rows are enough>"
        if self._text is None:
            return "<Answer: no size>"
        best, metric = self._text.best, self._text.metric
        return f"<Answer: {best.name} has {metric.named(best.now.mean)} with {best.n:,} rows>"

    def __str__(self) -> str:
        if self._text is None:
            return terminal.render(headline.without_pilot(self._question, self._found))
        return terminal.render([reading(self._question), Text(""), *self._text.answer()])

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as answer.json holds it.

        Returns
        -------
        dict
            With the sizes enough, calibrated, validation and riley, each None or with `n`, `low`
            and `high`. :doc:`Output files </reference/output-files>` lists every key.
        """
        question, text, found = self._question, self._text, asdict(self._found)
        return {
            **{name: found[name] for name in ("enough", "calibrated", "validation", "riley")},
            "simulation": _simulation(question, self._found),
            "rows": question.rows,
            "classes": dict(question.classes),
            "columns": list(question.inputs),
            "split": {key: question.split[key] for key in ("by", "column")},
            "metric": question.metric,
            "baseline": text and text.best.baseline,
            "best": text and text.best.name,
            "warnings": [*question.assumed, *(text.warnings() if text else ())],
            "doubling": {
                one.name: one.doubled and _level(2 * one.n, **asdict(one.doubled))
                for one in self._forecasts
            },
            "learners": {forecast.name: _numbers(forecast) for forecast in self._forecasts},
        }

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write a page with the answer, its figures, tables of sizes and a methods paragraph.

        Parameters
        ----------
        path : path
            A file that ends in .html; or a folder, which also gets the figures and answer.json.

        Returns
        -------
        Path
            The path of the page.
        """
        from vcfast.report import files

        return files.save(self.as_report(), Path(path))

    def as_report(self, delta: float = 0.05) -> Report:
        """Return the answer as a `Report`. `delta` sets the quantile of the CSV files."""
        if self._text is None:
            return page.report_without_pilot(self._question, self._found, self.to_dict())
        return page.report(self._text, self.to_dict(), delta)


def _simulation(question: Question, found: Enough) -> dict[str, Any]:
    return {
        "learner": found.learner or None,
        "within": question.within,
        "assurance": question.assured,
        "event": question.event,
        "prevalence": question.share,
        "auc": dict(zip(("value", "low", "high"), found.auc, strict=True)) if found.auc else None,
        "r2": found.r2,
        "reason": found.reason,
    }


def _level(n: int, mean: float, **others: float) -> dict[str, Any]:
    numbers = {"value": mean, **others}
    return {"n": n} | {key: x if math.isfinite(x) else None for key, x in numbers.items()}


def _numbers(forecast: Forecast) -> dict[str, Any]:
    return {
        "now": _level(forecast.n, **forecast.now._asdict()),
        "ahead": [_level(n, **asdict(ahead)) for n, ahead in forecast.ahead.items()],
        "needed": forecast.needed and asdict(forecast.needed),
    }
