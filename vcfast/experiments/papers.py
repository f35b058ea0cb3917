"""Both published studies in one run."""

from dataclasses import dataclass

from vcfast.experiments.square.study import Square
from vcfast.experiments.study import Notes, Setup, Study
from vcfast.experiments.vowels.study import Vowels
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter
from vcfast.sweeps import SweepOptions


@dataclass(frozen=True)
class Papers(Study):
    """The studies `Square` and `Vowels`, each at its defaults."""

    def setup(self, options: SweepOptions) -> Setup:
        """Return the curves, notes and follow-ups of both studies together."""
        square, vowels = Square().setup(options), Vowels().setup(options)
        return Setup(
            [*square.curves, *vowels.curves],
            square.notes | vowels.notes,
            [*square.follow_ups, *vowels.follow_ups],
        )

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return the chapters of both studies, each made from that study's curves."""
        on_square, on_vowels = run.where("problem", "UnitSquare"), run.where("problem", "Table")
        return [*Square.chapters(on_square, notes), *Vowels.chapters(on_vowels, notes)]
