"""How the learner is set up."""

from dataclasses import dataclass

from newsieve.models.topics.settings import TopicSettings
from newsieve.stream.kafka.settings import KafkaSettings


@dataclass(frozen=True)
class LearnerSettings:
    kafka: KafkaSettings
    # More topics than a fit has: some are always taken by passing narratives.
    topics: TopicSettings = TopicSettings(rank=32)  # noqa: RUF009 (it is frozen)
    interval_s: float = 5.0
    """Between snapshots."""
    sample_every: int = 1
    """Learn from one verdict in this many."""
    fresh: bool = False
    """Start again from the oldest verdict, whatever snapshot there is."""
