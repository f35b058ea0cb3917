"""Problems: they draw examples and score classifiers."""

from vcfast.problems.base import Problem
from vcfast.problems.halfspace import Gaussian, UnitCube, UnitSquare
from vcfast.problems.table import Table

__all__ = ["Gaussian", "Problem", "Table", "UnitCube", "UnitSquare"]
