"""The messages that newsieve reads and writes."""

from newsieve.schemas.item import Item, LabelledItem
from newsieve.schemas.verdict import Evidence, Flagged, Label, Scores, Topic, Verdict

__all__ = ["Evidence", "Flagged", "Item", "Label", "LabelledItem", "Scores", "Topic", "Verdict"]
