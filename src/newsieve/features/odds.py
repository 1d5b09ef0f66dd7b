"""Between probabilities and log-odds."""

import numpy as np
from numpy.typing import ArrayLike

from newsieve.features.arrays import Floats

# Past this, single precision can no longer tell a probability from 1.
LIMIT = 12.0


def probability(log_odds: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(log_odds, np.float64), -LIMIT, LIMIT)
    return np.asarray(1 / (1 + np.exp(-clipped)), np.float32)


def log_odds(probability: ArrayLike) -> Floats:
    share = np.asarray(probability, np.float64)
    with np.errstate(divide="ignore"):
        return np.asarray(np.clip(np.log(share / (1 - share)), -LIMIT, LIMIT), np.float32)
