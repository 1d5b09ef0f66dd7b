"""The count tensor, and the one pass over it that all learning is made of.

The tensor is symmetric, so its CP model needs one factor matrix, and each triple is stored once,
not in its six orders. Only learning imports this module: numba is slow to load.
"""

from typing import NamedTuple, Protocol

import numba
import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats, Ints

# Rows are padded to whole vector registers.
_LANES = 8
# Sums in float32 stop growing once they are large, so they are flushed this often.
_TRIPLES_PER_FLUSH = 1 << 19


class Expectation(NamedTuple):
    counts: Floats
    """Words by topics: how many of each word's uses each topic is expected to have made."""
    log_likelihood: float
    """The mean log probability of a triple."""


class CountTensor(Protocol):
    def expect(self, factors: Floats) -> Expectation:
        """Share each triple among the topics, in proportion to the product of its three rows."""


class CpuTensor:
    """One row of `triples`, three row numbers of the factor matrix, for each count."""

    def __init__(self, triples: Ints) -> None:
        # Unsigned, or the compiled loop would test every index for being negative.
        self._triples = np.ascontiguousarray(triples, np.int32).view(np.uint32)

    def expect(self, factors: Floats) -> Expectation:
        words, rank = factors.shape
        width = -(-rank // _LANES) * _LANES
        padded = np.zeros((words, width), np.float32)
        padded[:, :rank] = factors
        counts = np.zeros_like(factors)
        log_sum = 0.0
        for start in range(0, len(self._triples), _TRIPLES_PER_FLUSH):
            triples = self._triples[start : start + _TRIPLES_PER_FLUSH]
            shared = np.zeros_like(padded)
            probabilities = np.empty(len(triples), np.float32)
            _share_out(triples, padded, shared, probabilities)
            counts += shared[:, :rank]
            log_sum += np.log(probabilities).sum(dtype=np.float64)
        return Expectation(counts, float(log_sum) / len(self._triples))


@numba.njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _share_out(
    triples: NDArray[np.uint32], factors: Floats, counts: Floats, probabilities: Floats
) -> None:
    rank = factors.shape[1]
    shares = np.empty(rank, np.float32)
    for index in range(len(triples)):
        first, second, third = triples[index, 0], triples[index, 1], triples[index, 2]
        total = np.float32(0)
        for topic in range(rank):
            product = factors[first, topic] * factors[second, topic] * factors[third, topic]
            shares[topic] = product
            total += product
        probabilities[index] = total
        scale = np.float32(1) / total
        for place in range(3):
            word = triples[index, place]
            for topic in range(rank):
                counts[word, topic] += shares[topic] * scale
