"""What is already known: the entries of the compacted knowledge topic."""

import json
import re
from datetime import date
from enum import StrEnum
from hashlib import blake2b
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from newsieve.schemas.errors import InputError, describe
from newsieve.schemas.item import Item, LabelledItem
from newsieve.schemas.verdict import Label

SCHEMA_VERSION = 1
CLAIM_CHARACTERS = 5_000

# Most commands read no entry, and should not wait at start-up for their validators.
_LAZY = ConfigDict(defer_build=True)
_WEB_LINK = re.compile(r"https?://[^\s/?#]+\S*", re.IGNORECASE)
_SITE = re.compile(r"(?:https?://)?(?:www\.|\*\.)?((?:[\w-]+\.)+[\w-]{2,})\.?/?")


def is_web_link(text: str) -> bool:
    return _WEB_LINK.fullmatch(text) is not None


def _web_link(text: str) -> str:
    if not is_web_link(text):
        raise ValueError("a link must start with http:// or https:// and hold no spaces")
    return text


def _digest(*content: str | None) -> str:
    return blake2b(json.dumps(content).encode(), digest_size=8).hexdigest()


Link = Annotated[str, Field(max_length=2_000), AfterValidator(_web_link)]
Reviewer = Annotated[str, Field(min_length=1, max_length=100)]
Note = Annotated[str, Field(max_length=2_000)]
PictureHash = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$", description="PDQ, in hex.")]


class Finding(StrEnum):
    """What a fact-checker's rating comes to."""

    FALSE = "false"
    TRUE = "true"
    SATIRE = "satire"
    MIXED = "mixed"
    """Neither true nor false, or in words that newsieve does not know."""
    CONTRADICTORY = "contradictory"
    """The rating's words say one thing and its number or label the opposite."""


class Ruling(StrEnum):
    """What a reviewer decided."""

    SATIRE = "satire"
    FALSE = "false"
    CLEAR = "clear"
    UNDONE = "undone"


class _Entry(BaseModel):
    model_config = _LAZY | ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    schema_version: Literal[1] = 1


class Rated(_Entry):
    """A fact-checker's judgement. Without a link it makes nothing `debunked`."""

    id: str | None = Field(
        default=None, max_length=200, description="The sender's own name for it."
    )
    finding: Finding
    rating: str = Field(min_length=1, max_length=1_000, description="The checker's own words.")
    url: Link | None = None
    checker: str | None = Field(default=None, max_length=200)
    published: date | None = None


class FactCheck(Rated):
    kind: Literal["fact_check"] = "fact_check"
    claim: str = Field(min_length=1, max_length=CLAIM_CHARACTERS)

    @property
    def key(self) -> str:
        # Not the id, which two files may share, nor the rating, which a correction changes.
        return f"fact_check:{_digest(self.claim, self.url or self.checker)}"


class KnownPicture(Rated):
    kind: Literal["picture"] = "picture"
    pdq: PictureHash
    caption: str = Field(default="", max_length=CLAIM_CHARACTERS)

    @property
    def key(self) -> str:
        return f"picture:{_digest(self.pdq, self.url or self.checker)}"


class Outlet(_Entry):
    """A site, with its subdomains."""

    kind: Literal["outlet"] = "outlet"
    host: str = Field(max_length=300)
    standing: Literal["satire", "trusted"]

    @field_validator("host")
    @classmethod
    def _bare_host(cls, site: str) -> str:
        match = _SITE.fullmatch(site.lower())
        if not match:
            raise ValueError("an outlet is a whole site, such as example.com, with no path")
        return match[1]

    @property
    def key(self) -> str:
        return f"outlet:{self.host}"


class Decision(_Entry):
    """A reviewer's latest word on one item. Undoing is a decision too, so revisions only rise."""

    kind: Literal["decision"] = "decision"
    item: Item = Field(description="Without its picture, for which `pdq` stands.")
    pdq: PictureHash | None = None
    ruling: Ruling
    revision: int = Field(ge=1)
    reviewer: Reviewer
    decided_at: AwareDatetime
    note: Note = ""
    url: Link | None = None

    @property
    def key(self) -> str:
        return f"decision:{self.item.id}"

    @property
    def label(self) -> Label | None:
        """None once undone. `debunked` always carries a link, so without one it is `suspect`."""
        if self.ruling is Ruling.FALSE:
            return Label.DEBUNKED if self.url else Label.SUSPECT
        return {Ruling.SATIRE: Label.SATIRE, Ruling.CLEAR: Label.UNFLAGGED}.get(self.ruling)

    def training_row(self) -> LabelledItem | None:
        """The item labelled satire, false or news: a cleared item is not known to be true."""
        if self.ruling is Ruling.UNDONE or not (self.item.text or self.item.body):
            return None
        label = "news" if self.ruling is Ruling.CLEAR else self.ruling.value
        return LabelledItem(**self.item.model_dump(exclude={"image_skipped"}), label=label)


Entry = FactCheck | KnownPicture | Outlet | Decision
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")], config=_LAZY)


def parse_entry(message: bytes | str) -> Entry:
    """Read one message of the knowledge topic."""
    try:
        return ENTRY.validate_json(message)
    except ValidationError as error:
        if any(fault["loc"][-1:] == ("schema_version",) for fault in error.errors()):
            raise InputError(
                f"the entry has a newer format than {SCHEMA_VERSION}. Upgrade newsieve."
            ) from error
        raise InputError(describe(error)) from error
