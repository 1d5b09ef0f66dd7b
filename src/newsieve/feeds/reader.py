"""The one way from files and pipes to items, for every command."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

from newsieve.feeds.batching import in_batches
from newsieve.feeds.events import Deletion
from newsieve.feeds.file_events import FileEvents
from newsieve.feeds.files import read_file
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import Labels, ReadSettings
from newsieve.schemas import Item, LabelledItem
from newsieve.schemas.errors import InputError

Paths = Iterable[str | Path]


class Reader:
    """Streams files of any format ("-" is standard input), and counts what became of each row.

    A row that cannot be used goes to `on_rejected`. Without one, it raises an InputError.
    """

    def __init__(
        self,
        settings: ReadSettings | None = None,
        on_rejected: Callable[[Rejection], None] | None = None,
    ) -> None:
        self.settings = settings or ReadSettings()
        self._on_rejected = on_rejected
        self.accepted = 0
        self.rejected = 0
        self.passed_over = 0
        self.place = Place("")
        """Where the item or deletion that was given out last stands."""

    def items(self, paths: Paths) -> Iterator[Item]:
        return self._items(paths, "ignored")

    def events(self, paths: Paths) -> Iterator[Item | Deletion]:
        for event in self._read(paths, "ignored"):
            self.accepted += 1
            yield event

    def labelled(self, paths: Paths) -> Iterator[LabelledItem]:
        return cast(Iterator[LabelledItem], self._items(paths, "required"))

    def optionally_labelled(self, paths: Paths) -> Iterator[Item]:
        """A LabelledItem for each row that has a label, and a plain Item for the others."""
        return self._items(paths, "optional")

    def batches(self, paths: Paths, size: int = 512) -> Iterator[list[Item]]:
        return in_batches(self.items(paths), size, _characters)

    def rows(self, paths: Paths) -> Iterator[Row]:
        """The rows of tables, JSON and text files, whatever they are about."""
        for path in paths:
            for record in read_file(path, self.settings):
                if isinstance(record, Row):
                    self.accepted += 1
                    yield record
                elif isinstance(record, Rejection):
                    self.reject(*record)
                else:
                    self.reject(record.place, "expected a table or JSON, and found XML")

    def reject(self, place: Place, reason: str) -> None:
        self.rejected += 1
        if self._on_rejected is None:
            raise InputError(str(Rejection(place, reason)))
        self._on_rejected(Rejection(place, reason))

    def _items(self, paths: Paths, labels: Labels) -> Iterator[Item]:
        for event in self._read(paths, labels):
            if isinstance(event, Deletion):
                self.passed_over += 1
            else:
                self.accepted += 1
                yield event

    def _read(self, paths: Paths, labels: Labels) -> Iterator[Item | Deletion]:
        for path in paths:
            file = FileEvents(path, self.settings, labels)
            for event in file:
                if event is None:
                    self.passed_over += 1
                elif isinstance(event, Rejection):
                    self.reject(*event)
                else:
                    self.place = file.place
                    yield event


def _characters(item: Item) -> int:
    return len(item.text) + len(item.body or "") + len(item.image or "")
