"""What becomes of each record of one file: an item, a deletion, a rejection or nothing."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from newsieve.feeds.dates import AmbiguousDateError
from newsieve.feeds.events import Deletion, Happening, as_event
from newsieve.feeds.files import XmlDocument, read_file
from newsieve.feeds.platforms import unpack
from newsieve.feeds.row_items import RowItems
from newsieve.feeds.rows import Place, Rejection, Row
from newsieve.feeds.settings import Labels, ReadSettings
from newsieve.schemas import Item
from newsieve.schemas.errors import InputError

_ROWS_TO_SETTLE_DATES = 5000

Outcome = Item | Deletion | Rejection | None


class FileEvents:
    def __init__(self, path: str | Path, settings: ReadSettings, labels: Labels) -> None:
        self._records = read_file(path, settings)
        self._row_items = RowItems(settings, labels, Path(path).parent)
        self._text_column = settings.text_column
        self._labelled = labels == "required"
        self._looked_ahead = False
        self.place = Place(str(path))

    def __iter__(self) -> Iterator[Outcome]:
        while (record := next(self._records, None)) is not None:
            self.place = record.place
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
