"""The chapters of both studies."""

from collections.abc import Sequence
from typing import Any

from vcfast.experiments.square import chapter as square
from vcfast.experiments.vowels import chapter as vowels
from vcfast.report.content import Chapter, Result


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Give each study its own curves."""
    on_square = [r for r in results if r.record.settings["problem"] == "UnitSquare"]
    on_vowels = [r for r in results if r.record.settings["problem"] == "Table"]
    return [*square.chapters(on_square, notes), *vowels.chapters(on_vowels, notes)]
