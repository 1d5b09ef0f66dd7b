"""How files are read."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["day-first", "month-first", "ignore"]
Labels = Literal["ignored", "optional", "required"]


@dataclass(frozen=True)
class ReadSettings:
    text_column: str | None = None
    label_column: str | None = None
    date_order: DateOrder | None = None
    """How to read 01/02/2024. Without it, the file's other dates have to settle the order."""
    encoding: str | None = None
    """Without it: UTF-8, or what a byte-order mark says. RSS and Atom declare their own."""
    pictures: bool = False
    """Whether to read the picture files that rows name."""
