import numpy as np
from numpy.typing import NDArray

def count_errors(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    limits: NDArray[np.intp],
    weights: NDArray[np.float64],
    out: NDArray[np.int64],
) -> None: ...
