"""Labelled text, as every text trainer takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsieve.features.arrays import Floats, Indices
from newsieve.features.text import Text
from newsieve.models.manifest import HEADS, Head


@dataclass(frozen=True)
class Examples:
    """`targets` and `weights` are [texts, heads]. A weight of zero means no label for that head."""

    texts: Sequence[Text]
    targets: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def heads(self) -> list[Head]:
        return [head for column, head in enumerate(HEADS) if self.weights[:, column].any()]

    def take(self, rows: Indices) -> "Examples":
        return Examples([self.texts[row] for row in rows], self.targets[rows], self.weights[rows])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            [*self.texts, *other.texts],
            np.concatenate([self.targets, other.targets]),
            np.concatenate([self.weights, other.weights]),
        )


def balance(targets: Floats, weights: Floats) -> Floats:
    """Rescale weights so that, for each head, both classes weigh the same and a row about one."""
    half = np.count_nonzero(weights, axis=0) / 2
    positive = np.maximum((weights * targets).sum(axis=0), 1e-9)
    negative = np.maximum((weights * (1 - targets)).sum(axis=0), 1e-9)
    return np.asarray(weights * half / np.where(targets > 0.5, positive, negative), np.float32)
