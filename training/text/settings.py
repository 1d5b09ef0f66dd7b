"""What `train` is asked to do."""

from dataclasses import dataclass, field
from typing import Literal

from newsieve.training.evaluation.ranking import FLAG_BUDGET
from newsieve.training.labels import LabelSettings

Model = Literal["lexicon", "bert", "vilbert"]
SplitBy = Literal["outlet", "event", "time", "random"]

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class TrainSettings:
    """What is None is chosen from the rows, or from the bundle that is adapted."""

    model: Model | None = None
    base: str | None = None
    """The bundle to adapt."""
    encoder: str | None = None
    language: str | None = None
    labels: LabelSettings = field(default_factory=LabelSettings)
    split_by: SplitBy | None = None
    epochs: int | None = None
    flag_rate: float = FLAG_BUDGET
    seed: int = 0
