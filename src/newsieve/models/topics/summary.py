"""A topic as people see it."""

from pydantic import BaseModel, Field

SHOWN_WORDS = 10


class TopicSummary(BaseModel, frozen=True):
    id: str
    words: list[str] = Field(description="The likeliest first.")
    items: int = Field(description="In a live model, among the recent ones.")
    share: float = Field(description="Of those items.")
    growth: float = Field(default=1.0, description="The recent share over the earlier one.")
    rising: bool = Field(default=False, description="Growing by more than chance explains.")
    flagged: float = Field(default=0.0, description="The share of its recent items with a flag.")
    examples: list[str] = Field(default=[], description="Kept for fitted files only.")
