import numpy as np
from numpy.typing import NDArray

def train(
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    sizes: NDArray[np.intp],
    weights: NDArray[np.float64],
    support: NDArray[np.int64],
    on_margin: NDArray[np.uint8] | None = None,
) -> tuple[int, int] | None: ...
