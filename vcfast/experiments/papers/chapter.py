"""The chapters of both studies."""

from typing import Any

from vcfast.experiments.square import chapter as square
from vcfast.experiments.vowels import chapter as vowels
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Give each study its own curves."""
    on_square, on_vowels = run.where("problem", "UnitSquare"), run.where("problem", "Table")
    return [*square.chapters(on_square, notes), *vowels.chapters(on_vowels, notes)]
