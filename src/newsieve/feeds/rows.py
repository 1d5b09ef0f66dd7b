"""What a file holds before it is understood, and where in the file each part stands."""

from typing import Any, NamedTuple


class Place(NamedTuple):
    file: str
    line: int | None = None
    within: str | None = None
    """A sheet, or an entry of a document."""

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place} ({self.within})" if self.within else place

    def entry(self, number: int) -> "Place":
        return self._replace(within=f"entry {number}")


class Row(NamedTuple):
    place: Place
    fields: dict[str, Any]
    tabular: bool = False
    """From a table, where every row has the same columns."""


class Rejection(NamedTuple):
    place: Place
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"
