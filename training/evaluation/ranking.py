"""Measures of how well scores separate two classes. Every result is a share, from 0 to 1."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

FLAG_BUDGET = 0.03
CALIBRATION_BINS = 10


class Reliability(NamedTuple):
    """For each occupied band of scores: its mean score, share of positives and share of rows."""

    predicted: Doubles
    observed: Doubles
    weight: Doubles


@dataclass(frozen=True)
class Ranking:
    """How many positive and negative rows have each distinct score, in rising order.

    A row is flagged when its score is above the threshold. A row without a score (NaN) ranks
    lowest and is never flagged, so that declining to judge cannot flatter a model.
    """

    levels: Doubles
    positives: Doubles
    negatives: Doubles

    @classmethod
    def of(cls, positive: ArrayLike, scores: ArrayLike) -> Self:
        levels, places = rank(scores)
        positives = np.bincount(places, np.asarray(positive, np.bool_)).astype(np.float64)
        return cls(levels, positives, np.bincount(places) - positives)

    def auc(self) -> float:
        """The chance that a positive outscores a negative, with ties counted as half."""
        beaten = np.cumsum(self.negatives) - self.negatives / 2
        return float(self.positives @ beaten / (self.positives.sum() * self.negatives.sum()))

    def accuracy(self, threshold: float = 0.5) -> float:
        caught, accused = self._above(threshold)
        right = caught + self.negatives.sum() - accused
        return float(right / (self.positives.sum() + self.negatives.sum()))

    def f1(self, threshold: float = 0.5) -> float:
        """Of the positive class."""
        caught, accused = self._above(threshold)
        return float(2 * caught / (caught + accused + self.positives.sum()))

    def recall(self, threshold: float) -> float:
        return float(self._above(threshold)[0] / self.positives.sum())

    def flag_rate(self, threshold: float) -> float:
        """The share of negatives that are flagged."""
        return float(self._above(threshold)[1] / self.negatives.sum())

    def threshold_for(self, flag_rate: float) -> float:
        """The lowest threshold that flags at most this share of the negatives."""
        total = self.negatives.sum()
        within_budget = (total - np.cumsum(self.negatives)) / total <= flag_rate
        return float(self.levels[within_budget.argmax()])

    def recall_at(self, flag_rate: float = FLAG_BUDGET) -> float:
        return self.recall(self.threshold_for(flag_rate))

    def roc(self) -> tuple[Doubles, Doubles]:
        """The flag rate and the recall, as the threshold falls."""
        flagged, caught = (
            np.concatenate([[0], np.cumsum(counts[::-1])]) / counts.sum()
            for counts in (self.negatives, self.positives)
        )
        return flagged, caught

    def reliability(self, base_rate: float) -> Reliability:
        """With the scored rows weighted so that `base_rate` of them are positive."""
        scored = np.isfinite(self.levels)
        levels = self.levels[scored]
        positives = base_rate * _shares(self.positives[scored])
        weights = positives + (1 - base_rate) * _shares(self.negatives[scored])
        bands = np.minimum(levels * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
        weight, predicted, observed = (
            np.bincount(bands, values).astype(np.float64)
            for values in (weights, weights * levels, positives)
        )
        used = weight > 0
        return Reliability(
            predicted[used] / weight[used], observed[used] / weight[used], weight[used]
        )

    def calibration_error(self, base_rate: float) -> float:
        """The mean gap between a band's score and its share of positives."""
        predicted, observed, weight = self.reliability(base_rate)
        return float(weight @ np.abs(predicted - observed))

    def _above(self, threshold: float) -> tuple[float, float]:
        first = np.searchsorted(self.levels, threshold, side="right")
        return self.positives[first:].sum(), self.negatives[first:].sum()


def rank(scores: ArrayLike) -> tuple[Doubles, NDArray[np.intp]]:
    """The distinct scores in rising order, and each row's place among them."""
    values = np.asarray(scores, np.float64)
    return np.unique(np.where(np.isnan(values), -np.inf, values), return_inverse=True)


def precision_at(prevalence: float, recall: float, flag_rate: float) -> float:
    """The share of flags that are right, in a feed with this share of positives."""
    right = prevalence * recall
    return right / (right + (1 - prevalence) * flag_rate) if right else 0.0


def _shares(counts: Doubles) -> Doubles:
    shares: Doubles = counts / max(counts.sum(), 1)
    return shares
