"""What goes out: a label, with its scores and the reasons for it."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, Field

from newsieve.schemas.item import Item


class Label(StrEnum):
    SATIRE = "satire"
    SUSPECT = "suspect"
    DEBUNKED = "debunked"
    UNFLAGGED = "unflagged"
    UNCERTAIN = "uncertain"

    @property
    def is_flag(self) -> bool:
        return self not in ("unflagged", "uncertain")


class Scores(BaseModel):
    """Calibrated probabilities; null where there was nothing to judge."""

    satire: float | None = None
    false: float | None = Field(default=None, description="Given that the text is a factual claim.")
    tampered: float | None = None


class Evidence(BaseModel):
    """One reason for a verdict."""

    kind: Literal[
        "words",
        "threshold",
        "picture",
        "outlet",
        "fact_check",
        "related",
        "known_picture",
        "review",
    ]
    summary: str
    url: str | None = None
    rating: str | None = Field(default=None, description="A fact-checker's own words.")


class Topic(BaseModel):
    """The topic nearest to an item."""

    id: str = Field(description="Stays the same from one snapshot to the next.")
    words: list[str]


class Verdict(BaseModel):
    """The judgement of one item. The last verdict for an id stands."""

    schema_version: Literal[1] = 1
    id: str
    label: Label
    scores: Scores
    signals: dict[str, float | None] = Field(description="Raw inputs, named <source>.<measure>.")
    evidence: list[Evidence]
    skipped: dict[str, str] = Field(description="What was not judged, and why.")
    text: str
    url: str | None = None
    source: str | None = None
    published: datetime | None = None
    language: str | None = None
    meta: dict[str, Any] | None = None
    topic: Topic | None = None
    topic_snapshot: str | None = Field(default=None, description="The topic models that were used.")
    model: str = Field(description="The bundle's name and digest.")
    revision: int = Field(default=0, description="Counts reviewers' decisions on this item.")
    decided_at: datetime


class Flagged(Verdict):
    """A verdict on the flagged topic, which carries its whole item for the review desk."""

    item: Item
    sampled: bool = Field(default=False, description="Not flagged, but drawn for a spot check.")
