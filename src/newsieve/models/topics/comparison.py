"""Which topics of one model have no counterpart in another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from newsieve.models.topics.model import TopicModel, side_by_side


class Counterpart(NamedTuple):
    """The topic of the other models that is nearest to a topic."""

    model: str
    id: str
    distance: float
    """One less the cosine."""


def counterparts(models: Mapping[str, TopicModel]) -> dict[str, list[Counterpart]]:
    """One for each topic of each of two or more named models."""
    together = side_by_side(list(models.values()))
    owners = np.array([name for name, model in models.items() for _ in model.ids])
    distances = (1 - together.directions.T @ together.directions).clip(0)
    distances[owners[:, None] == owners] = np.inf
    return {
        name: [
            Counterpart(str(owners[row.argmin()]), together.ids[row.argmin()], float(row.min()))
            for row in distances[owners == name]
        ]
        for name in models
    }
