"""The one way from files and pipes to items, for every command."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from newsieve.feeds.batching import in_batches
from newsieve.feeds.dates import AmbiguousDateError
from newsieve.feeds.events import Deletion, Happening, as_event
from newsieve.feeds.files import Record, XmlDocument, read_file
from newsieve.feeds.platforms import unpack
from newsieve.feeds.row_items import RowItems
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import ReadSettings
from newsieve.schemas import Item, LabelledItem
from newsieve.schemas.errors import InputError

Paths = Iterable[str | Path]

_ROWS_TO_SETTLE_DATES = 5000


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
            file = _FileEvents(
                read_file(path, self.settings), Path(path).parent, self.settings, kind
            )
            for event in file:
                if event is None:
                    self.passed_over += 1
                elif isinstance(event, Rejection):
                    self.reject(*event)
                else:
                    yield event


Outcome = Item | Deletion | Rejection | None


class _FileEvents:
    """What becomes of each record of one file."""

    def __init__(
        self, records: Iterator[Record], folder: Path, settings: ReadSettings, kind: type[Item]
    ) -> None:
        self._records = records
        self._row_items = RowItems(settings, kind, folder)
        self._text_column = settings.text_column
        self._labelled = kind is LabelledItem
        self._looked_ahead = False

    def __iter__(self) -> Iterator[Outcome]:
        while (record := next(self._records, None)) is not None:
            try:
                if isinstance(record, Rejection):
                    yield record
                elif isinstance(record, XmlDocument):
                    yield from self._feed(record)
                elif record.tabular:
                    yield self._table_row(record)
                else:
                    yield from self._object(record)
            except InputError as error:
                yield Rejection(record.place, str(error))

    def _feed(self, document: XmlDocument) -> Iterator[Outcome]:
        from newsieve.feeds.syndication import read_syndication

        if self._labelled:
            raise InputError("a feed has no labels. Give a table or JSON with a label column.")
        return _outcomes(read_syndication(document.data), document.place)

    def _table_row(self, row: Row) -> Outcome:
        try:
            self._row_items.columns(row)
        except InputError as error:
            # Said once for the table, not again for each of its rows.
            self._records = iter(())
            return Rejection(row.place._replace(line=None), str(error))
        return self._item(row)

    def _object(self, row: Row) -> Iterator[Outcome]:
        own_columns = self._labelled or self._text_column in row.fields
        if not own_columns and (happenings := unpack(row.fields)) is not None:
            yield from _outcomes(happenings, row.place)
        elif (inner := self._row_items.wrapped_rows(row)) is not None:
            self._row_items.learn_date_order(inner)
            for entry in inner:
                try:
                    yield from self._object(entry)
                except InputError as error:
                    yield Rejection(entry.place, str(error))
        else:
            yield self._item(row)

    def _item(self, row: Row) -> Item:
        try:
            return self._row_items.item(row)
        except AmbiguousDateError:
            if self._looked_ahead:
                raise
        # A later date such as 31/01/2024 may settle the order for the whole file.
        self._looked_ahead = True
        ahead = list(islice(self._records, _ROWS_TO_SETTLE_DATES))
        self._records = chain(ahead, self._records)
        self._row_items.learn_date_order(record for record in ahead if isinstance(record, Row))
        return self._row_items.item(row)


def _outcomes(happenings: Iterable[Happening], place: Place) -> Iterator[Outcome]:
    for number, happening in enumerate(happenings, 1):
        try:
            yield as_event(happening)
        except InputError as error:
            yield Rejection(place.entry(number), str(error))
