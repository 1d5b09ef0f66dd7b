"""What comes in: a headline, post or article, perhaps with a picture."""

from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from newsieve.schemas.limits import TEXT_CHARACTERS


class Item(BaseModel):
    """One thing to judge. Only `text` or `image` is required; unknown fields are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(default="", description="Keys the verdict. Derived from the content if absent.")
    text: str = Field(default="", description="The headline or post.")
    body: str | None = Field(default=None, description="The article.")
    url: str | None = None
    source: str | None = Field(default=None, description="The outlet or account.")
    category: str | None = None
    published: datetime | None = Field(default=None, description="Read as UTC if it has no zone.")
    language: str | None = Field(default=None, description="A hint, such as en or tr-TR.")
    image: str | None = Field(default=None, description="A data: URI or an http(s) URL.")
    image_skipped: str | None = Field(
        default=None, description="Why the sender could not attach the picture."
    )
    meta: dict[str, Any] | None = Field(default=None, description="Comes back in the verdict.")

    @field_validator("id", "text", mode="before")
    @classmethod
    def _null_is_absent(cls, value: object) -> object:
        return "" if value is None else value

    @field_validator("published")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        if moment is None:
            return None
        try:
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except OverflowError as error:
            raise ValueError("the date is out of range") from error

    @model_validator(mode="after")
    def _complete(self) -> Self:
        body = self.body or ""
        if not (self.text.strip() or body.strip() or self.image or self.image_skipped):
            raise ValueError("an item needs a text or an image")
        characters = len(self.text) + len(body)
        if characters > TEXT_CHARACTERS:
            raise ValueError(
                f"text and body hold {characters:,} characters; the limit is {TEXT_CHARACTERS:,}"
            )
        if not self.id:
            content = (self.text, body, self.url or "", self.source or "", self.image or "")
            self.id = blake2b("\0".join(content).encode(), digest_size=10).hexdigest()
        return self


class LabelledItem(Item):
    """A row to train or evaluate on."""

    label: str
    group: str | None = Field(default=None, description="Rows of one group stay in one split.")
