"""The one way from files and pipes to items, for every command."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from newsieve.feeds.batching import in_batches
from newsieve.feeds.events import Deletion
from newsieve.feeds.file_events import FileEvents
from newsieve.feeds.files import read_file
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings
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

    def items(self, paths: Paths) -> Iterator[Item]:
        for event in self._read(paths, Item):
            if isinstance(event, Deletion):
                self.passed_over += 1
            else:
                self.accepted += 1
                yield event

    def events(self, paths: Paths) -> Iterator[Item | Deletion]:
        for event in self._read(paths, Item):
            self.accepted += 1
            yield event

    def labelled(self, paths: Paths) -> Iterator[LabelledItem]:
        for item in self._read(paths, LabelledItem):
            assert isinstance(item, LabelledItem)
            self.accepted += 1
            yield item

    def batches(self, paths: Paths, size: int = 512) -> Iterator[list[Item]]:
        return in_batches(self.items(paths), size)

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

    def _read(self, paths: Paths, kind: type[Item]) -> Iterator[Item | Deletion]:
        for path in paths:
            for event in FileEvents(path, self.settings, kind):
                if event is None:
                    self.passed_over += 1
                elif isinstance(event, Rejection):
                    self.reject(*event)
                else:
                    yield event
