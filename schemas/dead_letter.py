"""Why a message got no verdict. It travels in the headers, beside the message's own bytes."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, Field


class Fault(StrEnum):
    UNREADABLE = "unreadable"
    TOO_LARGE = "too_large"
    MODEL_ERROR = "model_error"


class DeadLetter(BaseModel):
    """Each field is one header, as UTF-8 text."""

    schema_version: Literal["1"] = "1"
    origin: str = Field(pattern=r"^[^:]+:\d+:\d+$", description="TOPIC:PARTITION:OFFSET")
    fault: Fault
    reason: str
    original_bytes: int = Field(description="Of key and value. A shorter letter was cut to fit.")

    @property
    def topic(self) -> str:
        return self.origin.partition(":")[0]

    def to_headers(self) -> list[tuple[str, bytes]]:
        return [(name, str(value).encode()) for name, value in self]

    @classmethod
    def from_headers(cls, headers: Iterable[tuple[str, bytes]]) -> Self:
        return cls.model_validate(
            {name: value.decode(errors="replace") for name, value in headers if value}
        )
