"""A batch on its way through the classifier, and what the stages have found in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.features.text import Text
from newsieve.models.lexicon.model import Reading
from newsieve.schemas import Evidence, Item, Topic


@dataclass(frozen=True)
class Batch:
    """Items with their text normalised, split into words and placed in a language, once."""

    items: Sequence[Item]
    texts: Sequence[Text]
    languages: Sequence[str | None]

    def rows_in(self, language: str) -> Indices:
        return np.flatnonzero([found == language for found in self.languages])


class Findings:
    """One column per signal and one row per item. NaN stands for "nothing to judge"."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.signals: dict[str, Floats] = {}
        self.tampered: Floats = np.full(size, np.nan, np.float32)
        # Close to a claim rated false, which makes an item `suspect` unless it is satire.
        self.resembles_false_claim: Mask = np.zeros(size, np.bool_)
        self.evidence: list[list[Evidence]] = [[] for _ in range(size)]
        self.skipped: list[dict[str, str]] = [{} for _ in range(size)]
        # Each language's rows, with the weights of their words.
        self.readings: list[tuple[Indices, Reading]] = []
        self.fingerprints: list[bytes | None] = [None] * size
        self.topics: list[Topic | None] = [None] * size
        self.topic_snapshot: str | None = None

    def column(self, signal: str) -> Floats:
        """The signal's column. Once asked for, it is reported in every verdict of the batch."""
        if signal not in self.signals:
            self.signals[signal] = np.full(self.size, np.nan, np.float32)
        return self.signals[signal]

    def report(self, signal: str, rows: Indices, values: ArrayLike) -> None:
        self.column(signal)[rows] = values


class Stage(Protocol):
    """One source of signals. Threads may call it at the same time."""

    def examine(self, batch: Batch, findings: Findings) -> None: ...
