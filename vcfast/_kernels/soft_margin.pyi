import numpy as np
from numpy.typing import NDArray

def train(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    sizes: NDArray[np.intp],
    C: float,
    weights: NDArray[np.float64],
    unfinished: NDArray[np.uint8],
    multipliers: NDArray[np.float64] | None = None,
) -> None: ...
