"""A bundle's manifest: what it holds, how its signals are fused, and where it flags."""

from typing import Literal

from pydantic import BaseModel, Field

# In format 1, the encoder's graphs took texts of one length at a time.
FORMAT_VERSION = 2

Head = Literal["satire", "claim", "false"]
HEADS: tuple[Head, ...] = ("satire", "claim", "false")


class Fusion(BaseModel, frozen=True):
    """A logistic regression from named signals to one calibrated probability."""

    weights: dict[str, float]
    bias: float
    needs_body: bool = False


class Thresholds(BaseModel, frozen=True):
    """The scores above which an item is flagged. At 1, nothing is."""

    satire: float = 1.0
    false: float = 1.0
    claim: float = Field(default=0.5, description="Only text above this can be flagged as false.")


class Language(BaseModel, frozen=True):
    """How text in one language is judged."""

    heads: dict[Head, list[Fusion]] = Field(
        description="An item takes the first fusion for which it has every signal."
    )
    encoder: bool = Field(description="Whether the bundle's `bert` part reads this language.")
    thresholds: Thresholds
    source_thresholds: dict[str, Thresholds] = {}
    min_words: int = Field(description="Shorter text is `uncertain`: the flag budget fails there.")


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    name: str
    languages: dict[str, Language]
    tampered_threshold: float = 1.0
    base_rate: float = Field(default=0.5, description="The share of positives that scores assume.")
    training_data: list[str] = []
    figures: dict[str, float] = {}
    built_from: dict[str, str] = Field(
        default={},
        description="For a part built where it is used, whose bytes may differ between machines: "
        "the digest of what it was built from.",
    )
    checksums: dict[str, str] = Field(default={}, description="SHA-256 of every other file.")
