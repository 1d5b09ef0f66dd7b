"""Made-up texts whose topics are known."""

import random
from itertools import product

import numpy as np

from newsieve.features.documents import Wording, spellings, to_documents

# No stemmer changes a word that ends in k.
WORDS = ["".join(parts) + "k" for parts in product("bdfglmnprstvz", "aiou", "bdglmnrt", "aiou")]


class Theme:
    """Twenty words of falling likelihood. Themes whose numbers differ share none."""

    def __init__(self, number):
        self.words = WORDS[20 * number : 20 * number + 20]
        self.weights = [1 / (place + 2) for place in range(20)]

    def text(self, rng, length=8):
        return " ".join(rng.choices(self.words, self.weights, k=length))

    def cosines(self, model):
        weights = dict(zip(self.words, self.weights, strict=True))
        planted = np.array([weights.get(word, 0) for word in model.words])
        return planted @ model.directions[:-1] / np.linalg.norm(self.weights)


def themes(count, first=0):
    return [Theme(number) for number in range(first, first + count)]


def texts_of(chosen, count, seed=0):
    rng = random.Random(seed)
    return [rng.choice(chosen).text(rng) for _ in range(count)]


def with_narrative(texts, narrative, share=0.02):
    rng = random.Random(1)
    return [narrative.text(rng) if rng.random() < share else text for text in texts]


def wordings(texts):
    return [Wording(text.split(), "en") for text in texts]


def documents(texts):
    return to_documents(wordings(texts))


def fitted(texts, rank, prefix="", **settings):
    from newsieve.models.topics.learning import fit
    from newsieve.models.topics.settings import TopicSettings

    spelled = spellings(wordings(texts))
    return fit(documents(texts), spelled, TopicSettings(rank, **settings), prefix)[0]


def planted_snapshot(first=0):
    """Three themes: the first is in false items only, the last in true ones only."""
    from newsieve.models.topics.snapshot import Snapshot

    three = themes(3, first)
    classes = {
        "false": fitted(texts_of(three[:2], 200), 2, "false-"),
        "true": fitted(texts_of(three[1:], 200, seed=1), 2, "true-"),
    }
    return Snapshot(fitted(texts_of(three, 300), 3, f"from{first}-"), classes)
