"""The class of new items, by the nearest topic and by the likelihood ratio."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from newsieve.features.documents import Documents
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import ClassScorer
from newsieve.training.topics.corpus import BATCH_ITEMS


class Prediction(NamedTuple):
    """All None for a text whose words the models mostly do not know."""

    by_likelihood: str | None = None
    likelihood_ratio: float | None = None
    by_cosine: str | None = None
    cosine: float | None = None


def predict_classes(
    classes: Mapping[str, TopicModel], documents: Documents
) -> Iterator[Prediction]:
    names = np.array(list(classes))
    for scores in map(ClassScorer(list(classes.values())), documents.batches(BATCH_ITEMS)):
        likeliest, nearest = (names[by_class.argmax(axis=1)].tolist() for by_class in scores)
        for row, (ratio, cosine) in enumerate(scores.margins().astype(float).round(4).tolist()):
            unknown = np.isnan(ratio)
            yield (
                Prediction() if unknown else Prediction(likeliest[row], ratio, nearest[row], cosine)
            )


def describe_accuracy(predictions: Sequence[Prediction], truths: Sequence[str | None]) -> str:
    rows = [
        (_one_name(truth), _one_name(guess.by_likelihood), _one_name(guess.by_cosine))
        for guess, truth in zip(predictions, truths, strict=True)
        if truth and guess.by_likelihood and guess.by_cosine
    ]
    if not rows:
        return "No labelled item has enough words that the models know."
    table = np.array(rows)
    by_likelihood, by_cosine = (table[:, 1:] == table[:, :1]).mean(axis=0)
    return (
        f"Of {len(rows):,} labelled items with known words, the likelihood ratio gets "
        f"{by_likelihood:.1%} right, and the nearest topic {by_cosine:.1%}."
    )


def _one_name(name: str) -> str:
    """Which name genuine items have depends on what else their file holds."""
    return "true" if name == "news" else name
