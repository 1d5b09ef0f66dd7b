"""Figures with their 95% confidence intervals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from newsieve.training.evaluation.ranking import Ranking, rank

RESAMPLES = 1000
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.1f}–{100 * self.high:.1f})"

    def widened(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value, min(self.low, other.low), max(self.high, other.high))


def share(hits: int, total: int) -> Estimate:
    """With Wilson's interval, which stays honest for few rows and at 0 or 100%."""
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    value = hits / total
    return Estimate(value, min(value, max(centre - reach, 0)), max(value, min(centre + reach, 1)))


def estimate(
    positive: ArrayLike,
    scores: ArrayLike,
    measures: Mapping[str, Callable[[Ranking], float]],
    groups: Sequence[str] | None = None,
) -> dict[str, Estimate]:
    """Each measure, with a seeded bootstrap interval.

    Rows of one group, such as posts on one event, are drawn together: they are not independent
    evidence, and drawing them singly would make the interval too narrow.
    """
    whole = Ranking.of(positive, scores)
    drawn = [
        [measure(ranking) for measure in measures.values()]
        for ranking in _resamples(positive, scores, groups)
    ]
    estimates = {}
    for (name, measure), low, high in zip(
        measures.items(), *np.percentile(drawn, [2.5, 97.5], axis=0), strict=True
    ):
        value = measure(whole)
        if low == 1:
            # No resample can show a mistake that the rows lack, however few they are.
            rows = int(min(whole.positives.sum(), whole.negatives.sum()))
            low = share(rows, rows).low
        estimates[name] = Estimate(value, min(value, float(low)), max(value, float(high)))
    return estimates


def _resamples(
    positive: ArrayLike, scores: ArrayLike, groups: Sequence[str] | None
) -> Iterator[Ranking]:
    levels, places = rank(scores)
    cells = places + len(levels) * np.asarray(positive, np.bool_)
    members = np.arange(len(cells)) if groups is None else np.unique(groups, return_inverse=True)[1]
    units = members.max() + 1
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        draws = np.bincount(random.integers(units, size=units), minlength=units)
        counts = np.bincount(cells, draws[members], minlength=2 * len(levels))
        negatives, positives = counts.astype(np.float64).reshape(2, -1)
        if positives.any() and negatives.any():
            yield Ranking(levels, positives, negatives)
