from typing import Self, final

import numpy as np
from numpy.typing import NDArray

@final
class Span:
    def __new__(
        cls, matrix: NDArray[np.float64], rows: NDArray[np.intp], coordinates: NDArray[np.float64]
    ) -> Self: ...
    def restore(self, fitted: NDArray[np.float64], weights: NDArray[np.float64]) -> None: ...
