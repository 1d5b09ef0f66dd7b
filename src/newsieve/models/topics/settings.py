"""How topics are learned."""

from dataclasses import dataclass

from newsieve.models.network import Device

# One less the cosine, beyond which two topics are different topics.
UNIQUE_DISTANCE = 0.4


@dataclass(frozen=True)
class TopicSettings:
    rank: int = 20
    """The number of topics."""
    seed: int = 0
    device: Device = "cpu"
    half_life_items: int = 20_000
    """In a live model, an item counts half as much once this many more have come."""
    vocabulary_size: int = 20_000
    """The most terms that a live model keeps."""
