"""Which of a live model's topics are rising, and how much of each is flagged."""

from dataclasses import dataclass

import numpy as np

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.scoring import NO_TOPIC, TopicFinder
from newsieve.models.topics.summary import SHOWN_WORDS, TopicSummary
from newsieve.models.topics.window import Window

_LEAST_GROWTH = 1.5
_LEAST_SURPRISE = 10.0


@dataclass(frozen=True)
class Trends:
    """One entry per topic. Recent and earlier items are both judged by today's model, so a topic
    does not seem to rise because the model moved."""

    recent_items: Indices
    flagged_items: Indices
    growth: Floats
    rising: Mask

    @classmethod
    def measure(cls, model: TopicModel, window: Window) -> "Trends":
        topics = TopicFinder(model)(window.documents)

        def count(chosen: Mask) -> Indices:
            return np.bincount(topics[chosen & (topics != NO_TOPIC)], minlength=len(model.ids))

        is_recent = window.recent
        recent, earlier = count(is_recent), count(~is_recent)
        # A topic with no earlier item is taken to have had one.
        growth = (recent / is_recent.sum()) / (np.maximum(earlier, 1) / (~is_recent).sum())
        surprise = window.surprise(recent, recent + earlier)
        rising = (growth >= _LEAST_GROWTH) & (surprise >= _LEAST_SURPRISE)
        return cls(recent, count(is_recent & window.flagged), growth.astype(np.float32), rising)


def summarise_trends(model: TopicModel, window: Window) -> list[TopicSummary]:
    """The topics that have recent items: the rising ones by growth, then the rest by share."""
    trends = Trends.measure(model, window)
    summaries = [
        TopicSummary(
            id=model.ids[topic],
            words=list(model.top_words(topic, SHOWN_WORDS)),
            items=trends.recent_items[topic],
            share=trends.recent_items[topic] / window.recent.sum(),
            growth=trends.growth[topic],
            rising=trends.rising[topic],
            flagged=trends.flagged_items[topic] / trends.recent_items[topic],
        )
        for topic in np.flatnonzero(trends.recent_items).tolist()
    ]
    return sorted(summaries, key=lambda it: (it.rising * it.growth, it.share), reverse=True)
