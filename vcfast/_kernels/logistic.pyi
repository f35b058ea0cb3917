import numpy as np
from numpy.typing import NDArray

def train(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint16],
    sizes: NDArray[np.intp],
    ridges: NDArray[np.float64],
    weights: NDArray[np.float64],
    unfinished: NDArray[np.uint8],
    chosen: NDArray[np.float64],
    levels: NDArray[np.intp] | None = None,
    heights: NDArray[np.float64] | None = None,
) -> None: ...
