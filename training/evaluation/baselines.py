"""Shortcuts that read nothing. A model that does not beat them has learnt little."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from newsieve.features.arrays import Mask
from newsieve.training.evaluation.ranking import Doubles, Ranking


class Predictor(NamedTuple):
    """A score for each row, and the score above which it answers "positive"."""

    scores: Doubles
    threshold: float


def majority_class(positive: Mask) -> Predictor:
    return Predictor(np.full(len(positive), positive.mean()), 0.5)


def length_alone(positive: Mask, lengths: ArrayLike) -> Predictor:
    """Its direction and its cut are the best for these very rows, which favours the shortcut."""
    scores = np.asarray(lengths, np.float64)
    if Ranking.of(positive, scores).auc() < 0.5:
        scores = -scores
    ranking = Ranking.of(positive, scores)
    cuts = np.concatenate([[-np.inf], ranking.levels])
    gains = np.concatenate([[0], np.cumsum(ranking.negatives - ranking.positives)])
    return Predictor(scores, float(cuts[gains.argmax()]))
