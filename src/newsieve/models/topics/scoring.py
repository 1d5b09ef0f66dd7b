"""What models say of a document: its topic, and the class that it is nearest to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsieve.features.arrays import Floats, Indices, Ints, Mask
from newsieve.features.documents import Documents
from newsieve.models.topics.devices import NUMPY, Arrays
from newsieve.models.topics.model import TopicModel, side_by_side

NO_TOPIC = -1
# In the stream, an item is read this far. A story says early what it is about.
OPENING_WORDS = 48
# Counts added to every word, so that a word seen once or twice says little.
TOPIC_SMOOTHING = 3.0
CLASS_SMOOTHING = 30.0


class TopicFinder:
    """Gives each document the topic most likely to have made all of its terms."""

    def __init__(self, model: TopicModel, arrays: Arrays = NUMPY) -> None:
        self._model = model
        self._arrays = arrays
        self._log_lifts = arrays.put(np.log(_lifts(model, TOPIC_SMOOTHING)))
        self._log_sizes = np.log(model.sizes)

    def __call__(self, documents: Documents) -> Ints:
        topics = np.full(len(documents.lengths), NO_TOPIC, np.int32)
        judged, rows = _familiar(self._model, documents)
        if judged.any():
            log_lifts = self._log_lifts[self._arrays.put(rows)]
            fits = self._arrays.sum_runs(log_lifts, documents.lengths[judged])
            topics[judged] = (fits + self._log_sizes).argmax(axis=1)
        return topics


class ClassScores(NamedTuple):
    """Documents by classes. The higher, the nearer; NaN where there was nothing to judge."""

    log_likelihoods: Floats
    """The mean log probability of the document's triples, less a term that all classes share."""
    cosines: Floats
    """The cosine between the document's term counts and the class's nearest topic."""

    def margins(self) -> Floats:
        """How far the first class leads all others: in likelihood ratio, and in cosine."""
        return np.stack([scores[:, 0] - scores[:, 1:].max(axis=1) for scores in self], axis=1)


class ClassScorer:
    """Scores documents under one model per class. The models have the same rank."""

    def __init__(self, models: Sequence[TopicModel], arrays: Arrays = NUMPY) -> None:
        self._model = side_by_side(models)
        self._shape = (-1, len(models), len(models[0].ids))
        self._arrays = arrays
        weights = np.concatenate([model.sizes / model.sizes.sum() for model in models])
        self._factors = arrays.put(_lifts(self._model, CLASS_SMOOTHING) * np.cbrt(weights))
        self._directions = arrays.put(self._model.directions)

    def __call__(self, documents: Documents) -> ClassScores:
        unknown = np.full((len(documents.lengths), self._shape[1]), np.nan, np.float32)
        scores = ClassScores(unknown, unknown.copy())
        judged, rows = _familiar(self._model, documents)
        if judged.any():
            familiar = documents.select(judged)
            scores.log_likelihoods[judged] = self._log_likelihoods(familiar, rows)
            scores.cosines[judged] = self._cosines(familiar, rows)
        return scores

    def _log_likelihoods(self, documents: Documents, rows: Indices) -> Floats:
        # Two unknown terms at each end put every term in three triples, however short the text.
        places = np.arange(len(rows)) + 2 * (documents.owners + 1)
        padded = np.full(places[-1] + 3, len(self._model.terms))
        padded[places] = rows
        factors = self._factors[self._arrays.put(padded)]
        products = (factors[:-2] * factors[1:-1] * factors[2:]).reshape(self._shape)
        logs = np.log(self._arrays.get(products.sum(2)))
        triples = documents.lengths + 2
        return (NUMPY.sum_runs(logs, triples) / triples[:, None]).astype(np.float32)

    def _cosines(self, documents: Documents, rows: Indices) -> Floats:
        dots = self._arrays.sum_runs(self._directions[self._arrays.put(rows)], documents.lengths)
        distinct, repeats = documents.distinct()
        norms = np.sqrt(np.bincount(distinct.owners, repeats**2), dtype=np.float32)
        cosines: Floats = dots.reshape(self._shape).max(axis=2) / norms[:, None]
        return cosines


def _familiar(model: TopicModel, documents: Documents) -> tuple[Mask, Indices]:
    """The documents of which the model knows half the terms or more, and their terms' rows."""
    rows = model.rows(documents.terms)
    known = documents.tally(rows < len(model.terms))
    judged = (known > 0) & (2 * known >= documents.lengths)
    return judged, rows[np.repeat(judged, documents.lengths)]


def _lifts(model: TopicModel, smoothing: float) -> Floats:
    """How many times likelier each term is in each topic than overall; 1 for an unknown term."""
    lifts = np.ones((len(model.terms) + 1, len(model.ids)), np.float32)
    added = np.float32(smoothing)
    scaled = model.counts * (model.sizes.sum() / model.sizes) + added
    np.divide(scaled, np.einsum("wt->w", model.counts)[:, None] + added, out=lifts[:-1])
    return lifts
