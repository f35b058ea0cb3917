import numpy as np
from numpy.typing import NDArray

def train(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    sizes: NDArray[np.intp],
    max_updates: int,
    weights: NDArray[np.float64],
    updates: NDArray[np.int64],
    unfinished: NDArray[np.uint8],
) -> None: ...
