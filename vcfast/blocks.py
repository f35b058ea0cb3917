"""Released import paths, which users' own learners rely on. Nothing in the package uses them."""

from vcfast.learners.bayes import draw_posterior
from vcfast.learners.least_squares import fit_least_squares, least_squares_cells
from vcfast.learners.linear import LinearFits
from vcfast.learners.perceptron import fit_perceptrons
from vcfast.learners.svm import NotSeparableError, fit_svms
from vcfast.problems.cube import MAX_CUBE_DIMENSION, cube_disagreement

__all__ = [
    "MAX_CUBE_DIMENSION",
    "LinearFits",
    "NotSeparableError",
    "cube_disagreement",
    "draw_posterior",
    "fit_least_squares",
    "fit_perceptrons",
    "fit_svms",
    "least_squares_cells",
]
