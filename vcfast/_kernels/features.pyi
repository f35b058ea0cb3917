import numpy as np
from numpy.typing import NDArray

PATHS: tuple[str, ...]

def path() -> str: ...
def magnitude(values: NDArray[np.float64]) -> float: ...
def column_ranges(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    low: NDArray[np.float64],
    high: NDArray[np.float64],
) -> None: ...
def polynomial(X: NDArray[np.float64], degree: int, out: NDArray[np.float64]) -> None: ...
def inverse_multiquadric(
    X: NDArray[np.float64], centres: NDArray[np.float64], out: NDArray[np.float64]
) -> None: ...
