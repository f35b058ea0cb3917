"""Exact, fast learning curves, set beside the bounds of learning theory."""

try:
    import vcfast._kernels.features as _features  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "vcfast._kernels.features":
        raise
    raise ImportError(
        "this is vcfast's source folder, which has no compiled kernels. Start the command with "
        "`uv run`; or, after `pip install .`, use `python -P` or another folder."
    ) from None

from vcfast import blocks, bounds, trials  # noqa: F401
from vcfast.backend import (
    error_area,
    error_volume,
    imq_features,
    polynomial_features,
    train_least_squares,
    train_perceptron,
    train_svm,
)
from vcfast.bases import InverseMultiquadric, Polynomial
from vcfast.bounds import Bound
from vcfast.capacity import estimate_vc_dim
from vcfast.curve import Curve, load
from vcfast.data import load_vowels
from vcfast.learners import SVM, BayesOptimal, Gibbs, LeastSquares, Perceptron
from vcfast.learners.svm import NotSeparableError
from vcfast.metrics import Metric
from vcfast.problems import Gaussian, Table, UnitCube, UnitSquare
from vcfast.sweeps import sweep

__version__ = "0.1.0"

__all__ = [
    "SVM",
    "BayesOptimal",
    "Bound",
    "Curve",
    "Gaussian",
    "Gibbs",
    "InverseMultiquadric",
    "LeastSquares",
    "Metric",
    "NotSeparableError",
    "Perceptron",
    "Polynomial",
    "Table",
    "UnitCube",
    "UnitSquare",
    "bounds",
    "error_area",
    "error_volume",
    "estimate_vc_dim",
    "imq_features",
    "load",
    "load_vowels",
    "polynomial_features",
    "sweep",
    "train_least_squares",
    "train_perceptron",
    "train_svm",
]
