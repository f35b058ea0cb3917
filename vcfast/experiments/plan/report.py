"""The answer of `vcfast plan`, from a run's curves."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from vcfast.curve import Curve
from vcfast.curve.comparison import Comparison
from vcfast.curve.record import Record
from vcfast.planning import Answer
from vcfast.planning.question import Question


def report(
    curves: Mapping[str, Record],
    notes: dict[str, Any],
    about: Mapping[str, str],
    figure_format: str,
    delta: float,
) -> tuple[Iterator[tuple[str, bytes]], Callable[[], None]]:
    """Give the files, and the function that shows the answer."""
    comparison = Comparison({name: Curve(record) for name, record in curves.items()})
    answer = Answer(Question.stored_in(notes), comparison)
    return answer.files(about, figure_format, delta), lambda: print(answer.sentences.answer())
