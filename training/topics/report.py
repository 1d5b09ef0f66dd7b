"""Fitted topics as one HTML page that needs no other file."""

from math import sqrt
from typing import NamedTuple

import jinja2

from newsieve.models.topics.comparison import Counterpart, counterparts
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.settings import UNIQUE_DISTANCE
from newsieve.models.topics.snapshot import Snapshot
from newsieve.models.topics.summary import TopicSummary

_CLOUD_WORDS = 30


class CloudWord(NamedTuple):
    word: str
    probability: float
    size: float
    """From 0 to 1. A word's area, not its height, follows its probability."""


class Card(NamedTuple):
    summary: TopicSummary
    cloud: list[CloudWord]
    nearest: Counterpart | None

    @property
    def unique(self) -> bool:
        return self.nearest is not None and self.nearest.distance > UNIQUE_DISTANCE


def render_page(snapshot: Snapshot, title: str) -> str:
    nearest = counterparts(snapshot.classes) if snapshot.classes else {}
    classes = {
        name: _cards(snapshot, model, nearest[name]) for name, model in snapshot.classes.items()
    }
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("newsieve.training.topics", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("topics.html").render(
        title=title,
        everything=_cards(snapshot, snapshot.model, []),
        classes=classes,
        unique_distance=UNIQUE_DISTANCE,
    )


def _cards(snapshot: Snapshot, model: TopicModel, nearest: list[Counterpart]) -> list[Card]:
    return [
        Card(summary, _cloud(model, topic), nearest[topic] if nearest else None)
        for topic, summary in enumerate(snapshot.summaries_of(model))
    ]


def _cloud(model: TopicModel, topic: int) -> list[CloudWord]:
    """The likeliest words in the middle."""
    top = model.top_words(topic, _CLOUD_WORDS)
    highest = max(top.values(), default=1)
    words = [CloudWord(word, chance, sqrt(chance / highest)) for word, chance in top.items()]
    return words[1::2][::-1] + words[::2]
