"""Thresholds and exit bounds, from the scores of held-out rows."""

import math

import numpy as np

from newsieve.features.arrays import Floats


def threshold_at(genuine: Floats, flag_rate: float, weights: Floats | None = None) -> float:
    """The score that this share of genuine rows exceeds; never one that speaks for genuine."""
    quantile = np.quantile(genuine, 1 - flag_rate, weights=weights, method="inverted_cdf")
    return max(math.ceil(float(quantile) * 1e5) / 1e5, 0.5)


def exit_bound(positive_logits: Floats, lost_share: float) -> float:
    """The log-odds that only this share of positive rows are under."""
    return round(float(np.quantile(positive_logits, lost_share, method="lower")), 2)
