"""A topic model: how much each topic uses each term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from newsieve.features.arrays import Floats, Indices
from newsieve.features.words import Keys, look_up


@dataclass(frozen=True)
class TopicModel:
    terms: Keys
    """The vocabulary, in ascending order."""
    words: Sequence[str]
    """How each term is spelled."""
    counts: Floats
    """Terms by topics: expected uses in triples."""
    ids: Sequence[str]
    """One per topic."""

    @cached_property
    def sizes(self) -> Floats:
        """The uses of all terms by each topic; never quite zero, so that it can divide."""
        sizes: Floats = np.einsum("wt->t", self.counts) + np.float32(1e-6)
        return sizes

    @cached_property
    def directions(self) -> Floats:
        """The topics at unit length, for cosines, and a row of zeros for unknown terms."""
        norms = np.sqrt(np.einsum("wt,wt->t", self.counts, self.counts))
        return np.pad(self.counts / (norms + np.float32(1e-6)), ((0, 1), (0, 0)))

    def rows(self, terms: Keys) -> Indices:
        """The row of each term. An unknown term gets the row after the last."""
        rows, known = look_up(self.terms, terms)
        return np.where(known, rows, len(self.terms))

    def top_words(self, topic: int, most: int) -> dict[str, float]:
        """The topic's likeliest words with their probabilities, likeliest first."""
        counts = self.counts[:, topic]
        used = np.flatnonzero(counts > counts.max() / 1000)
        top = used[np.argsort(-counts[used], kind="stable")[:most]]
        return {self.words[row]: float(counts[row] / self.sizes[topic]) for row in top}

    def with_terms(self, terms: Keys, spellings: Mapping[int, str]) -> "TopicModel":
        """The model on a vocabulary that also holds `terms`, as yet unused by any topic."""
        new = np.unique(terms[self.rows(terms) == len(self.terms)])
        places = np.searchsorted(self.terms, new)
        words = np.insert(
            np.array(self.words, object), places, [spellings[t] for t in new.tolist()]
        )
        counts = np.insert(self.counts, places, 0, axis=0)
        return TopicModel(np.insert(self.terms, places, new), words.tolist(), counts, self.ids)

    def with_rows(self, rows: Indices) -> "TopicModel":
        """The model on just these rows of its vocabulary, which must be in order."""
        words = [self.words[row] for row in rows.tolist()]
        return TopicModel(self.terms[rows], words, self.counts[rows], self.ids)


def side_by_side(models: Sequence[TopicModel]) -> TopicModel:
    """All the models' topics, in order, on one vocabulary."""
    terms, firsts = np.unique(np.concatenate([model.terms for model in models]), return_index=True)
    words = [word for model in models for word in model.words]
    ids = [topic_id for model in models for topic_id in model.ids]
    counts = np.zeros((len(terms), len(ids)), np.float32)
    start = 0
    for model in models:
        counts[np.searchsorted(terms, model.terms), start : start + len(model.ids)] = model.counts
        start += len(model.ids)
    return TopicModel(terms, [words[first] for first in firsts.tolist()], counts, ids)
