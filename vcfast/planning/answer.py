"""What `plan` returns."""

import html
import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vcfast._utils.values import Value
from vcfast.curve.comparison import Comparison
from vcfast.planning.forecast import Outlook
from vcfast.planning.question import Question
from vcfast.planning.text import Sentences


class Answer(Value):
    """A plan for a study. Printing it gives the answer in a few lines.

    Attributes
    ----------
    comparison : Comparison
        The learners' curves.
    """

    def __init__(self, question: Question, comparison: Comparison) -> None:
        self.comparison, self._question = comparison, question
        curves = comparison.curves.items()
        self._outlooks = [Outlook(name, curve.record, question) for name, curve in curves]
        #: For vcfast's own parts; it is no part of the released interface.
        self.sentences = Sentences(question, self._outlooks)

    def _contents(self) -> tuple[Question, Comparison]:
        return self._question, self.comparison

    def __repr__(self) -> str:
        best, metric = self.sentences.best, self.sentences.metric
        return f"<Answer: {best.name} has {metric.named(best.now.mean)} with {best.n:,} rows>"

    def __str__(self) -> str:
        return f"{self.sentences.reading()}\n\n{self.sentences.answer()}"

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'

    def to_dict(self) -> dict[str, Any]:
        """Give the answer as answer.json holds it.

        Returns
        -------
        dict
            With rows, classes, columns, split, metric, baseline, best, warnings and learners. Each
            learner has `now`, `ahead` and `needed`.
        """
        question, best = self._question, self.sentences.best
        return {
            "rows": question.rows,
            "classes": dict(question.classes),
            "columns": list(question.inputs),
            "split": {key: question.split[key] for key in ("by", "column")},
            "metric": question.metric,
            "baseline": best.baseline,
            "best": best.name,
            "warnings": [*question.assumed, *self.sentences.warnings()],
            "learners": {outlook.name: _numbers(outlook) for outlook in self._outlooks},
        }

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write a page with the answer, a figure, a table of sizes and a methods paragraph.

        Parameters
        ----------
        path : path
            A file that ends in .html; or a folder, which also gets the figure and answer.json.

        Returns
        -------
        Path
            The page's.
        """
        from vcfast.report.standalone import about_python, write_files

        records = {outlook.name: outlook.record for outlook in self._outlooks}
        return write_files(Path(path), dict(self.files(about_python(records))))

    def files(
        self, about: Mapping[str, str], figure_format: str = "png", delta: float = 0.05
    ) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each file. It is no part of the released interface."""
        from vcfast.planning import page

        yield "answer.json", json.dumps(self.to_dict(), indent=1, allow_nan=False).encode()
        yield from page.render(self.sentences, about, figure_format, delta)


def _numbers(outlook: Outlook) -> dict[str, Any]:
    def level(n: int, mean: float, **others: float) -> dict[str, Any]:
        numbers = {"value": mean, **others}
        return {"n": n} | {key: x if math.isfinite(x) else None for key, x in numbers.items()}

    return {
        "now": level(outlook.n, **outlook.now._asdict()),
        "ahead": [level(n, **asdict(ahead)) for n, ahead in outlook.ahead.items()],
        "needed": outlook.needed and asdict(outlook.needed),
    }
