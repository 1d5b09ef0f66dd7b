"""Finds the stored claims that come nearest in meaning to a text, without visiting them all."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from newsieve.features.arrays import Floats, Indices, Ints
from newsieve.models.meaning.table import WordTable
from newsieve.models.meaning.themes import Themes

MEASURES = (
    "log of the shared weight",
    "log of the text's weight",
    "log of the claim's weight",
    "cosine",
    "the text's ordinariness",
)

# These bound the work for one text, however many claims are stored.
_POSTINGS = 2_000
_CANDIDATES = 200
_FINALISTS = 5

# By how much a claim must be nearer to the text than everyday news is. Most news stops here.
_LEAST_MARGIN = 0.06
_INT8 = 127
_NOTHING = np.zeros(0, np.int32), np.zeros((0, len(MEASURES)), np.float32)


class MeaningIndex:
    """Three sieves: shared rare words, then the cosine of summed vectors, then word by word.

    Claims go in numbered slots, as the rows that `WordTable.rows` gives.
    """

    def __init__(self, table: WordTable, themes: Themes) -> None:
        self._table = table
        self._themes = themes
        self._rows: dict[int, bytes] = {}
        self._directions = np.zeros((0, table.width), np.int8)
        # A posting is a slot, and in its low byte how much the word matters to that claim.
        self._postings: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))

    def add(self, slot: int, rows: Indices) -> None:
        if slot >= len(self._directions):
            self._directions = np.pad(self._directions, ((0, slot // 4 + 64), (0, 0)))
        direction = _unit(self._table.weights[rows] @ self._table.vectors(rows))
        self._directions[slot] = np.rint(direction * _INT8)
        self._rows[slot] = rows.tobytes()
        for row, posting in self._postings_of(slot, rows):
            self._postings[row].append(posting)

    def remove(self, slot: int) -> None:
        for row, posting in self._postings_of(slot, np.frombuffer(self._rows.pop(slot), np.intp)):
            self._postings[row].remove(posting)

    def nearest(self, rows: Indices) -> tuple[Ints, Floats]:
        """The slots of a few claims, and each one's `MEASURES` against the text."""
        slots = self._candidates(rows)
        if not len(slots):
            return _NOTHING
        weights, vectors = self._table.weights[rows], self._table.vectors(rows)
        direction = _unit(weights @ vectors)
        cosines = self._directions.take(slots, axis=0).astype(np.float32) @ direction
        ordinariness = self._themes.ordinariness(direction)
        if cosines.max() / _INT8 < ordinariness + _LEAST_MARGIN:
            return _NOTHING
        best = cosines.argsort()[-_FINALISTS:]
        slots = slots[best]
        measures = np.empty((len(MEASURES), len(slots)), np.float32)
        measures[0], measures[2] = self._align(weights, vectors, slots)
        measures[1] = weights.sum()
        measures[:3] = np.log(np.maximum(measures[:3], 0.1))
        measures[3] = cosines[best] / _INT8
        measures[4] = ordinariness
        return slots, measures.T

    def _postings_of(self, slot: int, rows: Indices) -> Iterator[tuple[int, int]]:
        weights = self._table.weights[rows]
        impacts = np.minimum(255 * weights * _unit(weights), 255).astype(np.int32)
        return zip(rows.tolist(), (slot << 8 | impacts).tolist(), strict=True)

    def _candidates(self, rows: Indices) -> Ints:
        """The claims to which the text's rarer words matter most."""
        used, room = [], _POSTINGS
        for postings in sorted(filter(None, map(self._postings.get, rows.tolist())), key=len):
            room -= len(postings)
            if room < 0:
                break
            used.append(postings)
        if not used:
            return _NOTHING[0]
        found = np.sort(np.frombuffer(b"".join(used), np.int32))
        slots: Ints = found >> 8
        is_first = np.ones(len(slots), np.bool_)
        np.not_equal(slots[1:], slots[:-1], out=is_first[1:])
        firsts = is_first.nonzero()[0]
        if len(firsts) > _CANDIDATES:
            totals = np.bincount(is_first.cumsum() - 1, found & 255)
            firsts = firsts[totals.argpartition(-_CANDIDATES)[-_CANDIDATES:]]
        return slots[firsts]

    def _align(self, weights: Floats, vectors: Floats, slots: Ints) -> tuple[Floats, Floats]:
        """Pair each word with its nearest on the other side; the lesser total is what is shared."""
        stored = [self._rows[slot] for slot in slots.tolist()]
        rows = np.frombuffer(b"".join(stored), np.intp)
        starts = np.array([0, *accumulate(map(len, stored[:-1]))]) // rows.itemsize
        likeness = self._table.vectors(rows) @ vectors.T
        claim_weights = self._table.weights[rows]
        of_text = np.maximum.reduceat(likeness, starts) @ weights
        of_claims = np.add.reduceat(likeness.max(axis=1) * claim_weights, starts)
        return np.minimum(of_text, of_claims), np.add.reduceat(claim_weights, starts)


def _unit(vector: Floats) -> Floats:
    return vector / (float(vector @ vector) ** 0.5 or 1.0)
