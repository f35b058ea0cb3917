# Type checkers read this file, and so does `__init__.py`: a line here exports a name.

from . import backend as backend
from . import bases as bases
from . import blocks as blocks
from . import bounds as bounds
from . import capacity as capacity
from . import curve as curve
from . import data as data
from . import extrapolation as extrapolation
from . import learners as learners
from . import metrics as metrics
from . import problems as problems
from . import samples as samples
from . import streams as streams
from . import sweeps as sweeps
from . import theory as theory
from . import trials as trials
from .backend import error_area as error_area
from .backend import error_volume as error_volume
from .backend import train_least_squares as train_least_squares
from .backend import train_perceptron as train_perceptron
from .backend import train_svm as train_svm
from .bases import InverseMultiquadric as InverseMultiquadric
from .bases import Polynomial as Polynomial
from .bases import imq_features as imq_features
from .bases import polynomial_features as polynomial_features
from .bounds import Bound as Bound
from .capacity import estimate_vc_dim as estimate_vc_dim
from .curve import Curve as Curve
from .curve import load as load
from .data import load_vowels as load_vowels
from .learners.bayes import BayesOptimal as BayesOptimal
from .learners.bayes import Gibbs as Gibbs
from .learners.least_squares import LeastSquares as LeastSquares
from .learners.perceptron import Perceptron as Perceptron
from .learners.svm import SVM as SVM
from .learners.svm import NotSeparableError as NotSeparableError
from .metrics import Metric as Metric
from .problems.cube import UnitCube as UnitCube
from .problems.cube import UnitSquare as UnitSquare
from .problems.gaussian import Gaussian as Gaussian
from .problems.table import Table as Table
from .reading.table import read_table as read_table
from .sweeps import sweep as sweep

__version__: str
