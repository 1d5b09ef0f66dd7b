"""The few array operations that scoring needs beyond indexing and arithmetic."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats, Ints


class Arrays(Protocol):
    """Where the tables are kept and read: in numpy, or in torch on a GPU."""

    def put(self, array: NDArray[Any]) -> Any: ...

    def get(self, array: Any) -> Floats: ...

    def sum_runs(self, rows: Any, lengths: Ints) -> Floats:
        """The sum of each run of consecutive rows. No run is empty."""


class NumpyArrays:
    def put(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def get(self, array: Floats) -> Floats:
        return array

    def sum_runs(self, rows: Floats, lengths: Ints) -> Floats:
        return np.add.reduceat(rows, np.cumsum(lengths) - lengths)


NUMPY = NumpyArrays()
