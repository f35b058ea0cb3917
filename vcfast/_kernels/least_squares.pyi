import numpy as np
from numpy.typing import NDArray

def train(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    sizes: NDArray[np.intp],
    ridge: float,
    offset: float,
    weights: NDArray[np.float64],
) -> None: ...
